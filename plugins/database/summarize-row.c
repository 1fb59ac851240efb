/* What a person reads who is asked to approve a row write. */
#include "database.h"
#include "row-errors.h"
#include "row-lookup.h"

#define MAX_SHOWN_CHARACTERS 60
#define MAX_SHOWN_CELLS 12

typedef enum {
  CELLS_ALL,
  CELLS_CONFLICT,
  CELLS_UPDATED,
} CellChoice;

static void
append_cell (GString *text, const RowCell *cell, const HwJson *row)
{
  const char *name = hw_column_get_name (cell->column);
  g_autofree char *value = hw_json_to_string (hw_json_get (row, name), HW_JSON_COMPACT);

  g_string_append_printf (text, "\"%s\" = ", name);
  if (hw_column_is (cell->column, HW_COLUMN_MASKED))
    g_string_append (text, "(masked)");
  else if (g_utf8_strlen (value, -1) <= MAX_SHOWN_CHARACTERS)
    g_string_append (text, value);
  else
    g_string_append_printf (text, "%.*s… (shortened)",
                            (int) (g_utf8_offset_to_pointer (value, MAX_SHOWN_CHARACTERS) - value),
                            value);
}

/* Every column is named, and the first few have their values. */
static char *
list_cells (HwCall *call, const RowPlan *plan, CellChoice choice, guint *count)
{
  GString *text = g_string_new (NULL);

  *count = 0;
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++) {
    if ((choice == CELLS_CONFLICT && !cell->conflict)
        || (choice == CELLS_UPDATED && !cell->updated))
      continue;
    g_string_append (text, *count > 0 ? ", " : "");
    if (++*count <= MAX_SHOWN_CELLS)
      append_cell (text, cell, hw_call_get (call, "row"));
    else
      g_string_append_printf (text, "\"%s\"", hw_column_get_name (cell->column));
  }
  return g_string_free (text, FALSE);
}

static char *
describe_key (HwCall *call, const RowPlan *plan)
{
  guint count;
  g_autofree char *cells = list_cells (call, plan, CELLS_CONFLICT, &count);
  GString *text = g_string_new (cells);

  for (guint i = 0; i < plan->conditions->len; i++)
    g_string_append_printf (text, " %s %s", i == 0 ? "for which" : "or",
                            (const char *) plan->conditions->pdata[i]);
  return g_string_free (text, FALSE);
}

static void
summarize_existing (HwCall *call, const RowPlan *plan)
{
  const char *table = hw_table_get_sql (plan->table);
  guint count;
  g_autofree char *key = describe_key (call, plan);
  g_autofree char *changes = list_cells (call, plan, CELLS_UPDATED, &count);
  g_autofree char *columns = hw_format_count (count, "column", "columns");

  if (count == 0)
    hw_call_summarize (call, "Change no value in %s, which already has the row with %s.", table,
                       key);
  else
    hw_call_summarize (call, "Update 1 row of %s, the one with %s. This overwrites %s: %s.", table,
                       key, columns, changes);
}

static void
summarize_new (HwCall *call, const RowPlan *plan)
{
  guint count;
  g_autofree char *cells = list_cells (call, plan, CELLS_ALL, &count);

  hw_call_summarize (call, "Insert 1 row into %s, with %s.", hw_table_get_sql (plan->table), cells);
}

static gboolean
summarize_planned (HwCall *call, HwConnection *connection, RowMode mode, GError **error)
{
  g_autoptr (RowPlan) plan = row_plan_new (call, connection, mode, error);
  g_autofree char *triggers = NULL;
  RowPlace place;

  if (plan == NULL)
    return FALSE;
  if (!row_lookup_predict (plan, connection, &place, error))
    return FALSE;
  triggers = hw_connection_describe_triggers (
      connection, hw_table_get_sql (plan->table),
      place == ROW_ABSENT ? HW_WRITE_INSERT : HW_WRITE_UPDATE, error);
  if (triggers == NULL)
    return FALSE;

  if (place == ROW_ABSENT)
    summarize_new (call, plan);
  else
    summarize_existing (call, plan);
  if (hw_call_get_boolean (call, "allow_rounding"))
    hw_call_summarize (call, "Values may be rounded to fit their columns.");
  if (*triggers != '\0')
    hw_call_summarize (call, "This sets off %s, which may change what is written.", triggers);
  if (hw_json_get_boolean (hw_call_get (call, "context"), "reconcile"))
    hw_call_summarize (call, "The row also becomes searchable in the table's collection.");
  /* Whoever agrees to a new row has not agreed to overwrite one. */
  hw_call_pin (call, "table %" G_GINT64_FORMAT ", %s row", plan->table_oid,
               place == ROW_ABSENT ? "new" : "existing");
  return TRUE;
}

static gboolean
summarize (HwCall *call, RowMode mode, GError **error)
{
  HwConnection *connection;

  if (!hw_call_needs_summary (call))
    return TRUE;
  connection = hw_call_get_connection (call, error);
  if (connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (connection, ROW_STATEMENT_MILLISECONDS, ROW_LOCK_MILLISECONDS);
  if (summarize_planned (call, connection, mode, error))
    return TRUE;
  return row_errors_translate_write (error);
}

gboolean
database_summarize_upsert (HwCall *call, GError **error)
{
  return summarize (call, ROW_UPSERT, error);
}

gboolean
database_summarize_insert (HwCall *call, GError **error)
{
  return summarize (call, ROW_INSERT, error);
}

gboolean
database_summarize_ignore (HwCall *call, GError **error)
{
  return summarize (call, ROW_IGNORE, error);
}
