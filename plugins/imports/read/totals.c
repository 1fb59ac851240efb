#include "totals.h"
#include "layout.h"
#include "rows.h"
#include "values/number.h"
#include "values/words.h"

#include <math.h>

/* The rows may have been rounded after they were added. */
#define TOLERANCE 0.001

static const char *const total_words[] = {
  "total",       "totals",         "total:",        "grand total",
  "sum",         "summe",          "summe:",        "gesamt",
  "gesamtsumme", "gesamtergebnis", "total général", "total general",
  "totale",      "totaal",         "合計",          "合计",
  NULL,
};

/* The column's decimal mark is not known yet. */
typedef struct {
  double by_point, by_comma;
} Amount;

int
totals_find_label (const Record *record)
{
  const Cell *label = record->cells, *end = label + record->count;
  guint numbers = 0;

  while (label < end && label->length == 0)
    label++;
  if (label == end || g_ascii_isdigit (label->text[0]) || !words_contain (total_words, label->text))
    return -1;
  for (const Cell *cell = label + 1; cell < end; cell++) {
    if (cell->length > 0 && layout_classify_cell (cell) != CLASS_NUMBER)
      return -1;
    numbers += cell->length > 0;
  }
  return numbers > 0 ? (int) (label - record->cells) : -1;
}

static double
evaluate (const Number *number, guint mark, GString *scratch)
{
  number_write (number, (number->marks & mark) != 0 ? mark : number->marks,
                g_string_truncate (scratch, 0));
  return g_ascii_strtod (scratch->str, NULL);
}

static void
add_cell (Amount *amount, const Cell *cell, GString *scratch)
{
  Number number;

  if (!number_parse (&number, cell->text, cell->length))
    return;
  amount->by_point += evaluate (&number, MARK_POINT, scratch);
  amount->by_comma += evaluate (&number, MARK_COMMA, scratch);
}

/* Subtotals among the rows double their sum. */
static gboolean
is_sum (double total, double sum)
{
  return fabs (total - sum) <= fabs (sum) * TOLERANCE
         || fabs (2 * total - sum) <= fabs (sum) * TOLERANCE;
}

static gboolean
add_rows (Rows *rows, const Record *totals, Amount *sums, GString *scratch, GError **error)
{
  GError *failure = NULL;

  for (const Record *row = rows_next (rows, &failure); row != NULL;
       row = rows_next (rows, &failure))
    for (guint i = 0; i < MIN (row->count, totals->count); i++)
      if (totals->cells[i].length > 0)
        add_cell (&sums[i], &row->cells[i], scratch);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

gboolean
totals_prove (Input *input, GHashTable *expected, const Record *totals, gboolean *proven,
              GError **error)
{
  g_autofree Amount *sums = g_new0 (Amount, totals->count);
  g_autoptr (GString) scratch = g_string_new (NULL);
  Options options = *input->options;
  Input above = *input;
  g_autoptr (Rows) rows = NULL;

  *proven = input->proven_totals == totals->line;
  for (guint i = 0; i < totals->count; i++)
    *proven = *proven || totals->cells[i].kind == CELL_UNCALCULATED;
  if (*proven)
    return TRUE;

  options.last_line = totals->line - 1;
  above.options = &options;
  rows = rows_open (&above, expected, error);
  if (rows == NULL)
    return FALSE;
  if (!add_rows (rows, totals, sums, scratch, error))
    return FALSE;
  for (guint i = totals_find_label (totals) + 1; i < totals->count && !*proven; i++) {
    Amount total = { 0 };

    add_cell (&total, &totals->cells[i], scratch);
    *proven =
        totals->cells[i].length > 0
        && (is_sum (total.by_point, sums[i].by_point) || is_sum (total.by_comma, sums[i].by_comma));
  }
  if (*proven)
    input->proven_totals = totals->line;
  return TRUE;
}
