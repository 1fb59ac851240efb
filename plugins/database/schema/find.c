/* Finds tables by the words in their names, their columns' names and their comments. */
#include "schema.h"
#include "words.h"

/* The relations whose columns are in memory at once. */
#define BATCH_SIZE 500

/* What a Fit is worth in each place. */
#define WEIGHT_TABLE 3
#define WEIGHT_COLUMN 2
#define WEIGHT_COMMENT 1

typedef struct {
  Relation *relation;
  guint n_keywords, score;
} Match;

typedef struct {
  const char *name;
  guint score;
} ColumnMatch;

/* What is known of one relation so far. */
typedef struct {
  const GArray *keywords;
  guint *best;     /* by keyword, its highest score in any text */
  guint best_text; /* the highest score of one text, so that words together count for more */
} Tally;

/* Returns the score of @original, which may be NULL. */
static guint
tally_text (Tally *tally, const char *original, guint weight)
{
  guint score = 0;
  Text text;

  if (original == NULL)
    return 0;
  text_init (&text, original);
  for (guint i = 0; i < tally->keywords->len; i++) {
    guint worth = weight * keyword_fit (&g_array_index (tally->keywords, Keyword, i), &text);

    tally->best[i] = MAX (tally->best[i], worth);
    score += worth;
  }
  text_clear (&text);
  tally->best_text = MAX (tally->best_text, score);
  return score;
}

static int
compare_columns (gconstpointer first, gconstpointer second)
{
  const ColumnMatch *one = first, *other = second;

  return (int) other->score - (int) one->score;
}

/* Reads the columns from *row on, until the next relation begins. */
static HwJson *
match_columns (Tally *tally, const HwResult *rows, guint *row)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (ColumnMatch));
  HwJson *names = hw_json_new_array ();

  for (; *row < hw_result_count_rows (rows); (*row)++) {
    ColumnMatch column = { .name = hw_result_get_text (rows, *row, "column_name") };

    if (column.name == NULL)
      break;
    column.score = tally_text (tally, column.name, WEIGHT_COLUMN);
    column.score += tally_text (tally, hw_result_get_text (rows, *row, "comment"), WEIGHT_COMMENT);
    if (column.score > 0)
      g_array_append_val (columns, column);
  }
  g_array_sort (columns, compare_columns);
  for (guint i = 0; i < columns->len; i++)
    hw_json_append_string (names, g_array_index (columns, ColumnMatch, i).name);
  return names;
}

/* *row is the relation's own, and becomes that of the next. */
static void
match_relation (Match *match, const GArray *keywords, const HwResult *rows, guint *row)
{
  g_autofree guint *best = g_new0 (guint, keywords->len);
  Tally tally = { .keywords = keywords, .best = best };
  const char *comment = hw_result_get_text (rows, *row, "comment");
  Relation *relation = match->relation;

  tally_text (&tally, relation->name, WEIGHT_TABLE);
  relation->comment_matches = tally_text (&tally, comment, WEIGHT_COMMENT) > 0;
  (*row)++;
  relation->columns = match_columns (&tally, rows, row);
  match->score = tally.best_text;
  for (guint i = 0; i < keywords->len; i++) {
    match->n_keywords += best[i] > 0;
    match->score += best[i];
  }
}

static gboolean
match_batch (const Catalog *catalog, const GPtrArray *relations, guint first,
             const GArray *keywords, GArray *matches, GError **error)
{
  g_autoptr (GPtrArray) batch = relations_slice (relations, first, BATCH_SIZE);
  g_autofree char *oids = relations_dup_oids (batch);
  g_autoptr (HwResult) rows =
      catalog_query (catalog, "list-words.sql", HW_PARAMETERS (oids), error);
  guint row = 0;

  if (rows == NULL)
    return FALSE;
  for (guint i = 0; i < batch->len; i++) {
    Match match = { .relation = batch->pdata[i] };

    match_relation (&match, keywords, rows, &row);
    if (match.n_keywords > 0)
      g_array_append_val (matches, match);
  }
  return TRUE;
}

static int
compare_matches (gconstpointer first, gconstpointer second)
{
  const Match *one = first, *other = second;

  if (one->n_keywords != other->n_keywords)
    return (int) other->n_keywords - (int) one->n_keywords;
  if (one->score != other->score)
    return (int) other->score - (int) one->score;
  /* A shorter name has less in it that was not asked for. The sort is stable for the rest. */
  return (int) strlen (one->relation->name) - (int) strlen (other->relation->name);
}

GPtrArray *
find_relations (const Catalog *catalog, const GPtrArray *relations, const char *text,
                GError **error)
{
  g_autoptr (GArray) keywords = keywords_parse (text);
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));
  GPtrArray *found;

  if (keywords->len == 0) {
    hw_fail_field (error, HW_CODE_VALIDATION, "find", "Give a word, or leave find out.",
                   "\"find\" has no word");
    return NULL;
  }
  for (guint first = 0; first < relations->len; first += BATCH_SIZE)
    if (!match_batch (catalog, relations, first, keywords, matches, error))
      return NULL;
  g_array_sort (matches, compare_matches);
  found = g_ptr_array_sized_new (matches->len);
  for (guint i = 0; i < matches->len; i++)
    g_ptr_array_add (found, g_array_index (matches, Match, i).relation);
  return found;
}
