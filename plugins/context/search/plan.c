/* search_full_text: a tree of nodes, each of which gives a lane. The whole tree is checked before
 * any of it runs, so that a bad plan costs nothing. */
#include "handlers.h"
#include "search.h"

#include <math.h>

#define MAX_NODES 256
#define DEFAULT_LIMIT 10

typedef Lane *(*NodeFunc) (Search *search, const HwJson *node, GError **error);

typedef struct {
  const char *name;
  const char *required, *optional; /* members, between spaces */
  NodeFunc run;
} Kind;

static Lane *run_node (Search *search, const HwJson *node, GError **error);

static gboolean
refuse (GError **error, const char *field, const char *fault)
{
  return hw_fail_field (error, CODE_REQUEST_INVALID, field,
                        "The manual's page on search lists the kinds of node and their members.",
                        "%s %s", field, fault);
}

static guint
get_limit (const Search *search, const HwJson *node)
{
  return (guint) hw_json_as_integer (hw_json_get (node, "limit"),
                                     MIN (DEFAULT_LIMIT, search->collection.max_search_limit));
}

static Lane *
run_nearest (Search *search, const HwJson *node, GError **error)
{
  const Vector *vector =
      collection_find_vector (&search->collection, hw_json_get_string (node, "vector_name"), error);
  g_autofree char *target = NULL;

  if (vector == NULL)
    return NULL;
  target = resolve_query_vector (search, vector,
                                 hw_json_get (node, "vector") ?: hw_json_get (node, "embedding"),
                                 hw_json_get_string (node, "text"), error);
  if (target == NULL)
    return NULL;
  return dense_search (search,
                       &(DenseQuery){ vector, target, hw_json_get (node, "filter"),
                                      .limit = get_limit (search, node) },
                       error);
}

static Lane *
run_full_text (Search *search, const HwJson *node, GError **error)
{
  const char *text = hw_json_get_string (node, "text_query");
  g_autoptr (Lane) lane = NULL;

  if (!lexical_check (search, hw_json_get_string (node, "text_column"), error))
    return NULL;
  lane = lexical_search (search, text, NULL, get_limit (search, node), error);
  if (lane == NULL)
    return NULL;
  if (!lexical_choose_chunks (search, lane, text, error))
    return NULL;
  return g_steal_pointer (&lane);
}

static Lane *
run_examples (Search *search, const HwJson *node, GError **error)
{
  const HwJson *context = hw_json_get (node, "context_point_ids");

  return dense_search_by_examples (
      search, hw_json_get_string (node, "vector_name"),
      context ?: hw_json_get (node, "positive_point_ids"), hw_json_get (node, "negative_point_ids"),
      context != NULL ? DENSE_FARTHEST : DENSE_EXACT, get_limit (search, node), error);
}

static Lane *
run_lookup (Search *search, const HwJson *node, GError **error)
{
  g_autofree char *ids = format_ids (hw_json_get (node, "point_ids"));
  g_autoptr (Lane) lane = lane_new (FALSE);
  HwQuery *query =
      hw_query_new ("SELECT p.point_id, %S, 1", source_key_text (&search->source, "p"));

  search_append_from (search, query, NULL, NULL);
  hw_query_append (query, " WHERE p.point_id = ANY (%V) ORDER BY 1", ids);
  if (!search_stream (search, query, lane_add_row, lane, error))
    return NULL;
  return g_steal_pointer (&lane);
}

/* How many hits a node gives at most. */
static guint
count_max_hits (const Search *search, const HwJson *node)
{
  const HwJson *branches = hw_json_get (node, "branches");
  guint most = 0;

  for (guint i = 0; i < hw_json_length (branches); i++)
    most = MAX (most, count_max_hits (search, hw_json_at (branches, i)));
  if (hw_json_get (node, "branch") != NULL && hw_json_get (node, "limit") == NULL)
    return count_max_hits (search, hw_json_get (node, "branch"));
  return most ?: hw_json_length (hw_json_get (node, "point_ids")) ?: get_limit (search, node);
}

/* The best gets @weight and the worst nothing, unless they are equal. */
static void
scale (Lane *lane, double weight)
{
  double best = lane->hits->len > 0 ? lane_get (lane, 0)->score : 0,
         worst = lane->hits->len > 0 ? lane_get (lane, lane->hits->len - 1)->score : 0;

  for (guint i = 0; i < lane->hits->len; i++)
    lane_get (lane, i)->score =
        weight * (best == worst ? 1 : fabs ((lane_get (lane, i)->score - worst) / (best - worst)));
}

