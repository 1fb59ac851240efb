/* BM25 over texts in memory. */
#include <howdah/howdah.h>
#include <math.h>

#define SCORE(scores, item) g_array_index (scores, double, item)

static GArray *
score (const char *query, const char *const *texts)
{
  g_autoptr (HwRanking) ranking = hw_ranking_new ();

  for (guint i = 0; texts[i] != NULL; i++)
    hw_ranking_add (ranking, i, texts[i], 1);
  return hw_ranking_score (ranking, query);
}

static gboolean
matches (const char *query, const char *text)
{
  g_autoptr (GArray) scores = score (query, (const char *[]){ text, NULL });

  return SCORE (scores, 0) > 0;
}

/* The mean length is 3, and two of the three texts have the word. */
static void
test_formula (void)
{
  g_autoptr (GArray) scores =
      score ("cat", (const char *[]){ "cat dog", "cat cat dog dog", "dog dog dog", NULL });
  double rarity = log (1 + 1.5 / 2.5);

  g_assert_cmpfloat_with_epsilon (SCORE (scores, 0), rarity * 2.2 / (1 + 0.9), 1e-12);
  g_assert_cmpfloat_with_epsilon (SCORE (scores, 1), rarity * 4.4 / (2 + 1.5), 1e-12);
  g_assert_cmpfloat (SCORE (scores, 2), ==, 0);
}

static void
test_rare_word_wins (void)
{
  g_autoptr (GArray) scores =
      score ("red fox", (const char *[]){ "red hen", "old fox", "red cow", "red pig", NULL });

  g_assert_cmpfloat (SCORE (scores, 1), >, SCORE (scores, 0));
  g_assert_cmpfloat (SCORE (scores, 0), >, 0);
}

static void
test_words (void)
{
  g_assert_true (matches ("PAGING", "pages"));
  g_assert_true (matches ("queries", "query"));
  g_assert_true (matches ("row", "upsert_row"));
  g_assert_true (matches ("upsert_row", "(upsert)"));
  g_assert_false (matches ("how do I", "how do I"));
  g_assert_false (matches ("less", "les"));
  g_assert_false (matches ("bed", "b"));
  g_assert_false (matches ("", "anything"));
}

static void
test_weights_and_gaps (void)
{
  g_autoptr (HwRanking) ranking = hw_ranking_new ();
  g_autoptr (GArray) none = hw_ranking_score (ranking, "cat");
  g_autoptr (GArray) scores = NULL;

  g_assert_cmpuint (none->len, ==, 0);
  hw_ranking_add (ranking, 2, "cat", 3);
  hw_ranking_add (ranking, 0, "cat", 1);
  hw_ranking_add (ranking, 3, NULL, 1);
  scores = hw_ranking_score (ranking, "cat");
  g_assert_cmpuint (scores->len, ==, 4);
  g_assert_cmpfloat (SCORE (scores, 2), >, SCORE (scores, 0));
  g_assert_cmpfloat (SCORE (scores, 1), ==, 0);
  g_assert_cmpfloat (SCORE (scores, 3), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ranking/formula", test_formula);
  g_test_add_func ("/ranking/rare-word-wins", test_rare_word_wins);
  g_test_add_func ("/ranking/words", test_words);
  g_test_add_func ("/ranking/weights-and-gaps", test_weights_and_gaps);
  return g_test_run ();
}
