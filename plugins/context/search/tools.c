/* The tools that rank points. */
#include "handlers.h"
#include "search.h"

static const char *
get_text (const Search *search, const char *name)
{
  return hw_json_get_string (search->arguments, name);
}

/* Sets the vector, and returns the target. @fallback is embedded if the call gives nothing else. */
static char *
read_query (Search *search, DenseQuery *request, const char *fallback, GError **error)
{
  const HwJson *numbers = hw_json_get (search->arguments, "embedding");
  char *target;

  *request =
      (DenseQuery){ collection_find_vector (&search->collection, get_text (search, "vector_name"),
                                            error),
                    .filter = hw_json_get (search->arguments, "filter"), .limit = search->limit };
  if (request->vector == NULL)
    return NULL;
  request->target = target = resolve_query_vector (search, request->vector, numbers,
                                                   get_text (search, "text")
                                                       ?: numbers == NULL ? fallback
                                                                          : NULL,
                                                   error);
  return target;
}

static gboolean
search_densely (Search *search, GError **error)
{
  DenseQuery request;
  g_autofree char *target = read_query (search, &request, NULL, error);
  g_autoptr (Lane) lane = NULL;

  request.shown = TRUE;
  lane = target != NULL ? dense_search (search, &request, error) : NULL;
  return lane != NULL
         && answer_ranked (search, lane, "dense", "context_metric",
                           find_metric (request.vector)->name, error);
}

gboolean
context_search (HwCall *call, GError **error)
{
  return hw_call_get (call, "text") == NULL
             ? search_run_from_memory (call, search_densely, error)
             : search_run (call, hw_call_get_arguments (call), search_densely, error);
}

static gboolean
search_both_ways (Search *search, GError **error)
{
  const char *words = get_text (search, "query");
  DenseQuery request;
  g_autofree char *target =
      lexical_check (search, NULL, error) ? read_query (search, &request, words, error) : NULL;
  g_autoptr (Lane) dense = NULL, lexical = NULL, fused = NULL;

  if (target == NULL)
    return FALSE;
  request.limit = MAX (search->limit, MIN_LANE_DEPTH);
  /* Chunks that are not folded can be fused only once each lane has named its own. */
  if ((dense = dense_search (search, &request, error)) == NULL
      || (lexical = lexical_search (search, words, request.limit, error)) == NULL
      || (!search->folding && !lexical_choose_chunks (search, lexical, words, error)))
    return FALSE;
  lane_score_by_rank (dense);
  lane_score_by_rank (lexical);
  fused = lane_sum ((Lane *[]){ dense, lexical }, 2, search->folding);
  lane_cut (fused, search->limit);
  return (!search->folding || lexical_choose_chunks (search, fused, words, error))
         && answer_ranked (search, fused, "text_hybrid", "rrf", NULL, error);
}

gboolean
context_text_hybrid_search (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), search_both_ways, error);
}

gboolean
hybrid_search (HwCall *call, GError **error)
{
  static const char *const modes[] = { "text_hybrid", "graph_first", "vector_first", "rank_fusion",
                                       "joint" };
  const char *mode = hw_call_get_string (call, "mode");

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++)
    if ((hw_call_get (call, modes[i]) != NULL) != (strcmp (modes[i], mode) == 0)) {
      hw_fail_field (error, HW_CODE_VALIDATION, modes[i],
                     "Put the arguments into the object that has the mode's name.",
                     "the mode %s needs \"%s\", and no other mode's object", mode, mode);
      hw_error_set_variant (error, "provide_exactly_the_payload_matching_mode");
      hw_error_set_detail (error, "mode", hw_json_new_string (mode));
      hw_error_set_detail (error, "required_payload", hw_json_new_string (mode));
      return FALSE;
    }
  return strcmp (mode, modes[0]) == 0
             ? search_run (call, hw_call_get (call, mode), search_both_ways, error)
             : refuse_graph (error);
}

static gboolean
search_groups (Search *search, GError **error)
{
  DenseQuery request;
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT * FROM (SELECT *, row_number () OVER (PARTITION BY value ORDER BY "
                    "distance, point_id) AS place "
                    "FROM (SELECT p.point_id, %S, ",
                    origin_key_text (&search->origin, "p"));
  g_autoptr (HwQuery) trial = hw_query_new ("");
  g_autoptr (Lane) lane = lane_new (TRUE);
  /* A text is not embedded for a search that is going to be refused. */
  g_autofree char *target =
      search_append_value (search, trial, get_text (search, "group_by"), "group_by", error)
          ? read_query (search, &request, NULL, error)
          : NULL;

  if (target == NULL)
    return FALSE;
  append_distance (search, query, request.vector, target);
  hw_query_append (query, " AS distance, ");
  search_append_value (search, query, get_text (search, "group_by"), "group_by", NULL);
  hw_query_append (query, " COLLATE \"C\" AS value");
  search_append_from (search, query, NULL, NULL);
  hw_query_append (query,
                   " OFFSET 0) AS scored WHERE value IS NOT NULL AND distance <> 'NaN') AS placed "
                   "WHERE place <= %d ORDER BY distance, point_id LIMIT %d",
                   (int) hw_json_get_integer (search->arguments, "group_limit"), search->limit);
  return search_stream (search, g_steal_pointer (&query), lane_add_row, lane, error)
         && answer_ranked (search, lane, "dense", "context_metric",
                           find_metric (request.vector)->name, error);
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
