/* Nodes and their tenants, as callers name them and are shown them. */
#include "query.h"

gboolean
space_is_named (const Space *space, const char *name)
{
  gsize length = strlen (space->schema);

  if (strcmp (name, space->table) == 0)
    return TRUE;
  return g_str_has_prefix (name, space->schema) && name[length] == '.'
         && strcmp (name + length + 1, space->table) == 0;
}

/* The caller may have spelt it otherwise, as with a UUID in capitals or a time in another zone. */
static gboolean
find_by_value (const View *view, const HwJson *keys, Node *node, GError **error)
{
  const Space *space = &view->layout->spaces[node->space];
  g_autoptr (HwQuery) query = hw_query_new ("SELECT ");
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) spelt = NULL;

  append_wanted_id (space, query);
  append_wanted (space, query, keys);
  hw_query_vouch (query);
  spelt = hw_connection_run (view->connection, query, &failure);
  if (spelt != NULL)
    node->index = overlay_find (view->overlay, node->space, hw_result_get_text_at (spelt, 0, 0));
  else if (!hw_error_has_sqlstate (failure, "22"))
    g_propagate_error (error, g_steal_pointer (&failure));
  return *error == NULL;
}

gboolean
locate_node (const View *view, guint space, const char *id, Node *node, GError **error)
{
  g_autoptr (HwJson) keys = hw_json_new_array ();
  HwJson *parts = split_id (&view->layout->spaces[space], id);
  g_autofree char *compact =
      hw_json_length (parts) > 1 ? hw_json_to_string (parts, HW_JSON_COMPACT) : NULL;

  *node = (Node){ space, overlay_find (view->overlay, space, compact ?: id) };
  if (parts != NULL)
    hw_json_append (keys, parts);
  if (node->index == NO_NODE && parts != NULL && !view->layout->spaces[space].integers
      && !find_by_value (view, keys, node, error))
    return FALSE;
  if (node->index != NO_NODE && !overlay_is_present (view->overlay, *node))
    node->index = NO_NODE;
  return TRUE;
}

gboolean
find_node (const View *view, guint space, const char *id, Node *node, GError **error)
{
  gboolean visible = !view_is_guarded (view, space);

  if (!locate_node (view, space, id, node, error))
    return FALSE;
  if (node->index != NO_NODE && !visible
      && !rows_check (view, space, node, 1, NULL, &visible, error))
    return FALSE;
  if (!visible)
    node->index = NO_NODE;
  return TRUE;
}

gboolean
require_entity (const View *view, const HwJson *entity, const char *field, Node *node,
                GError **error)
{
  int space = layout_find_table (view->layout, hw_json_get_string (entity, "schema") ?: "public",
                                 hw_json_get_string (entity, "table"));

  *node = (Node){ 0, NO_NODE };
  if (space < 0)
    return hw_fail_field (error, CODE_TABLE_NOT_FOUND, field,
                          "get_graph_configuration shows the registered tables.",
                          "the table of %s is not in the graph", field);
  if (!find_node (view, space, hw_json_get_string (entity, "id"), node, error))
    return FALSE;
  if (node->index != NO_NODE)
    return TRUE;
  return hw_fail_field (error, "GRAPH_NODE_NOT_FOUND", field,
                        hw_json_length (view->layout->spaces[space].id_columns) > 1
                            ? "Its id is a JSON array of texts, in the order of id_columns."
                            : "Check the id with read_table_rows.",
                        "%s has no row with the id of %s", view->layout->spaces[space].sql, field);
}

guint32
find_tenant (const View *view, const HwJson *given)
{
  g_autofree char *text = given != NULL ? hw_json_to_string (given, HW_JSON_COMPACT) : NULL;

  return given != NULL ? MIN (overlay_find (view->overlay, view->layout->n_tables,
                                            hw_json_as_string (given) ?: text),
                              UNKNOWN_TENANT)
                       : NO_NODE;
}

guint32
get_tenant (const View *view, Node node)
{
  const Link *link = view->layout->spaces[node.space].tenant;

  return link != NULL ? overlay_get_target (view->overlay, link, node.index) : NO_NODE;
}

gboolean
join_tenant (const View *view, Node node, guint32 *tenant, GError **error)
{
  const Space *space = &view->layout->spaces[node.space];
  guint32 own = get_tenant (view, node);

  if (space->tenant == NULL)
    return TRUE;
  if (own == NO_NODE)
    return hw_fail (error, "GRAPH_TENANT_REQUIRED", "Give the row a tenant, or begin at another.",
                    "the row of %s belongs to no tenant", space->sql);
  if (*tenant != NO_NODE && *tenant != own)
    return hw_fail (error, "GRAPH_TENANT_MISMATCH", "Name rows of one tenant.",
                    "the row of %s belongs to another tenant than the rest of the request",
                    space->sql);
  *tenant = own;
  return TRUE;
}

HwJson *
describe_entity (const View *view, Node node)
{
  HwJson *entity = hw_json_new_object ();
  char buffer[HW_DIGITS_SIZE];

  hw_json_set_string (entity, "schema", view->layout->spaces[node.space].schema);
  hw_json_set_string (entity, "table", view->layout->spaces[node.space].table);
  hw_json_set_string (entity, "id", overlay_get_id (view->overlay, node, buffer));
  return entity;
}

void
describe_trail (const View *view, const GArray *trail, HwJson *shown)
{
  HwJson *path = hw_json_set_array (shown, "path"),
         *labels = hw_json_set_array (shown, "edge_path");
  g_autoptr (GString) text = g_string_sized_new (200);

  for (guint i = 0; i < trail->len; i++) {
    const Hop *hop = &g_array_index (trail, Hop, i);
    const Space *space = &view->layout->spaces[hop->node.space];
    char buffer[HW_DIGITS_SIZE];
    const char *id = overlay_get_id (view->overlay, hop->node, buffer);
    HwJson *place = hw_json_append (path, hw_json_new_object ());
    g_autofree char *name = g_strconcat (space->schema, ".", space->table, NULL);

    hw_json_set_string (place, "table", name);
    hw_json_set_string (place, "id", id);
    if (hop->label != NULL) {
      hw_json_append_string (labels, hop->label);
      g_string_append (
          g_string_append (g_string_append (text, hop->reversed ? " <--" : " --"), hop->label),
          hop->reversed ? "-- " : "--> ");
    }
    g_string_append (g_string_append_c (g_string_append (text, space->table), ':'), id);
  }
  hw_json_set_string (shown, "readable_path", text->str);
}