static Lane *
run_prefetch (Search *search, const HwJson *node, GError **error)
{
  const HwJson *branches = hw_json_get (node, "branches");
  g_autoptr (GPtrArray) lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) lane_free);
  gboolean weighted = FALSE;
  double total = 0;
  Lane *sum;

  for (guint i = 0; i < hw_json_length (branches); i++) {
    weighted = weighted || hw_json_get (hw_json_at (branches, i), "weight") != NULL;
    total += hw_json_as_double (hw_json_get (hw_json_at (branches, i), "weight"), 1);
  }
  if (total == 0 || !isfinite (total)) {
    hw_fail (error, "CONTEXT_RANKING_WEIGHTS_INVALID", "Give at least one a weight above zero.",
             "the weights of a prefetch must have a finite sum that is not zero");
    return NULL;
  }
  for (guint i = 0; i < hw_json_length (branches); i++) {
    const HwJson *branch = hw_json_at (branches, i), *weight = hw_json_get (branch, "weight");
    Lane *lane = run_node (search, weight != NULL ? hw_json_get (branch, "branch") : branch, error);

    if (lane == NULL)
      return NULL;
    g_ptr_array_add (lanes, lane);
    if (weighted)
      scale (lane, hw_json_as_double (weight, 1) / total);
    else
      lane_score_by_rank (lane);
  }
  sum = lane_sum ((Lane **) lanes->pdata, lanes->len, search->folding);
  lane_cut (sum, count_max_hits (search, node));
  return sum;
}

/* The nodes that have one branch differ only in the members that they may have. */
static Lane *
run_transform (Search *search, const HwJson *node, GError **error)
{
  g_autoptr (Lane) lane = run_node (search, hw_json_get (node, "branch"), error);
  const char *formula = hw_json_get_string (node, "formula");

  for (guint i = lane != NULL ? lane->hits->len : 0; i-- > 0;) {
    double *score = &lane_get (lane, i)->score;

    *score *= hw_json_as_double (hw_json_get (node, "weight"), 1);
    if (formula != NULL)
      formula_evaluate (formula, *score, score);
    if (!isfinite (*score)) {
      refuse (error, "plan", "gives a score that is not finite");
      return NULL;
    }
    if (*score < hw_json_as_double (hw_json_get (node, "min_score"), -INFINITY)
        || *score > hw_json_as_double (hw_json_get (node, "max_score"), INFINITY))
      g_array_remove_index (lane->hits, i);
  }
  if (lane == NULL)
    return NULL;
  lane->ascending = lane->ascending && formula == NULL;
  lane_sort (lane);
  lane_cut (lane, count_max_hits (search, node));
  return g_steal_pointer (&lane);
}

static const Kind kinds[] = {
  { "nearest", "", " vector embedding text vector_name filter limit ", run_nearest },
  { "full_text", " text_query ", " text_column limit ", run_full_text },
  { "text_query", " text_query ", " text_column limit ", run_full_text },
  { "recommend", " positive_point_ids ", " negative_point_ids vector_name limit ", run_examples },
  { "discover", " context_point_ids ", " vector_name limit ", run_examples },
  { "lookup", " point_ids ", "", run_lookup },
  { "prefetch", " branches ", "", run_prefetch },
  { "weight", " branch weight ", "", run_transform },
  { "score_threshold", " branch ", " min_score max_score ", run_transform },
  { "formula", " branch formula ", "", run_transform },
  { "rerank", " branch limit ", "", run_transform },
};

static gboolean
refuse_member (GError **error, const char *field, const Kind *kind, const char *member)
{
  g_autofree char *required = g_strchomp (g_strdup (kind->required));
  g_autofree char *members = g_strconcat (required, kind->optional, NULL);

  hw_fail_field (error, CODE_REQUEST_INVALID, field, NULL,
                 "%s has \"%.64s\", which the kind %s does not take", field, member, kind->name);
  hw_error_set_hint (error, "It takes only these: %s.", g_strstrip (members));
  return FALSE;
}

static const Kind *
find_kind (const HwJson *node)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_strcmp0 (kinds[i].name, hw_json_get_string (node, "kind")) == 0)
      return &kinds[i];
  return NULL;
}

static Lane *
run_node (Search *search, const HwJson *node, GError **error)
{
  return find_kind (node)->run (search, node, error);
}

static gboolean check_node (const Search *search, HwJson *node, const char *field, guint *count,
                            GError **error);

static gboolean
check_branches (const Search *search, HwJson *branches, const char *field, guint *count,
                GError **error)
{
  for (guint i = 0; i < hw_json_length (branches); i++) {
    g_autofree char *inner = g_strdup_printf ("%s.%u", field, i);

    if (!check_node (search, (HwJson *) hw_json_at (branches, i), inner, count, error))
      return FALSE;
  }
  if (hw_json_kind (branches) != HW_JSON_ARRAY || hw_json_length (branches) == 0)
    return refuse (error, field, "must be a list of nodes");
  return TRUE;
}

