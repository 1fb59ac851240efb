/* Nearest neighbours, through the HNSW index or exactly.
 *
 * The index finds the query's own neighbourhood well, and what lies beyond it badly. So with a
 * filter it is asked for as many candidates as the filter's share of the rows calls for, and is
 * believed only if enough of them pass. A narrow filter, or one that keeps rows from elsewhere,
 * gets an exact search. Only where that would take seconds does the index wander on instead. */
#include "search.h"

#define FEW_MATCHES 3000
#define MANY_MATCHES 200000
#define MIN_CANDIDATES 128
#define MAX_CANDIDATES 1000 /* pgvector's */
#define SAMPLED_ROWS 1000
#define MAX_FOLDED_CHUNKS 50000
/* Up to this many hits are read in full as they are ranked. */
#define MAX_READ_AT_ONCE 40

typedef struct {
  guint limit;
  guint candidates; /* 0 for an exact search */
  gboolean wanders;
} Scan;

void
append_vector_column (const Search *search, HwQuery *query, const Vector *vector)
{
  hw_query_append (query, "%S.%I", search->collection.chunks != NULL ? "c" : "s", vector->column);
}

void
append_distance (const Search *search, HwQuery *query, const Vector *vector, const char *target)
{
  const char *pgvector = search->collection.pgvector;

  hw_query_append (query, "(");
  append_vector_column (search, query, vector);
  hw_query_append (query, " OPERATOR (%I.%S) %V::%I.%S)", pgvector,
                   metric_operator (vector->metric), target, pgvector,
                   vector->half ? "halfvec" : "vector");
}

/* The settings last for this one statement, and are made before its scan begins. */
static void
append_index_order (const Search *search, HwQuery *query, const DenseQuery *request, Scan scan)
{
  const char *pgvector = search->collection.pgvector;

  hw_query_append (
      query,
      " AND (SELECT pg_catalog.set_config ('hnsw.ef_search', '%d', true) || "
      "pg_catalog.set_config ('hnsw.iterative_scan', '%S', true)) IS NOT NULL ORDER BY ",
      MIN (scan.candidates, MAX_CANDIDATES), scan.wanders ? "relaxed_order" : "off");
  if (!is_indexed_by_halves (request->vector)) {
    hw_query_append (query, "3");
    return;
  }
  append_vector_column (search, query, request->vector);
  hw_query_append (query, "::%I.halfvec (%d) OPERATOR (%I.%S) %V::%I.halfvec", pgvector,
                   request->vector->dimensions, pgvector, metric_operator (request->vector->metric),
                   request->target, pgvector);
}

static Lane *
run_scan (const Search *search, const DenseQuery *request, Scan scan, GError **error)
{
  gboolean reading = request->shown && scan.limit <= MAX_READ_AT_ONCE,
           indexed = scan.candidates > 0;
  g_autoptr (HwQuery) query =
      reading ? properties_begin (search)
              : hw_query_new ("SELECT p.point_id, %S, ", source_key_text (&search->source, "p"));
  g_autoptr (Lane) lane = lane_new (request->mode != DENSE_FARTHEST);

  append_distance (search, query, request->vector, request->target);
  /* No index can serve a sum. */
  hw_query_append (query, indexed ? "" : " + 0");
  if (reading)
    properties_append_cells (search, query);
  if (!search_append_from (search, query, request->filter, error))
    return NULL;
  hw_query_append (query, " WHERE ");
  append_vector_column (search, query, request->vector);
  hw_query_append (query, " IS NOT NULL");
  if (request->excluded != NULL)
    hw_query_append (query, " AND p.point_id <> ALL (%V)", request->excluded);
  /* Those without a cosine would otherwise be the farthest of all. */
  if (!lane->ascending && request->vector->metric == METRIC_COSINE) {
    hw_query_append (query, " AND 'NaN' <> ");
    append_distance (search, query, request->vector, request->target);
  }
  if (indexed)
    append_index_order (search, query, request, scan);
  else
    hw_query_append (query, " ORDER BY 3 %S, 1", lane->ascending ? "ASC" : "DESC");
  /* The comment keeps a plan that was forced apart from one that was chosen. */
  hw_query_append (query, " LIMIT %d%S", scan.limit,
                   request->mode == DENSE_INDEXED ? " /* forced */" : "");
  if (reading ? !properties_finish (search, g_steal_pointer (&query), request->limit, lane, error)
              : !search_stream (search, g_steal_pointer (&query), lane_add_row, lane, error))
    return NULL;
  search->trace->methods |= indexed ? METHOD_INDEX : METHOD_EXACT;
  search->trace->candidates += lane->hits->len;
  lane_sort (lane);
  return g_steal_pointer (&lane);
}

static gboolean
take_share (const HwResult *result, guint row, gpointer share)
{
  *(double *) share = g_ascii_strtod (hw_result_get_text_at (result, row, 0) ?: "0", NULL);
  return TRUE;
}

