/* upsert_row, and the insert and ignore modes that operators have. */
#include "database.h"
#include "journal.h"
#include "row-context.h"
#include "row-errors.h"
#include "row-plan.h"

/* Appends the cells that @wanted picks: each by @format, which gets the name and then the value. */
static void
append_cells (const RowPlan *plan, gboolean (*wanted) (const RowPlan *, const RowCell *),
              const char *format, HwQuery *query)
{
  const char *separator = "";

  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (wanted == NULL || wanted (plan, cell)) {
      hw_query_append (query, separator);
      hw_query_append (query, format, hw_column_get_name (cell->column), cell->text);
      separator = ", ";
    }
}

static gboolean
is_conflict (G_GNUC_UNUSED const RowPlan *plan, const RowCell *cell)
{
  return cell->conflict;
}

/* A row of nothing but its key is set to itself, so that it is still found and returned. */
static gboolean
is_assigned (const RowPlan *plan, const RowCell *cell)
{
  for (guint i = 0; i < plan->n_cells; i++)
    if (plan->cells[i].updated)
      return cell->updated;
  return cell->conflict;
}

static HwQuery *
build_update (const RowPlan *plan)
{
  HwQuery *query = hw_query_new ("UPDATE ");

  row_plan_append_table (plan, query);
  hw_query_append (query, " SET ");
  append_cells (plan, is_assigned, "%I = %V", query);
  row_plan_append_match (plan, query);
  return query;
}

static HwQuery *
build_insert (const RowPlan *plan)
{
  HwQuery *query = hw_query_new ("INSERT INTO %S (", hw_table_get_sql (plan->table));

  append_cells (plan, NULL, "%I", query);
  for (guint i = 0; i < plan->n_cells; i++)
    hw_query_append (query, "%S%V", i == 0 ? ") VALUES (" : ", ", plan->cells[i].text);
  hw_query_append (query, ")");
  if (plan->mode == ROW_INSERT)
    return query;

  hw_query_append (query, " ON CONFLICT (");
  append_cells (plan, is_conflict, "%I", query);
  hw_query_append (query, plan->mode == ROW_IGNORE ? ") DO NOTHING" : ") DO UPDATE SET ");
  if (plan->mode == ROW_UPSERT)
    append_cells (plan, is_assigned, "%I = %V", query);
  return query;
}

/* Takes @statement. Sets *returned if it wrote a row. */
static gboolean
run_statement (HwCall *call, HwConnection *connection, const RowPlan *plan, HwQuery *statement,
               HwJson **returned, GError **error)
{
  g_autoptr (HwQuery) query = statement;
  g_autoptr (HwPage) page = hw_page_new (1, hw_call_get_page_bytes (call));
  g_autoptr (HwResult) result = NULL;

  if (plan->returning->len > 0)
    hw_query_append (query, " RETURNING ");
  for (guint i = 0; i < plan->returning->len; i++)
    hw_page_select (page, plan->returning->pdata[i], query);
  hw_query_vouch (query);
  if ((result = hw_connection_run (connection, query, error)) == NULL)
    return FALSE;
  if (hw_result_count_affected (result) > 1)
    return hw_fail_field (error, "ROW_CONFLICT_CONSTRAINT_INVALID", "conflict_columns",
                          "Nothing was written. Use another key.",
                          "more than one row has these conflict_columns");
  if (hw_result_count_affected (result) == 0)
    return TRUE;
  *returned = plan->returning->len > 0 && hw_page_add_row (page, result, 0)
                  ? hw_json_copy (hw_json_at (hw_page_get_items (page), 0))
                  : hw_json_new_object ();
  return TRUE;
}

/* An upsert tries UPDATE first. ON CONFLICT alone would demand every required column even of a row
 * that exists, and use up a sequence's values; it remains for a row that appears meanwhile. */
