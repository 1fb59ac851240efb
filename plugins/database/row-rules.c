/* Writing and rolling back would still advance sequences and run triggers, so the row is worked
 * out instead. A constraint that it breaks is a refusal only if no trigger could mend that. */
#include "row-rules.h"
#include "row-candidate.h"
#include "row-errors.h"

typedef struct {
  HwConnection *connection;
  const RowPlan *plan;
  RowPlace place;
  HwJson *unchecked;

  HwResult *rules;
  HwResult *triggers;
  RowCandidate *row;
} Validation;

static void
clear_validation (Validation *validation)
{
  hw_result_free (validation->rules);
  hw_result_free (validation->triggers);
  g_clear_pointer (&validation->row, row_candidate_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Validation, clear_validation)

static void
leave_unchecked (const Validation *validation, const char *kind, const char *name)
{
  g_autofree char *description = g_strdup_printf ("%s \"%s\"", kind, name);

  if (!hw_json_contains (validation->unchecked, description))
    hw_json_append_string (validation->unchecked, description);
}

static gboolean
check_null (const Validation *validation, const HwColumn *column, GError **error)
{
  const char *name = hw_column_get_name (column);
  const RowCell *cell = row_candidate_find_cell (validation->row, name);
  gboolean left_null = cell == NULL && validation->place == ROW_ABSENT
                       && !hw_column_is (column, HW_COLUMN_DEFAULTED);

  /* A domain refuses the NULL that a column is left with before any trigger can fill it. */
  if (left_null && !validation->plan->has_rules
      && !hw_column_check_value (column, validation->connection, NULL, "row.*", error))
    return FALSE;
  if (!hw_column_is (column, HW_COLUMN_REQUIRED) || !(left_null || (cell != NULL && !cell->text)))
    return TRUE;
  if (!row_candidate_is_touched (validation->row, name))
    return row_errors_fail_constraint (error, "not_null", name);
  leave_unchecked (validation, "not_null", name);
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

static gboolean
applies (const Validation *validation, guint rule, const HwJson *names)
{
  if (strcmp (hw_result_get_text (validation->rules, rule, "kind"), "not_null") == 0)
    return row_candidate_may_be_left_null (validation->row, hw_json_string_at (names, 0));
  if (!hw_result_get_boolean (validation->rules, rule, "incoming"))
    return TRUE;
  for (guint i = 0; validation->place != ROW_ABSENT && i < hw_json_length (names); i++)
    if (row_candidate_find_cell (validation->row, hw_json_string_at (names, i)) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
check_rule (const Validation *validation, guint rule, GError **error)
{
  const char *kind = hw_result_get_text (validation->rules, rule, "kind");
  const char *name = hw_result_get_text (validation->rules, rule, "name");
  g_autoptr (HwJson) names = hw_result_get_json (validation->rules, rule, "columns");
  const char *violation = hw_result_get_text (validation->rules, rule, "violation");
  RowVerdict broken = ROW_UNKNOWN;

  if (!applies (validation, rule, names))
    return TRUE;
  if (violation != NULL && !would_probe_mask (validation, kind, names)) {
    if (!row_candidate_test (validation->row, validation->connection, violation, names, &broken,
                             error))
      return FALSE;
  }
  if (broken == ROW_FAILS && !hw_result_get_boolean (validation->rules, rule, "partial"))
    return TRUE;
  if (broken == ROW_HOLDS && !row_candidate_may_be_changed (validation->row, names))
    return row_errors_fail_constraint (error, kind, name);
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
  validation->row =
      row_candidate_new (plugin, connection, validation->plan, validation->place, error);
  if (validation->row == NULL)
    return FALSE;
  validation->triggers = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "list-triggers.sql"),
      HW_PARAMETERS (table, validation->place != ROW_ABSENT ? "true" : "false"), error);
  return validation->triggers != NULL;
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
  row_candidate_add_triggers (validation.row, validation.triggers);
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
