/* Compiles a JSON Schema, so that a fault in a manifest shows at load and a call pays for no
 * keyword lookups. */
#include "private/schema-private.h"

#include <howdah/error.h>
#include <howdah/json.h>

#define ANY_KIND (-1)

typedef struct {
  const char *name;
  int kind;
  gsize offset; /* of the member that just points at the value, or 0 */
} Keyword;

#define MEMBER(name) G_STRUCT_OFFSET (HwSchema, name)

static const Keyword keywords[] = {
  { "type", ANY_KIND, MEMBER (type) },
  { "enum", HW_JSON_ARRAY, MEMBER (choices) },
  { "default", ANY_KIND, MEMBER (fallback) },
  { "minimum", HW_JSON_NUMBER, MEMBER (minimum) },
  { "maximum", HW_JSON_NUMBER, MEMBER (maximum) },
  { "exclusiveMinimum", HW_JSON_NUMBER, MEMBER (above) },
  { "exclusiveMaximum", HW_JSON_NUMBER, MEMBER (below) },
  { "multipleOf", HW_JSON_NUMBER, MEMBER (multiple_of) },
  { "minLength", HW_JSON_NUMBER, MEMBER (shortest) },
  { "maxLength", HW_JSON_NUMBER, MEMBER (longest) },
  { "minItems", HW_JSON_NUMBER, MEMBER (shortest) },
  { "maxItems", HW_JSON_NUMBER, MEMBER (longest) },
  { "minProperties", HW_JSON_NUMBER, MEMBER (shortest) },
  { "maxProperties", HW_JSON_NUMBER, MEMBER (longest) },
  { "pattern", HW_JSON_STRING, 0 },
  { "uniqueItems", HW_JSON_BOOLEAN, 0 },
  { "items", HW_JSON_OBJECT, 0 },
  { "properties", HW_JSON_OBJECT, 0 },
  { "required", HW_JSON_ARRAY, 0 },
  { "additionalProperties", ANY_KIND, 0 },
  { "anyOf", HW_JSON_ARRAY, 0 },
  { "title", HW_JSON_STRING, 0 },
  { "description", HW_JSON_STRING, MEMBER (description) },
  { "examples", HW_JSON_ARRAY, 0 },
};

static HwSchema *compile (const HwJson *definition, GError **error);

static gboolean
refuse (GError **error, const char *problem, const char *name)
{
  return hw_fail (error, HW_CODE_INTERNAL,
                  "Correct the schema; the plugin guide lists its keywords.", "%s \"%s\"", problem,
                  name);
}

static gboolean
read_keyword (HwSchema *schema, const char *name, const HwJson *value, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++) {
    if (strcmp (keywords[i].name, name) != 0)
      continue;
    if (keywords[i].kind != ANY_KIND && keywords[i].kind != (int) hw_json_kind (value))
      return refuse (error, "wrong kind of value for", name);
    if (keywords[i].offset != 0)
      G_STRUCT_MEMBER (const HwJson *, schema, keywords[i].offset) = value;
    return TRUE;
  }
  return refuse (error, "unsupported keyword", name);
}

static gboolean
add_type (HwSchema *schema, const HwJson *type, GError **error)
{
  static const char *const names[] = { "null", "boolean", "number", "string", "array", "object" };
  const char *name = hw_json_as_string (type);

  for (guint kind = 0; kind < G_N_ELEMENTS (names); kind++)
    if (g_strcmp0 (name, names[kind]) == 0) {
      schema->types |= 1U << kind;
      return TRUE;
    }
  if (g_strcmp0 (name, "integer") != 0)
    return refuse (error, "unknown type", name != NULL ? name : "?");
  schema->types |= HW_SCHEMA_INTEGER;
  return TRUE;
}

static gboolean
compile_types (HwSchema *schema, GError **error)
{
  if (schema->type != NULL && hw_json_kind (schema->type) != HW_JSON_ARRAY)
    return add_type (schema, schema->type, error);
  for (guint i = 0; i < hw_json_length (schema->type); i++)
    if (!add_type (schema, hw_json_at (schema->type, i), error))
      return FALSE;
  return TRUE;
}