static gboolean
execute (HwCall *call, HwConnection *connection, const RowPlan *plan, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  HwJson *returned = NULL;

  if (plan->mode == ROW_UPSERT
      && !run_statement (call, connection, plan, build_update (plan), &returned, error))
    return FALSE;
  if (returned == NULL
      && !run_statement (call, connection, plan, build_insert (plan), &returned, error))
    return FALSE;
  if (returned == NULL && plan->mode != ROW_IGNORE)
    return hw_fail (error, "ROW_WRITE_FAILED",
                    "Nothing was written. Ask the table's owner what it expects.",
                    "a trigger or a rule on %s skipped the row", hw_table_get_sql (plan->table));

  hw_json_set_string (result, "operation",
                      returned == NULL           ? "ignored"
                      : plan->mode == ROW_UPSERT ? "upserted"
                                                 : "inserted");
  hw_json_set_string (result, "schema", hw_table_get_schema (plan->table));
  hw_json_set_string (result, "table", hw_table_get_name (plan->table));
  hw_json_set_boolean (result, "row_committed", returned != NULL);
  hw_json_set (result, "returned", returned ?: hw_json_new_object ());
  hw_json_set_string (result, "status", "completed");
  hw_json_set_string (result, "idempotency_key", hw_call_get_string (call, "idempotency_key"));
  return TRUE;
}

/* PostgreSQL does not say which column's value it refused, so each is put to it alone. */
static gboolean
blame_column (HwConnection *connection, const RowPlan *plan, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  hw_connection_rollback (connection);
  if (hw_error_is (*error, HW_CODE_DATABASE) && !row_plan_check_values (plan, connection, &refusal)
      && hw_json_has_string (hw_error_get_details (refusal), "sqlstate",
                             hw_json_get_string (hw_error_get_details (*error), "sqlstate"))) {
    g_clear_error (error);
    g_propagate_error (error, g_steal_pointer (&refusal));
  }
  return FALSE;
}

/* An earlier result may be older than a mask. Without a plan, nothing says which cells are safe. */
static gboolean
mask_replay (HwCall *call, const RowPlan *plan)
{
  HwJson *returned = hw_json_edit (hw_call_get_result (call), "returned");

  if (!hw_project_has_masks (hw_call_get_project (call)))
    return TRUE;
  for (guint i = 0; i < hw_json_length (returned); i++) {
    const char *name = hw_json_key_at (returned, i);
    const HwColumn *column = plan != NULL ? hw_table_find_column (plan->table, name) : NULL;

    if (column == NULL || hw_column_is (column, HW_COLUMN_MASKED))
      hw_json_set (returned, name, hw_value_new_masked ());
  }
  return TRUE;
}

static gboolean
write_planned (HwCall *call, HwConnection *connection, const RowPlan *plan, GError **error)
{
  gboolean replayed;
  g_autoptr (Journal) journal = journal_begin (call, connection, &replayed, error);

  if (journal == NULL || replayed)
    return journal != NULL && mask_replay (call, plan);
  return execute (call, connection, plan, error) ? journal_commit (journal, error)
                                                 : blame_column (connection, plan, error);
}

static gboolean
write_once (HwCall *call, HwConnection *connection, RowMode mode, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  /* First, so that a write which is refused on sight puts nothing into the database. */
  g_autoptr (RowPlan) plan = row_plan_new (call, connection, mode, &refusal);
  g_autoptr (HwJson) context = NULL;

  if (plan == NULL || !row_context_resolve (call, plan->table, &context, &refusal)) {
    /* The table or the collection may have changed since an earlier attempt succeeded. */
    if (hw_error_is (refusal, HW_CODE_UNAVAILABLE) || !journal_recall (call, connection)) {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }
    if (hw_json_get_boolean (hw_call_get (call, "context"), "reconcile"))
      row_context_report (call, NULL, refusal);
    return mask_replay (call, plan);
  }
  if (!write_planned (call, connection, plan, error))
    return FALSE;
  if (context != NULL)
    row_context_reconcile (call, context);
  return TRUE;
}

static gboolean
write_row (HwCall *call, RowMode mode, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (connection, ROW_STATEMENT_MILLISECONDS, ROW_LOCK_MILLISECONDS);
  return write_once (call, connection, mode, error) || row_errors_translate_write (error);
}

gboolean
database_upsert_row (HwCall *call, GError **error)
{
  return write_row (call, ROW_UPSERT, error);
}

gboolean
database_insert_row (HwCall *call, GError **error)
{
  return write_row (call, ROW_INSERT, error);
}

gboolean
database_insert_row_or_ignore (HwCall *call, GError **error)
{
  return write_row (call, ROW_IGNORE, error);
}