/* Returns the share of the rows that pass, as a sample had it within the last minute, or -1. */
static double
estimate_share (const Search *search, const HwJson *filter, double points, GError **error)
{
  Cache *cache = &get_state (hw_call_get_plugin (search->call))->shares;
  g_autofree char *text = hw_json_to_string (filter, HW_JSON_CANONICAL);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_MD5, text, -1);
  g_autofree char *key = g_strjoin (" ", search->collection.id, hash,
                                    HW_DIGITS (g_get_monotonic_time () / G_TIME_SPAN_MINUTE), NULL);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT avg (CASE WHEN ");
  double *box = cache_lookup (cache, key), share = -1;

  if (box == NULL) {
    if (!search_append_filter (search, query, filter, error))
      return -1;
    hw_query_append (
        query, " THEN 1 ELSE 0 END) FROM %S AS s TABLESAMPLE SYSTEM (%d / %V::real) REPEATABLE (0)",
        search->source.sql, 100 * SAMPLED_ROWS, HW_DIGITS (MAX ((gint64) points, SAMPLED_ROWS)));
    if (!search_stream (search, g_steal_pointer (&query), take_share, &share, error))
      return -1;
    box = g_atomic_rc_box_dup (sizeof share, &share);
    cache_insert (cache, key, box);
  }
  share = *box;
  g_atomic_rc_box_release (box);
  return share;
}

gboolean
dense_uses_index (const Search *search, const Vector *vector)
{
  return vector->index != INDEX_NONE && search->collection.point_count > MAX_POINTS_FOR_EXACT;
}

/* Fills in the scans to try in turn until one finds its limit, and returns how many, or 0. */
static guint
choose_scans (const Search *search, const DenseQuery *request, guint limit, Scan *scans,
              GError **error)
{
  double points = (double) search->collection.point_count, share;
  gboolean indexed = request->mode == DENSE_BEST && dense_uses_index (search, request->vector);
  guint count = 0;

  if (request->mode == DENSE_INDEXED || (indexed && request->filter == NULL)) {
    scans[count++] = (Scan){ limit, MAX (2 * limit, MIN_CANDIDATES), TRUE };
  } else if (indexed) {
    share = estimate_share (search, request->filter, points, error);
    if (share < 0)
      return 0;
    /* Four times the limit are expected to pass, and twice the limit must. */
    if (share * points > FEW_MATCHES && MIN_CANDIDATES + 4 * limit / share <= MAX_CANDIDATES)
      scans[count++] = (Scan){ 2 * limit, MIN_CANDIDATES + (guint) (4 * limit / share), FALSE };
    if (share * points > MANY_MATCHES)
      scans[count++] = (Scan){ limit, MAX_CANDIDATES, TRUE };
  }
  if (request->mode != DENSE_INDEXED)
    scans[count++] = (Scan){ .limit = limit };
  return count;
}

static Lane *
find_points (const Search *search, const DenseQuery *request, guint limit, GError **error)
{
  Scan scans[3];
  guint count = choose_scans (search, request, limit, scans, error);

  for (guint i = 0; i < count; i++) {
    g_autoptr (Lane) lane = run_scan (search, request, scans[i], error);

    if (lane == NULL)
      return NULL;
    if (i + 1 == count || lane->hits->len == scans[i].limit) {
      lane_cut (lane, limit);
      return g_steal_pointer (&lane);
    }
  }
  return NULL;
}

Lane *
dense_search (const Search *search, const DenseQuery *request, GError **error)
{
  if (!search->folding)
    return find_points (search, request, request->limit, error);
  for (guint depth = 2 * request->limit;; depth *= 4) {
    g_autoptr (Lane) lane = find_points (search, request, depth, error);
    gboolean exhausted = lane != NULL && lane->hits->len < depth;

    if (lane == NULL)
      return NULL;
    lane_fold (lane);
    lane_cut (lane, request->limit);
    if (exhausted || lane->hits->len == request->limit || depth > MAX_FOLDED_CHUNKS)
      return g_steal_pointer (&lane);
  }
}

Lane *
search_candidates (const Search *search, DenseQuery *request, GError **error)
{
  request->limit = (guint) hw_json_get_integer (search->arguments, "context_limit");
  return dense_search (search, request, error);
}

char *
read_query (Search *search, DenseQuery *request, const char *fallback, GError **error)
{
  const HwJson *arguments = search->arguments, *numbers = hw_json_get (arguments, "embedding");
  const char *text = hw_json_get_string (arguments, "text");
  const Vector *vector = collection_find_vector (
      &search->collection, hw_json_get_string (arguments, "vector_name"), error);
  char *target;

  if (vector == NULL)
    return NULL;
  if (text == NULL && numbers == NULL)
    text = fallback;
  target = resolve_query_vector (search, vector, numbers, text, error);
  *request =
      (DenseQuery){ vector, target, hw_json_get (arguments, "filter"), .limit = search->limit };
  return target;
}

Lane *
dense_search_by_examples (const Search *search, const char *vector_name, const HwJson *positive,
                          const HwJson *negative, DenseMode mode, guint limit, GError **error)
{
  const Vector *vector = collection_find_vector (&search->collection, vector_name, error);
  g_autoptr (HwJson) examples = hw_json_copy (positive);
  g_autofree char *target = NULL, *excluded = NULL;

  if (vector == NULL)
    return NULL;
  target = combine_examples (search, vector, positive, negative, error);
  if (target == NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (negative); i++)
    hw_json_append (examples, hw_json_copy (hw_json_at (negative, i)));
  excluded = format_ids (examples);
  return dense_search (
      search, &(DenseQuery){ vector, target, NULL, limit, mode, .excluded = excluded }, error);
}
