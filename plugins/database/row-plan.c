/* Holds a write's arguments against the table's description, for validation and writing alike. */
#include "row-plan.h"
#include "row-errors.h"
#include "row-key.h"

#define MAX_REQUEST_BYTES ((gsize) 256 * 1024)
#define CODE_CONFLICT "ROW_CONFLICT_CONSTRAINT_INVALID"
#define CODE_DENIED "ROW_WRITE_PERMISSION_DENIED"
#define CODE_NOT_WRITABLE "ROW_COLUMN_NOT_WRITABLE"

void
row_plan_free (RowPlan *plan)
{
  for (guint i = 0; i < plan->n_cells; i++)
    g_free (plan->cells[i].text);
  g_free (plan->cells);
  hw_json_free (plan->conflict_key);
  g_ptr_array_unref (plan->conditions);
  g_ptr_array_unref (plan->returning);
  hw_table_unref (plan->table);
  g_free (plan);
}

const RowCell *
row_plan_find_cell (const RowPlan *plan, const char *name)
{
  for (guint i = 0; i < plan->n_cells; i++)
    if (strcmp (hw_column_get_name (plan->cells[i].column), name) == 0)
      return &plan->cells[i];
  return NULL;
}

static gboolean
check_request (HwCall *call, RowMode mode, GError **error)
{
  g_autofree char *request = hw_json_to_string (hw_call_get_arguments (call), HW_JSON_COMPACT);
  gboolean has_conflict = hw_call_get (call, "conflict_columns") != NULL;

  if (strlen (request) > MAX_REQUEST_BYTES)
    return hw_fail_field (error, "ROW_WRITE_REQUEST_TOO_LARGE", "row",
                          "Write the large columns in separate calls.",
                          "the request is larger than 256 KiB");
  if (mode != ROW_INSERT && !has_conflict) {
    hw_fail_field (error, HW_CODE_VALIDATION, "conflict_columns",
                   "Name the columns of the primary key or of a unique key.",
                   "\"conflict_columns\" is required, except in insert mode");
    hw_error_set_variant (error, "argument_required");
    return FALSE;
  }
  if (mode != ROW_UPSERT && hw_call_get (call, "update_columns") != NULL)
    return hw_fail_field (error, "ROW_OPTION_INVALID", "update_columns",
                          "Leave it out, or use upsert mode.",
                          "\"update_columns\" is only for upsert mode");
  return TRUE;
}

static gboolean
read_behaviour (RowPlan *plan, HwCall *call, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) result = hw_connection_query (
      connection, hw_plugin_get_sql (hw_call_get_plugin (call), "describe-writing.sql"),
      HW_PARAMETERS (hw_table_get_sql (plan->table)), error);

  if (result == NULL)
    return FALSE;
  plan->table_oid = hw_result_get_integer (result, 0, "oid");
  plan->has_rules = hw_result_get_boolean (result, 0, "has_rules");
  plan->diverts_inserts = plan->has_rules || hw_result_get_boolean (result, 0, "before_insert");
  plan->diverts_updates = plan->has_rules || hw_result_get_boolean (result, 0, "before_update");
  plan->has_policies = hw_result_get_boolean (result, 0, "has_policies");
  plan->may_insert = hw_result_get_boolean (result, 0, "may_insert");
  return TRUE;
}

static gboolean
check_writable (const RowPlan *plan, const RowCell *cell, GError **error)
{
  const HwColumn *column = cell->column;
  gboolean generated = hw_column_is (column, HW_COLUMN_GENERATED);
  /* An upsert needs INSERT only once its row has turned out to be new. */
  gboolean inserted = !generated && plan->mode != ROW_UPSERT;

  /* A generated column can still say which row is meant. */
  if (generated && (!cell->conflict || cell->updated))
    return row_errors_fail_column (error, CODE_NOT_WRITABLE, "row.*", hw_column_get_name (column),
                                   cell->conflict ? "Take it out of update_columns."
                                                  : "Leave it out; PostgreSQL fills it in.",
                                   "is generated, and cannot be written");
  if ((inserted && !hw_column_is (column, HW_COLUMN_INSERTABLE))
      || (cell->updated && !hw_column_is (column, HW_COLUMN_UPDATABLE))
      || (cell->conflict && !hw_column_is (column, HW_COLUMN_READABLE)))
    return row_errors_fail_column (error, CODE_DENIED, "row.*", hw_column_get_name (column),
                                   "Leave it out, or ask the database's owner for the privilege.",
                                   "may not be written by the project's role");
  return TRUE;
}

