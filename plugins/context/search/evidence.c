/* What a hit says about the lanes that it came from, and what those weigh. */
#include "graph.h"

#include <math.h>

/* Returns NULL unless @lane has it. */
static HwJson *
begin_evidence (const Search *search, Hit *hit, const Lane *lane, const char *name, guint *rank)
{
  HwJson *evidence;

  if (hit->evidence == NULL)
    hit->evidence = hw_json_new_object ();
  *rank = lane_find (lane, hit, search->folding);
  if (*rank == 0)
    return NULL;
  evidence = hw_json_set_object (hit->evidence, name);
  hw_json_set_integer (evidence, "rank", *rank);
  return evidence;
}

guint
add_context_evidence (const Search *search, Hit *hit, const Lane *lane, const DenseQuery *request)
{
  guint rank;
  HwJson *evidence = begin_evidence (search, hit, lane, "context", &rank);

  if (evidence != NULL) {
    hw_json_set (evidence, "score", hw_json_new_double (lane_get (lane, rank - 1)->score));
    hw_json_set_string (evidence, "metric", metric_name (request->vector->metric));
  }
  return rank;
}

guint
add_lexical_evidence (const Search *search, Hit *hit, const Lane *lane)
{
  guint rank;
  HwJson *evidence = begin_evidence (search, hit, lane, "lexical", &rank);

  if (evidence != NULL)
    hw_json_set (evidence, "score", hw_json_new_double (lane_get (lane, rank - 1)->score));
  return rank;
}

guint
add_graph_evidence (const Search *search, Hit *hit, const Lane *lane)
{
  guint rank;
  HwJson *evidence = begin_evidence (search, hit, lane, "graph", &rank);

  if (evidence != NULL)
    hw_json_carry (evidence, lane_get (lane, rank - 1)->reached, "depth relationships");
  return rank;
}

gboolean
read_weights (const Search *search, Weight *weights, guint count, GError **error)
{
  const HwJson *given = hw_json_get (search->arguments, "weights");
  double sum = 0;

  for (Weight *each = weights; each < weights + count; each++) {
    each->weight = hw_json_as_double (hw_json_get (given, each->name), each->weight);
    sum += each->weight;
  }
  if (!(sum > 0 && isfinite (sum)))
    return hw_fail_field (error, "CONTEXT_RANKING_WEIGHTS_INVALID", "weights",
                          "Give numbers from 0 to 1, at least one of them above 0.",
                          "the weights must add up to a finite number above zero");
  for (Weight *each = weights; each < weights + count; each++)
    each->weight /= sum;
  return TRUE;
}
