/* The administrator's connections. The control database is a database of its own on each server, so
 * that a row and the roles that it tracks come and go in one transaction. */
#include "sandbox-resources.h"
#include "servers.h"

#define CONTROL_DATABASE "howdah_sandboxes"
#define MIGRATIONS "/org/howdah/plugins/sandbox/migrations/control"
/* Making or removing a sandbox holds two connections, so there is room for every worker's pair. */
#define POOL_SIZE 64
#define STATEMENT_MILLISECONDS 60000
#define FIRST_WITH_TRANSACTION_TIMEOUT 17

/* What a database's owner can set for everyone who enters it, to mislead them or lock them out. */
static const char neutral_options[] =
    "-c search_path=pg_catalog -c role=none -c local_preload_libraries= -c "
    "default_transaction_read_only=off"
    " -c statement_timeout=0 -c lock_timeout=0 -c idle_in_transaction_session_timeout=0";

static char *
dup_control_url (gpointer profile, GError **error)
{
  return profile_dup_url (profile, CONTROL_DATABASE, error);
}

HwPool *
control_database_new_pool (Profile *profile)
{
  return hw_pool_new ((HwPoolLimits){ POOL_SIZE, STATEMENT_MILLISECONDS }, dup_control_url, profile,
                      NULL);
}

gboolean
profile_wake (const Profile *profile, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!profile->managed
      || hw_host_wake_profile (profile->state->host, profile->host_name, &failure))
    return TRUE;
  hw_fail (error, "local_postgres_unavailable",
           "Call ensure_postgres, which installs what is missing.", "%s", failure->message);
  hw_error_set_detail (error, "requestedVersion",
                       hw_json_copy (hw_json_get (profile->settings, "postgresVersion")));
  return FALSE;
}

static gboolean
prepare (Profile *profile, gboolean making, GCancellable *cancellable, HwConnection **control,
         GError **error)
{
  g_autofree char *url = NULL;
  g_autoptr (HwConnection) admin = NULL, connection = NULL;
  g_autoptr (HwResult) server = NULL;

  if (!profile_wake (profile, error))
    return FALSE;
  url = profile_dup_url (profile, NULL, error);
  if (url == NULL)
    return FALSE;
  admin = hw_connection_open (url, cancellable, error);
  if (admin == NULL)
    return FALSE;
  server =
      hw_connection_query (admin, hw_plugin_get_sql (profile->state->plugin, "inspect-server.sql"),
                           HW_PARAMETERS (CONTROL_DATABASE), error);
  if (server == NULL)
    return FALSE;
  if (!making && !hw_result_get_boolean (server, 0, "has_control_database"))
    return TRUE;
  if (hw_result_get_integer (server, 0, "major") < OLDEST_MAJOR)
    return hw_fail (error, "postgres_version_unavailable", "Use a newer server.",
                    "sandboxes need PostgreSQL %d or later", OLDEST_MAJOR);
  if (!hw_connection_ensure_database (admin, CONTROL_DATABASE, NULL, error))
    return FALSE;
  connection = hw_pool_acquire (profile->control, cancellable, error);
  if (connection == NULL)
    return FALSE;
  if (!hw_connection_migrate (connection, "sandbox", sandbox_get_resource (), MIGRATIONS, error))
    return FALSE;
  g_atomic_int_set (&profile->major, (int) hw_result_get_integer (server, 0, "major"));
  *control = g_steal_pointer (&connection);
  return TRUE;
}

static gboolean
open_control_database (Profile *profile, gboolean making, GCancellable *cancellable,
                       HwConnection **control, GError **error)
{
  g_autoptr (HwJson) server = profile_describe_server (profile);
  gboolean stopped = profile->managed && !hw_json_get_boolean (server, "running");

  *control = !stopped && g_atomic_int_get (&profile->major) != 0
                 ? hw_pool_acquire (profile->control, cancellable, NULL)
                 : NULL;
  if (*control != NULL || (!making && stopped && hw_json_get (server, "version") == NULL))
    return TRUE;
  hw_pool_trim (profile->control, 0);
  return prepare (profile, making, cancellable, control, error);
}

HwConnection *
control_database_open (Profile *profile, GCancellable *cancellable, GError **error)
{
  HwConnection *control;

  return open_control_database (profile, TRUE, cancellable, &control, error) ? control : NULL;
}

gboolean
control_database_open_existing (Profile *profile, GCancellable *cancellable, HwConnection **control,
                                GError **error)
{
  return open_control_database (profile, FALSE, cancellable, control, error);
}

char *
profile_dup_guarded_url (Profile *profile, const char *database, GError **error)
{
  g_autofree char *url = profile_dup_url (profile, database, error);
  g_autoptr (HwJson) parts = url != NULL ? hw_url_describe (url, NULL) : NULL;
  guint major = profile_get_major (profile);
  g_autofree char *options =
      g_strjoin (" ", hw_json_get_string (parts, "options") ?: "", neutral_options,
                 major > OLDEST_MAJOR ? "-c idle_session_timeout=0" : "",
                 major >= FIRST_WITH_TRANSACTION_TIMEOUT ? "-c transaction_timeout=0" : "", NULL);

  return url != NULL ? hw_url_change (url, error, "options", options, NULL) : NULL;
}

HwConnection *
profile_enter (Profile *profile, const char *database, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = profile_dup_guarded_url (profile, database, error);

  return url != NULL ? hw_connection_open (url, cancellable, error) : NULL;
}
