#include "sql-resources.h"
#include "sql.h"
#include "trials/trial.h"

#define TRIM_MILLISECONDS 10000
/* Each holds a whole copy of the project. */
#define MAX_TRIALS 2

static const HwSettingSpec settings[] = {
  { "timeout", G_STRUCT_OFFSET (State, timeout_seconds), HW_SETTING_NUMBER, "30", 1, 3600 },
  { "pool_size", G_STRUCT_OFFSET (State, pool_size), HW_SETTING_NUMBER, "0", 0, 512 },
  { "use_project_role", G_STRUCT_OFFSET (State, use_project_role), HW_SETTING_TEXT, NULL, 0, 0 },
  { 0 },
};

static void
free_state (gpointer data)
{
  State *state = data;

  g_clear_pointer (&state->readers, g_hash_table_unref);
  hw_settings_clear (settings, state);
  patterns_clear (&state->patterns);
  g_mutex_clear (&state->mutex);
  g_free (state);
}

static gboolean
trim (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  trim_readers (hw_plugin_get_data (plugin));
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  State *state = g_new0 (State, 1);

  state->plugin = plugin;
  g_mutex_init (&state->mutex);
  hw_plugin_set_data (plugin, state, free_state);
  hw_plugin_add_task (plugin, "trim", TRIM_MILLISECONDS, trim);
  hw_plugin_add_operation_kind (plugin, FAMILY, "advise_indexes", HW_OPERATION_SHRINKS, MAX_TRIALS,
                                run_advice, NULL);
  hw_plugin_add_operation_kind (plugin, FAMILY, "rehearse_migration", HW_OPERATION_SHRINKS,
                                MAX_TRIALS, run_rehearsal, NULL);
  if (!hw_plugin_read_settings (plugin, settings, state, error))
    return FALSE;
  if (!patterns_compile (&state->patterns, error))
    return FALSE;
  return configure_readers (state, error);
}

static const HwHandler handlers[] = {
  { "execute_sql", execute_sql },
  { "explain_sql", explain_sql },
  { "get_top_queries", get_top_queries },
  { "list_activity", list_activity },
  { "check_database_health", check_database_health },
  { "check_advice", check_advice },
  { "advise_indexes", advise_indexes },
  { "check_rehearsal", check_rehearsal },
  { "rehearse_migration", rehearse_migration },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "sql", .summary = "Read-only SQL, and advice that is measured",
                  .get_resource = sql_get_resource, .handlers = handlers, .init = init)
