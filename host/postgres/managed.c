/* Starts and stops the managed server. pg_ctl detaches it from this process and its session. */
#include "postgres/managed.h"
#include "app/daemon.h"
#include "postgres/postmaster.h"

#include <arpa/inet.h>
#include <glib/gi18n-lib.h>

/* Below the ports that the kernel lends to outgoing connections, which would take a stopped
 * server's port and so change its projects' URLs. */
#define FIRST_PORT 15432
#define LAST_PORT 29999
/* Another home may take the port between our look and the server's bind. */
#define START_ATTEMPTS 3
/* What PostgreSQL has by default, for parallel queries and the like. */
#define OTHER_WORKERS 8
#define READY_WAIT (60 * G_TIME_SPAN_SECOND)

static _Thread_local gboolean is_unasked;

void
hw_managed_set_unasked (gboolean unasked)
{
  is_unasked = unasked;
}

HwFileLock *
hw_managed_lock (HwServer *server, GError **error)
{
  g_autofree char *path = hw_home_prepare_file (server->home, "postgres.lock", error);

  return path != NULL ? hw_file_lock (path, error) : NULL;
}

pid_t
hw_managed_find_process (const HwCluster *cluster)
{
  return hw_postmaster_find (cluster);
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
  cluster->keep_running = TRUE;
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

  for (; hw_postmaster_find (cluster) != 0 && g_get_monotonic_time () < deadline;
       g_usleep (50 * G_TIME_SPAN_MILLISECOND))
    if (hw_url_ping (url))
      return TRUE;
  return FALSE;
}

/* Needs the home's lock. */
static gboolean
start (HwServer *server, HwCluster *cluster, GError **error)
{
  gboolean updated = hw_cluster_update_rules (cluster);

  /* After a plain `kill` it takes no connections, and waits for hosts to close theirs, which they
   * never do. If it cannot be hurried, what follows says so. */
  if (hw_postmaster_find (cluster) != 0 && hw_postmaster_is_stopping (cluster))
    run_pg_ctl (server, cluster, "stop", "--mode", "fast", NULL);
  if (is_serving (cluster))
    return !updated || run_pg_ctl (server, cluster, "reload", NULL, NULL, error);
  if (hw_postmaster_find (cluster) != 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Wait, or read the log that `howdah postgres status` names."),
                    _ ("the managed PostgreSQL is running but accepts no connections"));

  hw_postmaster_clear_remains (cluster);
  for (int attempt = 1;; attempt++) {
    g_autoptr (GError) failure = NULL;

    if (launch (server, cluster, &failure))
      return TRUE;
    if (attempt == START_ATTEMPTS || is_port_free (cluster->port)
        || hw_postmaster_find (cluster) != 0)
      return fail_with_log (cluster, failure, error);
  }
}

static gboolean
was_stopped (const HwCluster *cluster)
{
  return cluster->major != 0 && !cluster->keep_running && hw_postmaster_find (cluster) == 0;
}

gboolean
hw_managed_was_stopped (HwServer *server)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, HW_CLUSTER_MAIN, NULL);

  return cluster != NULL && was_stopped (cluster);
}

static gboolean
refuse_stopped (GError **error)
{
  return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah postgres start`."),
                  _ ("the managed PostgreSQL is stopped"));
}

gboolean
hw_managed_check_not_stopped (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, slot, NULL);

  return cluster == NULL || !was_stopped (cluster) || refuse_stopped (error);
}

static gboolean
may_start (const HwHost *host, const HwCluster *cluster)
{
  /* The daemon follows the server, and never the other way round. */
  if (host->is_daemon)
    return cluster->major != 0 && !was_stopped (cluster);
  return !is_unasked || !was_stopped (cluster) || cluster->stopped_at < host->serving_since;
}

static gboolean
create_and_start (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwFileLock) lock = hw_managed_lock (server, error);
  g_autoptr (HwCluster) cluster = lock != NULL ? hw_cluster_read (server, slot, error) : NULL;

  if (cluster == NULL)
    return FALSE;
  if (!may_start (&server->host, cluster))
    return refuse_stopped (error);
  if (cluster->major == 0 && !hw_cluster_create (server, cluster, error))
    return FALSE;
  return start (server, cluster, error);
}

gboolean
hw_managed_start (HwServer *server, guint slot, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!create_and_start (server, slot, error))
    return FALSE;
  if (!hw_daemon_ensure (server, &failure))
    g_warning ("%s", failure->message);
  return TRUE;
}

static gboolean
is_as_recorded (const HwCluster *cluster)
{
  gboolean up = hw_postmaster_find (cluster) != 0 && !hw_postmaster_is_stopping (cluster);

  return up == cluster->keep_running;
}

gboolean
hw_managed_keep_running (HwServer *server, guint slot, gboolean *restarted, GError **error)
{
  g_autoptr (HwCluster) seen = hw_cluster_read (server, slot, NULL);
  g_autoptr (HwCluster) cluster = NULL;
  g_autoptr (HwFileLock) lock = NULL;

  if (seen == NULL || is_as_recorded (seen))
    return TRUE;
  /* Another process may be starting or stopping it at this moment. */
  lock = hw_managed_lock (server, error);
  cluster = lock != NULL ? hw_cluster_read (server, slot, error) : NULL;
  if (cluster == NULL)
    return FALSE;
  if (is_as_recorded (cluster))
    return TRUE;
  /* It was started by hand, or by an earlier release. */
  if (!cluster->keep_running) {
    cluster->keep_running = TRUE;
    return hw_cluster_save (server, cluster, error);
  }
  *restarted = TRUE;
  return start (server, cluster, error);
}

static gboolean
stop (HwServer *server, guint slot, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, slot, error);

  if (cluster == NULL)
    return FALSE;
  if (cluster->keep_running || hw_postmaster_find (cluster) != 0) {
    g_autoptr (GError) failure = NULL;

    /* A full disk is a reason to stop it, and must not stand in the way. */
    cluster->keep_running = FALSE;
    cluster->stopped_at = g_get_real_time ();
    if (!hw_cluster_save (server, cluster, &failure))
      g_warning (_ ("a running host may start the managed PostgreSQL again: %s"), failure->message);
  }
  hw_postmaster_clear_remains (cluster);
  return hw_postmaster_find (cluster) == 0
         || run_pg_ctl (server, cluster, "stop", "--mode", "fast", error);
}

static gboolean
stop_all (HwServer *server, GError **error)
{
  g_autoptr (HwFileLock) lock = hw_managed_lock (server, error);

  if (lock == NULL)
    return FALSE;
  for (guint slot = HW_CLUSTER_MAIN; slot <= HW_CLUSTER_LAST_SLOT; slot++)
    if (!stop (server, slot, error))
      return FALSE;
  return TRUE;
}

gboolean
hw_managed_stop (HwServer *server, GError **error)
{
  /* First, while it can still hand its operations back. */
  hw_daemon_stop (server->home);
  if (!stop_all (server, error))
    return FALSE;
  /* A host that serves may have started another meanwhile. */
  hw_daemon_stop (server->home);
  return TRUE;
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
  hw_json_set_boolean (description, "running", hw_postmaster_find (cluster) != 0);
  hw_json_set_integer (description, "version", cluster->major);
  hw_json_set_integer (description, "port", cluster->port);
  hw_json_set_string (description, "data_directory", data);
  hw_json_set_string (description, "state_file", cluster->state_file);
  return description;
}
