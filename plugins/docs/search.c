/* Finds the manual's best sections for a question, and the best line in each. */
#include "manual.h"

#define EXCERPT_CHARACTERS 400

static int
compare_hits (gconstpointer first, gconstpointer second)
{
  double difference = ((const Hit *) second)->score - ((const Hit *) first)->score;

  return (difference > 0) - (difference < 0);
}

static void
keep_best (GArray *hits, Hit hit)
{
  /* A document's sections are neighbours. */
  Hit *last = hits->len > 0 ? &g_array_index (hits, Hit, hits->len - 1) : NULL;

  if (last == NULL || last->section->document != hit.section->document)
    g_array_append_val (hits, hit);
  else if (hit.score > last->score)
    *last = hit;
}

GArray *
search_manual (const Manual *manual, const char *query)
{
  g_autoptr (GArray) scores = hw_ranking_score (manual->ranking, query);
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (Hit));

  for (guint i = 0; i < scores->len; i++)
    if (g_array_index (scores, double, i) > 0)
      keep_best (hits, (Hit){ manual->sections->pdata[i], g_array_index (scores, double, i) });
  g_array_sort (hits, compare_hits);
  return hits;
}

char *
search_dup_excerpt (const Section *section, const char *query)
{
  g_auto (GStrv) lines = g_strsplit (section->text, "\n", -1);
  g_autoptr (HwRanking) ranking = hw_ranking_new ();
  g_autoptr (GArray) scores = NULL;
  const char *start = section->text, *best = start;
  double best_score = 0;

  for (guint i = 0; lines[i] != NULL; i++)
    hw_ranking_add (ranking, i, lines[i], 1);
  scores = hw_ranking_score (ranking, query);
  for (guint i = 0; lines[i] != NULL; start += strlen (lines[i++]) + 1)
    if (g_array_index (scores, double, i) > best_score) {
      best = start;
      best_score = g_array_index (scores, double, i);
    }
  return g_utf8_substring (best, 0, MIN (g_utf8_strlen (best, -1), EXCERPT_CHARACTERS));
}
