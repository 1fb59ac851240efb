/* Starts and stops the managed servers. pg_ctl detaches each from this process and its session. */
#include "control.h"
#include "binaries.h"
#include "postmaster.h"

#include <arpa/inet.h>

/* Below the ports that the kernel lends to outgoing connections, which would take a stopped
 * server's port and so change its projects' URLs. */
#define FIRST_PORT 15432
#define LAST_PORT 29999
#define PORT_ATTEMPTS 100
/* Another home may take the port between our probe and the server's bind. */
#define START_ATTEMPTS 3
/* What PostgreSQL has by default, for parallel queries and the like. */
#define OTHER_WORKERS 8
#define READY_WAIT (60 * G_TIME_SPAN_SECOND)

HwManagedState
cluster_get_state (const Cluster *cluster)
{
  if (cluster->major == 0)
    return HW_MANAGED_ABSENT;
  if (postmaster_find (cluster) != 0)
    return HW_MANAGED_RUNNING;
  return cluster->keep_running ? HW_MANAGED_ENDED : HW_MANAGED_STOPPED;
}

static char *
format_url (const Cluster *cluster, const char *password, GError **error)
{
  g_autofree char *port = g_strdup_printf ("%u", cluster->port);

  /* Whatever PGSSLMODE and its kin say is meant for some other server. */
  return hw_url_change (NULL, error, "host", "127.0.0.1", "port", port, "user", HW_MANAGED_ADMIN,
                        "password", password, "dbname", "postgres", "sslmode", "disable", NULL);
}

char *
cluster_dup_url (const Cluster *cluster, GError **error)
{
  g_autofree char *password = NULL;

  if (cluster->major == 0) {
    hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah setup`."),
             _ ("this home has no managed server"));
    return NULL;
  }
  password = hw_host_unseal (cluster->managed->host, cluster->sealed_password, error);
  if (password == NULL)
    return NULL;
  return format_url (cluster, password, error);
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

/* Keeps the @recorded one, if it can. */
static guint
choose_port (guint recorded)
{
  guint port = recorded;

  for (int i = 0; i < PORT_ATTEMPTS && (port == 0 || !is_port_free (port)); i++)
    port = (guint) g_random_int_range (FIRST_PORT, LAST_PORT + 1);
  return port;
}

static gboolean
run_pg_ctl (const Cluster *cluster, const char *action, const char *option, const char *value,
            GError **error)
{
  g_autofree char *pg_ctl = NULL;
  HwBinaries binaries;
  Account account;

  if (!binaries_find (cluster->managed, cluster->major, &binaries, error))
    return FALSE;
  if (!cluster_get_account (cluster, &account, error))
    return FALSE;
  pg_ctl = g_build_filename (binaries.folder, "pg_ctl", NULL);
  return process_run_as (&account, cluster->folder,
                         (const char *[]){ pg_ctl, action, "--wait", "--pgdata", CLUSTER_DATA,
                                           "--log", CLUSTER_LOG, option, value, NULL },
                         error);
}

static gboolean
has_statistics_library (const Cluster *cluster)
{
  static const char *const folders[] = { "../lib", "../lib/postgresql" };
  HwBinaries binaries;

  if (!binaries_find (cluster->managed, cluster->major, &binaries, NULL))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree char *path =
        g_build_filename (binaries.folder, folders[i], "pg_stat_statements.so", NULL);

    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return TRUE;
  }
  return FALSE;
}

/* A library that is missing would keep it from starting, and an operator's own list is theirs. */
static gboolean
may_count_statements (const Cluster *cluster)
{
  static const char *const files[] = { "postgresql.conf", "postgresql.auto.conf" };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree char *path = g_build_filename (cluster->folder, CLUSTER_DATA, files[i], NULL);
    g_autofree char *text = NULL;

    if (!g_file_get_contents (path, &text, NULL, NULL))
      return FALSE;
    if (g_regex_match_simple ("^\\s*shared_preload_libraries", text,
                              G_REGEX_MULTILINE | G_REGEX_RAW, 0))
      return FALSE;
  }
  return has_statistics_library (cluster);
}

/* Given at each start, so that they follow howdah.conf. */
static char *
format_options (const Cluster *cluster)
{
  guint workers = cluster->managed->replication_workers;
  GString *options = g_string_new (NULL);

  g_string_append_printf (options, "-p %u", cluster->port);
  g_string_append_printf (options, " -c max_logical_replication_workers=%u", workers);
  g_string_append_printf (options, " -c max_worker_processes=%u", workers + OTHER_WORKERS);
  g_string_append_printf (options, " -c %s=%u",
                          cluster->major >= 18 ? "max_active_replication_origins"
                                               : "max_replication_slots",
                          workers * 2 + OTHER_WORKERS);
  g_string_append (options, " -c wal_retrieve_retry_interval=2s");
  if (may_count_statements (cluster)) {
    g_string_append (options, " -c shared_preload_libraries=pg_stat_statements");
    /* The text of a utility statement can hold a password. */
    g_string_append (options, " -c pg_stat_statements.track_utility=off");
  }
  return g_string_free (options, FALSE);
}

static gboolean
launch (Cluster *cluster, GError **error)
{
  g_autofree char *options = NULL;

  cluster->port = choose_port (cluster->port);
  cluster->keep_running = TRUE;
  if (!cluster_save (cluster, error))
    return FALSE;
  options = format_options (cluster);
  return run_pg_ctl (cluster, "start", "--options", options, error);
}

static gboolean
fail_with_log (const Cluster *cluster, const GError *failure, GError **error)
{
  g_autofree char *path = g_build_filename (cluster->folder, CLUSTER_LOG, NULL);
  g_autofree char *log = NULL, *last_lines = NULL;

  if (strstr (failure->message, "pg_ctl") == NULL
      || !g_file_get_contents (path, &log, NULL, NULL)) {
    g_propagate_error (error, g_error_copy (failure));
    return FALSE;
  }
  last_lines = dup_last_lines (log);
  return hw_fail (error, HW_CODE_UNAVAILABLE,
                  _ ("Mend what the log names, then run `howdah postgres start`."),
                  _ ("the managed PostgreSQL did not start; %s ends:\n%s"), path, last_lines);
}

/* A server that is there may still be recovering, or on its way down. */
static gboolean
wait_until_serving (const Cluster *cluster)
{
  g_autofree char *url = format_url (cluster, NULL, NULL);
  gint64 deadline = g_get_monotonic_time () + READY_WAIT;

  while (postmaster_find (cluster) != 0 && g_get_monotonic_time () < deadline) {
    if (hw_url_ping (url))
      return TRUE;
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  }
  return FALSE;
}

/* Needs the home's lock. */
static gboolean
start (Cluster *cluster, GError **error)
{
  /* After a plain `kill` it takes no connections, and waits for hosts to close theirs, which they
   * never do. If it cannot be hurried, what follows says so. */
  if (postmaster_find (cluster) != 0 && postmaster_is_stopping (cluster))
    run_pg_ctl (cluster, "stop", "--mode", "fast", NULL);
  if (wait_until_serving (cluster))
    return TRUE;
  if (postmaster_find (cluster) != 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    _ ("Wait, or read the log that `howdah postgres status` names."),
                    _ ("the managed PostgreSQL is running but accepts no connections"));

  postmaster_clear_remains (cluster);
  for (int attempt = 1;; attempt++) {
    g_autoptr (GError) failure = NULL;

    if (launch (cluster, &failure))
      return TRUE;
    if (attempt == START_ATTEMPTS || is_port_free (cluster->port) || postmaster_find (cluster) != 0)
      return fail_with_log (cluster, failure, error);
  }
}

gboolean
server_start (const Managed *managed, guint slot, gint64 stops_since, GError **error)
{
  g_autoptr (HwFileLock) lock = lock_clusters (managed, error);
  g_autoptr (Cluster) cluster = NULL;

  if (lock == NULL)
    return FALSE;
  cluster = cluster_read (managed, slot, error);
  if (cluster == NULL)
    return FALSE;
  if (cluster_get_state (cluster) == HW_MANAGED_STOPPED && cluster->stopped_at >= stops_since)
    return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah postgres start`."),
                    _ ("the managed PostgreSQL is stopped"));
  if (cluster->major == 0 && !cluster_create (cluster, error))
    return FALSE;
  return start (cluster, error);
}

