/* validate_row_write. */
#include "database.h"
#include "row-context.h"
#include "row-errors.h"
#include "row-rules.h"

static void
describe_plan (HwCall *call, const RowPlan *plan, RowPlace place)
{
  HwJson *result = hw_call_get_result (call);
  gboolean updates = plan->mode == ROW_UPSERT && place != ROW_ABSENT;
  HwColumnTrait privilege = updates ? HW_COLUMN_UPDATABLE : HW_COLUMN_INSERTABLE;
  HwJson *writable;

  hw_json_set_boolean (result, "valid", TRUE);
  hw_json_set_string (result, "operation", hw_call_get_string (call, "mode"));
  hw_json_set_string (result, "schema", hw_table_get_schema (plan->table));
  hw_json_set_string (result, "table", hw_table_get_name (plan->table));
  hw_json_set_string (result, "conflict_constraint",
                      hw_json_get_string (plan->conflict_key, "name"));
  if (plan->mode != ROW_INSERT)
    hw_json_set_boolean (result, "row_exists", place != ROW_ABSENT);
  writable = hw_json_set_array (result, "writable_columns");
  for (guint i = 0; i < hw_table_count_columns (plan->table); i++) {
    const HwColumn *column = hw_table_get_column (plan->table, i);

    if (hw_column_is (column, privilege) && !hw_column_is (column, HW_COLUMN_GENERATED))
      hw_json_append_string (writable, hw_column_get_name (column));
  }
}

static gboolean
check_sequences (HwConnection *connection, const RowPlan *plan, RowPlace place, GError **error)
{
  g_autoptr (GPtrArray) cells = row_lookup_list_sequenced (plan, connection, place, error);

  if (cells == NULL)
    return FALSE;
  for (guint i = 0; i < cells->len; i++) {
    const RowCell *cell = cells->pdata[i];

    if (!hw_sequence_check (connection, plan->table, cell->column, cell->text, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
validate (HwCall *call, HwConnection *connection, RowMode mode, GError **error)
{
  g_autoptr (RowPlan) plan = row_plan_new (call, connection, mode, error);
  HwJson *context = NULL, *unchecked;
  RowPlace place;

  if (plan == NULL)
    return FALSE;
  if (!row_lookup_predict (plan, connection, &place, error))
    return FALSE;
  if (!row_context_resolve (call, plan->table, &context, error))
    return FALSE;
  if (context != NULL)
    hw_json_set (hw_call_get_result (call), "context", context);
  describe_plan (call, plan, place);
  unchecked = hw_json_set_array (hw_call_get_result (call), "unchecked");
  if (mode == ROW_IGNORE && place != ROW_ABSENT)
    return TRUE;
  if (!row_rules_check (hw_call_get_plugin (call), connection, plan, place, unchecked, error))
    return FALSE;
  return check_sequences (connection, plan, place, error);
}

gboolean
database_validate_row_write (HwCall *call, GError **error)
{
  const char *name = hw_call_get_string (call, "mode");
  RowMode mode = strcmp (name, "insert") == 0   ? ROW_INSERT
                 : strcmp (name, "ignore") == 0 ? ROW_IGNORE
                                                : ROW_UPSERT;
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (connection, ROW_STATEMENT_MILLISECONDS, ROW_LOCK_MILLISECONDS);
  if (validate (call, connection, mode, error))
    return TRUE;
  return row_errors_translate_write (error);
}
