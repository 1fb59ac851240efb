/* What lies around a row. A cursor holds the last hit, so that a page is right whatever has changed
 * since the one before: the walk is simply made again. */
#include "handlers.h"
#include "query.h"

/* The result, its list, a hit and its properties. */
#define CELL_DEPTH 4

typedef struct {
  View view;
  Scope scope;
  Walk walk;
  guint wanted;  /* one more than the limit */
  GArray *found; /* visits, in order */

  /* The last hit of the page before. */
  gint64 rank, depth;
  Node last;
  const char *last_id;
} Expansion;

static void
clear_expansion (Expansion *expansion)
{
  walk_clear (&expansion->walk);
  scope_clear (&expansion->scope);
  view_clear (&expansion->view);
  g_array_unref (expansion->found);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Expansion, clear_expansion)

static char *
dup_cursor_scope (HwCall *call)
{
  g_autoptr (HwJson) options = hw_json_new_object ();

  hw_json_carry (options, hw_call_get_arguments (call),
                 "start max_depth direction relationship_types filters target_table tenant");
  hw_json_set_string (options, "project", hw_project_get_id (hw_call_get_project (call)));
  return hw_json_to_string (options, HW_JSON_CANONICAL);
}

/* Its row may be gone by now, so it is compared by its id. */
static gboolean
comes_after_cursor (const Expansion *expansion, Node node)
{
  char buffer[HW_DIGITS_SIZE];
  const char *id;

  if (expansion->walk.depth != expansion->depth)
    return expansion->walk.depth > expansion->depth;
  if (node.space != expansion->last.space)
    return node.space > expansion->last.space;
  id = overlay_get_id (expansion->view.overlay, node, buffer);
  return expansion->view.layout->spaces[node.space].integers
             ? g_ascii_strtoll (id, NULL, 10) > g_ascii_strtoll (expansion->last_id, NULL, 10)
             : strcmp (id, expansion->last_id) > 0;
}

static int
compare_visits (gconstpointer first, gconstpointer second, gpointer data)
{
  const Walk *walk = data;

  return overlay_compare (walk->view->overlay, walk_get (walk, *(guint32 *) first)->node,
                          walk_get (walk, *(guint32 *) second)->node);
}

/* Keeps the first @count in order, without sorting what is already known to come later. */
static void
keep_first (Walk *walk, GArray *visits, guint count)
{
  guint32 *items = (guint32 *) visits->data;
  gboolean bounded = FALSE;
  guint kept = 0;

  for (guint i = 0; i < visits->len; i++) {
    if (bounded && compare_visits (&items[i], &items[count - 1], walk) > 0)
      continue;
    items[kept++] = items[i];
    if (kept == 2 * count) {
      g_qsort_with_data (items, (int) kept, sizeof *items, compare_visits, walk);
      kept = count;
      bounded = TRUE;
    }
  }
  g_array_sort_with_data (g_array_set_size (visits, kept), compare_visits, walk);
  g_array_set_size (visits, MIN (kept, count));
}

static Node *
list_nodes (const Walk *walk, const GArray *visits)
{
  Node *nodes = g_new (Node, visits->len + 1);

  for (guint i = 0; i < visits->len; i++)
    nodes[i] = walk_get (walk, g_array_index (visits, guint32, i))->node;
  return nodes;
}

static gboolean
apply_filter (const Expansion *expansion, GArray *visits, GError **error)
{
  g_autofree Node *nodes = list_nodes (&expansion->walk, visits);
  g_autofree gboolean *passed = g_new0 (gboolean, visits->len + 1);

  if (!rows_check (&expansion->view, expansion->scope.space, nodes, visits->len,
                   expansion->scope.filter, passed, error))
    return FALSE;
  for (guint i = visits->len; i-- > 0;)
    if (!passed[i])
      g_array_remove_index_fast (visits, i);
  return TRUE;
}

static gboolean
collect_level (Expansion *expansion, GError **error)
{
  Walk *walk = &expansion->walk;
  g_autoptr (GArray) visits =
      g_array_sized_new (FALSE, FALSE, sizeof (guint32), walk->visits->len - walk->frontier);

  for (guint32 i = walk->frontier; i < walk->visits->len; i++) {
    const Visit *visit = walk_get (walk, i);

    if (!visit->hidden
        && (expansion->scope.space < 0 || (int) visit->node.space == expansion->scope.space)
        && comes_after_cursor (expansion, visit->node))
      g_array_append_val (visits, i);
  }
  if (expansion->scope.filter != NULL && (visits->len > 0 || walk->depth == 1)
      && !apply_filter (expansion, visits, error))
    return FALSE;
  keep_first (walk, visits, expansion->wanted - expansion->found->len);
  g_array_append_vals (expansion->found, visits->data, visits->len);
  return TRUE;
}

static gboolean
search (Expansion *expansion, HwCall *call, GError **error)
{
  const View *view = &expansion->view;
  Walk *walk = &expansion->walk;
  Node start;

  if (!walk_init (walk, view, hw_call_get_arguments (call), FALSE, MAX_NODES, error))
    return FALSE;
  if (!scope_read (&expansion->scope, view, error))
    return FALSE;
  if (!require_entity (view, hw_call_get (call, "start"), "start", &start, error))
    return FALSE;
  if (!join_tenant (view, start, &expansion->scope.tenant, error))
    return FALSE;
  walk_start (walk, start, expansion->scope.tenant);
  while (walk->depth < hw_call_get_integer (call, "max_depth") && !walk_is_over (walk)
         && expansion->found->len < expansion->wanted) {
    if (!walk_advance (walk, error))
      return FALSE;
    if (!walk_check_tenant (walk, error))
      return FALSE;
    if (!collect_level (expansion, error))
      return FALSE;
  }
  return TRUE;
}

