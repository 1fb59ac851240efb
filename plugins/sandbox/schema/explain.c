/* explain_query. */
#include "schema.h"
#include "tools.h"

#define PREFIX "EXPLAIN (FORMAT JSON) "

/* Returns the number of nodes. The depth is bounded by that of a JSON document. */
static guint
collect_nodes (const HwJson *node, HwJson *types, HwJson *relations)
{
  const HwJson *children = hw_json_get (node, "Plans");
  guint count = 1;

  hw_json_append_string (types, hw_json_get_string (node, "Node Type"));
  if (hw_json_get (node, "Relation Name") != NULL)
    hw_json_append_string (relations, hw_json_get_string (node, "Relation Name"));
  for (guint i = 0; i < hw_json_length (children); i++)
    count += collect_nodes (hw_json_at (children, i), types, relations);
  return count;
}

static void
summarize (const HwJson *top, HwJson *summary)
{
  g_autoptr (HwJson) types = hw_json_new_array (), relations = hw_json_new_array ();

  hw_json_set (summary, "topNode", hw_json_copy (hw_json_get (top, "Node Type")));
  hw_json_set (summary, "totalCost", hw_json_copy (hw_json_get (top, "Total Cost")));
  hw_json_set (summary, "planRows", hw_json_copy (hw_json_get (top, "Plan Rows")));
  hw_json_set_integer (summary, "nodeCount",
                       top != NULL ? collect_nodes (top, types, relations) : 0);
  hw_json_set (summary, "nodeTypes", sort_names (types));
  hw_json_set (summary, "relations", sort_names (relations));
}

gboolean
explain_query (Job *job, GError **error)
{
  g_autoptr (HwJson) statements = hw_script_split (hw_json_get_string (job->arguments, "sql"));
  g_autoptr (HwQuery) query = NULL;
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (HwConnection) connection = NULL;
  g_autoptr (HwResult) row = NULL;
  HwJson *plan;

  if (hw_json_length (statements) != 1
      || !g_regex_match_simple ("^(\\(|(select|with|values|table|insert|update|delete|merge)\\b)",
                                hw_json_string_at (statements, 0), G_REGEX_CASELESS, 0))
    return hw_fail (error, "single_statement_required",
                    "Give one SELECT, INSERT, UPDATE, DELETE or MERGE, without EXPLAIN.",
                    "sql is not one statement that has a plan");
  sandbox = find_sandbox (job, error);
  if (sandbox == NULL)
    return FALSE;
  connection = sandbox_connect (sandbox, job->cancellable, error);
  if (connection == NULL)
    return FALSE;
  /* After these options no others can follow. Planning may call functions, hence the transaction.
   */
  query = hw_query_new (PREFIX "%S", hw_json_string_at (statements, 0));
  hw_connection_set_timeouts (connection, job->state->sql_seconds * 1000, 0);
  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return FALSE;
  row = hw_connection_run (connection, query, error);
  if (row == NULL)
    return hw_error_locate (error, hw_json_get_string (job->arguments, "sql"), 0, PREFIX);
  plan = hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, NULL);
  if (plan == NULL)
    return hw_fail (error, CODE_OTHER, "Use run_sql with EXPLAIN.",
                    "the plan is nested too deeply to show");
  sandbox_identify (sandbox, job->result);
  hw_json_set (job->result, "plan", plan);
  summarize (hw_json_get (hw_json_at (plan, 0), "Plan"),
             hw_json_set_object (job->result, "summary"));
  return job_succeed (job, "Planned the statement without running it.");
}
