/* What other plugins may ask of the graph; see howdah/graph.h. */
#include "query.h"

typedef struct {
  View view;
  Walk walk;
  const HwJson *request;
  int space;
  gboolean strict;     /* a start has no tenant, and so must not need one */
  GHashTable *among;   /* indexes, or NULL for all */
  GHashTable *settled; /* those that are anchors, or in the answer already */
} Reach;

static void
clear_reach (Reach *reach)
{
  walk_clear (&reach->walk);
  view_clear (&reach->view);
  g_clear_pointer (&reach->among, g_hash_table_unref);
  g_hash_table_unref (reach->settled);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reach, clear_reach)

static gboolean
prepare (const HwGraphInterface *self, HwCall *call, gboolean may_wait, GError **error)
{
  g_auto (View) view = { 0 };
  g_autoptr (GError) unwanted = NULL;

  return view_open (&view, ((const State *) self)->plugin, call, may_wait, error ?: &unwanted);
}

static gboolean
find_space (Reach *reach, GError **error)
{
  const char *schema = hw_json_get_string (reach->request, "schema"),
             *table = hw_json_get_string (reach->request, "table");
  const Layout *layout = reach->view.layout;

  reach->space = layout_find_table (layout, schema, table);
  return (reach->space >= 0
          && hw_json_equal (layout->spaces[reach->space].id_columns,
                            hw_json_get (reach->request, "id_columns")))
         || hw_fail (error, HW_CODE_GRAPH_MISALIGNED,
                     "Register it with configure_graph, with the same key columns in the same "
                     "order, and build again.",
                     "%s.%s is not in the graph, or has another key there", schema, table);
}

static void
add_anchor (Reach *reach, Node node, guint32 tenant)
{
  walk_start (&reach->walk, node, tenant);
  if ((int) node.space == reach->space)
    g_hash_table_add (reach->settled, GUINT_TO_POINTER (node.index));
}

/* Each anchor keeps to its own tenant. */
static gboolean
add_anchors (Reach *reach, GError **error)
{
  const View *view = &reach->view;
  const HwJson *starts = hw_json_get (reach->request, "starts"),
               *seeds = hw_json_get (reach->request, "seeds");
  guint32 given = find_tenant (view, hw_json_get (reach->request, "tenant"));
  Node node;

  for (guint i = 0; i < hw_json_length (starts); i++) {
    guint32 tenant = given;

    if (!require_entity (view, hw_json_at (starts, i), "start", &node, error)
        || !join_tenant (view, node, &tenant, error))
      return FALSE;
    reach->strict = reach->strict || tenant == NO_NODE;
    add_anchor (reach, node, tenant);
  }
  for (guint i = 0; i < hw_json_length (seeds); i++) {
    guint32 tenant = given;

    if (!find_node (view, reach->space, hw_json_string_at (seeds, i), &node, error))
      return FALSE;
    if (node.index != NO_NODE && join_tenant (view, node, &tenant, NULL))
      add_anchor (reach, node, tenant);
  }
  return TRUE;
}

static gboolean
read_among (Reach *reach, GError **error)
{
  const HwJson *ids = hw_json_get (reach->request, "among");
  Node node;

  reach->among = ids != NULL ? g_hash_table_new (NULL, NULL) : NULL;
  for (guint i = 0; i < hw_json_length (ids); i++) {
    if (!locate_node (&reach->view, reach->space, hw_json_string_at (ids, i), &node, error))
      return FALSE;
    g_hash_table_add (reach->among, GUINT_TO_POINTER (node.index));
  }
  return TRUE;
}

static HwJson *
describe_row (const Reach *reach, guint32 number)
{
  const Visit *visit = walk_get (&reach->walk, number);
  g_autoptr (GArray) trail = g_array_new (FALSE, FALSE, sizeof (Hop));
  HwJson *row = hw_json_new_object (), *relationships = hw_json_set_array (row, "relationships");
  char buffer[HW_DIGITS_SIZE];

  hw_json_set (row, "key",
               split_id (&reach->view.layout->spaces[reach->space],
                         overlay_get_id (reach->view.overlay, visit->node, buffer)));
  hw_json_set_integer (row, "depth", visit->depth);
  hw_json_set_integer (row, "anchor", visit->anchor);
  walk_trace (&reach->walk, number, hw_json_get_boolean (reach->request, "towards"), trail);
  for (guint i = 1; i < trail->len; i++) {
    const Hop *hop = &g_array_index (trail, Hop, i);
    HwJson *relationship = hw_json_append (relationships, hw_json_new_object ());

    hw_json_set_string (relationship, "type", hop->label);
    hw_json_set_string (relationship, "direction", hop->reversed ? "in" : "out");
    hw_json_set (relationship, "from", describe_entity (&reach->view, hop[-1].node));
    hw_json_set (relationship, "to", describe_entity (&reach->view, hop->node));
  }
  return row;
}

/* A level is in the order of its anchors already. Returns whether there was room for all of it. */
static gboolean
collect_level (Reach *reach, HwJson *rows)
{
  for (guint32 i = reach->walk.frontier; i < reach->walk.visits->len; i++) {
    const Visit *visit = walk_get (&reach->walk, i);
    gpointer index = GUINT_TO_POINTER (visit->node.index);

    if (visit->hidden || (int) visit->node.space != reach->space
        || (reach->among != NULL && !g_hash_table_contains (reach->among, index))
        || !g_hash_table_add (reach->settled, index))
      continue;
    if (hw_json_length (rows) == hw_json_get_integer (reach->request, "limit"))
      return FALSE;
    hw_json_append (rows, describe_row (reach, i));
  }
  return TRUE;
}

static HwJson *
reach_rows (const HwGraphInterface *self, HwCall *call, const HwJson *request, GError **error)
{
  g_auto (Reach) reach = { .request = request, .settled = g_hash_table_new (NULL, NULL) };
  g_autoptr (HwJson) answer = hw_json_new_object ();
  HwJson *rows = hw_json_set_array (answer, "rows");
  Walk *walk = &reach.walk;
  gboolean fits = TRUE;

  if (!view_open (&reach.view, ((const State *) self)->plugin, call, FALSE, error)
      || !find_space (&reach, error)
      || !walk_init (walk, &reach.view, request, hw_json_get_boolean (request, "towards"),
                     MAX_NODES, error)
      || !add_anchors (&reach, error) || !read_among (&reach, error))
    return NULL;
  hw_json_set_integer (answer, "anchors", walk->visits->len);
  walk->max_nodes =
      (guint) CLAMP (hw_json_as_integer (hw_json_get (request, "max_nodes"), MAX_NODES), 1,
                     MAX_NODES)
      + walk->visits->len;
  while (hw_json_length (rows) < hw_json_get_integer (request, "limit")
         && walk->depth < MIN (hw_json_get_integer (request, "max_depth"), MAX_DEPTH)
         && !walk_is_over (walk)) {
    if (!walk_advance (walk, error) || (reach.strict && !walk_check_tenant (walk, error)))
      return NULL;
    fits = collect_level (&reach, rows);
  }
  hw_json_set_boolean (answer, "truncated", walk->truncated || !fits);
  return g_steal_pointer (&answer);
}

void
add_interface (HwPlugin *plugin)
{
  State *state = hw_plugin_get_data (plugin);

  state->interface = (HwGraphInterface){ prepare, reach_rows };
  state->plugin = plugin;
  hw_plugin_add_interface (plugin, HW_GRAPH_INTERFACE, 1, &state->interface);
}
