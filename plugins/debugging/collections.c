/* Whether searches work, and what mends them. The context plugin supplies the facts. */
#include "debugging.h"

/* What a failed check of the context plugin calls for. One without a tool needs the table's owner.
 */
typedef struct {
  const char *check, *action, *tool, *message;
  gboolean blocks;
} Remedy;

static const Remedy remedies[] = {
  { "status", "recreate_collection", "get_context_collection_status",
    "Wait for the collection's operation, or retry it with retry_operation. If that fails, delete "
    "the collection and create it again.",
    TRUE },
  { "source", "repair_source", NULL,
    "Give the table back what the check names, or delete the collection and create it again.",
    TRUE },
  { "columns", "repair_source", NULL,
    "Give the table back the column that the check names, or delete the collection and create it "
    "again.",
    TRUE },
  { "indexes", "collection_reindex", "reindex_context_collection",
    "Build the index again; until then searches are slow.", FALSE },
  { "points", "points_reconcile", "reconcile_context_points",
    "Map the rows that have no point, and unmap the points that have no row.", FALSE },
};

const HwContextInterface *
get_context (HwCall *call)
{
  return hw_host_get_interface (hw_call_get_host (call), HW_CONTEXT_INTERFACE, 1);
}

static void
set_readiness (HwJson *result, const char *key, const char *reason, const char *advice)
{
  HwJson *part = hw_json_set_object (result, key);

  hw_json_set_boolean (part, "ready", reason == NULL);
  hw_json_set_string (part, "reason", reason);
  hw_json_set_string (part, "advice", reason != NULL ? advice : NULL);
}

gboolean
get_retrieval_readiness (HwCall *call, GError **error)
{
  static const char absent[] = "the deployment has not loaded that feature",
                    enable[] = "The operator can add it to [server] features.";
  const HwGraphInterface *graph =
      hw_host_get_interface (hw_call_get_host (call), HW_GRAPH_INTERFACE, 1);
  const HwContextInterface *context = get_context (call);
  HwJson *result = hw_call_get_result (call);
  g_autoptr (GError) failure = NULL;

  if (hw_call_get_connection (call, error) == NULL)
    return FALSE;
  hw_json_set_string (result, "project_id", hw_project_get_id (hw_call_get_project (call)));
  if (graph != NULL && !graph->prepare (graph, call, FALSE, &failure))
    set_readiness (result, "graph", failure->message, hw_error_get_hint (failure));
  else
    set_readiness (result, "graph", graph != NULL ? NULL : absent, enable);
  if (context != NULL && !context->is_searchable (context, call, FALSE))
    set_readiness (result, "context", "no collection is ready",
                   "Call discover_context_sources, and then create_context_collection.");
  else
    set_readiness (result, "context", context != NULL ? NULL : absent, enable);
  hw_json_set_boolean (hw_json_set_object (result, "vector"), "ready", FALSE);
  hw_json_set_nullable (hw_json_edit (result, "vector"), "default_config", NULL);
  hw_json_set_boolean (hw_json_set_object (result, "hybrid"), "ready", FALSE);
  return TRUE;
}

static HwJson *
add_check (HwJson *result, const char *name, const char *status, const char *code,
           const char *message)
{
  HwJson *check = hw_json_append (hw_json_edit (result, "checks"), hw_json_new_object ());

  hw_json_set_string (check, "name", name);
  hw_json_set_string (check, "status", status);
  hw_json_set_string (check, "code", code);
  hw_json_set_string (check, "message", message ?: "in order");
  return check;
}

static HwJson *
recommend (HwJson *result, const char *action, const char *message, const char *tool,
           gboolean blocks)
{
  HwJson *item = add_action (hw_json_edit (result, "recommended_actions"), action, message, tool);
  g_autofree char *key = g_uuid_string_random ();

  if (blocks || hw_json_has_string (result, "overall_status", "healthy"))
    hw_json_set_string (result, "overall_status", blocks ? "blocked" : "degraded");
  if (tool != NULL)
    hw_json_set_copy (hw_json_edit (item, "arguments"), "collection",
                      hw_json_get (result, "collection_name"));
  if (tool != NULL && !g_str_has_prefix (tool, "get_") && !g_str_has_prefix (tool, "list_"))
    hw_json_set_string (hw_json_edit (item, "arguments"), "idempotency_key", key);
  return item;
}

/* A table that may not be read looks like one that lacks its columns, so this says which it is. */
static gboolean
report_missing_grants (HwCall *call, const HwJson *facts, HwJson *result)
{
  g_autoptr (HwResult) grants = hw_connection_query (
      hw_call_get_connection (call, NULL),
      hw_plugin_get_sql (hw_call_get_plugin (call), "find-missing-grants.sql"),
      HW_PARAMETERS (hw_json_get_string (facts, "schema"), hw_json_get_string (facts, "table")),
      NULL);

  if (grants == NULL || hw_result_count_rows (grants) == 0)
    return FALSE;
  add_check (result, "permissions", "fail", "CONTEXT_SOURCE_PERMISSION_DENIED",
             "the project's role lacks the privilege to read the table");
  hw_json_set_string (
      recommend (result, "repair_permissions", "Have the table's owner run this SQL.", NULL, TRUE),
      "sql", hw_result_get_text_at (grants, 0, 0));
  return TRUE;
}

static const Remedy *
find_remedy (const HwJson *check)
{
  if (!hw_json_has_string (check, "status", "fail"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (remedies); i++)
    if (hw_json_has_string (check, "name", remedies[i].check))
      return &remedies[i];
  return NULL;
}

/* Missing privileges explain whatever fails after them, so nothing more is recommended then. */
static void
report_checks (HwCall *call, const HwJson *facts, HwJson *result)
{
  const HwJson *checks = hw_json_get (facts, "checks");
  gboolean lacks_grants = FALSE;

  for (guint i = 0; i < hw_json_length (checks); i++) {
    const HwJson *check = hw_json_at (checks, i);
    const Remedy *remedy = find_remedy (check);

    hw_json_append (hw_json_edit (result, "checks"), hw_json_copy (check));
    if (remedy == NULL || lacks_grants)
      continue;
    if (remedy->tool == NULL)
      lacks_grants = report_missing_grants (call, facts, result);
    if (!lacks_grants)
      recommend (result, remedy->action, remedy->message, remedy->tool, remedy->blocks);
  }
}

gboolean
get_context_diagnostics (HwCall *call, GError **error)
{
  g_autoptr (HwJson) facts = get_context (call)->inspect (get_context (call), call, TRUE, error);
  HwJson *result = hw_call_get_result (call);
  gint64 withdrawn = hw_json_get_integer (facts, "withdrawn");

  if (facts == NULL)
    return FALSE;
  hw_json_carry (result, facts, "collection_id collection_name");
  hw_json_set_string (result, "overall_status", "healthy");
  hw_json_set_now (result, "checked_at");
  hw_json_set_array (result, "checks");
  hw_json_set_array (result, "recommended_actions");
  report_checks (call, facts, result);
  if (withdrawn > 0) {
    hw_json_set_integer (add_check (result, "unmapped_points", "warning", "CONTEXT_POINTS_UNMAPPED",
                                    "rows whose point was deleted are found by no search"),
                         "count", withdrawn);
    recommend (result, "points_reconcile", "Unless that was meant, map them again.",
               "reconcile_context_points", FALSE);
  }
  return TRUE;
}

gboolean
get_context_query_stats (HwCall *call, GError **error)
{
  g_autoptr (HwJson) counts = get_context (call)->count_queries (get_context (call), call, error);

  hw_json_merge (hw_call_get_result (call), counts);
  return counts != NULL;
}
