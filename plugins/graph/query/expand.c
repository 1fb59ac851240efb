/* What lies around a row. A cursor holds the last hit, so that a page is right whatever has changed
 * since the one before: the walk is simply made again. */
#include "handlers.h"
#include "query.h"

typedef struct {
  View view;
  Scope scope;
  Walk walk;
  Node start;
  guint max_depth;
  gboolean ranked;
  Position after;
  guint wanted;  /* one more than the limit */
  GArray *found; /* visits, in order */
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
                 "start max_depth direction relationship_types filters target_table tenant route "
                 "rank_by");
  hw_json_set_string (options, "project", hw_project_get_id (hw_call_get_project (call)));
  return hw_json_to_string (options, HW_JSON_CANONICAL);
}

/* In the order of compare_visits(). */
static gboolean
comes_after_cursor (const Expansion *expansion, guint32 number)
{
  const Position *after = &expansion->after;
  const Visit *visit = walk_get (&expansion->walk, number);
  guint64 paths = walk_get_paths (&expansion->walk, number);
  char buffer[HW_DIGITS_SIZE];
  const char *id;

  if (paths != after->paths)
    return paths < after->paths;
  if (visit->depth != after->depth)
    return visit->depth > after->depth;
  if (visit->node.space != after->space)
    return visit->node.space > after->space;
  id = overlay_get_id (expansion->view.overlay, visit->node, buffer);
  return expansion->view.layout->spaces[after->space].integers
             ? g_ascii_strtoll (id, NULL, 10) > g_ascii_strtoll (after->id, NULL, 10)
             : strcmp (id, after->id) > 0;
}

