#include "survey.h"
#include "values/moment.h"
#include "values/number.h"

gboolean
survey_open (Survey *survey, Input *input, GHashTable *expected, GError **error)
{
  *survey = (Survey){ .input = input, .evidence = g_array_new (FALSE, FALSE, sizeof (Evidence)) };
  survey->rows = rows_open (input, expected, error);
  if (survey->rows == NULL)
    return FALSE;
  survey->heading = rows_get_heading (survey->rows);
  return TRUE;
}

void
survey_clear (Survey *survey)
{
  rows_free (survey->rows);
  g_clear_pointer (&survey->evidence, g_array_unref);
}

/* The rows before a key of JSON first appears have no value for it. */
static void
cover_headers (Survey *survey)
{
  while (survey->evidence->len < survey->heading->headers->len) {
    Evidence none = { .fits = FITS_ANY, .has_null = survey->row_count > 0 };

    g_array_append_val (survey->evidence, none);
  }
}

gboolean
survey_read (Survey *survey, guint64 max_rows, GError **error)
{
  GError *failure = NULL;

  while (!survey->complete && survey->row_count < max_rows) {
    const Record *record = rows_next (survey->rows, &failure);

    cover_headers (survey);
    survey->complete = record == NULL;
    survey->row_count += record != NULL;
    /* Loading reports a row with a fault, among the others that are bad. */
    for (guint i = 0; record != NULL && record->fault == NULL && i < record->count; i++)
      evidence_add (&g_array_index (survey->evidence, Evidence, i), &record->cells[i], record->line,
                    survey->thorough);
  }
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

const Evidence *
survey_get (const Survey *survey, guint source)
{
  return &g_array_index (survey->evidence, Evidence, source);
}

/* The marks that columns of numbers prove to be in use. */
static guint
collect_marks (const Survey *survey)
{
  guint proven = 0;

  for (guint i = 0; i < survey->evidence->len; i++) {
    guint marks = evidence_best_marks (survey_get (survey, i), MARK_ANY);

    if (marks != MARK_ANY
        && evidence_shows_numbers (survey_get (survey, i), survey->input->options))
      proven |= marks;
  }
  return proven;
}

guint64
survey_settle_marks (const Survey *survey, guint source, guint *marks)
{
  const Evidence *evidence = survey_get (survey, source);
  char delimiter = survey->heading->delimiter;
  guint proven;

  *marks = evidence_best_marks (evidence, *marks);
  if (*marks != MARK_ANY || evidence->numbers.ambiguous_line == 0)
    return 0;
  proven = collect_marks (survey);
  /* 1.234 is a fraction, unless the file comes from where commas are decimal marks. In a file that
   * commas delimit, they may as well part the items of a list. */
  if (!evidence->numbers.ambiguous_comma && delimiter != ';' && (proven & MARK_COMMA) == 0
      && (survey->complete || delimiter == ','))
    *marks = MARK_POINT;
  else if (proven != 0 && (evidence->numbers.ambiguous_comma || delimiter != ','))
    *marks = proven;
  return *marks == MARK_ANY ? evidence->numbers.ambiguous_line : 0;
}

/* The orders, among @candidates, that other columns of dates prove to be in use. */
static guint
collect_orders (const Survey *survey, guint candidates)
{
  guint proven = 0;

  for (guint i = 0; i < survey->evidence->len; i++) {
    guint orders = evidence_best_orders (survey_get (survey, i), candidates);

    if (orders != candidates
        && evidence_shows_days (survey_get (survey, i), survey->input->options))
      proven |= orders;
  }
  return proven;
}

guint64
survey_settle_orders (const Survey *survey, guint source, guint *orders)
{
  const Evidence *evidence = survey_get (survey, source);

  *orders = evidence_best_orders (evidence, *orders);
  if (evidence_find_ambiguous_day (evidence, *orders) != 0)
    *orders = collect_orders (survey, *orders) ?: *orders;
  return evidence_find_ambiguous_day (evidence, *orders);
}
