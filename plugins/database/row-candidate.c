#include "row-candidate.h"

struct RowCandidate {
  const RowPlan *plan;
  RowPlace place;
  HwResult *columns;  /* from list-columns.sql */
  gboolean unbounded; /* anything may happen to the row */
  HwJson *touched;    /* the names of the columns that a trigger may set */
};

RowCandidate *
row_candidate_new (HwPlugin *plugin, HwConnection *connection, const RowPlan *plan, RowPlace place,
                   GError **error)
{
  g_autoptr (RowCandidate) candidate = g_new0 (RowCandidate, 1);

  candidate->plan = plan;
  candidate->place = place;
  /* A child need not have its parent's constraints. */
  candidate->unbounded = place == ROW_IN_CHILD;
  candidate->touched = hw_json_new_array ();
  candidate->columns =
      hw_connection_query (connection, hw_plugin_get_sql (plugin, "list-columns.sql"),
                           HW_PARAMETERS (hw_table_get_sql (plan->table)), error);
  if (candidate->columns == NULL)
    return NULL;
  return g_steal_pointer (&candidate);
}

void
row_candidate_free (RowCandidate *candidate)
{
  hw_result_free (candidate->columns);
  hw_json_free (candidate->touched);
  g_free (candidate);
}

void
row_candidate_add_triggers (RowCandidate *candidate, const HwResult *triggers)
{
  for (guint row = 0; row < hw_result_count_rows (triggers); row++) {
    g_autoptr (HwJson) names = hw_result_get_json (triggers, row, "columns");

    candidate->unbounded |= hw_result_get_boolean (triggers, row, "unbounded");
    for (guint i = 0; i < hw_json_length (names); i++)
      hw_json_append_string (candidate->touched, hw_json_string_at (names, i));
  }
}

static gboolean
row_exists (const RowCandidate *candidate)
{
  return candidate->place != ROW_ABSENT;
}

const RowCell *
row_candidate_find_cell (const RowCandidate *candidate, const char *name)
{
  const RowCell *cell = row_plan_find_cell (candidate->plan, name);

  return cell != NULL && (!row_exists (candidate) || cell->updated) ? cell : NULL;
}

/* Its row in list-columns.sql, or -1. */
static int
find_column (const RowCandidate *candidate, const char *name)
{
  for (guint row = 0; row < hw_result_count_rows (candidate->columns); row++)
    if (strcmp (hw_result_get_text (candidate->columns, row, "name"), name) == 0)
      return (int) row;
  return -1;
}

static const char *
get_fact (const RowCandidate *candidate, const char *name, const char *fact)
{
  int row = find_column (candidate, name);

  return row >= 0 ? hw_result_get_text (candidate->columns, (guint) row, fact) : NULL;
}

/* The columns that a generated one is computed from, or NULL for any other. */
static HwJson *
dup_inputs (const RowCandidate *candidate, const char *name)
{
  int row = find_column (candidate, name);

  if (row < 0 || !hw_result_get_boolean (candidate->columns, (guint) row, "computed"))
    return NULL;
  return hw_result_get_json (candidate->columns, (guint) row, "inputs");
}

gboolean
row_candidate_is_touched (const RowCandidate *candidate, const char *name)
{
  g_autoptr (HwJson) inputs = dup_inputs (candidate, name);

  for (guint i = 0; i < hw_json_length (inputs); i++)
    if (hw_json_contains (candidate->touched, hw_json_string_at (inputs, i)))
      return TRUE;
  return candidate->unbounded || hw_json_contains (candidate->touched, name);
}

static gboolean append_columns (const RowCandidate *candidate, const HwJson *names, HwQuery *query);

