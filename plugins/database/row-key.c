/* A key over all rows is preferred, since no second row could have its values. A partial unique
 * index names only a row that meets its condition, whatever the write then makes of that row. Of
 * several on the same columns, those count that would hold the row if it were inserted. */
#include "row-key.h"
#include "row-candidate.h"
#include "row-errors.h"

#define CODE_CONFLICT "ROW_CONFLICT_CONSTRAINT_INVALID"

static gboolean
is_same_set (const HwJson *first, const HwJson *second)
{
  for (guint i = 0; i < hw_json_length (first); i++)
    if (!hw_json_contains (second, hw_json_string_at (first, i)))
      return FALSE;
  return hw_json_length (first) == hw_json_length (second);
}

static gboolean
is_usable (const HwTable *table, const HwJson *key)
{
  const HwJson *names = hw_json_get (key, "columns");

  for (guint i = 0; i < hw_json_length (names); i++) {
    const HwColumn *column = hw_table_find_column (table, hw_json_string_at (names, i));

    if (column == NULL || hw_column_is (column, HW_COLUMN_MASKED))
      return FALSE;
  }
  return !hw_json_get_boolean (key, "deferrable");
}

/* Copies the keys on the columns @names to @found, and the columns of the rest to @others. */
static void
sort_keys (const HwTable *table, const HwJson *keys, const HwJson *names, HwJson *found,
           GString *others)
{
  for (guint i = 0; i < hw_json_length (keys); i++) {
    const HwJson *key = hw_json_at (keys, i);
    g_autofree char *columns = hw_json_to_string (hw_json_get (key, "columns"), HW_JSON_COMPACT);

    if (!is_usable (table, key))
      continue;
    if (is_same_set (names, hw_json_get (key, "columns")))
      hw_json_append (found, hw_json_copy (key));
    else if (strstr (others->str, columns) == NULL)
      g_string_append_printf (others, "%s%s", others->len > 0 ? " or " : "", columns);
  }
}

static HwJson *
list_partial_keys (const RowPlan *plan, HwPlugin *plugin, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_connection_query (connection, hw_plugin_get_sql (plugin, "list-partial-keys.sql"),
                           HW_PARAMETERS (hw_table_get_sql (plan->table)), error);
  HwJson *keys;

  if (rows == NULL)
    return NULL;
  keys = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (keys, hw_result_get_object (rows, row));
  return keys;
}

/* Whether a row is found tells whether it meets the condition. */
static gboolean
check_inputs (const RowPlan *plan, const HwJson *names, GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_require_column (plan->table, name, "conflict_columns", error);

    if (column == NULL)
      return FALSE;
    if (!hw_column_check_unmasked (column, "finding a row by a partial index", "conflict_columns",
                                   error))
      return FALSE;
    if (!hw_column_is (column, HW_COLUMN_READABLE))
      return row_errors_fail_column (
          error, "ROW_WRITE_PERMISSION_DENIED", "conflict_columns", name,
          "Use another key, or ask the database's owner for SELECT on it.",
          "is in the condition of this key's index, and may not be read by the project's role");
  }
  return TRUE;
}

static gboolean
test_condition (const RowPlan *plan, const RowCandidate *candidate, HwConnection *connection,
                const HwJson *key, RowVerdict *verdict, GError **error)
{
  const HwJson *inputs = hw_json_get (key, "inputs");
  g_autoptr (GError) failure = NULL;

  if (!check_inputs (plan, inputs, error))
    return FALSE;
  if (row_candidate_test (candidate, connection, hw_json_get_string (key, "condition"), inputs,
                          verdict, &failure))
    return TRUE;
  /* What is wrong with a new row need not be wrong with an update. */
  if (hw_error_is (failure, HW_CODE_DATABASE))
    return row_plan_check_values (plan, connection, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
fail_undecided (const HwJson *keys, GError **error)
{
  g_autoptr (GString) conditions = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (keys); i++)
    g_string_append_printf (conditions, "%s%s", i > 0 ? " or " : "",
                            hw_json_get_string (hw_json_at (keys, i), "condition"));
  hw_fail_field (error, CODE_CONFLICT, "conflict_columns", NULL,
                 "several partial unique indexes have these conflict_columns, and row does not say "
                 "which one is meant");
  hw_error_set_hint (error, "Use another key, or give row values for which %.1000s.",
                     conditions->str);
  return FALSE;
}

static gboolean
choose_partial_keys (RowPlan *plan, HwPlugin *plugin, HwConnection *connection, const HwJson *keys,
                     GError **error)
{
  g_autoptr (RowCandidate) candidate =
      row_candidate_new (plugin, connection, plan, ROW_ABSENT, error);
  gboolean only = hw_json_length (keys) == 1;

  if (candidate == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (keys); i++) {
    const HwJson *key = hw_json_at (keys, i);
    RowVerdict verdict = ROW_UNKNOWN;

    if (!test_condition (plan, candidate, connection, key, &verdict, error))
      return FALSE;
    if (verdict != ROW_HOLDS && !only)
      continue;
    if (plan->conflict_key == NULL)
      plan->conflict_key = hw_json_copy (key);
    g_ptr_array_add (plan->conditions, g_strdup (hw_json_get_string (key, "condition")));
    plan->outside_index = verdict == ROW_FAILS && !plan->diverts_inserts;
  }
  if (plan->conflict_key == NULL)
    return fail_undecided (keys, error);
  return TRUE;
}

gboolean
row_key_find (RowPlan *plan, HwPlugin *plugin, HwConnection *connection, const HwJson *names,
              GError **error)
{
  g_autoptr (HwJson) found = hw_json_new_array ();
  g_autoptr (GString) others = g_string_new (NULL);

  sort_keys (plan->table, hw_table_get_keys (plan->table), names, found, others);
  if (hw_json_length (found) == 0) {
    g_autoptr (HwJson) partial = list_partial_keys (plan, plugin, connection, error);

    if (partial == NULL)
      return FALSE;
    sort_keys (plan->table, partial, names, found, others);
    if (hw_json_length (found) > 0 && plan->names_row)
      return choose_partial_keys (plan, plugin, connection, found, error);
  }
  if (hw_json_length (found) > 0) {
    plan->conflict_key = hw_json_copy (hw_json_at (found, 0));
    return TRUE;
  }
  hw_fail_field (
      error, CODE_CONFLICT, "conflict_columns", "The table has none; its owner must add one.",
      "\"conflict_columns\" are not those of a primary or unique key of %s that is not deferrable",
      hw_table_get_sql (plan->table));
  if (others->len > 0)
    hw_error_set_hint (error, "Use %s.", others->str);
  return FALSE;
}
