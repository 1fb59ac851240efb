#include "handlers.h"
#include "replica/replica.h"
#include "sync-resources.h"

#define MAX_CHECK_SECONDS 3600
#define MAX_MEBIBYTES 1000000000

static const HwSettingSpec settings[] = {
  { "check_interval", G_STRUCT_OFFSET (State, check_seconds), HW_SETTING_NUMBER, "5", 1,
    MAX_CHECK_SECONDS },
  { "wal_warning_mib", G_STRUCT_OFFSET (State, warning_mib), HW_SETTING_NUMBER, "1024", 0,
    MAX_MEBIBYTES },
  { "wal_limit_mib", G_STRUCT_OFFSET (State, limit_mib), HW_SETTING_NUMBER, "10240", 0,
    MAX_MEBIBYTES },
  { 0 },
};

static void
free_state (gpointer data)
{
  State *state = data;

  hw_json_free (state->records);
  hw_json_free (state->claimed);
  g_clear_error (&state->claim_failure);
  g_hash_table_unref (state->warned);
  g_free (state);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  state->plugin = plugin;
  state->warned = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  hw_plugin_set_data (plugin, state, free_state);
  if (!hw_plugin_read_settings (plugin, settings, state, error))
    return FALSE;
  add_reconciler (plugin);
  add_watch (plugin);
  add_interface (plugin);
  add_commands (plugin);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "check_preflight", check_preflight },
  { "preflight_source", preflight_source },
  { "get_synchronized_project_preflight", get_synchronized_project_preflight },
  { "list_synchronized_source_tables", list_synchronized_source_tables },
  { "check_selection", check_selection },
  { "select_synchronized_tables", select_synchronized_tables },
  { "check_creation", check_creation },
  { "create_synchronized_project", create_synchronized_project },
  { "get_synchronization_status", get_synchronization_status },
  { "check_control", check_control },
  { "control_synchronization", control_synchronization },
  { "check_reconnection", check_reconnection },
  { "reconnect_synchronization", reconnect_synchronization },
  { "check_acceptance", check_acceptance },
  { "accept_synchronized_row_security", accept_synchronized_row_security },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "sync", .summary = "A live replica of another PostgreSQL database",
                  .get_resource = sync_get_resource, .handlers = handlers, .init = init)