static gboolean
is_as_recorded (const Cluster *cluster)
{
  gboolean up = postmaster_find (cluster) != 0 && !postmaster_is_stopping (cluster);

  return up == cluster->keep_running;
}

gboolean
server_keep_running (const Managed *managed, guint slot, gboolean *restarted, GError **error)
{
  /* A damaged record is reported by whatever needs the server. */
  g_autoptr (Cluster) seen = cluster_read (managed, slot, NULL);
  g_autoptr (Cluster) cluster = NULL;
  g_autoptr (HwFileLock) lock = NULL;

  if (seen == NULL || is_as_recorded (seen))
    return TRUE;
  /* Another process may be starting or stopping it at this moment. */
  lock = lock_clusters (managed, error);
  if (lock == NULL)
    return FALSE;
  cluster = cluster_read (managed, slot, error);
  if (cluster == NULL)
    return FALSE;
  if (is_as_recorded (cluster))
    return TRUE;
  /* It was started by hand, or by release 1.1. */
  if (!cluster->keep_running) {
    cluster->keep_running = TRUE;
    return cluster_save (cluster, error);
  }
  *restarted = TRUE;
  return start (cluster, error);
}

static gboolean
stop (const Managed *managed, guint slot, GError **error)
{
  g_autoptr (Cluster) cluster = cluster_read (managed, slot, error);

  if (cluster == NULL)
    return FALSE;
  if (cluster->keep_running || postmaster_find (cluster) != 0) {
    g_autoptr (GError) failure = NULL;

    /* A full disk is a reason to stop it, and must not stand in the way. */
    cluster->keep_running = FALSE;
    cluster->stopped_at = g_get_real_time ();
    if (!cluster_save (cluster, &failure))
      g_warning (_ ("a running host may start the managed PostgreSQL again: %s"), failure->message);
  }
  postmaster_clear_remains (cluster);
  if (postmaster_find (cluster) == 0)
    return TRUE;
  return run_pg_ctl (cluster, "stop", "--mode", "fast", error);
}

gboolean
stop_servers (const Managed *managed, GError **error)
{
  g_autoptr (HwFileLock) lock = lock_clusters (managed, error);

  if (lock == NULL)
    return FALSE;
  for (guint slot = HW_MANAGED_MAIN_SLOT; slot <= HW_MANAGED_LAST_SLOT; slot++)
    if (!stop (managed, slot, error))
      return FALSE;
  return TRUE;
}
