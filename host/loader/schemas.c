/* Turns the schemas in a manifest into those that are enforced and those that are listed. */
#include "loader/schemas.h"
#include "base/resources.h"
#include "offer-resources.h"
#include "private/json-private.h"
#include "private/resource-private.h"

#include <glib/gi18n-lib.h>

#define SDK_PREFIX "howdah:"
/* Deeper than any schema within the contract's bounds, so only a cycle gets here. */
#define MAX_NESTING 40

typedef struct {
  HwJson *additions;
  HwSchema *manifests[HW_LISTING_RESOURCES + 1];
  HwSchema *envelope;
} Constants;

static HwJson *
parse_own (GResource *resource, const char *file)
{
  return hw_json_parse (hw_resource_get_text (resource, "/org/howdah/host", file), -1, NULL);
}

/* A prompt's or a resource's manifest has its own keys, and some of a tool's. */
static HwSchema *
compile_offer_schema (const HwJson *tool_schema, const char *kind)
{
  g_autoptr (HwJson) offers = parse_own (offer_get_resource (), "offer.schema.json");
  const HwJson *shared = hw_json_get (offers, "shared");

  for (guint i = 0; i < hw_json_length (shared); i++) {
    const char *key = hw_json_string_at (shared, i);

    hw_json_set (hw_json_edit (hw_json_edit (offers, kind), "properties"), key,
                 hw_json_copy (hw_json_get (hw_json_get (tool_schema, "properties"), key)));
  }
  return hw_schema_new (hw_json_get (offers, kind), NULL);
}

static const Constants *
get_constants (void)
{
  static Constants constants;
  static gsize made;

  if (g_once_init_enter (&made)) {
    g_autoptr (HwJson) manifest = parse_own (hw_resources_get (), "manifest.schema.json");
    g_autoptr (HwJson) envelope = hw_json_new_object ();
    HwJson *properties = hw_json_set_object (envelope, "properties");

    constants.additions = parse_own (hw_resources_get (), "additions.json");
    constants.manifests[HW_LISTING_TOOLS] = hw_schema_new (manifest, NULL);
    constants.manifests[HW_LISTING_PROMPTS] = compile_offer_schema (manifest, "prompt");
    constants.manifests[HW_LISTING_RESOURCES] = compile_offer_schema (manifest, "resource");
    hw_json_set (properties, "project_id",
                 hw_json_copy (hw_json_get (constants.additions, "project_id")));
    hw_json_set (properties, "confirmation",
                 hw_json_copy (hw_json_get (constants.additions, "confirmation")));
    hw_json_set_string (hw_json_set_object (properties, "arguments"), "type", "object");
    constants.envelope = hw_schema_new (envelope, NULL);
    g_once_init_leave (&made, TRUE);
  }
  return &constants;
}

const HwJson *
hw_schemas_get_addition (const char *name)
{
  return hw_json_get (get_constants ()->additions, name);
}

const HwSchema *
hw_schemas_get_manifest_schema (HwListing listing)
{
  return get_constants ()->manifests[listing];
}

const HwSchema *
hw_schemas_get_envelope_schema (void)
{
  return get_constants ()->envelope;
}

void
hw_schemas_add_property (HwJson *schema, const char *name, gboolean required)
{
  HwJson *properties = hw_json_edit (schema, "properties");
  HwJson *names = hw_json_edit (schema, "required");

  hw_json_set (properties != NULL ? properties : hw_json_set_object (schema, "properties"), name,
               hw_json_copy (hw_schemas_get_addition (name)));
  if (required)
    hw_json_append_string (names != NULL ? names : hw_json_set_array (schema, "required"), name);
}

static HwJson *
read_fragment (HwPlugin *plugin, const char *name, GError **error)
{
  gboolean shared = g_str_has_prefix (name, SDK_PREFIX);
  g_autofree char *file = g_strconcat (name + (shared ? strlen (SDK_PREFIX) : 0), ".json", NULL);
  g_autofree char *folder = g_strconcat (plugin->resource_root, "/fragments", NULL);
  const char *text = shared ? hw_sdk_get_text ("fragments", file)
                            : hw_resource_get_text (plugin->resource, folder, file);
  HwJson *fragment;

  if (text == NULL) {
    hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("there is no fragment \"%s\""), name);
    return NULL;
  }
  fragment = hw_json_parse (text, -1, error);
  if (fragment == NULL)
    g_prefix_error (error, _ ("fragment \"%s\": "), name);
  return fragment;
}

