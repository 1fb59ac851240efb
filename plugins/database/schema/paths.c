/* The shortest ways to join tables along foreign keys. Each stop's distance from every table is
 * measured first, so the search for paths never takes a step that leads nowhere, and its time
 * depends on the paths that it keeps and not on all that there are. */
#include "paths.h"

/* The paths that are compared to choose the best. */
#define MAX_COMPARED 500
/* How often the search is repeated without the tables that made its best way a detour. */
#define MAX_BYPASSES 3
#define UNREACHABLE G_MAXUINT

/* The part of the way from one stop to the next. */
typedef struct {
  guint from, to;
  guint *distances; /* of each relation from @to */
  guint length;
} Leg;

typedef struct {
  const GPtrArray *relations;
  GPtrArray *edges;  /* by relation, a GArray */
  gboolean *avoided; /* by relation */
  GArray *legs, *paths;
  Path path; /* as far as it has come */
} Search;

static void
clear_leg (gpointer leg)
{
  g_free (((Leg *) leg)->distances);
}

static void
search_init (Search *search, const GPtrArray *relations)
{
  search->relations = relations;
  search->edges = g_ptr_array_new_full (relations->len, (GDestroyNotify) g_array_unref);
  for (guint i = 0; i < relations->len; i++)
    g_ptr_array_add (search->edges, g_array_new (FALSE, FALSE, sizeof (Edge)));
  search->avoided = g_new0 (gboolean, relations->len);
  search->legs = g_array_new (FALSE, FALSE, sizeof (Leg));
  g_array_set_clear_func (search->legs, clear_leg);
  search->paths = g_array_new (FALSE, FALSE, sizeof (Path));
}

