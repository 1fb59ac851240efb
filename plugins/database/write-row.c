/* upsert_row, and the insert and ignore modes that operators have. */
#include "database.h"
#include "journal.h"
#include "row-context.h"
#include "row-errors.h"
#include "row-store.h"

static void
describe_write (HwCall *call, const RowPlan *plan, RowStored *stored)
{
  static const char *const outcomes[] = {
    [ROW_INSERTED] = "inserted", [ROW_UPDATED] = "updated",       [ROW_UNCHANGED] = "unchanged",
    [ROW_IGNORED] = "ignored",   [ROW_REDIRECTED] = "redirected",
  };
  HwJson *result = hw_call_get_result (call);

  hw_json_set_string (result, "operation",
                      stored->outcome == ROW_IGNORED ? "ignored"
                      : plan->mode == ROW_UPSERT     ? "upserted"
                                                     : "inserted");
  hw_json_set_string (result, "outcome", outcomes[stored->outcome]);
  hw_json_set_string (result, "schema", hw_table_get_schema (plan->table));
  hw_json_set_string (result, "table", hw_table_get_name (plan->table));
  hw_json_set_boolean (result, "row_committed", stored->outcome != ROW_IGNORED);
  hw_json_set (result, "returned", g_steal_pointer (&stored->returned) ?: hw_json_new_object ());
  if (stored->written_to != NULL)
    hw_json_set (result, "written_to", g_steal_pointer (&stored->written_to));
  hw_json_set_string (result, "status", "completed");
  hw_json_set_string (result, "idempotency_key", hw_call_get_string (call, "idempotency_key"));
}

/* PostgreSQL does not say which column's value it refused, so each is put to it alone. */
static gboolean
identify_bad_column (HwConnection *connection, const RowPlan *plan, GError **error)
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

static gboolean
can_show (const HwTable *table, const char *name)
{
  const HwColumn *column = table != NULL ? hw_table_find_column (table, name) : NULL;

  return column != NULL && hw_column_is (column, HW_COLUMN_READABLE)
         && !hw_column_is (column, HW_COLUMN_MASKED);
}

/* An earlier result may be older than a mask or a REVOKE. Only its cells are withheld, since the
 * caller must still learn that the row was written. */
gboolean
database_screen_replay (HwCall *call, GError **error)
{
  HwJson *returned = hw_json_edit (hw_call_get_result (call), "returned");
  g_autoptr (HwTable) table = NULL;
  g_autoptr (GError) failure = NULL;
  HwConnection *connection;

  if (hw_json_length (returned) == 0)
    return TRUE;
  connection = hw_call_get_connection (call, error);
  if (connection == NULL)
    return FALSE;
  table = hw_table_describe (connection, hw_call_get_string (call, "schema"),
                             hw_call_get_string (call, "table"), &failure);
  /* A table that is gone has no grants left to ask, but a mask outlasts a rename. */
  if (hw_error_is (failure, HW_CODE_TABLE_NOT_FOUND)
      && !hw_project_has_masks (hw_call_get_project (call)))
    return TRUE;
  for (guint i = 0; i < hw_json_length (returned); i++)
    if (!can_show (table, hw_json_key_at (returned, i)))
      hw_json_set (returned, hw_json_key_at (returned, i), hw_value_new_masked ());
  return TRUE;
}

static gboolean
write_planned (HwCall *call, HwConnection *connection, const RowPlan *plan, GError **error)
{
  gboolean replayed;
  g_autoptr (Journal) journal = journal_begin (call, connection, &replayed, error);
  g_auto (RowStored) stored = { 0 };

  if (journal == NULL)
    return FALSE;
  if (replayed)
    return database_screen_replay (call, error);
  if (!row_store (plan, connection, hw_call_get_page_bytes (call), &stored, error))
    return identify_bad_column (connection, plan, error);
  describe_write (call, plan, &stored);
  return journal_commit (journal, error);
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
    if (hw_error_is (refusal, HW_CODE_UNAVAILABLE) || !journal_replay (call, connection)) {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }
    if (hw_json_get_boolean (hw_call_get (call, "context"), "reconcile"))
      row_context_report (call, NULL, refusal);
    return database_screen_replay (call, error);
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
  if (write_once (call, connection, mode, error))
    return TRUE;
  return row_errors_translate_write (error);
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
