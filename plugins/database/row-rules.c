/* Writing and rolling back would still advance sequences and run triggers, so the row is worked
 * out instead. A constraint that it breaks is a refusal only if no trigger could mend that. */
#include "row-rules.h"
#include "row-errors.h"

typedef struct {
  HwConnection *connection;
  const RowPlan *plan;
  RowPlace place;
  HwJson *unchecked;

  HwResult *rules;
  HwResult *columns;
  HwResult *triggers;
  gboolean unbounded; /* anything may happen to the row */
  HwJson *touched;    /* the names of the columns that a trigger may set */
} Validation;

static void
clear_validation (Validation *validation)
{
  hw_result_free (validation->rules);
  hw_result_free (validation->columns);
  hw_result_free (validation->triggers);
  hw_json_free (validation->touched);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Validation, clear_validation)

static gboolean
row_exists (const Validation *validation)
{
  return validation->place != ROW_ABSENT;
}

static void
leave_unchecked (const Validation *validation, const char *kind, const char *name)
{
  g_autofree char *description = g_strdup_printf ("%s \"%s\"", kind, name);

  if (!hw_json_contains (validation->unchecked, description))
    hw_json_append_string (validation->unchecked, description);
}

/* The cell that the write would store in a column, if any. */
static const RowCell *
find_stored_cell (const Validation *validation, const char *name)
{
  const RowCell *cell = row_plan_find_cell (validation->plan, name);

  return cell != NULL && (!row_exists (validation) || cell->updated) ? cell : NULL;
}

/* Its row in list-columns.sql, or -1. */
static int
find_column (const Validation *validation, const char *name)
{
  for (guint row = 0; row < hw_result_count_rows (validation->columns); row++)
    if (strcmp (hw_result_get_text (validation->columns, row, "name"), name) == 0)
      return (int) row;
  return -1;
}

static const char *
get_fact (const Validation *validation, const char *name, const char *fact)
{
  int row = find_column (validation, name);

  return row >= 0 ? hw_result_get_text (validation->columns, (guint) row, fact) : NULL;
}

/* The columns that a generated one is computed from, or NULL for any other. */
static HwJson *
dup_inputs (const Validation *validation, const char *name)
{
  int row = find_column (validation, name);

  if (row < 0 || !hw_result_get_boolean (validation->columns, (guint) row, "computed"))
    return NULL;
  return hw_result_get_json (validation->columns, (guint) row, "inputs");
}

static gboolean
is_touched (const Validation *validation, const char *name)
{
  g_autoptr (HwJson) inputs = dup_inputs (validation, name);

  for (guint i = 0; i < hw_json_length (inputs); i++)
    if (hw_json_contains (validation->touched, hw_json_string_at (inputs, i)))
      return TRUE;
  return validation->unbounded || hw_json_contains (validation->touched, name);
}

static gboolean
check_null (const Validation *validation, const HwColumn *column, GError **error)
{
  const char *name = hw_column_get_name (column);
  const RowCell *cell = find_stored_cell (validation, name);
  gboolean left_null =
      cell == NULL && !row_exists (validation) && !hw_column_is (column, HW_COLUMN_DEFAULTED);

  /* A domain refuses the NULL that a column is left with before any trigger can fill it. */
  if (left_null && !validation->plan->has_rules
      && !hw_column_check_value (column, validation->connection, NULL, "row.*", error))
    return FALSE;
  if (!hw_column_is (column, HW_COLUMN_REQUIRED) || !(left_null || (cell != NULL && !cell->text)))
    return TRUE;
  if (!is_touched (validation, name))
    return row_errors_fail_constraint (error, "not_null", name);
  leave_unchecked (validation, "not_null", name);
  return TRUE;
}

static gboolean append_columns (const Validation *validation, const HwJson *names, HwQuery *query);

