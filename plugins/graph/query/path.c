/* Shortest paths, searched from both ends: each time, the end that has fewer edges ahead goes on.
 */
#include "handlers.h"
#include "query.h"

/* The result, its list, a path, its steps, a step and its properties. */
#define CELL_DEPTH 6
/* For a step's empty `properties`, and its `omitted_columns`. */
#define LEAST_PROPERTIES_BYTES ((gsize) 40)

typedef struct {
  View view;
  GArray *nodes; /* that the call names */
  guint32 tenant;
  gboolean truncated;

  gsize room;       /* what is left of the page */
  GPtrArray *steps; /* of all the paths in the answer, which owns them */
  GArray *stops;    /* the node of each */
} Search;

static void
clear_search (Search *search)
{
  view_clear (&search->view);
  g_array_unref (search->nodes);
  g_ptr_array_unref (search->steps);
  g_array_unref (search->stops);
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

/* All but the properties. */
static HwJson *
describe_path (const View *view, Node source, Node target, const GArray *trail)
{
  HwJson *path = hw_json_new_object (), *steps;

  hw_json_set (path, "source", describe_entity (view, source));
  hw_json_set (path, "target", describe_entity (view, target));
  hw_json_set (path, "depth",
               trail->len > 0 ? hw_json_new_integer (trail->len - 1) : hw_json_new_null ());
  describe_trail (view, trail, path);
  if (trail->len == 0)
    hw_json_set (path, "readable_path", hw_json_new_null ());
  steps = hw_json_set_array (path, "steps");
  for (guint i = 0; i < trail->len; i++) {
    const Hop *hop = &g_array_index (trail, Hop, i);
    HwJson *step = hw_json_append (steps, hw_json_new_object ());

    hw_json_set_integer (step, "step", i);
    hw_json_set (step, "node", describe_entity (view, hop->node));
    hw_json_set (step, "edge_label",
                 hop->label != NULL ? hw_json_new_string (hop->label) : hw_json_new_null ());
  }
  return path;
}

/* Returns whether there is room for @path, which it then claims. */
static gboolean
claim_room (Search *search, HwJson *path, const GArray *trail)
{
  const HwJson *steps = hw_json_get (path, "steps");
  gsize bytes = room_taken_by (path) + trail->len * LEAST_PROPERTIES_BYTES;

  if (bytes > search->room)
    return FALSE;
  search->room -= bytes;
  for (guint i = 0; i < trail->len; i++) {
    g_ptr_array_add (search->steps, (HwJson *) hw_json_at (steps, i));
    g_array_append_val (search->stops, g_array_index (trail, Hop, i).node);
  }
  return TRUE;
}

/* For a path that is too long for a page of its own, since it names each row three times. */
static gboolean
abridge (Search *search, HwJson *path, GError **error)
{
  hw_json_set_array (path, "steps");
  hw_json_set_string (path, "readable_path", "");
  if (room_taken_by (path) > search->room)
    return hw_fail (error, CODE_LIMIT, "Ask for a path between rows that are nearer.",
                    "the ids along the path are more than one answer can hold");
  search->room -= room_taken_by (path);
  add_hint (search->view.call, "The first path is too long to show its steps: see its path.");
  return TRUE;
}

/* The steps share the room that the paths have left. */
static gboolean
add_properties (Search *search, GError **error)
{
  guint count = search->stops->len;
  gsize share = MIN (search->room / MAX (count, 1), hw_call_get_page_bytes (search->view.call) / 4);
  g_autoptr (GPtrArray) rows =
      rows_read (&search->view, (Node *) search->stops->data, count, CELL_DEPTH, share, error);
  gboolean whole = TRUE;

  if (rows == NULL)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    HwJson *row = g_steal_pointer (&rows->pdata[i]) ?: hw_json_new_object ();

    whole &= room_fit_properties (search->steps->pdata[i], row, share);
  }
  if (!whole)
    add_hint (search->view.call, HINT_OMITTED_COLUMNS);
  return TRUE;
}

static void
stop_at (Search *search, guint entity)
{
  g_autofree char *hint = g_strdup_printf (
      "The page is full: for the other pairs, call again without the first %u of entities.",
      entity);

  hw_json_set_boolean (hw_call_get_result (search->view.call), "has_more", TRUE);
  add_hint (search->view.call, hint);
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
    g_autoptr (HwJson) path = NULL;
    gboolean fits;

    if (!find_trail (search, source, target, trail, error))
      return FALSE;
    if (trail->len == 0 && !all)
      continue;
    path = describe_path (&search->view, source, target, trail);
    fits = claim_room (search, path, trail);
    if (!fits && i > 1) {
      stop_at (search, i - 1);
      break;
    }
    if (!fits && !abridge (search, path, error))
      return FALSE;
    hw_json_append (paths, g_steal_pointer (&path));
  }
  hw_json_set_boolean (result, "truncated", search->truncated);
  if (search->truncated)
    add_hint (search->view.call, "The search was cut short, and may have missed a path: narrow it "
                                 "with relationship_types or direction.");
  return add_properties (search, error);
}

static gboolean
begin (Search *search, HwCall *call, GError **error)
{
  search->nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  search->room = room_for_list (call);
  search->steps = g_ptr_array_new ();
  search->stops = g_array_new (FALSE, FALSE, sizeof (Node));
  if (!view_open (&search->view, hw_call_get_plugin (call), call, TRUE, error))
    return FALSE;
  search->tenant = find_tenant (&search->view, hw_call_get (call, "tenant"));
  return columns_check (&search->view, error);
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
