#include "row-lookup.h"

void
row_lookup_append_table (const RowPlan *plan, RowPlace place, HwQuery *query)
{
  gboolean only = hw_table_is (plan->table, HW_TABLE_INHERITED) && place != ROW_IN_CHILD;

  hw_query_append (query, "%S%S", only ? "ONLY " : "", hw_table_get_sql (plan->table));
}

static void
append_equality (const RowCell *cell, HwQuery *query)
{
  if (cell->text == NULL)
    hw_query_append (query, " AND %S IS NULL", hw_column_get_sql (cell->column));
  else
    hw_query_append (query, " AND %S OPERATOR(%I.=) %V", hw_column_get_sql (cell->column),
                     hw_column_get_operator_schema (cell->column), cell->text);
}

void
row_lookup_append_conditions (const RowPlan *plan, const char *conjunction, HwQuery *query)
{
  for (guint i = 0; i < plan->conditions->len; i++)
    hw_query_append (query, " %S (%S)", i == 0 ? "(" : conjunction,
                     (const char *) plan->conditions->pdata[i]);
  hw_query_append (query, plan->conditions->len > 0 ? ")" : " true");
}

void
row_lookup_append_match (const RowPlan *plan, HwQuery *query)
{
  hw_query_append (query, " WHERE");
  row_lookup_append_conditions (plan, "OR", query);
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (cell->conflict)
      append_equality (cell, query);
}

gboolean
row_lookup_fail_several (GError **error)
{
  return hw_fail_field (error, "ROW_CONFLICT_CONSTRAINT_INVALID", "conflict_columns",
                        "Nothing was written. Use another key.",
                        "more than one row has these conflict_columns");
}

/* @also is one more cell that the row must have, or NULL. */
static gboolean
match_row (const RowPlan *plan, HwConnection *connection, RowPlace place, const RowCell *also,
           gboolean lock, gboolean *found, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT FROM ");
  g_autoptr (HwResult) rows = NULL;

  row_lookup_append_table (plan, place, query);
  row_lookup_append_match (plan, query);
  if (also != NULL)
    append_equality (also, query);
  hw_query_append (query, " LIMIT 2%S", lock ? " FOR NO KEY UPDATE" : "");
  hw_query_vouch (query);
  rows = hw_connection_run (connection, query, error);
  if (rows == NULL)
    return FALSE;
  *found = hw_result_count_rows (rows) > 0;
  if (hw_result_count_rows (rows) < 2 || plan->mode == ROW_IGNORE)
    return TRUE;
  return row_lookup_fail_several (error);
}

gboolean
row_lookup_find (const RowPlan *plan, HwConnection *connection, gboolean lock, RowPlace *place,
                 GError **error)
{
  gboolean routed = plan->diverts_inserts && hw_table_is (plan->table, HW_TABLE_INHERITED);
  RowPlace last = routed ? ROW_IN_CHILD : ROW_IN_TABLE;

  *place = ROW_ABSENT;
  for (RowPlace each = ROW_IN_TABLE; plan->names_row && each <= last; each++) {
    gboolean found;

    if (!match_row (plan, connection, each, NULL, lock, &found, error))
      return FALSE;
    if (found) {
      *place = each;
      break;
    }
  }
  return TRUE;
}

gboolean
row_lookup_predict (const RowPlan *plan, HwConnection *connection, RowPlace *place, GError **error)
{
  if (!row_plan_check_values (plan, connection, error))
    return FALSE;
  if (!row_lookup_find (plan, connection, FALSE, place, error))
    return FALSE;
  if (*place != ROW_ABSENT)
    return TRUE;
  return row_plan_check_insert (plan, error);
}

gboolean
row_lookup_compare (const RowPlan *plan, HwConnection *connection, RowPlace place,
                    const RowCell *cell, gboolean *held, GError **error)
{
  *held = FALSE;
  if (hw_column_is (cell->column, HW_COLUMN_MASKED)
      || !hw_column_is (cell->column, HW_COLUMN_READABLE))
    return TRUE;
  return match_row (plan, connection, place, cell, FALSE, held, error);
}

GPtrArray *
row_lookup_list_sequenced (const RowPlan *plan, HwConnection *connection, RowPlace place,
                           GError **error)
{
  g_autoptr (GPtrArray) cells = g_ptr_array_new ();

  for (RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++) {
    gboolean held = FALSE;

    if (cell->text == NULL || !hw_column_is (cell->column, HW_COLUMN_SEQUENCED)
        || (place != ROW_ABSENT && !cell->updated))
      continue;
    if (place != ROW_ABSENT && !row_lookup_compare (plan, connection, place, cell, &held, error))
      return NULL;
    if (!held)
      g_ptr_array_add (cells, cell);
  }
  return g_steal_pointer (&cells);
}
