#include "debugging-resources.h"
#include "debugging.h"

static const HwSettingSpec settings[] = {
  { "sample_interval", G_STRUCT_OFFSET (State, interval_seconds), HW_SETTING_NUMBER, "60", 0,
    86400 },
  { "kept_samples", G_STRUCT_OFFSET (State, kept_samples), HW_SETTING_NUMBER, "1440", 1, 100000 },
  { 0 },
};

static void
free_state (gpointer data)
{
  State *state = data;

  g_hash_table_unref (state->readings);
  g_hash_table_unref (state->admins);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  state->readings = new_readings ();
  state->admins = new_admins ();
  hw_plugin_set_data (plugin, state, free_state);
  if (!hw_plugin_read_settings (plugin, settings, state, error))
    return FALSE;
  if (state->interval_seconds > 0)
    add_sampling (plugin);
  hw_plugin_add_route (plugin, "GET", "/metrics", HW_ROUTE_AUTHENTICATED, serve_metrics);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "get_retrieval_readiness", get_retrieval_readiness },
  { "get_context_diagnostics", get_context_diagnostics },
  { "get_context_index_diagnostics", get_context_index_diagnostics },
  { "get_context_index_advice", get_context_index_advice },
  { "get_context_query_stats", get_context_query_stats },
  { "get_project_capacity", get_project_capacity },
  { "get_project_storage_usage", get_project_storage_usage },
  { "get_project_metrics", get_project_metrics },
  { "get_project_metrics_history", get_project_metrics_history },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "debugging", .summary = "Diagnostics, metrics and their history",
                  .get_resource = debugging_get_resource, .handlers = handlers, .init = init)