/* The most paths first, if they are counted; then by depth, table and id. */
static int
compare_visits (gconstpointer first, gconstpointer second, gpointer data)
{
  const Walk *walk = data;
  guint32 left = *(const guint32 *) first, right = *(const guint32 *) second;
  const Visit *one = walk_get (walk, left), *other = walk_get (walk, right);

  if (walk->paths != NULL && walk_get_paths (walk, left) != walk_get_paths (walk, right))
    return walk_get_paths (walk, left) > walk_get_paths (walk, right) ? -1 : 1;
  if (one->depth != other->depth)
    return one->depth - other->depth;
  return overlay_compare (walk->view->overlay, one->node, other->node);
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
is_wanted (const Expansion *expansion, guint32 number)
{
  const Visit *visit = walk_get (&expansion->walk, number);
  Node node = visit->node;

  if (visit->hidden)
    return FALSE;
  if (node.space == expansion->start.space && node.index == expansion->start.index)
    return FALSE;
  if (expansion->scope.space >= 0 && (int) node.space != expansion->scope.space)
    return FALSE;
  return expansion->after.id == NULL || comes_after_cursor (expansion, number);
}

/* Adds to what is found the first hits among the visits from @first on. */
static gboolean
collect (Expansion *expansion, guint32 first, GError **error)
{
  Walk *walk = &expansion->walk;
  g_autoptr (GArray) visits =
      g_array_sized_new (FALSE, FALSE, sizeof (guint32), walk->visits->len - first);
  /* A value that does not suit its column is refused even if no row is reached. */
  gboolean must_ask = walk->depth == 1 || walk->on_route || expansion->ranked;

  for (guint32 i = first; i < walk->visits->len; i++)
    if (is_wanted (expansion, i))
      g_array_append_val (visits, i);
  if (expansion->scope.filter != NULL && (visits->len > 0 || must_ask)
      && !apply_filter (expansion, visits, error))
    return FALSE;
  keep_first (walk, visits, expansion->wanted - expansion->found->len);
  g_array_append_vals (expansion->found, visits->data, visits->len);
  return TRUE;
}

static gboolean
can_advance (const Expansion *expansion)
{
  return expansion->walk.depth < expansion->max_depth && !walk_is_over (&expansion->walk);
}

static gboolean
advance (Walk *walk, GError **error)
{
  return walk_advance (walk, error) && walk_check_tenant (walk, error);
}

/* The nearest come first, so the walk ends as soon as the page is full. */
static gboolean
search_nearest (Expansion *expansion, GError **error)
{
  while (can_advance (expansion) && expansion->found->len < expansion->wanted) {
    if (!advance (&expansion->walk, error))
      return FALSE;
    if (!collect (expansion, expansion->walk.frontier, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
refuse_to_rank (GError **error, const char *variant, const char *cause)
{
  hw_fail_field (error, CODE_LIMIT, "rank_by",
                 "Narrow the walk with route, relationship_types, target_table or max_depth.",
                 "the rows cannot be ranked, because %s", cause);
  hw_error_set_variant (error, variant);
  return FALSE;
}

/* For a ranking or a route, whose hits are known only at the end. */
static gboolean
search_whole (Expansion *expansion, GError **error)
{
  Walk *walk = &expansion->walk;
  const GArray *found = expansion->found;
  guint32 first = 0;

  while (can_advance (expansion))
    if (!advance (walk, error))
      return FALSE;
  if (expansion->ranked && walk->truncated)
    return refuse_to_rank (error, "graph_walk_too_large",
                           "the walk reaches too many rows to count all of its paths");
  if (walk->on_route)
    first = walk->depth == expansion->max_depth ? walk->frontier : walk->visits->len;
  if (!collect (expansion, first, error))
    return FALSE;
  if (found->len > 0 && walk_get_paths (walk, g_array_index (found, guint32, 0)) == TOO_MANY_PATHS)
    return refuse_to_rank (error, "graph_too_many_paths", "2^53 or more paths lead to one of them");
  return TRUE;
}

static gboolean
begin_walk (Expansion *expansion, HwCall *call, GError **error)
{
  const View *view = &expansion->view;
  const HwJson *route = hw_call_get (call, "route");
  guint hops = hw_json_length (route);
  Walk *walk = &expansion->walk;
  int route_end = -1;

  expansion->ranked = g_strcmp0 (hw_call_get_string (call, "rank_by"), "paths") == 0;
  expansion->max_depth = hops > 0 ? hops : (guint) hw_call_get_integer (call, "max_depth");
  if (!walk_init (walk, view, hw_call_get_arguments (call), FALSE,
                  expansion->ranked || hops > 0 ? MAX_PATH_NODES : MAX_NODES, error))
    return FALSE;
  if (!require_entity (view, hw_call_get (call, "start"), "start", &expansion->start, error))
    return FALSE;
  if (hops > 0 && !plan_route (walk, expansion->start.space, route, &route_end, error))
    return FALSE;
  if (!scope_read (&expansion->scope, view, route_end, error))
    return FALSE;
  if (!join_tenant (view, expansion->start, &expansion->scope.tenant, error))
    return FALSE;
  if (expansion->ranked)
    walk_count_paths (walk);
  if (expansion->ranked && hops == 0 && expansion->scope.space >= 0)
    plan_towards (walk, (guint) expansion->scope.space, expansion->max_depth);
  walk_start (walk, expansion->start, expansion->scope.tenant);
  return TRUE;
}

static gboolean
search (Expansion *expansion, GError **error)
{
  if (expansion->ranked || expansion->walk.on_route)
    return search_whole (expansion, error);
  return search_nearest (expansion, error);
}

static gboolean
expand (HwCall *call, gboolean grouped, GError **error)
{
  g_auto (Expansion) expansion = { .wanted = (guint) hw_call_get_integer (call, "limit") + 1,
                                   .found = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  const char *cursor = hw_call_get_string (call, "cursor");
  g_autofree char *scope = dup_cursor_scope (call);
  g_autoptr (HwJson) position = cursor != NULL ? hw_cursor_decode (scope, cursor, error) : NULL;

  if (cursor != NULL && position == NULL)
    return FALSE;
  if (!view_open (&expansion.view, hw_call_get_plugin (call), call, TRUE, error))
    return FALSE;
  if (!position_read (&expansion.after, &expansion.view, position, error))
    return FALSE;
  if (!columns_check (&expansion.view, error))
    return FALSE;
  if (!begin_walk (&expansion, call, error))
    return FALSE;
  if (!search (&expansion, error))
    return FALSE;
  return hits_answer (&expansion.walk, expansion.found, &expansion.after, scope, grouped, error);
}

gboolean
expand_graph (HwCall *call, GError **error)
{
  return expand (call, FALSE, error);
}

gboolean
get_graph_neighborhood (HwCall *call, GError **error)
{
  return expand (call, TRUE, error);
}