/* Takes @properties. */
static HwJson *
describe_hit (const Expansion *expansion, guint32 visit, gint64 rank, HwJson *properties)
{
  g_autoptr (GArray) trail = g_array_sized_new (FALSE, FALSE, sizeof (Hop), 4);
  HwJson *hit = hw_json_new_object ();

  walk_trace (&expansion->walk, visit, FALSE, trail);
  hw_json_set (hit, "node",
               describe_entity (&expansion->view, walk_get (&expansion->walk, visit)->node));
  hw_json_set_integer (hit, "depth", trail->len - 1);
  hw_json_set_integer (hit, "rank", rank);
  describe_trail (&expansion->view, trail, hit);
  hw_json_set (hit, "properties", properties);
  hw_json_set (hit, "graph_score", hw_json_new_double (1.0 / trail->len));
  return hit;
}

static char *
make_cursor (const Expansion *expansion, guint32 last, const char *scope)
{
  const Visit *visit = walk_get (&expansion->walk, last);
  g_autoptr (HwJson) position = describe_entity (&expansion->view, visit->node);

  hw_json_set_integer (position, "depth", visit->depth);
  hw_json_set_integer (position, "rank", expansion->rank);
  return hw_cursor_encode (scope, position);
}

static gboolean
answer (Expansion *expansion, HwCall *call, const char *scope, GError **error)
{
  const GArray *found = expansion->found;
  guint count = MIN (found->len, expansion->wanted - 1), shown = 0;
  g_autoptr (HwPage) page = hw_page_new (count, hw_call_get_page_bytes (call));
  g_autofree Node *nodes = list_nodes (&expansion->walk, found);
  g_autoptr (GPtrArray) properties = rows_read (&expansion->view, nodes, count, CELL_DEPTH,
                                                hw_call_get_page_bytes (call) / 4, error);
  HwJson *result = hw_call_get_result (call);
  g_autofree char *cursor = NULL;

  if (properties == NULL)
    return FALSE;
  /* A row without properties was deleted just now. */
  for (; shown < count; shown++)
    if (properties->pdata[shown] != NULL) {
      if (!hw_page_add (page, describe_hit (expansion, g_array_index (found, guint32, shown),
                                            expansion->rank + 1,
                                            g_steal_pointer (&properties->pdata[shown]))))
        break;
      expansion->rank++;
    }
  cursor = shown < found->len
               ? make_cursor (expansion, g_array_index (found, guint32, shown - 1), scope)
               : NULL;
  hw_page_finish (page, result, "results", NULL);
  hw_json_set_boolean (result, "has_more", cursor != NULL);
  hw_json_set_string (result, "next_cursor", cursor);
  hw_json_set_boolean (result, "truncated", expansion->walk.truncated);
  return TRUE;
}

gboolean
expand_graph (HwCall *call, GError **error)
{
  g_auto (Expansion) expansion = { .wanted = (guint) hw_call_get_integer (call, "limit") + 1,
                                   .found = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  const char *cursor = hw_call_get_string (call, "cursor");
  g_autofree char *scope = dup_cursor_scope (call);
  g_autoptr (HwJson) position = cursor != NULL ? hw_cursor_decode (scope, cursor, error) : NULL;

  if (*error != NULL || !view_open (&expansion.view, hw_call_get_plugin (call), call, TRUE, error))
    return FALSE;
  expansion.rank = CLAMP (hw_json_get_integer (position, "rank"), 0, MAX_NODES);
  expansion.depth = hw_json_get_integer (position, "depth");
  expansion.last.space =
      layout_find_table (expansion.view.layout, hw_json_get_string (position, "schema"),
                         hw_json_get_string (position, "table"));
  expansion.last_id = hw_json_get_string (position, "id");
  if (position != NULL && (expansion.last.space == NO_NODE || expansion.last_id == NULL))
    return hw_cursor_refuse (error);
  if (!search (&expansion, call, error))
    return FALSE;
  return answer (&expansion, call, scope, error);
}

gboolean
get_graph_neighborhood (HwCall *call, GError **error)
{
  const HwJson *hits;
  HwJson *groups;

  if (!expand_graph (call, error))
    return FALSE;
  hits = hw_json_get (hw_call_get_result (call), "results");
  groups = hw_json_set_array (hw_call_get_result (call), "groups");
  for (guint i = 0; i < hw_json_length (hits); i++) {
    const HwJson *hit = hw_json_at (hits, i), *node = hw_json_get (hit, "node");
    HwJson *group = NULL;

    for (guint j = 0; j < hw_json_length (groups); j++)
      if (hw_json_equal (hw_json_get (hw_json_at (groups, j), "depth"), hw_json_get (hit, "depth"))
          && hw_json_equal (hw_json_get (hw_json_at (groups, j), "table"),
                            hw_json_get (node, "table")))
        group = (HwJson *) hw_json_at (groups, j);
    if (group == NULL) {
      group = hw_json_append (groups, hw_json_new_object ());
      hw_json_carry (group, hit, "depth");
      hw_json_carry (group, node, "table");
    }
    hw_json_set_integer (group, "count", hw_json_get_integer (group, "count") + 1);
  }
  return TRUE;
}
