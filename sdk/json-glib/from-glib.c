/* JsonNode and GVariant to HwJson. Each is written out as text for the strict reader, so that it
 * meets the same checks as arguments that come over MCP. The writer refuses only what has no
 * text, and what would never end: a node may contain itself, or one child many times over. */
#include "internal.h"

#include <math.h>

#define MAX_BYTES ((gsize) 1024 * 1024)
/* Beyond the contract's bound, so that a value that is merely too deep gets the usual error. */
#define MAX_NESTING 128

static gboolean write_node (GString *text, JsonNode *node, guint depth, GError **error);
static gboolean write_variant (GString *text, GVariant *variant, guint depth, GError **error);

static gboolean
refuse (GError **error, const char *variant, const char *hint, const char *problem)
{
  hw_fail (error, HW_CODE_VALIDATION, hint, "the payload %s", problem);
  hw_error_set_variant (error, variant);
  return FALSE;
}

static gboolean
check_room (gsize length, guint depth, GError **error)
{
  if (depth > MAX_NESTING)
    return refuse (error, "payload_exceeds_the_maximum_nesting_depth_of_12", "Flatten it.",
                   "is nested deeper than 12 levels");
  if (length > MAX_BYTES)
    return refuse (error, "payload_exceeds_the_1_mib_mcp_limit",
                   "Split the work over several smaller calls.", "is larger than 1 MiB");
  return TRUE;
}

static gboolean
write_string (GString *text, const char *string, GError **error)
{
  g_autoptr (HwJson) value = NULL;

  if (!check_room (text->len + strlen (string), 0, error))
    return FALSE;
  if (!g_utf8_validate (string, -1, NULL))
    return refuse (error, "argument_format", "Convert the text to UTF-8.",
                   "has a string that is not valid UTF-8");
  value = hw_json_new_string (string);
  hw_json_write (value, HW_JSON_COMPACT, text);
  return TRUE;
}

static gboolean
write_double (GString *text, double number, GError **error)
{
  g_autoptr (HwJson) value = NULL;

  if (!isfinite (number))
    return refuse (error, "argument_format",
                   "Send it as the string \"NaN\", \"Infinity\" or \"-Infinity\".",
                   "has a number that is not finite");
  value = hw_json_new_double (number);
  hw_json_write (value, HW_JSON_COMPACT, text);
  return TRUE;
}

static gboolean
write_integer (GString *text, gint64 number)
{
  g_string_append_printf (text, "%" G_GINT64_FORMAT, number);
  return TRUE;
}

static gboolean
write_word (GString *text, const char *word)
{
  g_string_append (text, word);
  return TRUE;
}

/* Writes what comes before a container's child. @key is NULL in an array. */
static gboolean
begin_child (GString *text, gboolean first, const char *key, GError **error)
{
  if (!first)
    g_string_append_c (text, ',');
  if (key == NULL)
    return TRUE;
  if (!write_string (text, key, error))
    return FALSE;
  return write_word (text, ":");
}

static gboolean
write_node_object (GString *text, JsonObject *object, guint depth, GError **error)
{
  g_autoptr (GList) keys = object != NULL ? json_object_get_members (object) : NULL;

  g_string_append_c (text, '{');
  for (const GList *key = keys; key != NULL; key = key->next) {
    if (!begin_child (text, key == keys, key->data, error))
      return FALSE;
    if (!write_node (text, json_object_get_member (object, key->data), depth + 1, error))
      return FALSE;
  }
  return write_word (text, "}");
}

static gboolean
write_node_array (GString *text, JsonArray *array, guint depth, GError **error)
{
  guint length = array != NULL ? json_array_get_length (array) : 0;

  g_string_append_c (text, '[');
  for (guint i = 0; i < length; i++) {
    if (!begin_child (text, i == 0, NULL, error))
      return FALSE;
    if (!write_node (text, json_array_get_element (array, i), depth + 1, error))
      return FALSE;
  }
  return write_word (text, "]");
}

static gboolean
write_node (GString *text, JsonNode *node, guint depth, GError **error)
{
  if (!check_room (text->len, depth, error))
    return FALSE;
  if (JSON_NODE_HOLDS_OBJECT (node))
    return write_node_object (text, json_node_get_object (node), depth, error);
  if (JSON_NODE_HOLDS_ARRAY (node))
    return write_node_array (text, json_node_get_array (node), depth, error);

  switch (json_node_get_value_type (node)) {
  case G_TYPE_BOOLEAN:
    return write_word (text, json_node_get_boolean (node) ? "true" : "false");
  case G_TYPE_INT64:
    return write_integer (text, json_node_get_int (node));
  case G_TYPE_DOUBLE:
    return write_double (text, json_node_get_double (node), error);
  default:
    if (json_node_get_string (node) == NULL)
      return write_word (text, "null");
    return write_string (text, json_node_get_string (node), error);
  }
}

