/* Shortest paths, searched from both ends: each time, the end that has fewer edges ahead goes on.
 */
#include "handlers.h"
#include "query.h"

/* The result, its list, a path, its steps, a step and its properties. */
#define CELL_DEPTH 6
/* There is no cursor, so all steps share this. Escaping can triple it, and a result may have 1 MiB.
 */
#define TOTAL_BYTES ((gsize) 200 * 1024)

typedef struct {
  View view;
  GArray *nodes; /* that the call names */
  guint32 tenant;
  gboolean truncated;
} Search;

static void
clear_search (Search *search)
{
  view_clear (&search->view);
  g_array_unref (search->nodes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

/* Returns the walk that has met the other, if one has. Had a level been cut short before then, a
 * shorter path may have been missed. */
static Walk *
meet (Walk *ahead, Walk *behind, guint max_depth, gboolean *truncated, GError **error)
{
  Walk *walks[] = { ahead, behind };
  gsize costs[] = { walk_estimate (ahead), walk_estimate (behind) };

  while (ahead->depth + behind->depth < max_depth) {
    guint side = costs[1] < costs[0];

    if (!walk_advance (walks[side], error) || !walk_check_tenant (walks[side], error))
      return NULL;
    if (walks[side]->meeting != NO_NODE)
      return walks[side];
    if (walk_is_over (walks[side])) {
      *truncated = walks[side]->truncated;
      return NULL;
    }
    /* On the last level, only its edges have to be seen, and not its nodes kept. */
    *truncated = *truncated
                 || (walks[side]->truncated
                     && (ahead->depth + behind->depth < max_depth || walks[side]->edges_left < 0));
    if (ahead->depth + behind->depth < max_depth)
      costs[side] = walk_estimate (walks[side]);
  }
  return NULL;
}

/* Leaves @trail empty if nothing connects them. */
static gboolean
find_trail (Search *search, Node source, Node target, GArray *trail, GError **error)
{
  const HwJson *request = hw_call_get_arguments (search->view.call);
  g_auto (Walk) ahead = { 0 }, behind = { 0 };
  gboolean truncated = FALSE;
  const Walk *last;

  if (!walk_init (&ahead, &search->view, request, FALSE, MAX_PATH_NODES, error)
      || !walk_init (&behind, &search->view, request, TRUE, MAX_PATH_NODES, error))
    return FALSE;
  ahead.other = &behind;
  behind.other = &ahead;
  walk_start (&ahead, source, search->tenant);
  walk_start (&behind, target, search->tenant);
  if (source.space == target.space && source.index == target.index) {
    walk_trace (&ahead, 0, FALSE, trail);
    return TRUE;
  }
  last =
      meet (&ahead, &behind, (guint) hw_json_get_integer (request, "max_depth"), &truncated, error);
  if (last != NULL) {
    walk_trace (&ahead, last == &ahead ? ahead.visits->len - 1 : behind.meeting, FALSE, trail);
    walk_trace (&behind, last == &behind ? behind.visits->len - 1 : ahead.meeting, TRUE, trail);
  }
  search->truncated = search->truncated || truncated;
  return *error == NULL;
}

static gboolean
describe_steps (const Search *search, const GArray *trail, HwJson *steps, GError **error)
{
  gsize bytes = MIN (TOTAL_BYTES / search->nodes->len / MAX (trail->len, 1),
                     hw_call_get_page_bytes (search->view.call) / 4);
  g_autofree Node *nodes = g_new (Node, trail->len + 1);
  g_autoptr (GPtrArray) properties = NULL;

  for (guint i = 0; i < trail->len; i++)
    nodes[i] = g_array_index (trail, Hop, i).node;
  properties = rows_read (&search->view, nodes, trail->len, CELL_DEPTH, bytes, error);
  for (guint i = 0; properties != NULL && i < trail->len; i++) {
    const char *label = g_array_index (trail, Hop, i).label;
    HwJson *step = hw_json_append (steps, hw_json_new_object ());

    hw_json_set_integer (step, "step", i);
    hw_json_set (step, "node", describe_entity (&search->view, nodes[i]));
    hw_json_set (step, "edge_label",
                 label != NULL ? hw_json_new_string (label) : hw_json_new_null ());
    hw_json_set (step, "properties",
                 g_steal_pointer (&properties->pdata[i]) ?: hw_json_new_object ());
  }
  return properties != NULL;
}

/* Adds a path for each pair of nodes in turn; for one that has none, only with @all. */
static gboolean
answer (Search *search, const char *key, gboolean all, GError **error)
{
  HwJson *result = hw_call_get_result (search->view.call), *paths = hw_json_set_array (result, key);

  for (guint i = 1; i < search->nodes->len; i++) {
    Node source = g_array_index (search->nodes, Node, i - 1),
         target = g_array_index (search->nodes, Node, i);
    g_autoptr (GArray) trail = g_array_new (FALSE, FALSE, sizeof (Hop));
    HwJson *path;

    if (!find_trail (search, source, target, trail, error))
      return FALSE;
    if (trail->len == 0 && !all)
      continue;
    path = hw_json_append (paths, hw_json_new_object ());
    hw_json_set (path, "source", describe_entity (&search->view, source));
    hw_json_set (path, "target", describe_entity (&search->view, target));
    hw_json_set (path, "depth",
                 trail->len > 0 ? hw_json_new_integer (trail->len - 1) : hw_json_new_null ());
    describe_trail (&search->view, trail, path);
    if (trail->len == 0)
      hw_json_set (path, "readable_path", hw_json_new_null ());
    if (!describe_steps (search, trail, hw_json_set_array (path, "steps"), error))
      return FALSE;
  }
  hw_json_set_boolean (result, "truncated", search->truncated);
  return TRUE;
}

static gboolean
begin (Search *search, HwCall *call, GError **error)
{
  search->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  if (!view_open (&search->view, hw_call_get_plugin (call), call, TRUE, error))
    return FALSE;
  search->tenant = find_tenant (&search->view, hw_call_get (call, "tenant"));
  return TRUE;
}

static gboolean
add_entity (Search *search, const HwJson *entity, const char *field, GError **error)
{
  Node node;

  if (!require_entity (&search->view, entity, field, &node, error))
    return FALSE;
  if (!join_tenant (&search->view, node, &search->tenant, error))
    return FALSE;
  g_array_append_val (search->nodes, node);
  return TRUE;
}

gboolean
find_graph_path (HwCall *call, GError **error)
{
  g_auto (Search) search = { 0 };

  if (!begin (&search, call, error))
    return FALSE;
  if (!add_entity (&search, hw_call_get (call, "source"), "source", error))
    return FALSE;
  if (!add_entity (&search, hw_call_get (call, "target"), "target", error))
    return FALSE;
  return answer (&search, "paths", FALSE, error);
}

gboolean
find_graph_connection (HwCall *call, GError **error)
{
  const HwJson *entities = hw_call_get (call, "entities");
  g_auto (Search) search = { 0 };

  if (!begin (&search, call, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (entities); i++) {
    g_autofree char *field = g_strdup_printf ("entities.%u", i);

    if (!add_entity (&search, hw_json_at (entities, i), field, error))
      return FALSE;
  }
  return answer (&search, "connections", TRUE, error);
}