static void
search_clear (Search *search)
{
  g_clear_pointer (&search->edges, g_ptr_array_unref);
  g_free (search->avoided);
  g_clear_pointer (&search->legs, g_array_unref);
  g_clear_pointer (&search->paths, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

/* @masks are those of the table at that @end of @reference. */
static gboolean
is_masked (const Reference *reference, const char *end, const HwJson *masks)
{
  for (guint i = 0; i < hw_json_length (reference->pairs); i++)
    if (hw_json_contains (hw_json_get (masks, "columns"),
                          hw_json_get_string (hw_json_at (reference->pairs, i), end)))
      return TRUE;
  return hw_json_get (masks, "blocked") != NULL;
}

/* Leaves out the keys on which the caller could not join. */
static void
add_edges (Search *search, const GArray *references, const HwJson *masks)
{
  for (guint i = 0; i < references->len; i++) {
    const Reference *reference = &g_array_index (references, Reference, i);
    Edge along = { reference, reference->target, TRUE };
    Edge against = { reference, reference->source, FALSE };

    if (!reference->readable || is_masked (reference, "own", hw_json_at (masks, reference->source))
        || is_masked (reference, "referenced", hw_json_at (masks, reference->target)))
      continue;
    g_array_append_val (search->edges->pdata[reference->source], along);
    /* A self reference is the same join either way. */
    if (reference->source != reference->target)
      g_array_append_val (search->edges->pdata[reference->target], against);
  }
}

static guint *
measure_distances (const Search *search, guint origin)
{
  guint *distances = g_new (guint, search->relations->len);
  g_autofree guint *queue = g_new (guint, search->relations->len);
  guint end = 0;

  for (guint i = 0; i < search->relations->len; i++)
    distances[i] = UNREACHABLE;
  distances[origin] = 0;
  queue[end++] = origin;
  for (guint next = 0; next < end; next++) {
    const GArray *edges = search->edges->pdata[queue[next]];

    for (guint i = 0; i < edges->len; i++) {
      guint to = g_array_index (edges, Edge, i).to;

      if (distances[to] != UNREACHABLE || search->avoided[to])
        continue;
      distances[to] = distances[queue[next]] + 1;
      queue[end++] = to;
    }
  }
  return distances;
}

/* A table joins itself by a key of its own, or else by two keys that it shares with another table,
 * as people do through their friendships. */
static guint
measure_loop (const Search *search, guint relation)
{
  const GArray *edges = search->edges->pdata[relation];
  g_autoptr (GHashTable) neighbours = g_hash_table_new (NULL, NULL);
  guint length = UNREACHABLE;

  for (guint i = 0; i < edges->len; i++) {
    guint to = g_array_index (edges, Edge, i).to;

    if (to == relation)
      return 1;
    if (!g_hash_table_add (neighbours, GUINT_TO_POINTER (to)))
      length = 2;
  }
  return length;
}

static const Leg *
add_leg (Search *search, const Relation *from, const Relation *to)
{
  Leg leg = { 0 };

  g_ptr_array_find ((GPtrArray *) search->relations, from, &leg.from);
  g_ptr_array_find ((GPtrArray *) search->relations, to, &leg.to);
  leg.distances = measure_distances (search, leg.to);
  leg.length = from == to ? measure_loop (search, leg.from) : leg.distances[leg.from];
  g_array_append_val (search->legs, leg);
  return &g_array_index (search->legs, Leg, search->legs->len - 1);
}

/* A detour is a table that both of its neighbours refer to, as invoices and products both do to the
 * user who made them. It pairs rows that merely have that in common. */
static void
find_detours (Path *path)
{
  path->detours = 0;
  for (guint i = 1; i < path->length; i++)
    if (path->edges[i - 1].along && !path->edges[i].along) {
      path->detours++;
      path->shared = path->edges[i - 1].to;
    }
}

/* Goes on from the relation @at, with @taken joins of the leg @number behind it. */
static void
extend (Search *search, guint number, guint at, guint taken)
{
  const Leg *leg = &g_array_index (search->legs, Leg, number);
  const GArray *edges = search->edges->pdata[at];
  Path *path = &search->path;

  if (taken == leg->length && number + 1 < search->legs->len) {
    extend (search, number + 1, at, 0);
    return;
  }
  if (taken == leg->length) {
    find_detours (path);
    g_array_append_val (search->paths, *path);
    return;
  }
  for (guint i = 0; i < edges->len && search->paths->len < MAX_COMPARED; i++) {
    const Edge *edge = &g_array_index (edges, Edge, i);

    if (leg->distances[edge->to] != leg->length - taken - 1)
      continue;
    if (taken > 0 && edge->reference == path->edges[path->length - 1].reference)
      continue;
    path->edges[path->length++] = *edge;
    extend (search, number, edge->to, taken + 1);
    path->length--;
  }
}

static int
compare_paths (gconstpointer first, gconstpointer second)
{
  return (int) ((const Path *) first)->detours - (int) ((const Path *) second)->detours;
}

/* Returns why there is no path to look for, or NULL. */
static char *
add_legs (Search *search, const GPtrArray *stops)
{
  guint length = 0;

  for (guint i = 1; i < stops->len; i++) {
    const Relation *from = stops->pdata[i - 1], *to = stops->pdata[i];
    const Leg *leg = add_leg (search, from, to);

    if (leg->length == UNREACHABLE)
      return g_strdup_printf ("No foreign keys that you may use join %s to %s. A view has none. "
                              "Look for columns that they share with table_names or find.",
                              from->sql, to->sql);
    length += leg->length;
  }
  if (length > MAX_JOINS)
    return g_strdup_printf ("The shortest way takes %u joins, and at most %d are shown. Ask for a "
                            "part of it.",
                            length, MAX_JOINS);
  return NULL;
}

/* Sets the search's paths, the best first. Returns why there is none to look for, or NULL. */
static char *
search_run (Search *search, const GPtrArray *stops)
{
  char *obstacle;

  g_array_set_size (search->legs, 0);
  g_array_set_size (search->paths, 0);
  obstacle = add_legs (search, stops);
  if (obstacle != NULL)
    return obstacle;
  extend (search, 0, g_array_index (search->legs, Leg, 0).from, 0);
  g_array_sort (search->paths, compare_paths);
  return NULL;
}

/* Returns whether the best path has a detour, and one that the caller did not ask for. */
static gboolean
avoid_detours (Search *search, const GPtrArray *stops)
{
  const Path *best = &g_array_index (search->paths, Path, 0);

  if (best->detours == 0)
    return FALSE;
  for (guint i = 0; i < search->paths->len; i++) {
    guint shared = g_array_index (search->paths, Path, i).shared;

    if (!g_ptr_array_find ((GPtrArray *) stops, search->relations->pdata[shared], NULL))
      search->avoided[shared] = TRUE;
  }
  return search->avoided[best->shared];
}

/* Where every table refers to a tenant or to the user who made the row, any two are two joins
 * apart, and the way that is meant is a longer one. Those go after the first of @paths, so that a
 * page has room for them. Returns their number. */
static guint
add_bypasses (Search *search, const GPtrArray *stops, GArray *paths)
{
  guint count = 0;

  while (count < MAX_BYPASSES && avoid_detours (search, stops)) {
    g_free (search_run (search, stops));
    if (search->paths->len == 0)
      break;
    count++;
    g_array_insert_vals (paths, count, search->paths->data, 1);
  }
  return count;
}

void
ways_find (Ways *ways, const GPtrArray *all, const GArray *references, const HwJson *masks,
           const GPtrArray *stops)
{
  g_auto (Search) search = { 0 };

  search_init (&search, all);
  add_edges (&search, references, masks);
  ways->obstacle = search_run (&search, stops);
  ways->paths = g_array_copy (search.paths);
  ways->has_more = search.paths->len == MAX_COMPARED;
  if (ways->obstacle == NULL)
    ways->n_bypasses = add_bypasses (&search, stops, ways->paths);
}

void
ways_clear (Ways *ways)
{
  g_free (ways->obstacle);
  g_clear_pointer (&ways->paths, g_array_unref);
}