/* A key is never rounded, since it might then mean another row. */
static gboolean
encode_cell (RowCell *cell, const HwJson *value, gboolean may_round, GError **error)
{
  if (hw_column_encode_value (cell->column, value, may_round && !cell->conflict, "row.*",
                              &cell->text, error))
    return TRUE;
  if (cell->conflict
      && hw_column_encode_value (cell->column, value, TRUE, "row.*", &cell->text, NULL))
    hw_error_set_hint (
        error, "Send a value that the column can hold; conflict_columns are never rounded.");
  return FALSE;
}

static gboolean
read_cell (const RowPlan *plan, HwCall *call, const char *name, const HwJson *value, RowCell *cell,
           GError **error)
{
  const HwJson *update_columns = hw_call_get (call, "update_columns");

  cell->column = hw_table_require_column (plan->table, name, "row.*", error);
  if (cell->column == NULL)
    return FALSE;
  cell->conflict =
      plan->mode != ROW_INSERT && hw_json_contains (hw_call_get (call, "conflict_columns"), name);
  cell->updated =
      plan->mode == ROW_UPSERT
      && (update_columns != NULL ? hw_json_contains (update_columns, name) : !cell->conflict);

  if (cell->conflict
      && !hw_column_check_unmasked (cell->column, "finding a row", "conflict_columns", error))
    return FALSE;
  if (!check_writable (plan, cell, error))
    return FALSE;
  return encode_cell (cell, value, hw_call_get_boolean (call, "allow_rounding"), error);
}

static gboolean
check_update_columns (const RowPlan *plan, const HwJson *names, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);

    if (hw_table_require_column (plan->table, name, "update_columns", error) == NULL)
      return FALSE;
    if (row_plan_find_cell (plan, name) == NULL)
      return row_errors_fail_column (error, "ROW_OPTION_INVALID", "update_columns", name,
                                     "Add it to row, or take it out of that list.",
                                     "is listed, but has no value in row");
  }
  return TRUE;
}

static gboolean
read_conflict_columns (RowPlan *plan, HwCall *call, HwConnection *connection, GError **error)
{
  const HwJson *names = hw_call_get (call, "conflict_columns");

  plan->names_row = TRUE;
  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_require_column (plan->table, name, "conflict_columns", error);

    if (column == NULL)
      return FALSE;
    if (row_plan_find_cell (plan, name) != NULL)
      continue;
    if (!hw_column_is (column, HW_COLUMN_DEFAULTED) && !plan->diverts_inserts)
      return row_errors_fail_column (error, CODE_CONFLICT, "conflict_columns", name,
                                     "Add it to row, or use another key.",
                                     "has no value in row, and no default");
    plan->names_row = FALSE;
  }
  if (!row_key_find (plan, hw_call_get_plugin (call), connection, names, error))
    return FALSE;

  /* NULL equals nothing, so each such upsert would add another row. */
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (cell->conflict && cell->text == NULL && !hw_column_is (cell->column, HW_COLUMN_REQUIRED)
        && !hw_json_get_boolean (plan->conflict_key, "nulls_equal"))
      return row_errors_fail_column (
          error, CODE_CONFLICT, "row.*", hw_column_get_name (cell->column),
          "Give it a value, or use another key.", "is null, so it cannot say which row is meant");
  return TRUE;
}

static gboolean
read_returning (RowPlan *plan, const HwJson *names, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_require_column (plan->table, name, "returning", error);

    if (column == NULL)
      return FALSE;
    if (!hw_column_is (column, HW_COLUMN_READABLE))
      return row_errors_fail_column (error, CODE_DENIED, "returning", name,
                                     "Take it out of returning.",
                                     "may not be read by the project's role");
    g_ptr_array_add (plan->returning, (gpointer) column);
  }
  return TRUE;
}

