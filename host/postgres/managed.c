/* Starts and stops the managed server. pg_ctl detaches it from this process and its session. */
#include "postgres/managed.h"

#include <arpa/inet.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

/* Below the ports that the kernel lends to outgoing connections, which would take a stopped
 * server's port and so change its projects' URLs. */
#define FIRST_PORT 15432
#define LAST_PORT 29999
/* Another home may take the port between our look and the server's bind. */
#define START_ATTEMPTS 3
/* What PostgreSQL has by default, for parallel queries and the like. */
#define OTHER_WORKERS 8
#define READY_WAIT (60 * G_TIME_SPAN_SECOND)

HwFileLock *
hw_managed_lock (HwServer *server, GError **error)
{
  g_autofree char *path = hw_home_prepare_file (server->home, "postgres.lock", error);

  return path != NULL ? hw_file_lock (path, error) : NULL;
}

/* The file may be left from before a crash or a reboot, and name some other process by now. */
pid_t
hw_managed_find_process (const HwCluster *cluster)
{
  g_autofree char *path = NULL, *text = NULL, *status_path = NULL, *status = NULL;
  pid_t process;

  if (cluster->major == 0)
    return 0;
  path = g_build_filename (cluster->folder, HW_CLUSTER_DATA, "postmaster.pid", NULL);
  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;
  process = (pid_t) g_ascii_strtoll (text, NULL, 10);
  status_path = g_strdup_printf ("/proc/%d/stat", process);
  if (!g_file_get_contents (status_path, &status, NULL, NULL))
    return 0;
  return strstr (status, "(postgres)") != NULL && strstr (status, ") Z ") == NULL ? process : 0;
}

static char *
format_url (const HwCluster *cluster, const char *password, GError **error)
{
  g_autofree char *port = g_strdup_printf ("%u", cluster->port);

  /* Whatever PGSSLMODE and its kin say is meant for some other server. */
  return hw_url_change (NULL, error, "host", "127.0.0.1", "port", port, "user", HW_CLUSTER_ADMIN,
                        "password", password, "dbname", "postgres", "sslmode", "disable", NULL);
}

