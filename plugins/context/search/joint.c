/* The joint search: the best hits are where the walk begins, and all that either finds is ranked
 * together. The baseline is the ranking as it would be without the graph. */
#include "graph.h"

#define MAX_ANCHORS 32
#define METHOD "joint_weighted_rrf"

enum {
  SEMANTIC,
  LEXICAL,
  GRAPH,
  N_LANES
};

typedef struct {
  Search *search;
  DenseQuery request;
  Weight weights[N_LANES];
  Lane *lanes[N_LANES];
  Lane *baseline;
  HwJson *trace;
} Joint;

static void
clear_joint (Joint *joint)
{
  for (guint i = 0; i < N_LANES; i++)
    lane_free (joint->lanes[i]);
  lane_free (joint->baseline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Joint, clear_joint)

static const char *
get_words (const Joint *joint)
{
  return hw_json_get_string (joint->search->arguments, "query");
}

static gboolean
check (Joint *joint, GError **error)
{
  const Search *search = joint->search;

  if (!read_weights (search, joint->weights, N_LANES, error))
    return FALSE;
  if (joint->weights[LEXICAL].weight > 0 && get_words (joint) == NULL)
    return hw_fail_field (error, CODE_REQUEST_INVALID, "query", "Give it, or weigh lexical 0.",
                          "a lexical weight above zero needs query");
  if (joint->weights[LEXICAL].weight != 0 && !lexical_check (search, NULL, error))
    return FALSE;
  return check_traversal (search, hw_json_get (search->arguments, "starts"), error);
}

/* Of the first @count lanes. If those weigh nothing, meaning decides. */
static Lane *
fuse (const Joint *joint, guint count)
{
  double weights[N_LANES], sum = 0;

  for (guint i = 0; i < count; i++) {
    weights[i] = joint->weights[i].weight;
    sum += weights[i];
  }
  if (sum == 0)
    weights[SEMANTIC] = 1;
  return lane_fuse (joint->lanes, weights, count, joint->search->folding);
}

/* Makes the semantic lane one of all that the first @count lanes have found. */
static gboolean
pool_lanes (Joint *joint, guint count, GError **error)
{
  g_autoptr (Lane) pool = fuse (joint, count);
  Lane *scored = rescore (joint->search, &joint->request, pool, error);

  if (scored == NULL)
    return FALSE;
  lane_free (joint->lanes[SEMANTIC]);
  joint->lanes[SEMANTIC] = scored;
  for (guint i = LEXICAL; i < count; i++)
    lane_intersect (joint->lanes[i], scored, joint->search->folding);
  hw_json_set_integer (joint->trace, "combined_candidates", pool->hits->len);
  hw_json_set_integer (joint->trace, "rescored_candidates", scored->hits->len);
  return TRUE;
}

static gboolean
find_baseline (Joint *joint, GError **error)
{
  const Search *search = joint->search;
  Lane **lanes = joint->lanes;

  lanes[SEMANTIC] = search_candidates (search, &joint->request, error);
  if (lanes[SEMANTIC] == NULL)
    return FALSE;
  lanes[LEXICAL] = joint->weights[LEXICAL].weight > 0
                       ? lexical_search (search, get_words (joint), joint->request.filter,
                                         joint->request.limit, error)
                       : lane_new (FALSE);
  if (lanes[LEXICAL] == NULL)
    return FALSE;
  if (!search->folding && !lexical_choose_chunks (search, lanes[LEXICAL], get_words (joint), error))
    return FALSE;
  hw_json_set_integer (joint->trace, "semantic_candidates", lanes[SEMANTIC]->hits->len);
  hw_json_set_integer (joint->trace, "lexical_candidates", lanes[LEXICAL]->hits->len);
  if (lanes[LEXICAL]->hits->len > 0 && !pool_lanes (joint, GRAPH, error))
    return FALSE;
  joint->baseline = fuse (joint, GRAPH);
  return TRUE;
}

static gboolean
walk (Joint *joint, GError **error)
{
  const Search *search = joint->search;
  const HwJson *starts = hw_json_get (search->arguments, "starts");
  g_autoptr (Lane) seeds = lane_copy (joint->baseline);
  gint64 anchors = 0;

  lane_fold (seeds);
  lane_cut (seeds, (guint) MIN (hw_json_get_integer (search->arguments, "seed_limit"),
                                MAX_ANCHORS - hw_json_length (starts)));
  joint->lanes[GRAPH] = traverse_graph (search, &joint->request, starts, seeds, &anchors, error);
  if (joint->lanes[GRAPH] == NULL)
    return FALSE;
  hw_json_set_integer (joint->trace, "explicit_seeds", hw_json_length (starts));
  hw_json_set_integer (joint->trace, "retrieval_seeds", seeds->hits->len);
  hw_json_set_integer (joint->trace, "retained_seeds", anchors);
  hw_json_set_integer (joint->trace, "graph_candidates", joint->lanes[GRAPH]->hits->len);
  return TRUE;
}

static void
explain (const Joint *joint, Hit *hit, guint rank)
{
  const Search *search = joint->search;
  guint ranks[N_LANES], baseline = lane_find (joint->baseline, hit, search->folding);
  HwJson *shares;

  ranks[SEMANTIC] = add_context_evidence (search, hit, joint->lanes[SEMANTIC], &joint->request);
  ranks[LEXICAL] = add_lexical_evidence (search, hit, joint->lanes[LEXICAL]);
  ranks[GRAPH] = add_graph_evidence (search, hit, joint->lanes[GRAPH]);
  shares = hw_json_set_object (hit->evidence, "score_breakdown");
  for (guint i = 0; i < N_LANES; i++)
    hw_json_set (
        shares, joint->weights[i].name,
        hw_json_new_double (ranks[i] > 0 ? joint->weights[i].weight / (RRF_K + ranks[i]) : 0));
  hw_json_set (shares, "total", hw_json_new_double (hit->score));
  hw_json_set (hit->evidence, "metric", hw_json_new_null ());
  hw_json_set_boolean (hit->evidence, "introduced_by_graph", baseline == 0);
  hw_json_set (hit->evidence, "baseline_rank",
               baseline > 0 ? hw_json_new_integer (baseline) : hw_json_new_null ());
  hw_json_set (hit->evidence, "rank_lift",
               baseline > 0 ? hw_json_new_integer ((gint64) baseline - rank) : hw_json_new_null ());
}

static gboolean
answer (const Joint *joint, GError **error)
{
  g_autoptr (Lane) fused = fuse (joint, N_LANES);
  HwJson *fusion = hw_json_set_object (joint->search->result, "fusion"), *weights;

  hw_json_set_string (fusion, "method", METHOD);
  hw_json_set_integer (fusion, "k", RRF_K);
  weights = hw_json_set_object (fusion, "weights");
  for (guint i = 0; i < N_LANES; i++)
    hw_json_set (weights, joint->weights[i].name, hw_json_new_double (joint->weights[i].weight));
  lane_cut (fused, joint->search->limit);
  for (guint i = 0; i < fused->hits->len; i++)
    explain (joint, lane_get (fused, i), i + 1);
  return answer_ranked (joint->search, fused, "joint", METHOD, NULL, error);
}

gboolean
search_jointly (Search *search, GError **error)
{
  g_auto (Joint)
      joint = { search, .weights = { { "semantic", 0.7 }, { "lexical", 0 }, { "graph", 0.3 } },
                .trace = hw_json_set_object (search->result, "trace") };
  g_autofree char *target = NULL;

  if (!check (&joint, error))
    return FALSE;
  target = read_query (search, &joint.request, get_words (&joint), error);
  if (target == NULL)
    return FALSE;
  if (!find_baseline (&joint, error))
    return FALSE;
  if (!walk (&joint, error))
    return FALSE;
  if (!pool_lanes (&joint, N_LANES, error))
    return FALSE;
  return answer (&joint, error);
}