static gboolean
is_id_list (const HwJson *value, gboolean may_be_empty)
{
  g_autofree char *ids = format_ids (value);

  return hw_json_kind (value) == HW_JSON_ARRAY && ids != NULL
         && (may_be_empty || hw_json_length (value) > 0);
}

static gboolean
check_member (const Search *search, const char *name, HwJson *value, const char *field,
              guint *count, GError **error)
{
  double number = hw_json_as_double (value, NAN);
  gboolean is_text = g_str_has_prefix (name, "text") || strcmp (name, "vector_name") == 0;

  if (strcmp (name, "branch") == 0)
    return check_node (search, value, field, count, error);
  if (strcmp (name, "branches") == 0)
    return check_branches (search, value, field, count, error);
  if (strcmp (name, "limit") == 0)
    return search_check_limit (search, hw_json_as_integer (value, 0), error);
  if (g_str_has_suffix (name, "_ids") && !is_id_list (value, g_str_has_prefix (name, "negative")))
    return refuse (error, field, "must be a list of point ids");
  if (strcmp (name, "weight") == 0 && (!isfinite (number) || number < 0))
    return hw_fail_field (error, "CONTEXT_RANKING_WEIGHTS_INVALID", field, "Correct it.",
                          "%s must be a finite number of at least 0", field);
  if (g_str_has_suffix (name, "_score") && !isfinite (number))
    return refuse (error, field, "must be a finite number");
  if (strcmp (name, "formula") == 0
      && !formula_evaluate (hw_json_as_string (value) ?: "", 1, &number))
    return refuse (error, field,
                   "must be up to 512 bytes of numbers, score, + - * / and parentheses");
  if (is_text && hw_json_kind (value) != HW_JSON_STRING)
    return refuse (error, field, "must be a string");
  return TRUE;
}

static gboolean
check_node (const Search *search, HwJson *node, const char *field, guint *count, GError **error)
{
  const char *name = hw_json_get_string (node, "kind");
  const Kind *kind = find_kind (node);
  g_auto (GStrv) required = g_strsplit (kind != NULL ? kind->required : "", " ", -1);

  if (g_strcmp0 (name, "sparse_nearest") == 0 || g_strcmp0 (name, "late_interaction") == 0)
    return hw_fail_field (error, CODE_CAPABILITY_UNAVAILABLE, field, "Use nearest or full_text.",
                          "no collection has vectors for %s", name);
  if (kind == NULL || ++*count > MAX_NODES)
    return refuse (error, field,
                   kind == NULL ? "must be an object with a known kind"
                                : "brings the plan over 256 nodes");
  for (guint i = hw_json_length (node); i-- > 0;) {
    const char *member = hw_json_key_at (node, i);
    g_autofree char *spaced = g_strconcat (" ", member, " ", NULL),
                    *inner = g_strconcat (field, ".", member, NULL);

    if (hw_json_kind (hw_json_at (node, i)) == HW_JSON_NULL)
      hw_json_free (hw_json_steal (node, member));
    else if (strcmp (member, "kind") != 0
             && (strchr (member, ' ') != NULL
                 || (strstr (kind->required, spaced) == NULL
                     && strstr (kind->optional, spaced) == NULL)))
      return refuse_member (error, field, kind, member);
    else if (!check_member (search, member, hw_json_edit (node, member), inner, count, error))
      return FALSE;
  }
  for (GStrv member = required; *member != NULL; member++)
    if (**member != '\0' && hw_json_get (node, *member) == NULL) {
      g_autofree char *inner = g_strconcat (field, ".", *member, NULL);

      return refuse (error, inner, "is required");
    }
  if (hw_json_as_double (hw_json_get (node, "min_score"), -INFINITY)
      <= hw_json_as_double (hw_json_get (node, "max_score"), INFINITY))
    return TRUE;
  return refuse (error, field, "has a min_score above its max_score");
}

gboolean
plan_check (const Search *search, HwJson *plan, GError **error)
{
  guint count = 0;

  return check_node (search, plan, "plan", &count, error);
}

static gboolean
run_plan (Search *search, GError **error)
{
  g_autoptr (HwJson) plan = hw_json_copy (hw_json_get (search->arguments, "plan"));
  g_autoptr (Lane) lane = NULL;

  if (!plan_check (search, plan, error))
    return FALSE;
  lane = run_node (search, plan, error);
  if (lane == NULL)
    return FALSE;
  lane_cut (lane, (guint) search->collection.max_search_limit);
  answer_scored (search, lane);
  return TRUE;
}

gboolean
search_full_text (HwCall *call, GError **error)
{
  return search_run (call, hw_call_get_arguments (call), run_plan, error);
}
