/* Asks the graph, and turns the rows that it reaches into points. */
#include "graph.h"
#include "handlers.h"

#define CODE_GRAPH_NOT_READY "CONTEXT_GRAPH_NOT_READY"

static const HwGraphInterface *
get_graph (HwCall *call)
{
  return hw_host_get_interface (hw_call_get_host (call), HW_GRAPH_INTERFACE, 1);
}

static void
translate_failure (GError **error)
{
  if (hw_error_is (*error, HW_CODE_GRAPH_NOT_READY))
    hw_error_set_code (error, CODE_GRAPH_NOT_READY);
  else if (hw_error_is (*error, HW_CODE_GRAPH_MISALIGNED))
    hw_error_set_code (error, "CONTEXT_SOURCE_KEY_ALIGNMENT_INVALID");
}

gboolean
require_graph (HwCall *call, gboolean may_wait, GError **error)
{
  const HwGraphInterface *graph = get_graph (call);

  if (graph == NULL)
    return hw_fail (error, CODE_CAPABILITY_UNAVAILABLE,
                    "The operator can add graph to the features in howdah.conf.",
                    "this server has not loaded the graph plugin");
  if (graph->prepare (graph, call, may_wait, error))
    return TRUE;
  translate_failure (error);
  return FALSE;
}

static HwJson *
begin_request (const Search *search, const HwJson *starts)
{
  HwJson *request = hw_json_new_object ();

  hw_json_carry (request, search->arguments, "max_depth direction relationship_types tenant");
  hw_json_set_string (request, "schema", search->collection.schema);
  hw_json_set_string (request, "table", search->collection.table);
  hw_json_set_copy (request, "id_columns", search->collection.key_columns);
  hw_json_set_copy (request, "starts", starts);
  return request;
}

static HwJson *
query_graph (const Search *search, const HwJson *request, GError **error)
{
  const HwGraphInterface *graph = get_graph (search->call);
  HwJson *answer = graph->reach (graph, search->call, request, error);

  translate_failure (error);
  return answer;
}

gboolean
check_traversal (const Search *search, const HwJson *starts, GError **error)
{
  g_autoptr (HwJson) request = begin_request (search, starts), answer = NULL;

  hw_json_set_integer (request, "limit", 0);
  answer = query_graph (search, request, error);
  return answer != NULL;
}

/* The key of each record, as text. */
static HwJson *
list_ids (const Lane *lane)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  HwJson *ids = hw_json_new_array ();

  for (guint i = 0; lane != NULL && i < lane->hits->len; i++)
    if (g_hash_table_add (seen, lane_get (lane, i)->key))
      hw_json_append_string (ids, lane_get (lane, i)->key);
  return ids;
}

gboolean
find_link (const Search *search, const Hit *hit, const Lane *others, HwJson *evidence,
           GError **error)
{
  g_autoptr (HwJson) request = begin_request (search, NULL), answer = NULL;
  const HwJson *row;

  hw_json_append_string (hw_json_set_array (request, "seeds"), hit->key);
  hw_json_set (request, "among", list_ids (others));
  hw_json_set_boolean (request, "towards", TRUE);
  hw_json_set_integer (request, "limit", 1);
  answer = query_graph (search, request, error);
  row = hw_json_at (hw_json_get (answer, "rows"), 0);
  if (row != NULL)
    hw_json_carry (hw_json_set_object (evidence, "graph"), row, "depth relationships");
  return answer != NULL;
}

typedef struct {
  Lane *lane;
  const HwJson *rows; /* of the graph, one for each key; or NULL */
} Scoring;

static gboolean
take_point (const HwResult *result, guint row, gpointer data)
{
  const Scoring *scoring = data;
  Hit *hit = lane_add (scoring->lane, result, row, 0);

  if (hit != NULL)
    hit->reached = hw_json_copy (hw_json_at (
        scoring->rows,
        (guint) g_ascii_strtoull (hw_result_get_text_at (result, row, 3), NULL, 10) - 1));
  return TRUE;
}

/* The graph may spell a key otherwise than a hit does, so they are matched by their places. */
static Lane *
score_keys (const Search *search, const DenseQuery *request, const HwJson *keys, const HwJson *rows,
            GError **error)
{
  const Source *source = &search->source;
  g_autofree char *list = hw_json_to_string (keys, HW_JSON_COMPACT);
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT p.point_id, %S, ", source_key_text (source, "p"));
  g_autoptr (Lane) lane = lane_new (TRUE);

  append_distance (search, query, request->vector, request->target);
  hw_query_append (query, ", wanted.place");
  if (!search_append_from (search, query, request->filter, error))
    return NULL;
  hw_query_append (query,
                   " JOIN pg_catalog.jsonb_array_elements (%V) WITH ORDINALITY AS wanted (value, "
                   "place) ON (%S) = (%S) WHERE ",
                   list, source_keys (source, "p"), source_key_values (source, "wanted.value"));
  append_vector_column (search, query, request->vector);
  hw_query_append (query, " IS NOT NULL");
  if (!search_stream (search, g_steal_pointer (&query), take_point, &(Scoring){ lane, rows },
                      error))
    return NULL;
  lane_sort (lane);
  if (search->folding)
    lane_fold (lane);
  return g_steal_pointer (&lane);
}