/* Appends the value that a column would have, or returns FALSE if that cannot be known. */
static gboolean
append_value (const RowCandidate *candidate, const HwColumn *column, HwQuery *query)
{
  const char *name = hw_column_get_name (column), *type = hw_column_get_type_sql (column);
  const RowCell *cell = row_candidate_find_cell (candidate, name);
  const char *expression = get_fact (candidate, name, "expression");
  g_autoptr (HwJson) inputs = dup_inputs (candidate, name);

  if (cell != NULL) {
    hw_query_append (query, "%V::%S", cell->text, type);
    return TRUE;
  }
  if (hw_column_is (column, HW_COLUMN_MASKED))
    return FALSE;
  if (inputs != NULL && expression != NULL) {
    hw_query_append (query, "(SELECT (%S)::%S FROM (SELECT NULL AS \"$none\"", expression, type);
    if (!append_columns (candidate, inputs, query))
      return FALSE;
    hw_query_append (query, ") AS inputs)");
    return TRUE;
  }
  if (row_exists (candidate)) {
    hw_query_append (query, "%I", name);
    return inputs == NULL;
  }
  hw_query_append (query, "(%S)::%S", expression ?: "NULL", type);
  return !row_candidate_is_touched (candidate, name)
         && (expression != NULL || !hw_column_is (column, HW_COLUMN_DEFAULTED));
}

static gboolean
append_columns (const RowCandidate *candidate, const HwJson *names, HwQuery *query)
{
  g_autoptr (GHashTable) added = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < hw_json_length (names); i++) {
    const char *name = hw_json_string_at (names, i);
    const HwColumn *column = hw_table_find_column (candidate->plan->table, name);
    const char *collation = get_fact (candidate, name, "collation");

    if (!g_hash_table_add (added, (gpointer) name))
      continue;
    hw_query_append (query, ", ");
    if (column == NULL || !append_value (candidate, column, query))
      return FALSE;
    if (collation != NULL)
      hw_query_append (query, " COLLATE %S", collation);
    hw_query_append (query, " AS %I", name);
  }
  return TRUE;
}

gboolean
row_candidate_may_be_left_null (const RowCandidate *candidate, const char *name)
{
  const HwColumn *column = hw_table_find_column (candidate->plan->table, name);
  g_autoptr (HwJson) inputs = dup_inputs (candidate, name);

  if (column == NULL || row_candidate_find_cell (candidate, name) != NULL)
    return FALSE;
  if (inputs != NULL)
    return TRUE;
  if (row_exists (candidate))
    return hw_column_is (column, HW_COLUMN_NULLABLE);
  return get_fact (candidate, name, "expression") != NULL
         && !row_candidate_is_touched (candidate, name) && !hw_column_is (column, HW_COLUMN_MASKED);
}

gboolean
row_candidate_may_be_changed (const RowCandidate *candidate, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (row_candidate_is_touched (candidate, hw_json_string_at (names, i)))
      return TRUE;
  return candidate->unbounded;
}

/* Returns a query that has a row if @condition holds, or NULL if that cannot be known. */
static HwQuery *
build_test (const RowCandidate *candidate, const char *condition, const HwJson *names)
{
  gboolean exists = row_exists (candidate);
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT FROM (SELECT %S::oid AS \"$table\", %S::tid AS \"$row\"",
                    exists ? "tableoid" : "NULL", exists ? "ctid" : "NULL");

  if (!append_columns (candidate, names, query))
    return NULL;
  if (exists) {
    hw_query_append (query, " FROM ");
    row_lookup_append_table (candidate->plan, candidate->place, query);
    row_lookup_append_match (candidate->plan, query);
  }
  hw_query_append (query, ") AS candidate WHERE %S", condition);
  return g_steal_pointer (&query);
}

/* The role may not look, masks forbid it, or the test itself would write. */
static gboolean
is_inconclusive (const GError *failure)
{
  return hw_error_has_sqlstate (failure, "42") || hw_error_is (failure, HW_CODE_MASKED)
         || hw_error_has_sqlstate (failure, "25006");
}

gboolean
row_candidate_test (const RowCandidate *candidate, HwConnection *connection, const char *condition,
                    const HwJson *names, RowVerdict *verdict, GError **error)
{
  g_autoptr (HwQuery) query = build_test (candidate, condition, names);
  g_autoptr (HwResult) rows = NULL;
  g_autoptr (GError) failure = NULL;

  *verdict = ROW_UNKNOWN;
  if (query == NULL)
    return TRUE;
  rows = hw_connection_run (connection, query, &failure);
  if (rows != NULL)
    *verdict = hw_result_count_rows (rows) > 0 ? ROW_HOLDS : ROW_FAILS;
  if (rows != NULL || is_inconclusive (failure))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
