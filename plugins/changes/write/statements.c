#include "statements.h"
#include "../base/image.h"

/* The protocol allows 65,535. */
#define MAX_PARAMETERS 65000
/* What a page keeps for other things than its rows. */
#define PAGE_RESERVE 3200
/* The result, its list of changes, a change, its rows and the row. */
#define RETURNED_DEPTH 5

/* A row of nothing but defaults still has to name a column. */
static guint
count_named_columns (const Step *step)
{
  return MAX (step->n_given, 1);
}

static void
append_insert (const Step *step, guint first, guint end, HwQuery *query)
{
  const GPtrArray *values = step->effect->values;

  hw_query_append (query, "INSERT INTO %S", step->effect->relation->sql);
  for (guint i = 0; i < count_named_columns (step); i++)
    hw_query_append (query, "%S%I", i == 0 ? " (" : ", ",
                     ((const Value *) values->pdata[i])->column->name);
  for (guint row = first; row < end; row++) {
    hw_query_append (query, row == first ? ") VALUES " : "), ");
    for (guint i = 0; i < count_named_columns (step); i++) {
      const Value *value = values->pdata[i];
      const char *text = value->kind == VALUE_CELLS ? value->cells->pdata[row] : default_cell;

      hw_query_append (query, text == default_cell ? "%SDEFAULT" : "%S%V", i == 0 ? "(" : ", ",
                       text);
    }
  }
  hw_query_append (query, ")");
}

static void
pick (const HwJson *row, const GPtrArray *columns, const char *name, HwJson *outcome)
{
  HwJson *picked;

  if (columns->len == 0)
    return;
  picked = hw_json_append (hw_json_ensure_array (outcome, name), hw_json_new_object ());
  for (guint i = 0; i < columns->len; i++) {
    const char *column = ((const Column *) columns->pdata[i])->name;

    hw_json_set_copy (picked, column, hw_json_get (row, column));
  }
}

static void
select_returned (const Step *step, HwPage *page, HwQuery *query)
{
  GPtrArray *key = step->effect->relation->key;

  for (guint i = 0; i < key->len; i++)
    hw_page_select (page, ((const Column *) key->pdata[i])->described, query);
  for (guint i = 0; i < step->returning->len; i++)
    if (!g_ptr_array_find (key, step->returning->pdata[i], NULL))
      hw_page_select (page, ((const Column *) step->returning->pdata[i])->described, query);
}

/* Returns how many rows went in, or -1. */
static gint64
insert_rows (const Forecast *forecast, guint first, guint end, const char *row_sql, GString *record,
             HwJson *outcome, GError **error)
{
  Session *session = forecast->overlay->session;
  const Step *step = forecast->step;
  const GPtrArray *key = step->effect->relation->key;
  gboolean returns = key->len + step->returning->len > 0 && !forecast->policy_hides_rows;
  g_autoptr (HwPage) page =
      hw_page_new (1, PAGE_RESERVE + hw_call_get_page_bytes (session->call) / step->n_rows);
  g_autoptr (HwQuery) query = hw_query_new (NULL);
  const HwResult *rows;

  append_insert (step, first, end, query);
  if (returns || row_sql != NULL)
    hw_query_append (query, " RETURNING ");
  if (returns)
    select_returned (step, page, query);
  if (row_sql != NULL)
    hw_query_append (query, "%S%S", returns ? ", " : "", row_sql);
  rows = session_run (session, query, error);
  if (rows == NULL)
    return -1;
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    g_autoptr (HwJson) cells = returns ? hw_page_read_row (page, rows, row, RETURNED_DEPTH) : NULL;

    pick (cells, key, "keys", outcome);
    pick (cells, step->returning, "returned", outcome);
    if (row_sql != NULL)
      g_string_append (record,
                       hw_result_get_text_at (rows, row, hw_result_count_columns (rows) - 1));
  }
  return (gint64) hw_result_count_affected (rows);
}

gboolean
statements_insert (const Forecast *forecast, const char *row_sql, const char **record,
                   HwJson *outcome, gint64 *written, GError **error)
{
  const Step *step = forecast->step;
  guint rows_at_once = MAX_PARAMETERS / count_named_columns (step);
  g_autoptr (GString) text = g_string_new (NULL);

  *written = 0;
  for (guint first = 0; first < step->n_rows; first += rows_at_once) {
    gint64 count = insert_rows (forecast, first, MIN (first + rows_at_once, step->n_rows), row_sql,
                                text, outcome, error);

    if (count < 0)
      return FALSE;
    *written += count;
  }
  *record = session_keep (forecast->overlay->session, text->str);
  return TRUE;
}

/* A trigger may skip a row that already has the new values. Only skipped rows keep their places. */
static gboolean
count_redundant (const Forecast *forecast, gint64 *count, GError **error)
{
  Session *session = forecast->overlay->session;
  const Effect *effect = forecast->step->effect;
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();
  g_autoptr (HwQuery) query = hw_query_new ("SELECT pg_catalog.count (*) AS count FROM ");
  const HwResult *rows;
  const char *image;

  for (guint i = 0; i < forecast->step->n_given; i++)
    g_ptr_array_add (columns, (gpointer) ((const Value *) effect->values->pdata[i])->column);
  image = image_sql (session, columns);
  overlay_append_rows (forecast->overlay, effect, forecast->end, image, query);
  hw_query_append (query, " AS skipped WHERE " CARRIED " = %S", image);
  rows = session_run (session, query, error);
  if (rows == NULL)
    return FALSE;
  *count = hw_result_get_integer (rows, 0, "count");
  return TRUE;
}

gboolean
statements_update_or_delete (const Forecast *forecast, gint64 *written, GError **error)
{
  const Step *step = forecast->step;
  const Effect *effect = step->effect;
  gboolean updates = effect->action == HW_WRITE_UPDATE;
  g_autoptr (HwQuery) query =
      hw_query_new (updates ? "UPDATE %S" : "DELETE FROM %S", effect->relation->sql);
  const HwResult *rows;
  gint64 redundant = 0;

  for (guint i = 0; i < step->n_given; i++) {
    const Value *value = effect->values->pdata[i];

    hw_query_append (query, "%S%I = %V", i == 0 ? " SET " : ", ", value->column->name, value->text);
  }
  effect_append_where (effect, query);
  rows = session_run (forecast->overlay->session, query, error);
  if (rows == NULL)
    return FALSE;
  *written = (gint64) hw_result_count_affected (rows);
  if (*written < effect->count && updates && effect->relation->addressable
      && !count_redundant (forecast, &redundant, error))
    return FALSE;
  *written += redundant;
  return TRUE;
}