/* Appends the value that a column would have, or returns FALSE if that cannot be known. */
static gboolean
append_value (const Validation *validation, const HwColumn *column, HwQuery *query)
{
  const char *name = hw_column_get_name (column), *type = hw_column_get_type_sql (column);
  const RowCell *cell = find_stored_cell (validation, name);
  const char *expression = get_fact (validation, name, "expression");
  g_autoptr (HwJson) inputs = dup_inputs (validation, name);

  if (cell != NULL) {
    hw_query_append (query, "%V::%S", cell->text, type);
    return TRUE;
  }
  if (hw_column_is (column, HW_COLUMN_MASKED))
    return FALSE;
  if (inputs != NULL && expression != NULL) {
    hw_query_append (query, "(SELECT (%S)::%S FROM (SELECT NULL AS \"$none\"", expression, type);
    if (!append_columns (validation, inputs, query))
      return FALSE;
    hw_query_append (query, ") AS inputs)");
    return TRUE;
  }
  if (row_exists (validation)) {
    hw_query_append (query, "%I", name);
    return inputs == NULL;
  }
  hw_query_append (query, "(%S)::%S", expression ?: "NULL", type);
  return !is_touched (validation, name)
         && (expression != NULL || !hw_column_is (column, HW_COLUMN_DEFAULTED));
}

static gboolean
append_columns (const Validation *validation, const HwJson *names, HwQuery *query)
{
  g_autoptr (GHashTable) added = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_find_column (validation->plan->table, name);
    const char *collation = get_fact (validation, name, "collation");

    if (!g_hash_table_add (added, (gpointer) name))
      continue;
    hw_query_append (query, ", ");
    if (column == NULL || !append_value (validation, column, query))
      return FALSE;
    if (collation != NULL)
      hw_query_append (query, " COLLATE %S", collation);
    hw_query_append (query, " AS %I", name);
  }
  return TRUE;
}

/* Whether a key refuses a masked value would tell whether some row has it. */
static gboolean
would_probe_mask (const Validation *validation, const char *kind, const HwJson *names)
{
  for (guint i = 0; strcmp (kind, "check") != 0 && i < hw_json_length (names); i++) {
    const HwColumn *column =
        hw_table_find_column (validation->plan->table, hw_json_string_at (names, i));

    if (column != NULL && hw_column_is (column, HW_COLUMN_MASKED))
      return TRUE;
  }
  return FALSE;
}

/* Returns a query that has a row if the rule is broken, or NULL if that cannot be known. */
static HwQuery *
build_check (const Validation *validation, guint rule, const HwJson *names)
{
  const char *violation = hw_result_get_text (validation->rules, rule, "violation");
  gboolean exists = row_exists (validation);
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT FROM (SELECT %S::oid AS \"$table\", %S::tid AS \"$row\"",
                    exists ? "tableoid" : "NULL", exists ? "ctid" : "NULL");

  if (violation == NULL
      || would_probe_mask (validation, hw_result_get_text (validation->rules, rule, "kind"), names))
    return NULL;
  if (!append_columns (validation, names, query))
    return NULL;
  if (exists) {
    hw_query_append (query, " FROM ");
    row_lookup_append_table (validation->plan, validation->place, query);
    row_lookup_append_match (validation->plan, query);
  }
  hw_query_append (query, ") AS candidate WHERE %S", violation);
  return g_steal_pointer (&query);
}

/* Whether a column that the call leaves alone could end up NULL. A default that must be run to be
 * known, such as a sequence's, is taken to give a value. */
static gboolean
may_be_left_null (const Validation *validation, const char *name)
{
  const HwColumn *column = hw_table_find_column (validation->plan->table, name);
  g_autoptr (HwJson) inputs = dup_inputs (validation, name);

  if (column == NULL || find_stored_cell (validation, name) != NULL)
    return FALSE;
  if (inputs != NULL)
    return TRUE;
  if (row_exists (validation))
    return hw_column_is (column, HW_COLUMN_NULLABLE);
  return get_fact (validation, name, "expression") != NULL && !is_touched (validation, name)
         && !hw_column_is (column, HW_COLUMN_MASKED);
}

