/* Tells what an expansion has found, a page at a time. */
#include "query.h"

/* The result, its list, a hit and its properties. */
#define CELL_DEPTH 4

typedef struct {
  const Walk *walk;
  HwCall *call;
  HwJson *hits;
  HwJson *groups; /* or NULL */
  gint64 rank;    /* of the last hit */
  gsize room;     /* what is left of the page */
  gsize row_bytes;
  gboolean with_paths, omits_columns;
} Page;

gboolean
position_read (Position *position, const View *view, const HwJson *decoded, GError **error)
{
  int space;

  if (decoded == NULL)
    return TRUE;
  space = layout_find_table (view->layout, hw_json_get_string (decoded, "schema"),
                             hw_json_get_string (decoded, "table"));
  *position = (Position){ .rank = CLAMP (hw_json_get_integer (decoded, "rank"), 0, MAX_PATH_NODES),
                          .depth = hw_json_get_integer (decoded, "depth"),
                          .paths = (guint64) hw_json_get_integer (decoded, "paths"),
                          .space = (guint) space,
                          .id = hw_json_get_string (decoded, "id") };
  if (space < 0 || position->id == NULL)
    return hw_cursor_refuse (error);
  return TRUE;
}

static char *
make_cursor (const Page *page, guint32 last, const char *scope)
{
  const Visit *visit = walk_get (page->walk, last);
  g_autoptr (HwJson) position = describe_entity (page->walk->view, visit->node);

  hw_json_set_integer (position, "depth", visit->depth);
  hw_json_set_integer (position, "rank", page->rank);
  if (page->walk->paths != NULL)
    hw_json_set_integer (position, "paths", (gint64) walk_get_paths (page->walk, last));
  return hw_cursor_encode (scope, position);
}

/* The contract has a path in every hit, so one that is left out is empty. */
static void
set_path (const Page *page, guint32 visit, gboolean shown, HwJson *hit)
{
  g_autoptr (GArray) trail = g_array_sized_new (FALSE, FALSE, sizeof (Hop), 4);

  if (shown)
    walk_trace (page->walk, visit, FALSE, trail);
  describe_trail (page->walk->view, trail, hit);
}

/* Takes @row. */
static HwJson *
describe_hit (const Page *page, guint32 number, HwJson *row)
{
  const Visit *visit = walk_get (page->walk, number);
  HwJson *hit = hw_json_new_object ();

  hw_json_set (hit, "node", describe_entity (page->walk->view, visit->node));
  hw_json_set_integer (hit, "depth", visit->depth);
  hw_json_set_integer (hit, "rank", page->rank + 1);
  if (page->walk->paths != NULL)
    hw_json_set_integer (hit, "path_count", (gint64) walk_get_paths (page->walk, number));
  set_path (page, number, page->with_paths, hit);
  room_fit_properties (hit, row, page->row_bytes);
  hw_json_set (hit, "graph_score", hw_json_new_double (1.0 / (1 + visit->depth)));
  return hit;
}

static HwJson *
find_group (const Page *page, const Visit *visit)
{
  const char *table = page->walk->view->layout->spaces[visit->node.space].table;

  for (guint i = 0; i < hw_json_length (page->groups); i++) {
    const HwJson *group = hw_json_at (page->groups, i);

    if (hw_json_get_integer (group, "depth") == visit->depth
        && hw_json_has_string (group, "table", table))
      return (HwJson *) group;
  }
  return NULL;
}

/* A new group takes its room afterwards, so the last one lies in what is kept for the cursor. */
static void
count_in_group (Page *page, const Visit *visit)
{
  HwJson *group = find_group (page, visit);

  if (group != NULL) {
    hw_json_set_integer (group, "count", hw_json_get_integer (group, "count") + 1);
    return;
  }
  group = hw_json_append (page->groups, hw_json_new_object ());
  hw_json_set_integer (group, "depth", visit->depth);
  hw_json_set_string (group, "table", page->walk->view->layout->spaces[visit->node.space].table);
  hw_json_set_integer (group, "count", 1);
  page->room -= MIN (room_taken_by (group), page->room);
}

/* Takes @row. Returns FALSE if the page is full; it always has room for one. */
static gboolean
add_hit (Page *page, guint32 visit, HwJson *row)
{
  g_autoptr (HwJson) hit = describe_hit (page, visit, row);
  gsize bytes = room_taken_by (hit);

  if (bytes > page->room && hw_json_length (page->hits) > 0)
    return FALSE;
  if (bytes > page->room) {
    set_path (page, visit, FALSE, hit);
    add_hint (page->call, "The row's path is too long to show.");
  }
  page->room -= MIN (bytes, page->room);
  page->rank++;
  page->omits_columns |= hw_json_get (hit, "omitted_columns") != NULL;
  hw_json_append (page->hits, g_steal_pointer (&hit));
  if (page->groups != NULL)
    count_in_group (page, walk_get (page->walk, visit));
  return TRUE;
}

static GPtrArray *
read_rows (const Page *page, const GArray *found, guint count, GError **error)
{
  g_autofree Node *nodes = g_new (Node, count + 1);

  for (guint i = 0; i < count; i++)
    nodes[i] = walk_get (page->walk, g_array_index (found, guint32, i))->node;
  return rows_read (page->walk->view, nodes, count, CELL_DEPTH, page->row_bytes, error);
}

static void
add_hints (const Page *page, gboolean full)
{
  if (full)
    add_hint (page->call, "The page is full: go on with next_cursor. More rows fit with columns "
                          "and omit_paths.");
  if (page->omits_columns)
    add_hint (page->call, HINT_OMITTED_COLUMNS);
  if (page->walk->paths != NULL && !page->walk->on_route)
    add_hint (page->call,
              "Only the shortest paths to each row count. To count others, give route.");
  if (page->walk->truncated)
    add_hint (page->call, "The walk was cut short, and no page has the rest: narrow it with "
                          "relationship_types, direction or max_depth.");
}

gboolean
hits_answer (const Walk *walk, const GArray *found, const Position *after, const char *cursor_scope,
             gboolean grouped, GError **error)
{
  HwCall *call = walk->view->call;
  HwJson *result = hw_call_get_result (call);
  guint count = MIN (found->len, (guint) hw_call_get_integer (call, "limit")), shown;
  Page page = { .walk = walk,
                .call = call,
                .rank = after->rank,
                .room = room_for_list (call),
                .row_bytes = hw_call_get_page_bytes (call) / 4,
                .with_paths = !hw_call_get_boolean (call, "omit_paths") };
  g_autoptr (GPtrArray) rows = read_rows (&page, found, count, error);
  g_autofree char *cursor = NULL;

  if (rows == NULL)
    return FALSE;
  page.hits = hw_json_set_array (result, "results");
  page.groups = grouped ? hw_json_set_array (result, "groups") : NULL;
  for (shown = 0; shown < count; shown++) {
    HwJson *row = g_steal_pointer (&rows->pdata[shown]);

    /* A row that is missing was deleted just now. */
    if (row != NULL && !add_hit (&page, g_array_index (found, guint32, shown), row))
      break;
  }
  if (shown < found->len)
    cursor = make_cursor (&page, g_array_index (found, guint32, shown - 1), cursor_scope);
  hw_json_set_boolean (result, "has_more", cursor != NULL);
  hw_json_set_string (result, "next_cursor", cursor);
  hw_json_set_boolean (result, "truncated", walk->truncated);
  add_hints (&page, shown < count);
  return TRUE;
}
