/* BM25 over texts in memory. */
#include <howdah/ranking.h>
#include <math.h>

#define SATURATION 1.2
#define LENGTH_WEIGHT 0.75
#define SHORTEST_STEM 3

typedef struct {
  guint item;
  guint count;
} Posting;

struct HwRanking {
  GHashTable *postings; /* by term */
  GArray *lengths;      /* by item, in terms */
  gsize total_length;
};

/* They are rare in reference texts and common in questions, so they would pass for telling words.
 */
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

static GPtrArray *
split_terms (const char *text)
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

HwRanking *
hw_ranking_new (void)
{
  HwRanking *ranking = g_new0 (HwRanking, 1);

  ranking->postings =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  ranking->lengths = g_array_new (FALSE, TRUE, sizeof (guint));
  return ranking;
}

void
hw_ranking_free (HwRanking *ranking)
{
  if (ranking == NULL)
    return;
  g_hash_table_unref (ranking->postings);
  g_array_unref (ranking->lengths);
  g_free (ranking);
}

static Posting *
ensure_posting (HwRanking *ranking, const char *term, guint item)
{
  GArray *postings = g_hash_table_lookup (ranking->postings, term);

  if (postings == NULL) {
    postings = g_array_new (FALSE, FALSE, sizeof (Posting));
    g_hash_table_insert (ranking->postings, g_strdup (term), postings);
  }
  for (guint i = postings->len; i > 0; i--)
    if (g_array_index (postings, Posting, i - 1).item == item)
      return &g_array_index (postings, Posting, i - 1);
  g_array_append_vals (postings, &(Posting){ item, 0 }, 1);
  return &g_array_index (postings, Posting, postings->len - 1);
}

void
hw_ranking_add (HwRanking *ranking, guint item, const char *text, guint weight)
{
  g_autoptr (GPtrArray) terms = split_terms (text ?: "");

  g_array_set_size (ranking->lengths, MAX (ranking->lengths->len, item + 1));
  g_array_index (ranking->lengths, guint, item) += terms->len;
  ranking->total_length += terms->len;
  for (guint i = 0; i < terms->len; i++)
    ensure_posting (ranking, terms->pdata[i], item)->count += weight;
}

static void
add_scores (const HwRanking *ranking, const GArray *postings, GArray *scores)
{
  double mean_length = (double) ranking->total_length / scores->len;
  double rarity = log (1 + (scores->len - postings->len + 0.5) / (postings->len + 0.5));

  for (guint i = 0; i < postings->len; i++) {
    Posting posting = g_array_index (postings, Posting, i);
    double length = g_array_index (ranking->lengths, guint, posting.item) / mean_length;
    double damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);

    g_array_index (scores, double, posting.item) +=
        rarity * posting.count * (SATURATION + 1) / (posting.count + damping);
  }
}

GArray *
hw_ranking_score (const HwRanking *ranking, const char *query)
{
  g_autoptr (GPtrArray) terms = split_terms (query);
  GArray *scores =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (double)), ranking->lengths->len);

  for (guint i = 0; i < terms->len; i++) {
    const GArray *postings = g_hash_table_lookup (ranking->postings, terms->pdata[i]);

    if (postings != NULL)
      add_scores (ranking, postings, scores);
  }
  return scores;
}
