/* HwJson to JsonNode, and from there to GVariant. */
#include "internal.h"

/* A message may nest 64 containers, and the bus drops whoever sends more. Each level of an object
 * takes three: the array, its entry and the variant. */
#define MAX_BUS_DEPTH 20

/* What becomes of a double on its way out of a JsonNode, or NULL if that is no longer JSON. */
typedef HwJson *(*RereadFunc) (double number);

static JsonNode *convert_value (const HwJson *value, RereadFunc reread, GError **error);

static HwJson *
reread_through_json_glib (double number)
{
  g_autoptr (JsonNode) node = json_node_init_double (json_node_alloc (), number);
  g_autofree char *text = json_to_string (node, FALSE);

  return hw_json_parse (text, -1, NULL);
}

/* "-0.0250e3" gives "25". */
static char *
dup_significant_digits (const char *number)
{
  GString *digits = g_string_new (NULL);

  for (const char *next = number; *next != '\0' && g_ascii_tolower (*next) != 'e'; next++)
    if (g_ascii_isdigit (*next) && (*next != '0' || digits->len > 0))
      g_string_append_c (digits, *next);
  while (digits->len > 0 && digits->str[digits->len - 1] == '0')
    g_string_truncate (digits, digits->len - 1);
  return g_string_free (digits, FALSE);
}

/* Whether @number would come back with the same digits, if it were held as @nearest. */
static gboolean
survives_as (const char *number, double nearest, RereadFunc reread)
{
  g_autoptr (HwJson) returned = reread (nearest);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  if (hw_json_kind (returned) != HW_JSON_NUMBER)
    return FALSE;
  before = dup_significant_digits (number);
  after = dup_significant_digits (hw_json_as_digits (returned));
  return strcmp (before, after) == 0;
}

static JsonNode *
convert_number (const char *number, RereadFunc reread)
{
  gboolean whole = strpbrk (number, ".eE") == NULL && strcmp (number, "-0") != 0;
  double nearest = g_ascii_strtod (number, NULL);
  gint64 integer;

  if (whole && g_ascii_string_to_signed (number, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return json_node_init_int (json_node_alloc (), integer);
  if (!whole && survives_as (number, nearest, reread))
    return json_node_init_double (json_node_alloc (), nearest);
  return json_node_init_string (json_node_alloc (), number);
}

/* The only invalid UTF-8 in an HwJson is its stand-in for U+0000. */
static gboolean
check_text (const char *text, GError **error)
{
  if (g_utf8_validate (text, -1, NULL))
    return TRUE;
  return hw_fail (error, HW_CODE_VALUE, "Use the JSON text, which can hold it.",
                  "the value has the character U+0000");
}

static JsonNode *
convert_object (const HwJson *value, RereadFunc reread, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();

  for (guint i = 0; i < hw_json_length (value); i++) {
    JsonNode *member;

    if (!check_text (hw_json_key_at (value, i), error))
      return NULL;
    member = convert_value (hw_json_at (value, i), reread, error);
    if (member == NULL)
      return NULL;
    json_object_set_member (object, hw_json_key_at (value, i), member);
  }
  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
convert_array (const HwJson *value, RereadFunc reread, GError **error)
{
  g_autoptr (JsonArray) array = json_array_sized_new (hw_json_length (value));

  for (guint i = 0; i < hw_json_length (value); i++) {
    JsonNode *item = convert_value (hw_json_at (value, i), reread, error);

    if (item == NULL)
      return NULL;
    json_array_add_element (array, item);
  }
  return json_node_init_array (json_node_alloc (), array);
}

static JsonNode *
convert_value (const HwJson *value, RereadFunc reread, GError **error)
{
  switch (hw_json_kind (value)) {
  case HW_JSON_BOOLEAN:
    return json_node_init_boolean (json_node_alloc (), hw_json_as_boolean (value));
  case HW_JSON_NUMBER:
    return convert_number (hw_json_as_digits (value), reread);
  case HW_JSON_STRING:
    if (!check_text (hw_json_as_string (value), error))
      return NULL;
    return json_node_init_string (json_node_alloc (), hw_json_as_string (value));
  case HW_JSON_ARRAY:
    return convert_array (value, reread, error);
  case HW_JSON_OBJECT:
    return convert_object (value, reread, error);
  default:
    return json_node_init_null (json_node_alloc ());
  }
}

JsonNode *
hw_json_to_node (const HwJson *value, GError **error)
{
  return convert_value (value, reread_through_json_glib, error);
}

JsonNode *
hw_json_to_argument_node (const HwJson *value, GError **error)
{
  return convert_value (value, hw_json_new_double, error);
}

/* Returns a floating reference. json_gvariant_deserialize() is given only scalars, since it makes
 * a maybe of null, and D-Bus has none. */
static GVariant *
convert_node (JsonNode *node)
{
  GVariantBuilder builder;

  if (JSON_NODE_HOLDS_NULL (node))
    return g_variant_new_signature ("");
  if (JSON_NODE_HOLDS_VALUE (node))
    return json_gvariant_deserialize (node, NULL, NULL);

  if (JSON_NODE_HOLDS_ARRAY (node)) {
    JsonArray *array = json_node_get_array (node);

    g_variant_builder_init (&builder, G_VARIANT_TYPE ("av"));
    for (guint i = 0; i < json_array_get_length (array); i++)
      g_variant_builder_add (&builder, "v", convert_node (json_array_get_element (array, i)));
  } else {
    JsonObject *object = json_node_get_object (node);
    g_autoptr (GList) keys = json_object_get_members (object);

    g_variant_builder_init (&builder, G_VARIANT_TYPE_VARDICT);
    for (const GList *key = keys; key != NULL; key = key->next)
      g_variant_builder_add (&builder, "{sv}", key->data,
                             convert_node (json_object_get_member (object, key->data)));
  }
  return g_variant_builder_end (&builder);
}

static guint
measure_depth (const HwJson *value)
{
  guint deepest = 0;

  if (hw_json_kind (value) != HW_JSON_ARRAY && hw_json_kind (value) != HW_JSON_OBJECT)
    return 0;
  for (guint i = 0; i < hw_json_length (value); i++) {
    guint depth = measure_depth (hw_json_at (value, i));

    deepest = MAX (deepest, depth);
  }
  return deepest + 1;
}

GVariant *
hw_json_to_variant (const HwJson *value, GError **error)
{
  g_autoptr (JsonNode) node = NULL;

  if (measure_depth (value) > MAX_BUS_DEPTH) {
    hw_fail (error, HW_CODE_VALUE, "Use the JSON text, which can hold it.",
             "the value is nested deeper than the %d levels that D-Bus can carry", MAX_BUS_DEPTH);
    return NULL;
  }
  node = hw_json_to_node (value, error);
  if (node == NULL)
    return NULL;
  return g_variant_ref_sink (convert_node (node));
}
