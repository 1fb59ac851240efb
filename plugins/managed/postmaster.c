/* Every process of a server works inside its data folder, and is known by that. */
#include "postmaster.h"

#include <glib/gstdio.h>
#include <signal.h>

#define PID_FILE "postmaster.pid"
/* How long backends get to quit before they are killed, and as long again to go. */
#define QUIT_WAIT (5 * G_TIME_SPAN_SECOND)

typedef enum {
  PLACE_UNKNOWN,
  PLACE_INSIDE,
  PLACE_ELSEWHERE,
} Place;

static char *
read_pid_file (const Cluster *cluster)
{
  g_autofree char *path = NULL;
  char *text = NULL;

  if (cluster->major == 0)
    return NULL;
  path = g_build_filename (cluster->folder, CLUSTER_DATA, PID_FILE, NULL);
  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

/* Negative for a server in single-user mode. */
static pid_t
read_recorded_process (const Cluster *cluster)
{
  g_autofree char *text = read_pid_file (cluster);

  return text != NULL ? (pid_t) g_ascii_strtoll (text, NULL, 10) : 0;
}

static char *
read_process_file (pid_t process, const char *name)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", process, name);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static gboolean
is_live_postgres (pid_t process)
{
  g_autofree char *status = read_process_file (process, "stat");

  return status != NULL && strstr (status, "(postgres)") != NULL && strstr (status, ") Z ") == NULL;
}

static Place
locate (const Cluster *cluster, pid_t process)
{
  g_autofree char *data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  g_autofree char *link = g_strdup_printf ("/proc/%d/cwd", process);
  GStatBuf ours, theirs;

  if (g_stat (data, &ours) != 0 || g_stat (link, &theirs) != 0)
    return PLACE_UNKNOWN;
  return ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino ? PLACE_INSIDE
                                                                      : PLACE_ELSEWHERE;
}

/* The file may be left from before a crash or a reboot, and name some other process by now. */
pid_t
postmaster_find (const Cluster *cluster)
{
  pid_t process = read_recorded_process (cluster);

  if (process <= 0 || !is_live_postgres (process) || locate (cluster, process) == PLACE_ELSEWHERE)
    return 0;
  return process;
}

gboolean
postmaster_is_stopping (const Cluster *cluster)
{
  g_autofree char *text = read_pid_file (cluster);

  return text != NULL && strstr (text, "\nstopping") != NULL;
}

/* Only a postmaster's children have this title. */
static gboolean
is_backend (const Cluster *cluster, pid_t process)
{
  g_autofree char *title = NULL;

  if (!is_live_postgres (process) || locate (cluster, process) != PLACE_INSIDE)
    return FALSE;
  title = read_process_file (process, "cmdline");
  return title != NULL && g_str_has_prefix (title, "postgres: ");
}

/* Returns whether there was any. */
static gboolean
signal_backends (const Cluster *cluster, int signal_number)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  gboolean found = FALSE;

  if (processes == NULL)
    return FALSE;
  for (const char *name = g_dir_read_name (processes); name != NULL;
       name = g_dir_read_name (processes)) {
    pid_t process = (pid_t) g_ascii_strtoll (name, NULL, 10);

    if (process > 0 && is_backend (cluster, process)) {
      kill (process, signal_number);
      found = TRUE;
    }
  }
  return found;
}

void
postmaster_clear_remains (const Cluster *cluster)
{
  pid_t recorded = read_recorded_process (cluster);
  gint64 deadline = g_get_monotonic_time () + QUIT_WAIT;
  g_autofree char *status = NULL, *path = NULL;

  if (recorded <= 0 || postmaster_find (cluster) != 0)
    return;
  /* A busy backend does not notice that its postmaster is gone. SIGQUIT is what that would send. */
  while (signal_backends (cluster, g_get_monotonic_time () < deadline ? SIGQUIT : SIGKILL)) {
    if (g_get_monotonic_time () > deadline + QUIT_WAIT)
      return;
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  }
  /* PostgreSQL takes a zombie, or a stranger that has the number by now, for a running server. */
  status = read_process_file (recorded, "stat");
  path = g_build_filename (cluster->folder, CLUSTER_DATA, PID_FILE, NULL);
  if (status != NULL && read_recorded_process (cluster) == recorded)
    g_unlink (path);
}
