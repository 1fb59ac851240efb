/* The system settings. Those that Howdah has no use for are kept, and said to have no effect. */
#include "handlers.h"

static const struct {
  const char *name;
  gint64 fallback;
  const char *idle; /* why it has no effect */
} settings[] = {
  { "graph_memory_limit_mb", 2048, NULL },
  { "graph_build_batch_size", 10000, NULL },
  { "graph_max_overlay_memory_mb", 256, NULL },
  { "graph_compaction_threshold", 50000, NULL },
  { "graph_sync_batch_size", 1000, NULL },
  { "graph_maintenance_ingest_max_rows", 100000, NULL },
  { "graph_maintenance_interval_minutes", 5, NULL },
  { "graph_max_tx_delta_nodes", 100000, "Only committed changes reach the graph." },
  { "graph_max_tx_delta_edges", 100000, "Only committed changes reach the graph." },
  { "graph_projection_retention_generations", 2,
    "An old file lasts just as long as a query uses it." },
  { "graph_edge_buffer_size", 100000, "graph_max_overlay_memory_mb bounds the pending edges." },
};

gint64
get_setting (const HwJson *record, const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (strcmp (settings[i].name, name) == 0)
      return hw_json_as_integer (hw_json_get (hw_json_get (record, "settings"), name),
                                 settings[i].fallback);
  g_return_val_if_reached (0);
}

gboolean
get_graph_system (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwJson) record = connection != NULL ? record_load (connection, error) : NULL;
  HwJson *result = hw_call_get_result (call), *shown = hw_json_set_object (result, "settings");
  HwJson *caps = hw_json_set_object (result, "caps"),
         *idle = hw_json_set_object (result, "without_effect");

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    hw_json_set_integer (shown, settings[i].name, get_setting (record, settings[i].name));
    hw_json_set_string (idle, settings[i].name, settings[i].idle);
  }
  hw_json_set_string (shown, "graph_oom_action",
                      hw_json_get_string (hw_json_get (record, "settings"), "graph_oom_action")
                          ?: "error");
  hw_json_set_string (idle, "graph_oom_action",
                      "A build beyond the memory limit is always refused.");
  hw_json_set_integer (caps, "max_depth", MAX_DEPTH);
  hw_json_set_integer (caps, "max_nodes", MAX_NODES);
  hw_json_set_integer (caps, "max_frontier", MAX_NODES);
  hw_json_set_integer (caps, "max_path_nodes", MAX_PATH_NODES);
  hw_json_set_integer (caps, "max_limit", MAX_LIMIT);
  return record != NULL;
}

gboolean
check_graph_system (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwJson) record = NULL;

  if (connection == NULL || !record_check_savable (connection, error))
    return FALSE;
  record = record_load (connection, error);
  if (record == NULL)
    return FALSE;
  hw_call_summarize (call, "Save the graph's settings. No row of your tables changes.");
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (hw_call_get (call, settings[i].name) != NULL)
      hw_call_summarize (call, "%s goes from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ".",
                         settings[i].name, get_setting (record, settings[i].name),
                         hw_call_get_integer (call, settings[i].name));
  if (hw_call_get (call, "graph_oom_action") != NULL)
    hw_call_summarize (call, "graph_oom_action becomes %s.",
                       hw_call_get_string (call, "graph_oom_action"));
  return TRUE;
}

gboolean
update_graph_system (HwCall *call, GError **error)
{
  g_autoptr (HwJson) changes = hw_json_copy (hw_call_get_arguments (call));
  HwConnection *connection = hw_call_get_connection (call, error);

  hw_json_free (hw_json_steal (changes, "idempotency_key"));
  return connection != NULL && record_save (connection, "settings", changes, TRUE, error)
         && get_graph_system (call, error);
}
