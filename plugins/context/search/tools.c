/* The tools that rank points. */
#include "graph.h"
#include "handlers.h"

static const char *
get_text (const Search *search, const char *name)
{
  return hw_json_get_string (search->arguments, name);
}

static gboolean
search_densely (Search *search, GError **error)
{
  DenseQuery request;
  g_autofree char *target = read_query (search, &request, NULL, error);
  g_autoptr (Lane) lane = NULL;

  if (target == NULL)
    return FALSE;
  request.shown = TRUE;
  lane = dense_search (search, &request, error);
  if (lane == NULL)
    return FALSE;
  return answer_ranked (search, lane, "dense", "context_metric",
                        metric_name (request.vector->metric), error);
}

gboolean
context_search (HwCall *call, GError **error)
{
  return hw_call_get (call, "text") == NULL
             ? search_run_cached (call, search_densely, error)
             : search_run (call, hw_call_get_arguments (call), search_densely, error);
}

static gboolean
search_both_ways (Search *search, GError **error)
{
  const char *words = get_text (search, "query");
  DenseQuery request;
  g_autofree char *target = NULL;
  g_autoptr (Lane) dense = NULL, lexical = NULL, fused = NULL;

  if (!lexical_check (search, NULL, error))
    return FALSE;
  target = read_query (search, &request, words, error);
  if (target == NULL)
    return FALSE;
  request.limit = MAX (search->limit, MIN_LANE_DEPTH);
  dense = dense_search (search, &request, error);
  if (dense == NULL)
    return FALSE;
  lexical = lexical_search (search, words, NULL, request.limit, error);
  if (lexical == NULL)
    return FALSE;
  /* Chunks that are not folded can be fused only once each lane has named its own. */
  if (!search->folding && !lexical_choose_chunks (search, lexical, words, error))
    return FALSE;
  fused = lane_fuse ((Lane *[]){ dense, lexical }, (double[]){ 1, 1 }, 2, search->folding);
  lane_cut (fused, search->limit);
  if (search->folding && !lexical_choose_chunks (search, fused, words, error))
    return FALSE;
  return answer_ranked (search, fused, "text_hybrid", "rrf", NULL, error);
}

typedef struct {
  const char *mode, *tool;
  SearchFunc func;
} Strategy;

static const Strategy strategies[] = {
  { "text_hybrid", "context_text_hybrid_search", search_both_ways },
  { "graph_first", "context_graph_first_search", search_graph_first },
  { "vector_first", "context_first_graph_search", search_vector_first },
  { "rank_fusion", "context_rank_fusion_search", search_rank_fusion },
  { "joint", "context_joint_search", search_jointly },
};

static gboolean
run_strategy (HwCall *call, const Strategy *strategy, const HwJson *arguments, GError **error)
{
  if (strategy->func != search_both_ways) {
    if (!hw_call_require_scope (call, "mcp:graph:read", error))
      return FALSE;
    if (!require_graph (call, TRUE, error))
      return FALSE;
  }
  return search_run (call, arguments, strategy->func, error);
}

gboolean
search_by_strategy (HwCall *call, GError **error)
{
  const Strategy *strategy = strategies;

  while (strcmp (strategy->tool, hw_call_get_tool_name (call)) != 0)
    strategy++;
  return run_strategy (call, strategy, hw_call_get_arguments (call), error);
}

gboolean
hybrid_search (HwCall *call, GError **error)
{
  const char *mode = hw_call_get_string (call, "mode");
  const Strategy *chosen = strategies;

  for (const Strategy *each = strategies; each < strategies + G_N_ELEMENTS (strategies); each++) {
    gboolean named = strcmp (each->mode, mode) == 0;

    if ((hw_call_get (call, each->mode) != NULL) != named) {
      hw_fail_field (error, HW_CODE_VALIDATION, each->mode,
                     "Put the arguments into the object that has the mode's name.",
                     "the mode %s needs \"%s\", and no other mode's object", mode, mode);
      hw_error_set_variant (error, "provide_exactly_the_payload_matching_mode");
      hw_error_set_detail (error, "mode", hw_json_new_string (mode));
      hw_error_set_detail (error, "required_payload", hw_json_new_string (mode));
      return FALSE;
    }
    chosen = named ? each : chosen;
  }
  return run_strategy (call, chosen, hw_call_get (call, mode), error);
}

static gboolean
search_groups (Search *search, GError **error)
{
  DenseQuery request;
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT * FROM (SELECT *, row_number () OVER (PARTITION BY value ORDER BY "
                    "distance, point_id) AS place "
                    "FROM (SELECT p.point_id, %S, ",
                    source_key_text (&search->source, "p"));
  g_autoptr (HwQuery) trial = hw_query_new ("");
  g_autoptr (Lane) lane = lane_new (TRUE);
  g_autofree char *target = NULL;

  /* A text is not embedded for a search that is going to be refused. */
  if (!search_append_values (search, trial, get_text (search, "group_by"), "group_by", error))
    return FALSE;
  target = read_query (search, &request, NULL, error);
  if (target == NULL)
    return FALSE;
  append_distance (search, query, request.vector, target);
  hw_query_append (query, " AS distance, ");
  search_append_values (search, query, get_text (search, "group_by"), "group_by", NULL);
  hw_query_append (query, " COLLATE \"C\" AS value");
  search_append_from (search, query, NULL, NULL);
  hw_query_append (query,
                   " OFFSET 0) AS scored WHERE distance <> 'NaN') AS placed "
                   "WHERE place <= %d ORDER BY distance, point_id, value LIMIT %d",
                   (int) hw_json_get_integer (search->arguments, "group_limit"), search->limit);
  if (!search_stream (search, g_steal_pointer (&query), lane_add_row, lane, error))
    return FALSE;
  return answer_ranked (search, lane, "dense", "context_metric",
                        metric_name (request.vector->metric), error);
}

gboolean
group_context_results (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), search_groups, error);
}

static gboolean
search_by_examples (Search *search, GError **error)
{
  const HwJson *arguments = search->arguments,
               *context = hw_json_get (arguments, "context_point_ids");
  const HwJson *ids = context ?: hw_json_get (arguments, "positive_point_ids"),
               *vectors = hw_json_get (arguments, "positive_vectors");
  g_autoptr (Lane) lane = NULL;

  if ((ids != NULL) == (vectors != NULL)
      || hw_json_length (
             hw_json_get (arguments, ids != NULL ? "negative_vectors" : "negative_point_ids"))
             > 0)
    return hw_fail (
        error, CODE_REQUEST_INVALID,
        "Give positive_point_ids or positive_vectors, and negative examples of the same kind.",
        "the examples must be all points or all vectors");
  lane = dense_search_by_examples (
      search, get_text (search, "vector_name"), ids ?: vectors,
      hw_json_get (arguments, ids != NULL ? "negative_point_ids" : "negative_vectors"),
      context != NULL ? DENSE_FARTHEST : DENSE_EXACT, search->limit, error);
  if (lane != NULL)
    answer_scored (search, lane);
  return lane != NULL;
}

gboolean
search_context_by_examples (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), search_by_examples, error);
}
