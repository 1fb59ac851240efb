/* `howdah daemon`: a host without clients, and a thread that decides when it ends. */
#include "app/commands.h"
#include "app/daemon.h"
#include "base/layout.h"
#include "loader/registry.h"
#include "postgres/profile.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>

#define CHECK_MILLISECONDS 1000

typedef enum {
  END_NOT_YET,
  END_FOR_GOOD, /* a signal, `howdah postgres stop`, or the home is gone */
  END_IDLE,
  END_OUTDATED,
} End;

typedef struct {
  HwRun *run;
  int lock;
  char *stamp;
  End end;
} Daemon;

/* Changes with each file that says how the daemon is to run. */
static char *
dup_stamp (const HwHome *home)
{
  g_autofree char *record = g_build_filename (home->state_folder, HW_DAEMON_RECORD, NULL);
  g_autofree char *program = hw_layout_find_program ();
  const char *paths[] = { home->config_file, record, program };
  GString *stamp = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    GStatBuf status = { 0 };

    g_stat (paths[i], &status);
    g_string_append_printf (stamp, "%ju %jd.%ld\n", (uintmax_t) status.st_ino,
                            (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return g_string_free (stamp, FALSE);
}

/* The lock file is not opened again, since closing it would give the lock up. */
static gboolean
has_home (const Daemon *daemon)
{
  g_autofree char *path =
      g_build_filename (hw_run_get_server (daemon->run)->home->state_folder, HW_DAEMON_LOCK, NULL);
  struct stat named, held;

  return stat (path, &named) == 0 && fstat (daemon->lock, &held) == 0 && named.st_dev == held.st_dev
         && named.st_ino == held.st_ino;
}

/* A plugin that cannot tell is taken to have some: the store may be away just when it matters. */
static gboolean
has_work (const HwRegistry *registry)
{
  for (guint i = 0; i < registry->plugins->len; i++) {
    HwPlugin *plugin = registry->plugins->pdata[i];
    g_autoptr (GError) ignored = NULL;
    gboolean answer = FALSE;

    if (plugin->check_work != NULL && (!plugin->check_work (plugin, &answer, &ignored) || answer))
      return TRUE;
  }
  return FALSE;
}

/* A mistake in howdah.conf must not leave the work to nobody. */
static gboolean
could_start_again (HwRun *run)
{
  g_autofree char *program = hw_layout_find_program ();
  const char *features = hw_command_get_option (&run->command, "features") ?: "";
  const char *argv[] = { program, "plugins", "--features", features, NULL };
  g_autoptr (GError) error = NULL;
  g_autofree char *complaint = NULL;
  int status;

  if (g_spawn_sync ("/", (GStrv) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                    &complaint, &status, &error)
      && g_spawn_check_wait_status (status, NULL))
    return TRUE;
  g_warning (_ ("the daemon goes on with its earlier settings: %s"),
             error != NULL ? error->message : g_strchomp (complaint));
  return FALSE;
}

static End
decide (Daemon *daemon)
{
  HwServer *server = hw_run_get_server (daemon->run);
  g_autofree char *earlier = NULL;

  if (!has_home (daemon)
      || !hw_profile_check_not_stopped (server->profiles, HW_MANAGED_PROFILE, NULL))
    return END_FOR_GOOD;
  if (!has_work (server->registry))
    return END_IDLE;
  earlier = g_steal_pointer (&daemon->stamp);
  daemon->stamp = dup_stamp (server->home);
  if (strcmp (earlier, daemon->stamp) != 0 && could_start_again (daemon->run))
    return END_OUTDATED;
  return END_NOT_YET;
}

static gpointer
await_end (gpointer data)
{
  Daemon *daemon = data;
  GCancellable *stop = daemon->run->stop;
  GPollFD signalled;

  g_cancellable_make_pollfd (stop, &signalled);
  while (daemon->end == END_NOT_YET) {
    End end = g_poll (&signalled, 1, CHECK_MILLISECONDS) == 0 ? decide (daemon) : END_NOT_YET;

    daemon->end = g_cancellable_is_cancelled (stop) ? END_FOR_GOOD : end;
  }
  g_cancellable_release_fd (stop);
  g_cancellable_cancel (stop);
  return NULL;
}

/* Returns the descriptor that holds it, or -1. */
static int
take_lock (const HwHome *home, GError **error)
{
  g_autofree char *path = g_build_filename (home->state_folder, HW_DAEMON_LOCK, NULL);
  int descriptor = g_open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

  if (descriptor < 0) {
    hw_fail_file (error, _ ("cannot lock %s"), path);
    return -1;
  }
  if (fcntl (descriptor, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) == 0)
    return descriptor;
  close (descriptor);
  hw_fail (error, HW_CODE_UNAVAILABLE, _ ("`howdah postgres status` shows it."),
           _ ("this home's daemon is already running"));
  return -1;
}

/* Whoever made new work while the lock was still held has started no daemon. So this process, which
 * is an ordinary one by now, asks once more. */
static gboolean
hand_over (HwServer *server, End end, GError **error)
{
  if (end == END_FOR_GOOD)
    return TRUE;
  if (end == END_IDLE) {
    if (!hw_daemon_withdraw (server, error))
      return FALSE;
    hw_daemon_review (server);
  }
  return hw_daemon_ensure (server, error);
}

static gboolean
run_daemon (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  HwServer *server = hw_run_get_server (run);
  Daemon daemon = { run, .stamp = dup_stamp (server->home) };
  gboolean started = FALSE;

  daemon.lock = take_lock (server->home, error);
  if (daemon.lock >= 0) {
    server->host.is_daemon = TRUE;
    started = hw_server_start (server, g_main_context_default (), NULL, NULL, error);
    if (started) {
      GThread *thread = g_thread_new ("daemon", await_end, &daemon);

      hw_run_until_stopped (run);
      g_thread_join (thread);
    }
    close (daemon.lock);
  }
  g_free (daemon.stamp);
  if (!started)
    return FALSE;
  server->host.is_daemon = daemon.end == END_FOR_GOOD;
  return hand_over (server, daemon.end, error);
}

const HwCommandEntry hw_daemon_commands[] = {
  { "daemon", "", N_ ("Do the work that must outlast clients; Howdah starts this by itself"), NULL,
    run_daemon },
  { 0 },
};