static gboolean
write_variant_object (GString *text, GVariant *dictionary, guint depth, GError **error)
{
  if (!g_variant_is_of_type (dictionary, G_VARIANT_TYPE ("a{s*}")))
    return refuse (error, "argument_type", "Use a{sv}.",
                   "has a dictionary whose keys are not strings");

  g_string_append_c (text, '{');
  for (gsize i = 0; i < g_variant_n_children (dictionary); i++) {
    g_autoptr (GVariant) member = NULL;
    g_autofree char *key = NULL;

    g_variant_get_child (dictionary, i, "{s*}", &key, &member);
    if (!begin_child (text, i == 0, key, error))
      return FALSE;
    if (!write_variant (text, member, depth + 1, error))
      return FALSE;
  }
  return write_word (text, "}");
}

static gboolean
write_variant_array (GString *text, GVariant *container, guint depth, GError **error)
{
  g_string_append_c (text, '[');
  for (gsize i = 0; i < g_variant_n_children (container); i++) {
    g_autoptr (GVariant) item = g_variant_get_child_value (container, i);

    if (!begin_child (text, i == 0, NULL, error))
      return FALSE;
    if (!write_variant (text, item, depth + 1, error))
      return FALSE;
  }
  return write_word (text, "]");
}

/* For a boxed value or a maybe, which have one child at most. */
static gboolean
write_variant_content (GString *text, GVariant *box, guint depth, GError **error)
{
  g_autoptr (GVariant) content = NULL;

  if (g_variant_n_children (box) == 0)
    return write_word (text, "null");
  content = g_variant_get_child_value (box, 0);
  return write_variant (text, content, depth + 1, error);
}

static gboolean
write_variant_scalar (GString *text, GVariant *scalar, GError **error)
{
  g_autoptr (JsonNode) node = NULL;

  switch (g_variant_classify (scalar)) {
  case G_VARIANT_CLASS_UINT64:
    /* json-glib would make the upper half of these negative. */
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, g_variant_get_uint64 (scalar));
    return TRUE;
  case G_VARIANT_CLASS_HANDLE:
    return refuse (error, "argument_type", "Send the file's path or its content.",
                   "has a file descriptor");
  case G_VARIANT_CLASS_SIGNATURE:
    if (*g_variant_get_string (scalar, NULL) == '\0')
      return write_word (text, "null");
    return refuse (error, "argument_type", "Send a string, or the empty signature for null.",
                   "has a signature that is not empty");
  default:
    node = json_gvariant_serialize (scalar);
    return write_node (text, node, 0, error);
  }
}

static gboolean
write_variant (GString *text, GVariant *variant, guint depth, GError **error)
{
  if (!check_room (text->len, depth, error))
    return FALSE;
  if (!g_variant_is_container (variant))
    return write_variant_scalar (text, variant, error);
  if (g_variant_is_of_type (variant, G_VARIANT_TYPE_DICTIONARY))
    return write_variant_object (text, variant, depth, error);
  if (g_variant_is_of_type (variant, G_VARIANT_TYPE_VARIANT)
      || g_variant_is_of_type (variant, G_VARIANT_TYPE_MAYBE))
    return write_variant_content (text, variant, depth, error);
  return write_variant_array (text, variant, depth, error);
}

static HwJson *
read_strictly (const char *text, gssize length, GError **error)
{
  g_autoptr (HwJson) value = hw_json_parse (text, length, error);

  if (value == NULL || !hw_json_check_bounds (value, error))
    return NULL;
  return g_steal_pointer (&value);
}

HwJson *
hw_json_from_node (JsonNode *node, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_return_val_if_fail (node != NULL, NULL);

  if (!write_node (text, node, 0, error))
    return NULL;
  return read_strictly (text->str, (gssize) text->len, error);
}

HwJson *
hw_json_from_variant (GVariant *variant, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_return_val_if_fail (variant != NULL, NULL);

  if (!write_variant (text, variant, 0, error))
    return NULL;
  return read_strictly (text->str, (gssize) text->len, error);
}

JsonNode *
hw_json_node_parse (const char *text, gssize length, GError **error)
{
  g_autoptr (HwJson) value = read_strictly (text, length, error);

  return value != NULL ? hw_json_to_argument_node (value, error) : NULL;
}

char *
hw_json_node_to_string (JsonNode *node, HwJsonStyle style, GError **error)
{
  g_autoptr (HwJson) value = hw_json_from_node (node, error);

  return value != NULL ? hw_json_to_string (value, style) : NULL;
}
