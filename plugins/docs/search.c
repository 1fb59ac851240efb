/* BM25 over the manual's sections. There are few enough to score them all. */
#include "manual.h"

#include <math.h>

#define SATURATION 1.2
#define LENGTH_WEIGHT 0.75
#define SHORTEST_STEM 3
#define EXCERPT_CHARACTERS 400

/* They are rare in a manual and common in questions, so they would pass for telling words. */
static const char *const question_words[] = {
  "a",  "an", "and", "are", "can", "do",   "does", "for",   "how",   "i",   "in",   "is", "it",
  "me", "my", "of",  "the", "to",  "what", "when", "where", "which", "why", "with", NULL
};

/* Enough to bring "pages", "paged" and "paging" together. */
static void
strip_ending (char *word)
{
  static const char *const endings[] = { "ions", "ion", "ing", "ies", "ied",
                                         "es",   "ed",  "s",   "e",   "y" };
  gsize length = strlen (word);

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (length >= strlen (endings[i]) + SHORTEST_STEM && g_str_has_suffix (word, endings[i])
        && !g_str_has_suffix (word, "ss")) {
      word[length - strlen (endings[i])] = '\0';
      return;
    }
}

static void
add_term (GPtrArray *terms, const char *word)
{
  if (*word == '\0' || g_strv_contains (question_words, word))
    return;
  g_ptr_array_add (terms, g_strdup (word));
  strip_ending (terms->pdata[terms->len - 1]);
}

GPtrArray *
search_split_terms (const char *text)
{
  GPtrArray *terms = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *lower =
      g_strcanon (g_ascii_strdown (text, -1), G_CSET_a_2_z G_CSET_DIGITS "_", ' ');
  g_auto (GStrv) words = g_strsplit (lower, " ", -1);

  /* A name such as upsert_row counts both whole and by its parts. */
  for (GStrv word = words; *word != NULL; word++) {
    g_auto (GStrv) parts = strchr (*word, '_') != NULL ? g_strsplit (*word, "_", -1) : NULL;

    add_term (terms, *word);
    for (GStrv part = parts; part != NULL && *part != NULL; part++)
      add_term (terms, *part);
  }
  return terms;
}

static double
measure_rarity (const Manual *manual, const char *term)
{
  double holders = 0;

  for (guint i = 0; i < manual->sections->len; i++)
    holders += g_hash_table_contains (((const Section *) manual->sections->pdata[i])->counts, term);
  return log (1 + (manual->sections->len - holders + 0.5) / (holders + 0.5));
}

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
search_manual (const Manual *manual, const GPtrArray *terms)
{
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (Hit));
  double mean_length = 0;

  for (guint i = 0; i < manual->sections->len; i++)
    mean_length +=
        (double) ((const Section *) manual->sections->pdata[i])->length / manual->sections->len;
  for (guint i = 0; i < manual->sections->len; i++) {
    Hit hit = { manual->sections->pdata[i], 0 };
    double damping =
        SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * hit.section->length / mean_length);

    for (guint j = 0; j < terms->len; j++) {
      double count = GPOINTER_TO_UINT (g_hash_table_lookup (hit.section->counts, terms->pdata[j]));

      if (count > 0)
        hit.score +=
            measure_rarity (manual, terms->pdata[j]) * count * (SATURATION + 1) / (count + damping);
    }
    if (hit.score > 0)
      keep_best (hits, hit);
  }
  g_array_sort (hits, compare_hits);
  return hits;
}

char *
search_dup_excerpt (const Manual *manual, const Section *section, const GPtrArray *terms)
{
  const char *best = section->text;
  double best_score = 0;

  for (const char *line = section->text; *line != '\0'; line += strspn (line, "\n")) {
    g_autofree char *text = g_strndup (line, strcspn (line, "\n"));
    g_autoptr (GPtrArray) words = search_split_terms (text);
    double score = 0;

    for (guint i = 0; i < terms->len; i++)
      if (g_ptr_array_find_with_equal_func (words, terms->pdata[i], g_str_equal, NULL))
        score += measure_rarity (manual, terms->pdata[i]);
    if (score > best_score) {
      best = line;
      best_score = score;
    }
    line += strlen (text);
  }
  return g_utf8_substring (best, 0, MIN (g_utf8_strlen (best, -1), EXCERPT_CHARACTERS));
}
