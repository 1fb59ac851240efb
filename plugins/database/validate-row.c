/* validate_row_write.
 *
 * Writing and rolling back would still advance sequences and run triggers. So this works out the
 * row that the write would leave, and puts the table's constraints to it in read-only queries. */
#include "database.h"
#include "row-context.h"
#include "row-errors.h"
#include "row-plan.h"

typedef struct {
  HwConnection *connection;
  const RowPlan *plan;
  HwResult *rules;
  HwResult *defaults;
  gboolean row_exists;
  gboolean trigger_may_fill;
} Validation;

static gboolean
find_row (Validation *validation, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT FROM ");
  g_autoptr (HwResult) found = NULL;

  if (validation->plan->mode == ROW_INSERT)
    return TRUE;
  row_plan_append_table (validation->plan, query);
  row_plan_append_match (validation->plan, query);
  hw_query_vouch (query);
  found = hw_connection_run (validation->connection, query, error);
  validation->row_exists = found != NULL && hw_result_count_rows (found) > 0;
  return found != NULL;
}

/* The cell that the write would store in a column, if any. */
static const RowCell *
find_stored_cell (const Validation *validation, const char *name)
{
  const RowCell *cell = row_plan_find_cell (validation->plan, name);

  return cell != NULL && (!validation->row_exists || cell->updated) ? cell : NULL;
}

static gboolean
check_nulls (const Validation *validation, GError **error)
{
  const HwTable *table = validation->plan->table;

  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);
    const RowCell *cell = find_stored_cell (validation, hw_column_get_name (column));
    gboolean filled = validation->row_exists || validation->trigger_may_fill
                      || hw_column_is (column, HW_COLUMN_DEFAULTED);

    if (!hw_column_is (column, HW_COLUMN_NULLABLE) && (cell != NULL ? cell->text == NULL : !filled))
      return row_errors_fail_constraint (error, "not_null", hw_column_get_name (column));
    /* A domain may refuse the NULL that a column is left with. */
    if (cell == NULL && !filled
        && !row_plan_check_cell (&(RowCell){ .column = column }, validation->connection, error))
      return FALSE;
  }
  return TRUE;
}

static const char *
find_default (const Validation *validation, const char *name)
{
  for (guint row = 0; row < hw_result_count_rows (validation->defaults); row++)
    if (strcmp (hw_result_get_text (validation->defaults, row, "name"), name) == 0)
      return hw_result_get_text (validation->defaults, row, "expression");
  return NULL;
}

/* Appends the value that a column would have, or returns FALSE if that cannot be known. */
static gboolean
append_value (const Validation *validation, const char *name, HwQuery *query)
{
  const HwColumn *column = hw_table_find_column (validation->plan->table, name);
  const RowCell *cell = find_stored_cell (validation, name);
  const char *fallback = find_default (validation, name);

  if (column == NULL || hw_column_is (column, HW_COLUMN_GENERATED)
      || (cell == NULL && hw_column_is (column, HW_COLUMN_MASKED)))
    return FALSE;
  if (cell != NULL)
    hw_query_append (query, ", %V::%S", cell->text, hw_column_get_type_sql (column));
  else if (validation->row_exists)
    hw_query_append (query, ", %I", name);
  else if (!validation->trigger_may_fill
           && (fallback != NULL || !hw_column_is (column, HW_COLUMN_DEFAULTED)))
    hw_query_append (query, ", (%S)::%S", fallback ?: "NULL", hw_column_get_type_sql (column));
  else
    return FALSE;
  hw_query_append (query, " AS %I", name);
  return TRUE;
}

/* Whether a key refuses a masked value would tell whether some row has it. */
static gboolean
would_probe_mask (const Validation *validation, guint rule, const char *name)
{
  const HwColumn *column = hw_table_find_column (validation->plan->table, name);

  return column != NULL && hw_column_is (column, HW_COLUMN_MASKED)
         && strcmp (hw_result_get_text (validation->rules, rule, "kind"), "check") != 0;
}

/* Returns a query that has a row if the rule is broken, or NULL if that cannot be known. */
static HwQuery *
build_check (const Validation *validation, guint rule)
{
  const char *violation = hw_result_get_text (validation->rules, rule, "violation");
  g_autoptr (HwJson) columns = hw_result_get_json (validation->rules, rule, "columns");
  g_autoptr (GHashTable) added = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (HwQuery) query = hw_query_new (
      "SELECT FROM (SELECT %S::oid AS \"$table\", %S::tid AS \"$row\"",
      validation->row_exists ? "tableoid" : "NULL", validation->row_exists ? "ctid" : "NULL");

  if (violation == NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (columns); i++) {
    const char *name = hw_json_string_at (columns, i);

    if (would_probe_mask (validation, rule, name)
        || (g_hash_table_add (added, (gpointer) name) && !append_value (validation, name, query)))
      return NULL;
  }
  if (validation->row_exists) {
    hw_query_append (query, " FROM ");
    row_plan_append_table (validation->plan, query);
    row_plan_append_match (validation->plan, query);
  }
  hw_query_append (query, ") AS candidate WHERE %S", violation);
  return g_steal_pointer (&query);
}