static gboolean
inline_fragments (HwPlugin *plugin, HwJson *node, guint nesting, GError **error)
{
  if (nesting > MAX_NESTING)
    return hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("a fragment includes itself"));

  if (hw_json_get_string (node, "$fragment") != NULL) {
    g_autoptr (HwJson) name = hw_json_steal (node, "$fragment");
    g_autoptr (HwJson) overrides = hw_json_copy (node);
    g_autoptr (HwJson) fragment = read_fragment (plugin, hw_json_as_string (name), error);

    if (fragment == NULL)
      return FALSE;
    hw_json_merge (node, fragment);
    hw_json_merge (node, overrides);
    return inline_fragments (plugin, node, nesting + 1, error);
  }
  for (guint i = 0; i < hw_json_length (node); i++)
    if (!inline_fragments (plugin, hw_json_edit_at (node, i), nesting + 1, error))
      return FALSE;
  return TRUE;
}

gboolean
hw_schemas_inline_fragments (HwPlugin *plugin, HwJson *schema, GError **error)
{
  return inline_fragments (plugin, schema, 0, error);
}

static gboolean
refuse_unportable (GError **error, const char *what)
{
  return hw_fail (error, HW_CODE_INTERNAL, NULL,
                  _ ("some clients refuse %s; check that rule in the handler instead"), what);
}

/* The one list of types that is allowed. It is listed as a string, which can say any of them. */
static gboolean
is_any_scalar (const HwJson *schema)
{
  const HwJson *types = hw_json_get (schema, "type");

  return hw_json_length (types) >= 4 && hw_json_contains (types, "string")
         && hw_json_contains (types, "number") && hw_json_contains (types, "boolean")
         && hw_json_contains (types, "null");
}

static gboolean
check_node (const HwJson *schema, GError **error)
{
  static const char *const refused[] = { "anyOf", "exclusiveMinimum", "exclusiveMaximum" };
  const char *type = is_any_scalar (schema) ? "string" : hw_json_get_string (schema, "type");

  if (type == NULL)
    return refuse_unportable (error, _ ("a schema without exactly one type"));
  if (strcmp (type, "array") == 0 && hw_json_get (schema, "items") == NULL)
    return refuse_unportable (error, _ ("an array without items"));
  if (strcmp (type, "string") != 0 && hw_json_get (schema, "enum") != NULL)
    return refuse_unportable (error, _ ("an enum of anything but strings"));
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    if (hw_json_get (schema, refused[i]) != NULL)
      return refuse_unportable (error, refused[i]);
  return TRUE;
}

gboolean
hw_schemas_make_portable (HwJson *schema, GError **error)
{
  HwJson *properties = hw_json_edit (schema, "properties");
  HwJson *children[] = { hw_json_edit (schema, "items"),
                         hw_json_edit (schema, "additionalProperties") };

  if (!check_node (schema, error))
    return FALSE;
  /* An object that lists no properties is a map, whose keys the caller chooses. */
  if (properties == NULL && hw_json_has_string (schema, "type", "object"))
    hw_json_set_object (schema, "properties");
  else if (properties != NULL && hw_json_get (schema, "additionalProperties") == NULL)
    hw_json_set_boolean (schema, "additionalProperties", FALSE);

  for (guint i = 0; i < hw_json_length (properties); i++)
    if (!hw_schemas_make_portable (hw_json_edit_at (properties, i), error)) {
      g_prefix_error (error, "%s: ", hw_json_key_at (properties, i));
      return FALSE;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (children); i++)
    if (hw_json_kind (children[i]) == HW_JSON_OBJECT
        && !hw_schemas_make_portable (children[i], error))
      return FALSE;
  return TRUE;
}

static void
drop_open_marks (HwJson *node, gboolean lenient)
{
  const HwJson *others = hw_json_get (node, "additionalProperties");

  if (is_any_scalar (node))
    hw_json_set_string (node, "type", "string");
  if (hw_json_kind (others) == HW_JSON_BOOLEAN && (lenient || hw_json_as_boolean (others)))
    hw_json_free (hw_json_steal (node, "additionalProperties"));
  for (guint i = 0; i < hw_json_length (node); i++)
    drop_open_marks (hw_json_edit_at (node, i), lenient);
}

/* An argument that recurs within one tool is described only the first time. */
static void
drop_repeated_descriptions (HwJson *schema, GHashTable *seen)
{
  HwJson *properties = hw_json_edit (hw_json_edit (schema, "items") ?: schema, "properties");

  for (guint i = 0; i < hw_json_length (properties); i++) {
    HwJson *property = hw_json_edit_at (properties, i);
    char *entry = g_strjoin (" ", hw_json_key_at (properties, i),
                             hw_json_get_string (property, "description"), NULL);

    if (!g_hash_table_add (seen, entry))
      hw_json_free (hw_json_steal (property, "description"));
    drop_repeated_descriptions (property, seen);
  }
}

HwJson *
hw_schemas_copy_for_listing (const HwJson *schema, gboolean lenient)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  HwJson *copy = hw_json_copy (schema);

  drop_open_marks (copy, lenient);
  drop_repeated_descriptions (copy, seen);
  return copy;
}