static gboolean
applies (const Validation *validation, guint rule, const HwJson *names)
{
  if (strcmp (hw_result_get_text (validation->rules, rule, "kind"), "not_null") == 0)
    return may_be_left_null (validation, hw_json_string_at (names, 0));
  if (!hw_result_get_boolean (validation->rules, rule, "incoming"))
    return TRUE;
  for (guint i = 0; row_exists (validation) && i < hw_json_length (names); i++)
    if (find_stored_cell (validation, hw_json_string_at (names, i)) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
may_be_fixed_by_trigger (const Validation *validation, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (is_touched (validation, hw_json_string_at (names, i)))
      return TRUE;
  return validation->unbounded;
}

/* The role may not look, masks forbid it, or the check itself would write. */
static gboolean
is_inconclusive (const GError *failure)
{
  return hw_error_has_sqlstate (failure, "42") || hw_error_is (failure, HW_CODE_MASKED)
         || hw_error_has_sqlstate (failure, "25006");
}

static gboolean
check_rule (const Validation *validation, guint rule, GError **error)
{
  const char *kind = hw_result_get_text (validation->rules, rule, "kind");
  const char *name = hw_result_get_text (validation->rules, rule, "name");
  g_autoptr (HwJson) names = hw_result_get_json (validation->rules, rule, "columns");
  g_autoptr (HwQuery) query = NULL;
  g_autoptr (HwResult) violations = NULL;
  g_autoptr (GError) failure = NULL;

  if (!applies (validation, rule, names))
    return TRUE;
  query = build_check (validation, rule, names);
  if (query != NULL)
    violations = hw_connection_run (validation->connection, query, &failure);
  if (failure != NULL && !is_inconclusive (failure)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (violations != NULL && hw_result_count_rows (violations) == 0) {
    if (!hw_result_get_boolean (validation->rules, rule, "partial"))
      return TRUE;
  } else if (violations != NULL && !may_be_fixed_by_trigger (validation, names)) {
    return row_errors_fail_constraint (error, kind, name);
  }
  leave_unchecked (validation, kind, name);
  return TRUE;
}

static gboolean
read_catalog (HwPlugin *plugin, Validation *validation, GError **error)
{
  HwConnection *connection = validation->connection;
  const char *table = hw_table_get_sql (validation->plan->table);

  validation->rules = hw_connection_query (connection, hw_plugin_get_sql (plugin, "list-rules.sql"),
                                           HW_PARAMETERS (table), error);
  if (validation->rules == NULL)
    return FALSE;
  validation->columns = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "list-columns.sql"), HW_PARAMETERS (table), error);
  if (validation->columns == NULL)
    return FALSE;
  validation->triggers = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "list-triggers.sql"),
      HW_PARAMETERS (table, row_exists (validation) ? "true" : "false"), error);
  return validation->triggers != NULL;
}

static void
collect_trigger_effects (Validation *validation)
{
  /* A child need not have its parent's constraints. */
  validation->unbounded = validation->place == ROW_IN_CHILD;
  validation->touched = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (validation->triggers); row++) {
    g_autoptr (HwJson) names = hw_result_get_json (validation->triggers, row, "columns");

    validation->unbounded |= hw_result_get_boolean (validation->triggers, row, "unbounded");
    for (guint i = 0; i < hw_json_length (names); i++)
      hw_json_append_string (validation->touched, hw_json_string_at (names, i));
  }
}

gboolean
row_rules_check (HwPlugin *plugin, HwConnection *connection, const RowPlan *plan, RowPlace place,
                 HwJson *unchecked, GError **error)
{
  g_auto (Validation) validation = {
    .connection = connection, .plan = plan, .place = place, .unchecked = unchecked
  };

  if (!read_catalog (plugin, &validation, error))
    return FALSE;
  collect_trigger_effects (&validation);
  for (guint i = 0; i < hw_table_count_columns (plan->table); i++)
    if (!check_null (&validation, hw_table_get_column (plan->table, i), error))
      return FALSE;
  for (guint rule = 0; rule < hw_result_count_rows (validation.rules); rule++)
    if (!check_rule (&validation, rule, error))
      return FALSE;
  for (guint row = 0; row < hw_result_count_rows (validation.triggers); row++)
    leave_unchecked (&validation, hw_result_get_text (validation.triggers, row, "kind"),
                     hw_result_get_text (validation.triggers, row, "name"));
  return TRUE;
}
