#include "target.h"

#define CONNECT_SECONDS "10"
#define EXIT_ATTEMPTS 250
#define EXIT_PAUSE_MILLISECONDS 20

/* The statements that hold the source's password must stay out of the server's log. */
static const char quiet_sql[] =
    "SELECT set_config (name, value, true) FROM (VALUES ('log_statement', 'none'), "
    "('log_min_error_statement', 'panic'), ('log_min_duration_statement', '-1'), "
    "('log_min_duration_sample', '-1')) AS setting (name, value) "
    "WHERE has_parameter_privilege (name, 'SET')";

HwConnection *
target_begin (HwPlugin *plugin, const char *profile, const HwProject *project,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) admin =
      hw_host_administer (hw_plugin_get_host (plugin), profile, project, cancellable, error);

  if (admin == NULL)
    return NULL;
  if (!hw_connection_begin (admin, HW_ACCESS_WRITE, error))
    return NULL;
  if (!hw_connection_execute (admin, error, "SET LOCAL search_path = pg_catalog, pg_temp"))
    return NULL;
  return g_steal_pointer (&admin);
}

/* PostgreSQL would wait without limit for a source that has gone silent. */
static char *
dup_limited_url (const char *url, GError **error)
{
  g_autoptr (HwJson) settings = hw_url_describe (url, NULL);

  return hw_url_change (url, error, "connect_timeout",
                        hw_json_get_string (settings, "connect_timeout") ?: CONNECT_SECONDS, NULL);
}

/* With streaming, a large transaction waits for its commit on our disk, not on the source's. */
gboolean
subscribe (HwConnection *admin, const char *name, const char *url, GError **error)
{
  g_autofree char *limited = dup_limited_url (url, error);

  if (limited != NULL && hw_connection_execute (admin, error, "%S", quiet_sql)
      && hw_connection_execute (admin, error,
                                "CREATE SUBSCRIPTION %I CONNECTION %L PUBLICATION %I WITH "
                                "(create_slot = false, enabled = false, streaming = on)",
                                name, limited, name))
    return TRUE;
  if (hw_error_has_sqlstate (*error, "08") || hw_error_has_sqlstate (*error, "2F")) {
    hw_error_set_code (error, CODE_APPLY_FAILED);
    hw_error_set_hint (error, "The project's server must reach the source by the URL alone, with "
                              "its password. Mend that, or run `howdah sync reconnect`; then call "
                              "retry_synchronization.");
  }
  return FALSE;
}

gboolean
has_subscription (HwConnection *admin, const char *name, GError **error)
{
  g_autoptr (HwResult) found = hw_connection_query (
      admin, "SELECT subname FROM pg_subscription WHERE subname = $1", HW_PARAMETERS (name), error);

  return found != NULL && hw_result_count_rows (found) > 0;
}

/* Parted from its slot, it can be dropped while the source is away. */
gboolean
unsubscribe (HwConnection *admin, const char *name, GError **error)
{
  if (!has_subscription (admin, name, error))
    return *error == NULL;
  if (!hw_connection_execute (admin, error, "ALTER SUBSCRIPTION %I DISABLE", name))
    return FALSE;
  if (!hw_connection_execute (admin, error, "ALTER SUBSCRIPTION %I SET (slot_name = NONE)", name))
    return FALSE;
  return hw_connection_execute (admin, error, "DROP SUBSCRIPTION %I", name);
}

gboolean
redirect_subscription (HwConnection *admin, const char *name, const char *url, GError **error)
{
  g_autofree char *limited = NULL;

  if (!has_subscription (admin, name, error))
    return *error == NULL;
  limited = dup_limited_url (url, error);
  if (limited == NULL)
    return FALSE;
  if (!hw_connection_execute (admin, error, "%S", quiet_sql))
    return FALSE;
  return hw_connection_execute (admin, error, "ALTER SUBSCRIPTION %I CONNECTION %L", name, limited);
}

gboolean
switch_subscription (HwConnection *admin, const char *name, gboolean enabled, GError **error)
{
  if (!has_subscription (admin, name, error))
    return *error == NULL;
  if (!hw_connection_execute (admin, error, "ALTER SUBSCRIPTION %I %S", name,
                              enabled ? "ENABLE" : "DISABLE")
      || !hw_connection_commit (admin, error))
    return FALSE;
  for (guint attempt = 0; !enabled; attempt++) {
    g_autoptr (HwResult) workers = hw_connection_query (
        admin,
        "SELECT FROM pg_catalog.pg_stat_subscription WHERE subname OPERATOR (pg_catalog.=) $1 AND "
        "pid IS NOT NULL AND relid IS NULL",
        HW_PARAMETERS (name), error);

    if (workers == NULL || hw_result_count_rows (workers) == 0)
      return workers != NULL;
    if (attempt == EXIT_ATTEMPTS)
      return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly.",
                      "the subscription is still applying a transaction");
    sleep_unless_cancelled (EXIT_PAUSE_MILLISECONDS, NULL, NULL);
  }
  return TRUE;
}
