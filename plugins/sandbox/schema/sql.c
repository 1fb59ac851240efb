/* run_sql. */
#include "schema.h"
#include "tools.h"

#define MAX_ROWS 1000
/* The last rows are shown twice, and a result may have 1 MiB. */
#define MAX_ROW_BYTES ((gsize) 320 * 1024)
/* The envelope, its result, resultSets, one of those, its rows, and a row. */
#define CELL_DEPTH 6

static void
show_outcome (const HwJson *outcome, HwJson *shown)
{
  gboolean truncated = hw_json_get_boolean (outcome, "truncated");

  hw_json_set_array (shown, "rows");
  hw_json_carry (shown, outcome, "rows");
  hw_json_set_integer (shown, "returnedRowCount", hw_json_length (hw_json_get (outcome, "rows")));
  hw_json_set (shown, "affectedRowCount", hw_json_copy (hw_json_get (outcome, "affected")));
  hw_json_set_boolean (shown, "totalRowCountKnown", !truncated);
  hw_json_set_boolean (shown, "truncated", truncated);
}

static void
show_outcomes (const HwJson *outcomes, HwJson *result)
{
  const HwJson *last_with_rows = NULL;
  HwJson *sets;

  for (guint i = 0; i < hw_json_length (outcomes); i++)
    if (hw_json_get (hw_json_at (outcomes, i), "rows") != NULL
        || hw_json_get (last_with_rows, "rows") == NULL)
      last_with_rows = hw_json_at (outcomes, i);
  show_outcome (last_with_rows, result);
  sets = hw_json_set_array (result, "resultSets");
  for (guint i = 0; i < hw_json_length (outcomes); i++) {
    HwJson *set = hw_json_append (sets, hw_json_new_object ());

    hw_json_set_integer (set, "statementIndex", i + 1);
    show_outcome (hw_json_at (outcomes, i), set);
  }
}

static gboolean
explain_failure (HwScriptLimits limits, GError **error)
{
  gint64 index = hw_json_get_integer (hw_error_get_details (*error), "statement");
  g_autofree char *hint = NULL;

  if (hw_error_is (*error, HW_CODE_TIMEOUT))
    hw_error_set_hint (error, "It had %u seconds; timeoutSeconds allows up to %d.",
                       limits.milliseconds / 1000, MAX_TIMEOUT_SECONDS);
  if (limits.read_only && hw_error_has_sqlstate (*error, "25006"))
    hw_error_set_hint (error, "Nothing was written. Leave out readonly if the change is meant.");
  if (index > 0)
    hw_error_set_detail (error, "statementIndex", hw_json_new_integer (index));
  hint = g_strdup (hw_error_get_hint (*error));
  if (index > 1 && !limits.read_only)
    hw_error_set_hint (
        error, "%s The statements before number %s stand, unless they were in an open transaction.",
        hint ?: "", HW_DIGITS (index));
  return FALSE;
}

gboolean
run_sql (Job *job, GError **error)
{
  gint64 rows = hw_json_get_integer (job->arguments, "rowLimit"), began = g_get_monotonic_time ();
  const HwScriptLimits limits = { .read_only = hw_json_get_boolean (job->arguments, "readonly"),
                                  .milliseconds =
                                      (guint) job_get_seconds (job, job->state->sql_seconds) * 1000,
                                  .max_rows = (guint) CLAMP (rows, 0, MAX_ROWS),
                                  .max_bytes = MAX_ROW_BYTES,
                                  .depth = CELL_DEPTH };
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (HwConnection) connection = NULL;
  g_autoptr (HwJson) answer = NULL;

  if (rows < 0)
    return hw_fail (error, "invalid_row_limit", "Give 0 to 1000.", "rowLimit is negative");
  sandbox = find_sandbox (job, error);
  if (sandbox == NULL)
    return FALSE;
  connection = sandbox_connect (sandbox, job->cancellable, error);
  if (connection == NULL)
    return FALSE;
  answer = hw_connection_run_script (connection, hw_json_get_string (job->arguments, "sql"), limits,
                                     error);
  if (answer == NULL)
    return explain_failure (limits, error);
  if (hw_json_get_boolean (answer, "left_open"))
    job_warn (job,
              "The script left a transaction open, so it was rolled back. End it with COMMIT.");
  sandbox_identify (sandbox, job->result);
  hw_json_set_integer (job->result, "elapsedMs",
                       (g_get_monotonic_time () - began) / G_TIME_SPAN_MILLISECOND);
  show_outcomes (hw_json_get (answer, "results"), job->result);
  return job_succeed (job, "Ran %u statement(s).",
                      hw_json_length (hw_json_get (answer, "results")));
}