static gboolean
compile_properties (HwSchema *schema, const HwJson *definition, GError **error)
{
  const HwJson *properties = hw_json_get (definition, "properties");
  const HwJson *required = hw_json_get (definition, "required");
  const HwJson *others = hw_json_get (definition, "additionalProperties");

  for (guint i = 0; i < hw_json_length (required); i++) {
    const char *name = hw_json_string_at (required, i);

    if (name == NULL || hw_json_get (properties, name) == NULL)
      return refuse (error, "no property is defined for the required", name != NULL ? name : "?");
  }
  for (guint i = 0; i < hw_json_length (properties); i++) {
    HwSchemaProperty property = { .name = hw_json_key_at (properties, i) };

    property.required = hw_json_contains (required, property.name);
    property.schema = compile (hw_json_at (properties, i), error);
    if (property.schema == NULL) {
      g_prefix_error (error, "%s: ", property.name);
      return FALSE;
    }
    g_array_append_val (schema->properties, property);
  }
  if (hw_json_kind (others) == HW_JSON_BOOLEAN) {
    schema->closed = !hw_json_as_boolean (others);
  } else if (others != NULL) {
    schema->other_properties = compile (others, error);
    if (schema->other_properties == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
compile_children (HwSchema *schema, const HwJson *definition, GError **error)
{
  const HwJson *items = hw_json_get (definition, "items");
  const HwJson *alternatives = hw_json_get (definition, "anyOf");

  if (items != NULL) {
    schema->items = compile (items, error);
    if (schema->items == NULL)
      return FALSE;
  }
  for (guint i = 0; i < hw_json_length (alternatives); i++) {
    HwSchema *alternative = compile (hw_json_at (alternatives, i), error);

    if (alternative == NULL)
      return FALSE;
    g_ptr_array_add (schema->alternatives, alternative);
  }
  return compile_properties (schema, definition, error);
}

static HwSchema *
compile (const HwJson *definition, GError **error)
{
  g_autoptr (HwSchema) schema = g_new0 (HwSchema, 1);
  const char *pattern = hw_json_get_string (definition, "pattern");

  schema->properties = g_array_new (FALSE, FALSE, sizeof (HwSchemaProperty));
  schema->alternatives = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_schema_free);
  schema->unique_items = hw_json_get_boolean (definition, "uniqueItems");

  if (hw_json_kind (definition) != HW_JSON_OBJECT) {
    refuse (error, "a schema must be of type", "object");
    return NULL;
  }
  for (guint i = 0; i < hw_json_length (definition); i++)
    if (!read_keyword (schema, hw_json_key_at (definition, i), hw_json_at (definition, i), error))
      return NULL;
  if (pattern != NULL) {
    schema->pattern = g_regex_new (pattern, G_REGEX_DOLLAR_ENDONLY, 0, error);
    if (schema->pattern == NULL)
      return NULL;
  }
  if (!compile_types (schema, error) || !compile_children (schema, definition, error))
    return NULL;
  if (schema->fallback != NULL && !hw_schema_check (schema, schema->fallback, NULL)) {
    refuse (error, "the schema's own rules refuse its", "default");
    return NULL;
  }
  return g_steal_pointer (&schema);
}

HwSchema *
hw_schema_new (const HwJson *definition, GError **error)
{
  g_autoptr (HwJson) copy = hw_json_copy (definition);
  HwSchema *schema = compile (copy, error);

  if (schema != NULL)
    schema->definition = g_steal_pointer (&copy);
  return schema;
}

const HwSchemaProperty *
hw_schema_find_property (const HwSchema *schema, const char *name)
{
  for (guint i = 0; i < schema->properties->len; i++)
    if (strcmp (g_array_index (schema->properties, HwSchemaProperty, i).name, name) == 0)
      return &g_array_index (schema->properties, HwSchemaProperty, i);
  return NULL;
}

void
hw_schema_free (HwSchema *schema)
{
  if (schema == NULL)
    return;
  for (guint i = 0; i < schema->properties->len; i++)
    hw_schema_free (g_array_index (schema->properties, HwSchemaProperty, i).schema);
  g_array_unref (schema->properties);
  g_ptr_array_unref (schema->alternatives);
  g_clear_pointer (&schema->pattern, g_regex_unref);
  hw_schema_free (schema->items);
  hw_schema_free (schema->other_properties);
  hw_json_free (schema->definition);
  g_free (schema);
}
