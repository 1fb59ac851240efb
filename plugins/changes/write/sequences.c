#include "sequences.h"

static gboolean
get_past (Session *session, const Effect *effect, const Column *column, const char *text,
          GError **error)
{
  const HwTable *table = effect->relation->table;

  if (text == NULL || text == default_cell)
    return TRUE;
  if (session->writing)
    return hw_sequence_advance (session->connection, table, column->described, text, error);
  return hw_sequence_check (session->connection, table, column->described, text, error);
}

/* Of whole numbers only the two extremes matter. Any other value may hide a number of its own. */
static gboolean
get_past_cells (Session *session, const Effect *effect, const Value *value, GError **error)
{
  gint64 lowest = G_MAXINT64, highest = G_MININT64;

  for (guint i = 0; i < value->cells->len; i++) {
    const char *text = value->cells->pdata[i];
    gint64 number;

    if (text != NULL && g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &number, NULL)
        && strcmp (text, HW_DIGITS (number)) == 0) {
      lowest = MIN (lowest, number);
      highest = MAX (highest, number);
    } else if (!get_past (session, effect, value->column, text, error)) {
      return FALSE;
    }
  }
  if (lowest > highest)
    return TRUE;
  if (!get_past (session, effect, value->column, HW_DIGITS (highest), error))
    return FALSE;
  return lowest == highest || get_past (session, effect, value->column, HW_DIGITS (lowest), error);
}

gboolean
sequences_keep_ahead (Session *session, const Step *step, GError **error)
{
  const Effect *effect = step->effect;

  for (guint i = 0; i < step->n_given && effect->count > 0; i++) {
    const Value *value = effect->values->pdata[i];

    if (!hw_column_is (value->column->described, HW_COLUMN_SEQUENCED))
      continue;
    if (value->kind == VALUE_CELLS ? !get_past_cells (session, effect, value, error)
                                   : !get_past (session, effect, value->column, value->text, error))
      return FALSE;
  }
  return TRUE;
}