static gboolean
check_rule (const Validation *validation, guint rule, HwJson *unchecked, GError **error)
{
  const char *kind = hw_result_get_text (validation->rules, rule, "kind");
  const char *name = hw_result_get_text (validation->rules, rule, "name");
  g_autoptr (HwQuery) query = build_check (validation, rule);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) broken =
      query != NULL ? hw_connection_run (validation->connection, query, &failure) : NULL;
  g_autofree char *description =
      g_strdup_printf ("%s \"%s\"", g_str_has_suffix (kind, "trigger") ? "trigger" : kind, name);

  if (broken != NULL)
    return hw_result_count_rows (broken) == 0 || row_errors_fail_constraint (error, kind, name);
  /* The role may not look, masks forbid it, or the check itself would write. */
  if (failure != NULL && !hw_error_has_sqlstate (failure, "42")
      && !hw_error_is (failure, HW_CODE_MASKED) && !hw_error_has_sqlstate (failure, "25006")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  hw_json_append_string (unchecked, description);
  return TRUE;
}

static gboolean
check_constraints (HwCall *call, Validation *validation, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  const char *table = hw_table_get_sql (validation->plan->table);
  HwJson *unchecked = hw_json_set_array (hw_call_get_result (call), "unchecked");
  g_autoptr (HwResult) rules =
      hw_connection_query (validation->connection, hw_plugin_get_sql (plugin, "list-rules.sql"),
                           HW_PARAMETERS (table), error);
  g_autoptr (HwResult) defaults =
      rules != NULL ? hw_connection_query (validation->connection,
                                           hw_plugin_get_sql (plugin, "list-defaults.sql"),
                                           HW_PARAMETERS (table), error)
                    : NULL;

  if (defaults == NULL)
    return FALSE;
  validation->rules = rules;
  validation->defaults = defaults;
  for (guint rule = 0; rule < hw_result_count_rows (rules); rule++)
    if (strcmp (hw_result_get_text (rules, rule, "kind"), "filling trigger") == 0)
      validation->trigger_may_fill = TRUE;
  if (!check_nulls (validation, error))
    return FALSE;
  for (guint rule = 0; rule < hw_result_count_rows (rules); rule++)
    if (!check_rule (validation, rule, unchecked, error))
      return FALSE;
  return TRUE;
}

static void
describe_plan (HwCall *call, const Validation *validation)
{
  const HwTable *table = validation->plan->table;
  HwJson *result = hw_call_get_result (call);
  HwJson *writable;

  hw_json_set_boolean (result, "valid", TRUE);
  hw_json_set_string (result, "operation", hw_call_get_string (call, "mode"));
  hw_json_set_string (result, "schema", hw_table_get_schema (table));
  hw_json_set_string (result, "table", hw_table_get_name (table));
  hw_json_set_string (result, "conflict_constraint", validation->plan->conflict_key);
  if (validation->plan->mode != ROW_INSERT)
    hw_json_set_boolean (result, "row_exists", validation->row_exists);
  writable = hw_json_set_array (result, "writable_columns");
  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);

    if (hw_column_is (column, HW_COLUMN_INSERTABLE) && !hw_column_is (column, HW_COLUMN_GENERATED))
      hw_json_append_string (writable, hw_column_get_name (column));
  }
}

gboolean
database_validate_row_write (HwCall *call, GError **error)
{
  const char *mode = hw_call_get_string (call, "mode");
  Validation validation = { .connection = hw_call_get_connection (call, error) };
  g_autoptr (RowPlan) plan = NULL;
  HwJson *context = NULL;

  if (validation.connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (validation.connection, ROW_STATEMENT_MILLISECONDS,
                              ROW_LOCK_MILLISECONDS);
  validation.plan = plan = row_plan_new (call, validation.connection,
                                         strcmp (mode, "insert") == 0   ? ROW_INSERT
                                         : strcmp (mode, "ignore") == 0 ? ROW_IGNORE
                                                                        : ROW_UPSERT,
                                         error);
  if (plan == NULL || !row_plan_check_values (plan, validation.connection, error)
      || !find_row (&validation, error)
      || !row_context_resolve (call, plan->table, &context, error))
    return row_errors_translate_write (error);
  if (context != NULL)
    hw_json_set (hw_call_get_result (call), "context", context);
  describe_plan (call, &validation);
  return check_constraints (call, &validation, error) || row_errors_translate_write (error);
}
