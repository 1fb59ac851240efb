/* What a project holds, against what it may. */
#include "debugging.h"

static const struct {
  const char *name, *remedy, *tool;
} resources[] = {
  { "storage", "Storage is short. Find the largest tables, and have their owner shrink them.",
    "get_project_storage_usage" },
  { "context", "Points are short. Delete a collection, or some of its points.",
    "list_context_collections" },
  { "graph", "Graph units are short. Leave tables out with configure_graph, and build it again.",
    "get_graph_configuration" },
};

static HwJson *
review_capacity (HwCall *call, GError **error)
{
  return hw_host_review_capacity (hw_call_get_host (call), hw_call_get_project (call),
                                  hw_call_get_cancellable (call), error);
}

static gboolean
measure_storage (HwCall *call, HwJson *object, const char *key, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) size = NULL;

  if (connection == NULL)
    return FALSE;
  size = hw_connection_query (
      connection, "SELECT pg_catalog.pg_database_size (pg_catalog.current_database ()) AS bytes",
      HW_NO_PARAMETERS, error);
  if (size == NULL)
    return FALSE;
  hw_json_set_integer (object, key, hw_result_get_integer (size, 0, "bytes"));
  return TRUE;
}

gboolean
get_project_capacity (HwCall *call, GError **error)
{
  g_autoptr (HwJson) review = review_capacity (call, error);
  HwJson *result = hw_call_get_result (call);
  HwJson *actions = hw_json_set_array (result, "recommended_actions");
  g_autoptr (GError) failure = NULL;
  HwJson *storage;

  if (review == NULL)
    return FALSE;
  hw_json_set_string (result, "project_id", hw_project_get_id (hw_call_get_project (call)));
  hw_json_carry (result, review, "plan unlimited project_status");
  for (gsize i = 0; i < G_N_ELEMENTS (resources); i++) {
    const HwJson *known = hw_json_get (review, resources[i].name);
    HwJson *usage = hw_json_set_object (result, resources[i].name);

    hw_json_set (usage, "used", hw_json_copy (hw_json_get (known, "used")));
    hw_json_set (usage, "limit", hw_json_copy (hw_json_get (known, "limit")));
    hw_json_carry (usage, known, "state");
    if (!g_strv_contains ((const char *const[]){ "healthy", "unknown", NULL },
                          hw_json_get_string (known, "state")))
      add_action (actions, NULL, resources[i].remedy, resources[i].tool);
  }
  if (hw_json_length (actions) > 0)
    add_action (actions, NULL,
                "Or buy more: see the price, then call create_capacity_upgrade_quote and "
                "upgrade_project_capacity.",
                "preview_capacity_upgrade");
  /* A review measures only storage that has a limit. */
  storage = hw_json_edit (result, "storage");
  if (hw_json_kind (hw_json_get (storage, "used")) == HW_JSON_NULL
      && !measure_storage (call, storage, "used", &failure))
    hw_json_set_string (hw_json_set_object (result, "unmeasured"), "storage", failure->message);
  return TRUE;
}

gboolean
get_project_storage_usage (HwCall *call, GError **error)
{
  g_autoptr (HwJson) review = review_capacity (call, error);
  HwJson *result = hw_call_get_result (call);

  if (review == NULL)
    return FALSE;
  if (!measure_storage (call, result, "used_bytes", error))
    return FALSE;
  hw_json_set (result, "limit_bytes",
               hw_json_copy (hw_json_get (hw_json_get (review, "storage"), "limit")));
  hw_json_set_now (result, "measured_at");
  return hw_call_page_query (call, hw_call_get_connection (call, NULL),
                             hw_plugin_get_sql (hw_call_get_plugin (call), "list-sizes.sql"),
                             HW_NO_PARAMETERS, "tables", error);
}
