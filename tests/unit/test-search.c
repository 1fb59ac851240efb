/* What a search does without a database: fusing lanes, checking a plan, and its formulas. */
#include "search/search.h"

/* @hits are words such as "a1", the point 1 of the record "a". All have the same score. */
static Lane *
make_lane (const char *hits)
{
  g_auto (GStrv) words = g_strsplit (hits, " ", -1);
  Lane *lane = lane_new (FALSE);

  for (GStrv word = words; *word != NULL; word++) {
    Hit hit = { .point = g_ascii_strtoll (*word + 1, NULL, 10),
                .score = 1,
                .key = g_strndup (*word, 1) };

    g_array_append_val (lane->hits, hit);
  }
  return lane;
}

static void
assert_hits (const Lane *lane, const char *expected)
{
  g_autoptr (GString) hits = g_string_new (NULL);

  for (guint i = 0; i < lane->hits->len; i++)
    g_string_append_printf (hits, "%s%s%" G_GINT64_FORMAT, i > 0 ? " " : "",
                            lane_get (lane, i)->key, lane_get (lane, i)->point);
  g_assert_cmpstr (hits->str, ==, expected);
}

static Lane *
fuse (const char *first, const char *second, double second_weight, gboolean folding)
{
  g_autoptr (Lane) one = make_lane (first);
  g_autoptr (Lane) other = make_lane (second);

  return lane_fuse ((Lane *[]){ one, other }, (double[]){ 1, second_weight }, 2, folding);
}

static void
test_reciprocal_ranks (void)
{
  g_autoptr (Lane) even = fuse ("c3 b2", "a1 b2", 1, FALSE);
  g_autoptr (Lane) uneven = fuse ("a1", "c3", 2, FALSE);
  g_autoptr (Lane) alone = fuse ("", "c3 a1", 1, FALSE);

  /* Second in both beats first in one, and a tie goes to the lower point. */
  assert_hits (even, "b2 a1 c3");
  g_assert_cmpfloat_with_epsilon (lane_get (even, 0)->score, 2.0 / 62, 1e-15);
  g_assert_cmpfloat_with_epsilon (lane_get (even, 1)->score, 1.0 / 61, 1e-15);
  assert_hits (uneven, "c3 a1");
  assert_hits (alone, "c3 a1");
}

static void
test_chunks (void)
{
  g_autoptr (Lane) apart = fuse ("b5 a1", "c6 a2", 1, FALSE);
  g_autoptr (Lane) together = fuse ("b5 a1", "c6 a2", 1, TRUE);
  g_autoptr (Lane) lane = make_lane ("a2 b5 a1 c6 b4");
  g_autoptr (Lane) other = make_lane ("c6 a1");

  assert_hits (apart, "b5 c6 a1 a2");
  assert_hits (together, "a1 b5 c6");
  lane_fold (lane);
  assert_hits (lane, "a2 b5 c6");
  lane_intersect (lane, other, TRUE);
  assert_hits (lane, "a2 c6");
  lane_intersect (lane, other, FALSE);
  assert_hits (lane, "c6");
}

static void
test_order (void)
{
  g_autoptr (Lane) lane = make_lane ("c3 b2 a1");

  lane_get (lane, 1)->score = -1;
  lane_sort (lane);
  assert_hits (lane, "a1 c3 b2");
  lane->ascending = TRUE;
  lane_sort (lane);
  lane_cut (lane, 4);
  assert_hits (lane, "b2 a1 c3");
  lane_cut (lane, 0);
  assert_hits (lane, "");
}

static void
test_formulas (void)
{
  static const struct {
    const char *text;
    double value;
  } good[] = {
    { "1 + score * 3", 7 },  { "(1 + $score) * 3", 9 }, { "8 / score / 2", 2 },
    { "1 - score - 3", -4 }, { "--score", 2 },          { " 25e-2*score ", 0.5 },
  };
  static const char *const bad[] = { "",       "1 +", "(1",  "1)",   "1 2",
                                     "scores", "inf", "nan", "0x10", "2 ** 3" };
  g_autofree char *signs = g_strnfill (129, '-');
  g_autofree char *too_many = g_strconcat (signs, "1", NULL);
  double value;

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++) {
    g_assert_true (formula_evaluate (good[i].text, 2, &value));
    g_assert_cmpfloat (value, ==, good[i].value);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (formula_evaluate (bad[i], 2, &value));
  g_assert_false (formula_evaluate (too_many, 2, &value));
  g_assert_true (formula_evaluate (too_many + 1, 2, &value));
}

/* @text has single quotes for JSON's double ones. A NULL @field expects the plan to pass. */
static void
assert_plan (const char *text, const char *field)
{
  const Search search = { .collection.max_search_limit = 100 };
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  g_autoptr (HwJson) plan = hw_json_parse (json, -1, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_nonnull (plan);
  if (plan_check (&search, plan, &error))
    g_assert_cmpstr (field, ==, NULL);
  else
    g_assert_cmpstr (field ?: error->message, ==,
                     hw_json_get_string (hw_error_get_details (error), "field"));
}

#define LEAF "{'kind':'lookup','point_ids':[1]}"

static void
test_plans (void)
{
  static const char *const cases[][2] = {
    { "{'kind':'nearest','text':'a','limit':100,'filter':null}", NULL },
    { "{'kind':'recommend','positive_point_ids':[1],'negative_point_ids':[]}", NULL },
    { "{'kind':'score_threshold','min_score':1,'max_score':1,'branch':" LEAF "}", NULL },
    { "{'kind':'score_threshold','min_score':2,'max_score':1,'branch':" LEAF "}", "plan" },
    { "[]", "plan" },
    { "{'kind':'sparse_nearest'}", "plan" },
    { "{'kind':'nearest','limit':101}", "limit" },
    { "{'kind':'nearest','text_query':'a'}", "plan" },
    { "{'kind':'nearest','vector embedding':1}", "plan" },
    { "{'kind':'full_text','text_query':null}", "plan.text_query" },
    { "{'kind':'lookup','point_ids':[0]}", "plan.point_ids" },
    { "{'kind':'prefetch','branches':[]}", "plan.branches" },
    { "{'kind':'prefetch','branches':[" LEAF ",{'kind':'weight','weight':-1,'branch':" LEAF "}]}",
      "plan.branches.1.weight" },
    { "{'kind':'formula','formula':'score +','branch':" LEAF "}", "plan.formula" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_plan (cases[i][0], cases[i][1]);
}

static void
test_plan_size (void)
{
  g_autoptr (GString) plan = g_string_new ("{'kind':'prefetch','branches':[" LEAF "]}");

  for (guint nodes = 2; nodes < 256; nodes++)
    g_string_insert (plan, (gssize) plan->len - 2, "," LEAF);
  assert_plan (plan->str, NULL);
  g_string_insert (plan, (gssize) plan->len - 2, "," LEAF);
  assert_plan (plan->str, "plan.branches.255");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fusion/reciprocal-ranks", test_reciprocal_ranks);
  g_test_add_func ("/fusion/chunks", test_chunks);
  g_test_add_func ("/fusion/order", test_order);
  g_test_add_func ("/search-plan/formulas", test_formulas);
  g_test_add_func ("/search-plan/nodes", test_plans);
  g_test_add_func ("/search-plan/size", test_plan_size);
  return g_test_run ();
}