Lane *
rescore (const Search *search, const DenseQuery *request, const Lane *pool, GError **error)
{
  g_autoptr (HwJson) ids = list_ids (pool), keys = hw_json_new_array ();
  Lane *lane;

  for (guint i = 0; i < hw_json_length (ids); i++)
    if (hw_json_length (search->collection.key_columns) > 1)
      hw_json_append (keys, hw_json_parse (hw_json_string_at (ids, i), -1, NULL));
    else
      hw_json_append_string (hw_json_append (keys, hw_json_new_array ()),
                             hw_json_string_at (ids, i));
  lane = score_keys (search, request, keys, NULL, error);
  if (lane != NULL)
    lane_intersect (lane, pool, search->folding);
  return lane;
}

static HwJson *
warn (const Search *search, const char *code, const char *message)
{
  HwJson *warning = hw_json_append (search->warnings, hw_json_new_object ());

  hw_json_set_string (warning, "code", code);
  hw_json_set_string (warning, "message", message);
  return hw_json_set_object (warning, "details");
}

static guint
count_records (const Lane *lane)
{
  g_autoptr (HwJson) ids = list_ids (lane);

  return hw_json_length (ids);
}

/* A row that the filter keeps out is not one of them. */
static gboolean
warn_of_unmapped (const Search *search, const DenseQuery *request, const HwJson *keys,
                  const Lane *lane, GError **error)
{
  DenseQuery unfiltered = { .vector = request->vector, .target = request->target };
  g_autoptr (Lane) all = NULL;
  guint missing;

  if (request->filter != NULL && count_records (lane) < hw_json_length (keys)) {
    all = score_keys (search, &unfiltered, keys, NULL, error);
    if (all == NULL)
      return FALSE;
    lane = all;
  }
  missing = hw_json_length (keys) - count_records (lane);
  if (missing > 0)
    hw_json_set_integer (
        warn (search, "CONTEXT_GRAPH_CANDIDATES_UNMAPPED",
              "Rows that the graph reached are no active points, and were skipped."),
        "count", missing);
  return TRUE;
}

static int
compare_by_depth (gconstpointer first, gconstpointer second)
{
  const Hit *one = first, *other = second;
  gint64 lead =
      hw_json_get_integer (one->reached, "depth") - hw_json_get_integer (other->reached, "depth");

  if (lead == 0)
    lead = hw_json_get_integer (one->reached, "anchor")
           - hw_json_get_integer (other->reached, "anchor");
  if (lead == 0)
    lead = one->point - other->point;

  return (lead > 0) - (lead < 0);
}

Lane *
traverse_graph (const Search *search, const DenseQuery *request, const HwJson *starts,
                const Lane *seeds, gint64 *anchors, GError **error)
{
  g_autoptr (HwJson) walk = begin_request (search, starts), keys = hw_json_new_array (),
                     answer = NULL;
  g_autoptr (Lane) lane = NULL;
  const HwJson *rows;

  hw_json_set (walk, "seeds", list_ids (seeds));
  hw_json_set_copy (walk, "limit", hw_json_get (search->arguments, "graph_limit"));
  hw_json_set_copy (walk, "max_nodes", hw_json_get (search->arguments, "traversal_limit"));
  answer = query_graph (search, walk, error);
  if (answer == NULL)
    return NULL;
  rows = hw_json_get (answer, "rows");
  for (guint i = 0; i < hw_json_length (rows); i++)
    hw_json_append (keys, hw_json_copy (hw_json_get (hw_json_at (rows, i), "key")));
  if (anchors != NULL)
    *anchors = hw_json_get_integer (answer, "anchors");
  if (hw_json_get_boolean (answer, "truncated"))
    hw_json_set_integer (
        warn (search, "CONTEXT_GRAPH_TRUNCATED",
              "The walk reached a limit, so rows within max_depth may be missing."),
        "rows", hw_json_length (rows));
  lane = score_keys (search, request, keys, rows, error);
  if (lane == NULL)
    return NULL;
  if (!warn_of_unmapped (search, request, keys, lane, error))
    return NULL;
  g_array_sort (lane->hits, compare_by_depth);
  return g_steal_pointer (&lane);
}