/* The caller has no other way to learn a key that the database makes. */
static void
return_made_key (RowPlan *plan)
{
  const HwJson *first = hw_json_at (hw_table_get_keys (plan->table), 0);
  const HwJson *primary = hw_json_get_boolean (first, "primary") ? first : NULL;
  const HwJson *names = hw_json_get (plan->conflict_key ?: primary, "columns");

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_find_column (plan->table, name);

    if (row_plan_find_cell (plan, name) == NULL && hw_column_is (column, HW_COLUMN_READABLE)
        && !g_ptr_array_find (plan->returning, column, NULL))
      g_ptr_array_add (plan->returning, (gpointer) column);
  }
}

RowPlan *
row_plan_new (HwCall *call, HwConnection *connection, RowMode mode, GError **error)
{
  const HwJson *row = hw_call_get (call, "row");
  g_autoptr (RowPlan) plan = g_new0 (RowPlan, 1);

  plan->mode = mode;
  plan->n_cells = hw_json_length (row);
  plan->cells = g_new0 (RowCell, plan->n_cells);
  plan->conditions = g_ptr_array_new_with_free_func (g_free);
  plan->returning = g_ptr_array_new ();
  if (!check_request (call, mode, error))
    return NULL;
  plan->table = hw_table_describe (connection, hw_call_get_string (call, "schema"),
                                   hw_call_get_string (call, "table"), error);
  if (plan->table == NULL)
    return NULL;
  if (!hw_table_check_writable (plan->table, error))
    return NULL;
  if (!read_behaviour (plan, call, connection, error))
    return NULL;
  for (guint i = 0; i < plan->n_cells; i++)
    if (!read_cell (plan, call, hw_json_key_at (row, i), hw_json_at (row, i), &plan->cells[i],
                    error))
      return NULL;
  if (mode != ROW_INSERT && !read_conflict_columns (plan, call, connection, error))
    return NULL;
  if (!check_update_columns (plan, hw_call_get (call, "update_columns"), error))
    return NULL;
  if (!read_returning (plan, hw_call_get (call, "returning"), error))
    return NULL;
  return_made_key (plan);
  return g_steal_pointer (&plan);
}

static gboolean
check_insert_privileges (const RowPlan *plan, GError **error)
{
  const char *hint = "To update a row, give the key that it has. To insert one, ask the database's "
                     "owner for INSERT, and for a policy that allows it if the table has policies.";

  if (plan->mode != ROW_UPSERT)
    return TRUE;
  /* A trigger may put the row elsewhere before any policy sees it. */
  if (!plan->may_insert && !plan->diverts_inserts)
    return hw_fail (error, CODE_DENIED, hint,
                    "there is no row with this key to update, and the project's role may not "
                    "insert into %s",
                    hw_table_get_sql (plan->table));
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (!hw_column_is (cell->column, HW_COLUMN_INSERTABLE))
      return row_errors_fail_column (
          error, CODE_DENIED, "row.*", hw_column_get_name (cell->column), hint,
          "may not be inserted by the project's role, and there is no row with this key to update");
  return TRUE;
}

gboolean
row_plan_check_insert (const RowPlan *plan, GError **error)
{
  /* Nothing would find such a row again, so each repeat would add another. */
  if (plan->outside_index)
    return hw_fail_field (
        error, CODE_CONFLICT, "row",
        "Nothing was written. To change or add a row outside that index, use the primary key.",
        "index \"%s\" has no row with this key, and a new row would not meet its condition %.500s",
        hw_json_get_string (plan->conflict_key, "name"),
        hw_json_get_string (plan->conflict_key, "condition"));
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (hw_column_is (cell->column, HW_COLUMN_GENERATED))
      return row_errors_fail_column (
          error, CODE_NOT_WRITABLE, "row.*", hw_column_get_name (cell->column),
          "To update a row, give the value that it has. To insert one, leave the column out of "
          "row and keep it in conflict_columns: the value that PostgreSQL gives it is returned.",
          "is generated, and no row has this key");
  return check_insert_privileges (plan, error);
}

gboolean
row_plan_check_values (const RowPlan *plan, HwConnection *connection, GError **error)
{
  for (const RowCell *cell = plan->cells; cell < plan->cells + plan->n_cells; cell++)
    if (!hw_column_check_value (cell->column, connection, cell->text, "row.*", error))
      return FALSE;
  return TRUE;
}