char *
hw_managed_dup_url (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, slot, error);
  g_autofree char *password = NULL;

  if (cluster == NULL)
    return NULL;
  if (cluster->major == 0) {
    hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah setup`."),
             _ ("this home has no managed server"));
    return NULL;
  }
  password = hw_secrets_unseal (server->secrets, cluster->sealed_password, error);
  return password != NULL ? format_url (cluster, password, error) : NULL;
}

static gboolean
is_port_free (guint port)
{
  struct sockaddr_in address = { .sin_family = AF_INET,
                                 .sin_port = htons ((guint16) port),
                                 .sin_addr.s_addr = htonl (INADDR_LOOPBACK) };
  int probe = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  gboolean available = setsockopt (probe, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)) == 0
                       && bind (probe, (struct sockaddr *) &address, sizeof address) == 0;

  close (probe);
  return available;
}

static gboolean
run_pg_ctl (HwServer *server, const HwCluster *cluster, const char *action, const char *option,
            const char *value, GError **error)
{
  g_autoptr (HwInstallation) installation = hw_installation_find (server, cluster->major, error);
  g_autofree char *pg_ctl = NULL, *output = NULL;
  HwAccount account;

  if (installation == NULL || !hw_cluster_get_account (cluster, &account, error))
    return FALSE;
  pg_ctl = g_build_filename (installation->bindir, "pg_ctl", NULL);
  output = hw_process_run (&account, cluster->folder,
                           (const char *[]){ pg_ctl, action, "--wait", "--pgdata", HW_CLUSTER_DATA,
                                             "--log", HW_CLUSTER_LOG, option, value, NULL },
                           error);
  return output != NULL;
}

/* A library that is missing would keep it from starting, and an operator's own list is theirs. */
static gboolean
may_count_statements (HwServer *server, const HwCluster *cluster)
{
  g_autoptr (HwInstallation) installation = hw_installation_find (server, cluster->major, NULL);
  gboolean found = FALSE;

  for (const char *const *folder = (const char *const[]){ "../lib", "../lib/postgresql", NULL };
       installation != NULL && *folder != NULL; folder++) {
    g_autofree char *path =
        g_build_filename (installation->bindir, *folder, "pg_stat_statements.so", NULL);

    found |= g_file_test (path, G_FILE_TEST_EXISTS);
  }
  for (const char *const *name =
           (const char *const[]){ "postgresql.conf", "postgresql.auto.conf", NULL };
       *name != NULL; name++) {
    g_autofree char *path = g_build_filename (cluster->folder, HW_CLUSTER_DATA, *name, NULL),
                    *text = NULL;

    found &= g_file_get_contents (path, &text, NULL, NULL)
             && !g_regex_match_simple ("^\\s*shared_preload_libraries", text,
                                       G_REGEX_MULTILINE | G_REGEX_RAW, 0);
  }
  return found;
}

/* Given at each start, so that they reach a server that an earlier release made. Utility statements
 * are not counted, since their text can hold a password. */
static char *
format_options (HwServer *server, const HwCluster *cluster)
{
  guint workers = server->config->replication_workers;

  return g_strdup_printf (
      "-p %u -c max_logical_replication_workers=%u -c max_worker_processes=%u "
      "-c %s=%u -c wal_retrieve_retry_interval=2s%s",
      cluster->port, workers, workers + OTHER_WORKERS,
      cluster->major >= 18 ? "max_active_replication_origins" : "max_replication_slots",
      workers * 2 + OTHER_WORKERS,
      may_count_statements (server, cluster) ? " -c shared_preload_libraries=pg_stat_statements -c "
                                               "pg_stat_statements.track_utility=off"
                                             : "");
}

static gboolean
launch (HwServer *server, HwCluster *cluster, GError **error)
{
  g_autofree char *options = NULL;

  for (int tries = 0; tries < 100 && (cluster->port == 0 || !is_port_free (cluster->port)); tries++)
    cluster->port = (guint) g_random_int_range (FIRST_PORT, LAST_PORT + 1);
  options = format_options (server, cluster);
  return hw_cluster_save (server, cluster, error)
         && run_pg_ctl (server, cluster, "start", "--options", options, error);
}

static gboolean
fail_with_log (const HwCluster *cluster, const GError *failure, GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, HW_CLUSTER_LOG, NULL);
  g_autofree char *log = NULL, *tail = NULL;

  if (strstr (failure->message, "pg_ctl") == NULL
      || !g_file_get_contents (path, &log, NULL, NULL)) {
    g_propagate_error (error, g_error_copy (failure));
    return FALSE;
  }
  tail = hw_process_dup_tail (log);
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  _ ("Mend what the log names, then run `howdah postgres start`."),
                  _ ("the managed PostgreSQL did not start; %s ends:\n%s"), path, tail);
}

/* A server that is there may still be recovering, or on its way down. */
static gboolean
is_serving (const HwCluster *cluster)
{
  g_autofree char *url = format_url (cluster, NULL, NULL);
  gint64 deadline = g_get_monotonic_time () + READY_WAIT;

  for (; hw_managed_find_process (cluster) != 0 && g_get_monotonic_time () < deadline;
       g_usleep (50 * G_TIME_SPAN_MILLISECOND))
    if (hw_url_ping (url))
      return TRUE;
  return FALSE;
}

gboolean
hw_managed_start (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwFileLock) lock = hw_managed_lock (server, error);
  g_autoptr (HwCluster) cluster = lock != NULL ? hw_cluster_read (server, slot, error) : NULL;
  gboolean updated;

  if (cluster == NULL || (cluster->major == 0 && !hw_cluster_create (server, cluster, error)))
    return FALSE;
  updated = hw_cluster_update_rules (cluster);
  if (is_serving (cluster))
    return !updated || run_pg_ctl (server, cluster, "reload", NULL, NULL, error);
  if (hw_managed_find_process (cluster) != 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Wait, or read the log that `howdah postgres status` names."),
                    _ ("the managed PostgreSQL is running but accepts no connections"));

  for (int attempt = 1;; attempt++) {
    g_autoptr (GError) failure = NULL;

    if (launch (server, cluster, &failure))
      return TRUE;
    if (attempt == START_ATTEMPTS || is_port_free (cluster->port)
        || hw_managed_find_process (cluster) != 0)
      return fail_with_log (cluster, failure, error);
  }
}

gboolean
hw_managed_stop (HwServer *server, GError **error)
{
  g_autoptr (HwFileLock) lock = hw_managed_lock (server, error);
  gboolean stopped = lock != NULL;

  for (guint slot = HW_CLUSTER_MAIN; stopped && slot <= HW_CLUSTER_LAST_SLOT; slot++) {
    g_autoptr (HwCluster) cluster = hw_cluster_read (server, slot, error);

    stopped = cluster != NULL
              && (hw_managed_find_process (cluster) == 0
                  || run_pg_ctl (server, cluster, "stop", "--mode", "fast", error));
  }
  return stopped;
}

HwJson *
hw_managed_describe (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, slot, error);
  g_autofree char *data = NULL;
  HwJson *description;

  if (cluster == NULL)
    return NULL;
  description = hw_json_new_object ();
  hw_json_set_boolean (description, "managed", TRUE);
  if (cluster->major == 0)
    return description;
  data = g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL);
  hw_json_set_boolean (description, "running", hw_managed_find_process (cluster) != 0);
  hw_json_set_integer (description, "version", cluster->major);
  hw_json_set_integer (description, "port", cluster->port);
  hw_json_set_string (description, "data_directory", data);
  hw_json_set_string (description, "state_file", cluster->state_file);
  return description;
}
