/* The searches that have one lane by meaning and one through the graph. */
#include "graph.h"

static HwJson *
list_start (const Search *search)
{
  HwJson *starts = hw_json_new_array ();

  hw_json_append (starts, hw_json_copy (hw_json_get (search->arguments, "start")));
  return starts;
}

static gboolean
answer (const Search *search, Lane *lane, const char *mode, const char *score_kind,
        const char *metric, GError **error)
{
  for (guint i = 0; i < lane->hits->len; i++)
    hw_json_set_string (lane_get (lane, i)->evidence, "mode", mode);
  return answer_ranked (search, lane, mode, score_kind, metric, error);
}

gboolean
search_graph_first (Search *search, GError **error)
{
  g_autoptr (HwJson) starts = list_start (search);
  DenseQuery request;
  g_autofree char *target = NULL;
  g_autoptr (Lane) reached = NULL;
  g_autoptr (Lane) nearest = NULL;

  if (!check_traversal (search, starts, error))
    return FALSE;
  target = read_query (search, &request, NULL, error);
  if (target == NULL)
    return FALSE;
  reached = traverse_graph (search, &request, starts, NULL, NULL, error);
  if (reached == NULL)
    return FALSE;
  nearest = lane_copy (reached);
  lane_sort (nearest);
  lane_cut (nearest, search->limit);
  for (guint i = 0; i < nearest->hits->len; i++) {
    add_context_evidence (search, lane_get (nearest, i), nearest, &request);
    add_graph_evidence (search, lane_get (nearest, i), reached);
  }
  return answer (search, nearest, "graph_first", "context_metric",
                 metric_name (request.vector->metric), error);
}

gboolean
search_vector_first (Search *search, GError **error)
{
  DenseQuery request;
  g_autofree char *target = NULL;
  g_autoptr (Lane) nearest = NULL;

  if (!check_traversal (search, NULL, error))
    return FALSE;
  target = read_query (search, &request, NULL, error);
  if (target == NULL)
    return FALSE;
  nearest = search_candidates (search, &request, error);
  if (nearest == NULL)
    return FALSE;
  for (guint i = 0; i < MIN (nearest->hits->len, search->limit); i++) {
    Hit *hit = lane_get (nearest, i);

    add_context_evidence (search, hit, nearest, &request);
    if (i < hw_json_get_integer (search->arguments, "graph_limit")
        && !find_link (search, hit, nearest, hit->evidence, error))
      return FALSE;
  }
  lane_cut (nearest, search->limit);
  return answer (search, nearest, "vector_first", "context_metric",
                 metric_name (request.vector->metric), error);
}

gboolean
search_rank_fusion (Search *search, GError **error)
{
  Weight weights[] = { { "context", 0.7 }, { "graph", 0.3 } };
  g_autoptr (HwJson) starts = list_start (search);
  DenseQuery request;
  g_autofree char *target = NULL;
  g_autoptr (Lane) nearest = NULL, reached = NULL, fused = NULL;

  if (!read_weights (search, weights, G_N_ELEMENTS (weights), error))
    return FALSE;
  if (!check_traversal (search, starts, error))
    return FALSE;
  target = read_query (search, &request, NULL, error);
  if (target == NULL)
    return FALSE;
  nearest = search_candidates (search, &request, error);
  if (nearest == NULL)
    return FALSE;
  reached = traverse_graph (search, &request, starts, NULL, NULL, error);
  if (reached == NULL)
    return FALSE;
  fused = lane_fuse ((Lane *[]){ nearest, reached },
                     (double[]){ weights[0].weight, weights[1].weight }, 2, search->folding);
  lane_cut (fused, search->limit);
  for (guint i = 0; i < fused->hits->len; i++) {
    Hit *hit = lane_get (fused, i);
    HwJson *fusion;

    add_context_evidence (search, hit, nearest, &request);
    add_graph_evidence (search, hit, reached);
    fusion = hw_json_set_object (hit->evidence, "fusion");
    hw_json_set_string (fusion, "method", "weighted_rrf");
    hw_json_set_integer (fusion, "k", RRF_K);
    hw_json_set (fusion, "context_weight", hw_json_new_double (weights[0].weight));
    hw_json_set (fusion, "graph_weight", hw_json_new_double (weights[1].weight));
  }
  return answer (search, fused, "rank_fusion", "weighted_rrf", NULL, error);
}
