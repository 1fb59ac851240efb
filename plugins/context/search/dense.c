/* Nearest neighbours, through the HNSW index or exactly.
 *
 * Where few rows pass a filter, an exact search is both faster and better, since the index would
 * have to wander far to find them. Whether a filter is that narrow is found by counting, and is
 * remembered for a while. If the index still comes up short, the search is done again exactly. */
#include "search.h"

#define MAX_POINTS_FOR_EXACT 1000
#define MAX_MATCHES_FOR_EXACT 3000
#define MIN_CANDIDATES 100
#define MAX_CANDIDATES 1000
#define MAX_REMEMBERED_FILTERS 1024
#define MAX_FOLDED_CHUNKS 50000

void
append_vector_column (const Search *search, HwQuery *query, const HwJson *vector)
{
  hw_query_append (query, "%S.%I", search->collection.chunks != NULL ? "c" : "s",
                   hw_json_get_string (vector, "column_name"));
}

void
append_distance (const Search *search, HwQuery *query, const HwJson *vector, const char *target)
{
  const char *pgvector = search->collection.pgvector;

  hw_query_append (query, "(");
  append_vector_column (search, query, vector);
  hw_query_append (query, " OPERATOR (%I.%S) %V::%I.%S)", pgvector, find_metric (vector)->operator,
                   target, pgvector, get_flag (vector, "half") ? "halfvec" : "vector");
}

/* The settings last for this one statement, and are made before its scan begins. */
static void
append_index_order (const Search *search, HwQuery *query, const DenseQuery *request, guint limit)
{
  const char *pgvector = search->collection.pgvector;

  hw_query_append (
      query,
      " AND (SELECT pg_catalog.set_config ('hnsw.ef_search', '%d', true) || "
      "pg_catalog.set_config ('hnsw.iterative_scan', 'relaxed_order', true)) IS NOT NULL ORDER BY ",
      CLAMP (2 * limit, MIN_CANDIDATES, MAX_CANDIDATES));
  if (!is_indexed_by_halves (request->vector)) {
    hw_query_append (query, "3");
    return;
  }
  append_vector_column (search, query, request->vector);
  hw_query_append (query, "::%I.halfvec (%d) OPERATOR (%I.%S) %V::%I.halfvec", pgvector,
                   (int) get_number (request->vector, "dimensions"), pgvector,
                   find_metric (request->vector)->operator, request->target, pgvector);
}

static Lane *
scan (const Search *search, const DenseQuery *request, gboolean indexed, guint limit,
      GError **error)
{
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT p.point_id, %S, ", origin_key_text (&search->origin, "p"));
  g_autoptr (Lane) lane = lane_new (request->mode != DENSE_FARTHEST);

  append_distance (search, query, request->vector, request->target);
  /* No index can serve a sum. */
  hw_query_append (query, indexed ? "" : " + 0");
  if (!search_append_from (search, query, request->filter, error))
    return NULL;
  hw_query_append (query, " WHERE ");
  append_vector_column (search, query, request->vector);
  hw_query_append (query, " IS NOT NULL");
  if (request->excluded != NULL)
    hw_query_append (query, " AND p.point_id <> ALL (%V)", request->excluded);
  /* Those without a cosine would otherwise be the farthest of all. */
  if (!lane->ascending && strcmp (find_metric (request->vector)->name, "cosine") == 0) {
    hw_query_append (query, " AND 'NaN' <> ");
    append_distance (search, query, request->vector, request->target);
  }
  if (indexed)
    append_index_order (search, query, request, limit);
  else
    hw_query_append (query, " ORDER BY 3 %S, 1", lane->ascending ? "ASC" : "DESC");
  /* The comment keeps a plan that was forced apart from one that was chosen. */
  hw_query_append (query, " LIMIT %d%S", limit,
                   request->mode == DENSE_INDEXED ? " /* forced */" : "");
  if (!search_stream (search, g_steal_pointer (&query), lane_add_row, lane, error))
    return NULL;
  lane_sort (lane);
  return g_steal_pointer (&lane);
}

/* Returns 1 if it is, 0 if not, or -1. */
static int
is_narrow (const Search *search, const HwJson *filter, GError **error)
{
  State *state = get_state (hw_call_get_plugin (search->call));
  g_autofree char *text = hw_json_to_string (filter, HW_JSON_CANONICAL);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_MD5, text, -1);
  g_autofree char *key = g_strjoin (" ", search->collection.id, hash,
                                    DIGITS (g_get_monotonic_time () / G_TIME_SPAN_MINUTE), NULL);
  g_autoptr (HwQuery) query = hw_query_new ("SELECT count (*) FROM (SELECT");
  gint64 count;

  g_mutex_lock (&state->mutex);
  count = GPOINTER_TO_INT (g_hash_table_lookup (state->narrow_filters, key)) - 1;
  g_mutex_unlock (&state->mutex);
  if (count >= 0)
    return count <= MAX_MATCHES_FOR_EXACT;
  if (!search_append_from (search, query, filter, error))
    return -1;
  hw_query_append (query, " LIMIT %d) AS matches", MAX_MATCHES_FOR_EXACT + 1);
  if ((count = search_count (search, g_steal_pointer (&query), error)) < 0)
    return -1;
  g_mutex_lock (&state->mutex);
  if (g_hash_table_size (state->narrow_filters) >= MAX_REMEMBERED_FILTERS)
    g_hash_table_remove_all (state->narrow_filters);
  g_hash_table_insert (state->narrow_filters, g_steal_pointer (&key), GINT_TO_POINTER (count + 1));
  g_mutex_unlock (&state->mutex);
  return count <= MAX_MATCHES_FOR_EXACT;
}

gboolean
dense_uses_index (const Search *search, const HwJson *vector)
{
  return hw_json_get (vector, "index_name") != NULL
         && get_number (search->collection.record, "mapped_point_count") > MAX_POINTS_FOR_EXACT;
}

static Lane *
find_points (const Search *search, const DenseQuery *request, guint limit, GError **error)
{
  gboolean indexed = request->mode == DENSE_INDEXED
                     || (request->mode == DENSE_BEST && dense_uses_index (search, request->vector));
  int narrow = indexed && request->mode == DENSE_BEST && request->filter != NULL
                   ? is_narrow (search, request->filter, error)
                   : 0;
  g_autoptr (Lane) lane =
      narrow >= 0 ? scan (search, request, indexed && !narrow, limit, error) : NULL;

  if (lane != NULL && indexed && !narrow && request->mode == DENSE_BEST && lane->hits->len < limit)
    return scan (search, request, FALSE, limit, error);
  return g_steal_pointer (&lane);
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
dense_search_by_examples (const Search *search, const char *vector_name, const HwJson *positive,
                          const HwJson *negative, DenseMode mode, guint limit, GError **error)
{
  const HwJson *vector = collection_find_vector (&search->collection, vector_name, error);
  g_autofree char *target =
      vector != NULL ? combine_examples (search, vector, positive, negative, error) : NULL;
  g_autoptr (HwJson) examples = hw_json_copy (positive);
  g_autofree char *excluded = NULL;

  for (guint i = 0; i < hw_json_length (negative); i++)
    hw_json_append (examples, hw_json_copy (hw_json_at (negative, i)));
  excluded = format_ids (examples);
  return target != NULL ? dense_search (
             search, &(DenseQuery){ vector, target, NULL, limit, mode, excluded }, error)
                        : NULL;
}
