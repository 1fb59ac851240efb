#include "target.h"

static const HwSettingSpec specs[] = {
  { "lock_timeout_ms", G_STRUCT_OFFSET (DdlSettings, lock_milliseconds), HW_SETTING_NUMBER, "2000",
    1, 600000 },
  { "timeout", G_STRUCT_OFFSET (DdlSettings, statement_seconds), HW_SETTING_NUMBER, "3600", 1,
    604800 },
  { 0 },
};

gboolean
ddl_settings_read (HwPlugin *plugin, DdlSettings *settings, GError **error)
{
  const HwConfiguration *configuration = hw_host_get_configuration (hw_plugin_get_host (plugin));

  return hw_configuration_read_group (configuration, "migrations", specs, settings, error);
}

DdlTarget *
ddl_target_open (HwPlugin *plugin, const HwProject *project, const char *url,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (DdlTarget) target = g_new0 (DdlTarget, 1);

  target->plugin = plugin;
  target->project = project != NULL ? hw_project_ref (project) : NULL;
  target->cancellable = cancellable;
  if (!ddl_settings_read (plugin, &target->settings, error))
    return NULL;
  target->url = project != NULL ? hw_project_dup_url (project, error) : g_strdup (url);
  if (target->url == NULL)
    return NULL;
  target->connection = hw_connection_open (target->url, cancellable, error);
  if (target->connection == NULL)
    return NULL;
  target->direct = hw_connection_is_direct (target->connection);
  ddl_target_reset_timeouts (target);
  return g_steal_pointer (&target);
}

void
ddl_target_free (DdlTarget *target)
{
  hw_connection_release (target->connection);
  hw_project_unref (target->project);
  g_free (target->url);
  g_free (target);
}

void
ddl_target_reset_timeouts (const DdlTarget *target)
{
  hw_connection_set_timeouts (target->connection, target->settings.statement_seconds * 1000,
                              target->settings.lock_milliseconds);
}

HwResult *
ddl_target_query (const DdlTarget *target, const char *file, gsize n_parameters,
                  const char *const *parameters, GError **error)
{
  return hw_connection_query (target->connection, hw_plugin_get_sql (target->plugin, file),
                              n_parameters, parameters, error);
}

gboolean
ddl_target_check_writable (const DdlTarget *target, GError **error)
{
  g_autoptr (HwResult) state = hw_connection_write (
      target->connection, "SELECT current_setting ('transaction_read_only')::boolean AS read_only",
      HW_NO_PARAMETERS, error);

  if (state == NULL)
    return FALSE;
  if (!hw_result_get_boolean (state, 0, "read_only"))
    return TRUE;
  return hw_fail (error, "MIGRATION_READ_ONLY",
                  "Use a login that may write, on the primary server.",
                  "the database is read-only for this login");
}
