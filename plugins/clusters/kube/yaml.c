/* YAML as JSON, by way of libyaml. Errors give a place and never a value, which could be a key. */
#include "kube.h"

#include <yaml.h>

/* Aliases can make a small file endless. */
#define MAX_NODES 200000
#define MAX_DEPTH 32

typedef struct {
  yaml_document_t document;
  guint nodes;
} Conversion;

static HwJson *convert (Conversion *conversion, int index, guint depth);

static HwJson *
convert_scalar (const yaml_node_t *node)
{
  const char *text = (const char *) node->data.scalar.value;
  gboolean is_null =
      node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
      && (*text == '\0' || strcmp (text, "~") == 0 || g_ascii_strcasecmp (text, "null") == 0);

  return hw_json_new_string (is_null ? NULL : text);
}

/* What the key `<<` brings yields to the mapping's own members, and to what came before it. */
static void
inherit (HwJson *object, const HwJson *from)
{
  for (guint i = 0; i < hw_json_length (from); i++)
    if (hw_json_kind (from) == HW_JSON_ARRAY)
      inherit (object, hw_json_at (from, i));
    else if (hw_json_get (object, hw_json_key_at (from, i)) == NULL)
      hw_json_set_copy (object, hw_json_key_at (from, i), hw_json_at (from, i));
}

static HwJson *
convert_mapping (Conversion *conversion, const yaml_node_t *node, guint depth)
{
  HwJson *object = hw_json_new_object ();

  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    g_autoptr (HwJson) key = convert (conversion, pair->key, depth + 1),
                       value = convert (conversion, pair->value, depth + 1);

    if (g_strcmp0 (hw_json_as_string (key), "<<") == 0)
      inherit (object, value);
    else if (hw_json_as_string (key) != NULL)
      hw_json_set (object, hw_json_as_string (key), g_steal_pointer (&value));
  }
  return object;
}

static HwJson *
convert (Conversion *conversion, int index, guint depth)
{
  const yaml_node_t *node = yaml_document_get_node (&conversion->document, index);
  HwJson *array;

  conversion->nodes += depth > MAX_DEPTH ? MAX_NODES : 1;
  if (node == NULL || conversion->nodes > MAX_NODES)
    return hw_json_new_null ();
  if (node->type == YAML_SCALAR_NODE)
    return convert_scalar (node);
  if (node->type == YAML_MAPPING_NODE)
    return convert_mapping (conversion, node, depth);
  array = hw_json_new_array ();
  for (const yaml_node_item_t *item = node->data.sequence.items.start;
       item < node->data.sequence.items.top; item++)
    hw_json_append (array, convert (conversion, *item, depth + 1));
  return array;
}

HwJson *
parse_yaml (const char *text, gsize length, GError **error)
{
  /* libyaml reads most JSON too, but not its surrogate pairs. */
  g_autoptr (HwJson) value = hw_json_parse (text, (gssize) length, NULL);
  Conversion conversion = { 0 };
  yaml_parser_t parser;

  if (value != NULL)
    return g_steal_pointer (&value);
  if (!yaml_parser_initialize (&parser))
    g_error ("out of memory");
  yaml_parser_set_input_string (&parser, (const guchar *) text, length);
  if (yaml_parser_load (&parser, &conversion.document)) {
    value = convert (&conversion, 1, 0);
    yaml_document_delete (&conversion.document);
  } else {
    hw_fail (error, CODE_KUBECONFIG, NULL, "line %zu: %s", parser.problem_mark.line + 1,
             parser.problem ?: "it cannot be read");
  }
  yaml_parser_delete (&parser);
  if (conversion.nodes <= MAX_NODES)
    return g_steal_pointer (&value);
  hw_fail (error, CODE_KUBECONFIG, NULL, "it is too large or too deep");
  return NULL;
}

gboolean
is_true (const HwJson *object, const char *key)
{
  return hw_json_get_boolean (object, key)
         || g_ascii_strcasecmp (hw_json_get_string (object, key) ?: "", "true") == 0;
}
