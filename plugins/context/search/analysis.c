/* The tools that count points, or tell how a search goes. */
#include "handlers.h"
#include "search.h"

static void
name_collection (const Search *search)
{
  hw_json_set_string (search->result, "collection_id", search->collection.id);
  hw_json_set_string (search->result, "collection_name", search->collection.name);
}

static gint64
count_points (const Search *search, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT count (*)");

  if (!search_append_from (search, query, hw_json_get (search->arguments, "filter"), error))
    return -1;
  return search_count (search, g_steal_pointer (&query), error);
}

static gboolean
count (Search *search, GError **error)
{
  gint64 number = count_points (search, error);

  name_collection (search);
  hw_json_set_integer (search->result, "count", number);
  return number >= 0;
}

gboolean
count_context_points (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), count, error);
}

static gboolean
take_facet (const HwResult *result, guint row, gpointer facets)
{
  HwJson *facet = hw_json_append (facets, hw_json_new_object ());

  hw_json_set_string (facet, "value", hw_result_get_text (result, row, "value"));
  hw_json_set_integer (facet, "count", hw_result_get_integer (result, row, "count"));
  return TRUE;
}

static gboolean
count_facets (Search *search, GError **error)
{
  const char *field = hw_json_get_string (search->arguments, "field");
  g_autoptr (HwQuery) query = hw_query_new ("SELECT value, count (*) FROM (SELECT ");

  if (!search_append_values (search, query, field, "field", error))
    return FALSE;
  hw_query_append (query, " COLLATE \"C\" AS value");
  if (!search_append_from (search, query, hw_json_get (search->arguments, "filter"), error))
    return FALSE;
  hw_query_append (query, ") AS points GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d", search->limit);
  name_collection (search);
  hw_json_set_string (search->result, "field", field);
  return search_stream (search, g_steal_pointer (&query), take_facet,
                        hw_json_set_array (search->result, "facets"), error);
}

gboolean
get_context_facets (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), count_facets, error);
}

/* Without a sort to fall back on, the planner has to use the index, however small the table. */
static Lane *
search_by_index (const Search *search, DenseQuery request, GError **error)
{
  Lane *lane = NULL;

  request.mode = DENSE_INDEXED;
  if (hw_connection_begin (search->connection, HW_ACCESS_READ, error)
      && hw_connection_execute (
          search->connection, error,
          "SELECT set_config ('enable_sort', 'off', true), set_config ('jit', 'off', true)"))
    lane = dense_search (search, &request, error);
  hw_connection_rollback (search->connection);
  return lane;
}

static void
report_recall (const Search *search, const Lane *exact, const Lane *found)
{
  double least = hw_json_as_double (hw_json_get (search->arguments, "minimum_recall"), 0), recall;
  guint shared = 0;

  for (guint i = 0; i < exact->hits->len; i++)
    for (guint j = 0; j < found->hits->len; j++)
      shared += lane_get (exact, i)->point == lane_get (found, j)->point;
  recall = exact->hits->len > 0 ? (double) shared / exact->hits->len : 1;
  name_collection (search);
  hw_json_carry (search->result, search->arguments, "minimum_recall");
  hw_json_set_integer (search->result, "exact_count", exact->hits->len);
  hw_json_set_integer (search->result, "candidate_count", found->hits->len);
  hw_json_set_integer (search->result, "intersection_count", shared);
  hw_json_set (search->result, "recall", hw_json_new_double (recall));
  hw_json_set_string (search->result, "status",
                      exact->hits->len == 0 ? "empty_exact"
                      : recall >= least     ? "passing"
                                            : "failing");
}

static gboolean
compare_with_exact (Search *search, GError **error)
{
  const Vector *vector = collection_find_vector (
      &search->collection, hw_json_get_string (search->arguments, "vector_name"), error);
  DenseQuery request = { .vector = vector,
                         .filter = hw_json_get (search->arguments, "filter"),
                         .limit = search->limit,
                         .mode = DENSE_EXACT };
  g_autofree char *target = NULL;
  g_autoptr (Lane) exact = NULL, found = NULL;

  if (vector == NULL)
    return FALSE;
  target = read_vector (vector, hw_json_get (search->arguments, "embedding"), "embedding", error);
  if (target == NULL)
    return FALSE;
  request.target = target;
  if (vector->index == INDEX_NONE)
    return hw_fail (error, "CONTEXT_RECALL_UNAVAILABLE",
                    "There is nothing to check: its searches are exact.",
                    "that vector has no index");
  search->folding = FALSE;
  if (!check_index (hw_call_get_plugin (search->call), search->connection, &search->collection,
                    &search->source, vector, error))
    return FALSE;
  exact = dense_search (search, &request, error);
  if (exact == NULL)
    return FALSE;
  found = search_by_index (search, request, error);
  if (found == NULL)
    return FALSE;
  report_recall (search, exact, found);
  return TRUE;
}

gboolean
check_context_recall (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), compare_with_exact, error);
}

static HwJson *
add_stage (HwJson *rows, const char *stage, const char *strategy, const char *status,
           gint64 candidates, const char *detail)
{
  HwJson *row = hw_json_append (rows, hw_json_new_object ());

  hw_json_set_string (row, "stage", stage);
  hw_json_set_string (row, "strategy", strategy);
  hw_json_set_string (row, "status", status);
  hw_json_set_string (row, "detail", detail);
  hw_json_set_integer (row, "estimated_candidates", candidates);
  if (strcmp (stage, "dense") == 0 || strcmp (stage, "full_text") == 0) {
    hw_json_set_string (row, "branch", stage);
    hw_json_set_integer (row, "candidate_budget", MIN_LANE_DEPTH);
  }
  return row;
}

static gboolean
explain (Search *search, GError **error)
{
  const Collection *collection = &search->collection;
  const Vector *vector = collection_find_vector (collection, NULL, NULL);
  gboolean sound = check_index (hw_call_get_plugin (search->call), search->connection, collection,
                                &search->source, vector, NULL),
           indexed = sound && dense_uses_index (search, vector);
  HwJson *rows = hw_json_set_array (search->result, "rows");
  HwJson *subject;
  gint64 points, documents;

  if (!lexical_check (search, hw_json_get_string (search->arguments, "text_column"), error))
    return FALSE;
  points = count_points (search, error);
  if (points < 0)
    return FALSE;
  /* The stored count includes rows that a policy has come to hide. */
  documents = MIN (collection->document_count, points);
  subject = hw_json_set_object (search->result, "collection");
  hw_json_set_string (subject, "id", collection->id);
  hw_json_set_string (subject, "name", collection->name);
  add_stage (rows, "source", "points_joined_to_rows", "Ready", points,
             "Only active points count, and only while their rows are visible and unchanged.");
  add_stage (rows, "dense", indexed ? "hnsw" : "exact",
             !sound    ? "Fallback"
             : indexed ? "Ready"
                       : "Policy",
             points,
             !sound ? "The index is missing or invalid; reindex_context_collection builds it again."
             : indexed ? "The index is used, unless a filter leaves few rows."
                       : "There is no index, or there are too few points to need it.");
  add_stage (rows, "full_text", "bm25", "Ready", documents,
             "Any stemmed word of the query may match.");
  add_stage (rows, "fusion", "rrf", "Ready",
             MIN (points, MIN (points, MIN_LANE_DEPTH) + MIN (documents, MIN_LANE_DEPTH)),
             "Each lane adds 1 / (60 + rank).");
  return TRUE;
}

gboolean
explain_context_query (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), explain, error);
}
