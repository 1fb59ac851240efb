/* Starts and stops the daemon, from any other process of its home. */
#include "app/daemon.h"
#include "base/layout.h"
#include "loader/loader.h"
#include "loader/registry.h"
#include "postgres/profile.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <signal.h>

#define GROUP "daemon"
#define START_WAIT (10 * G_TIME_SPAN_SECOND)
#define STOP_WAIT (10 * G_TIME_SPAN_SECOND)
#define FIRST_PAUSE G_TIME_SPAN_SECOND
#define LONGEST_PAUSE (30 * G_TIME_SPAN_SECOND)
/* A daemon that has needed no start for this long is well again. */
#define QUIET_TIME (2 * LONGEST_PAUSE)
#define POLL_INTERVAL (10 * G_TIME_SPAN_MILLISECOND)

/* The record, which stays locked until this is cleared. */
typedef struct {
  HwFileLock *lock;
  char *path;
  HwJson *features;
  char *program;
  char *release;
} Record;

static void
record_clear (Record *record)
{
  g_free (record->release);
  g_free (record->program);
  hw_json_free (record->features);
  g_free (record->path);
  g_clear_pointer (&record->lock, hw_file_unlock);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Record, record_clear)

static gboolean
record_open (Record *record, const HwHome *home, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *lock_path = NULL, *features = NULL;

  record->path = g_build_filename (home->state_folder, HW_DAEMON_RECORD, NULL);
  lock_path = g_strconcat (record->path, ".lock", NULL);
  record->lock = hw_file_lock (lock_path, error);
  if (record->lock == NULL)
    return FALSE;
  /* One that is missing or damaged is written anew by the next request. */
  g_key_file_load_from_file (file, record->path, G_KEY_FILE_NONE, NULL);
  features = g_key_file_get_string (file, GROUP, "features", NULL);
  record->features = hw_split_items (features);
  record->program = g_key_file_get_string (file, GROUP, "program", NULL);
  record->release = g_key_file_get_string (file, GROUP, "release", NULL);
  return TRUE;
}

/* A daemon that sees the file change starts afresh, so it is written only when it differs. */
static gboolean
record_save (const Record *record, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *features = hw_json_join (record->features, ",");
  g_autofree char *text = NULL, *earlier = NULL;

  if (*features == '\0') {
    g_unlink (record->path);
    return TRUE;
  }
  g_key_file_set_string (file, GROUP, "features", features);
  g_key_file_set_string (file, GROUP, "program", record->program ?: "");
  g_key_file_set_string (file, GROUP, "release", record->release ?: "");
  text = g_key_file_to_data (file, NULL, NULL);
  g_file_get_contents (record->path, &earlier, NULL, NULL);
  if (g_strcmp0 (text, earlier) == 0)
    return TRUE;
  return g_file_set_contents_full (record->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                   error);
}

/* The newest release that has opened the home runs its daemon, since no older one knows the store.
 */
static void
record_choose_program (Record *record)
{
  if (record->program != NULL && g_file_test (record->program, G_FILE_TEST_IS_EXECUTABLE)
      && strverscmp (record->release ?: "", HOWDAH_VERSION) >= 0)
    return;
  g_free (record->program);
  g_free (record->release);
  record->program = hw_layout_find_program ();
  record->release = g_strdup (HOWDAH_VERSION);
}

pid_t
hw_daemon_find_process (const HwHome *home)
{
  g_autofree char *path = g_build_filename (home->state_folder, HW_DAEMON_LOCK, NULL);
  struct flock holder = { .l_type = F_WRLCK };
  int descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0);
  gboolean held;

  if (descriptor < 0)
    return 0;
  held = fcntl (descriptor, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  close (descriptor);
  if (!held)
    return 0;
  return holder.l_pid > 0 ? holder.l_pid : -1;
}

/* This process's own, which holds what `url_env` and its kin name, with no relative path in it. */
static GStrv
make_environment (const HwHome *home)
{
  g_autofree char *config_folder = g_path_get_dirname (home->config_file);
  g_auto (GStrv) folders = g_strsplit (g_getenv ("HOWDAH_PLUGIN_PATH") ?: "", ":", -1);
  g_autofree char *plugin_path = NULL;
  GStrv environment = g_get_environ ();

  for (GStrv folder = folders; *folder != NULL; folder++) {
    g_autofree char *given = *folder;

    *folder = *given != '\0' ? g_canonicalize_filename (given, NULL) : g_strdup ("");
  }
  plugin_path = g_strjoinv (":", folders);
  environment = g_environ_setenv (environment, "HOWDAH_PLUGIN_PATH", plugin_path, TRUE);
  environment = g_environ_setenv (environment, "HOWDAH_CACHE", home->cache_folder, TRUE);
  if (strcmp (config_folder, home->state_folder) == 0)
    environment = g_environ_setenv (environment, "HOWDAH_HOME", home->state_folder, TRUE);
  return environment;
}

/* So that a signal to a client's process group, or the end of its terminal, does not reach it. */
static void
leave_session (G_GNUC_UNUSED gpointer data)
{
  setsid ();
}

/* Returns once it holds its lock, so that nobody starts a second one. */
static gboolean
spawn (const HwHome *home, const char *program, const char *features, GError **error)
{
  const char *argv[] = { program, "daemon", "--features", features, NULL };
  g_autofree char *log_path = g_build_filename (home->state_folder, HW_DAEMON_LOG, NULL);
  g_auto (GStrv) environment = make_environment (home);
  gint64 deadline = g_get_monotonic_time () + START_WAIT;
  int log = g_open (log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  gboolean spawned;
  GPid process;

  if (log < 0)
    return hw_fail_file (error, _ ("cannot create %s"), log_path);
  spawned = g_spawn_async_with_fds ("/", (GStrv) argv, environment, G_SPAWN_STDIN_FROM_DEV_NULL,
                                    leave_session, NULL, &process, -1, log, log, error);
  close (log);
  if (!spawned)
    return FALSE;
  while (hw_daemon_find_process (home) == 0) {
    if (kill (process, 0) != 0 || g_get_monotonic_time () > deadline)
      return hw_fail (error, HW_CODE_UNAVAILABLE,
                      _ ("Mend what that file names, then run `howdah postgres start`."),
                      _ ("Howdah's daemon did not start; %s says why"), log_path);
    g_usleep (POLL_INTERVAL);
  }
  return TRUE;
}

static gboolean
start_recorded (HwServer *server, Record *record, GError **error)
{
  g_autoptr (HwJson) installed = hw_json_new_array ();
  g_autofree char *features = NULL;

  record_choose_program (record);
  if (!record_save (record, error))
    return FALSE;
  if (hw_daemon_find_process (server->home) != 0
      || !hw_profile_check_not_stopped (server->profiles, HW_MANAGED_PROFILE, NULL))
    return TRUE;
  /* A plugin that has been removed must not keep the others from running. */
  for (guint i = 0; i < hw_json_length (record->features); i++) {
    g_autofree char *file = hw_loader_find (hw_json_string_at (record->features, i));

    if (file != NULL)
      hw_json_append_string (installed, hw_json_string_at (record->features, i));
  }
  features = hw_json_join (installed, ",");
  return *features == '\0' || spawn (server->home, record->program, features, error);
}

gboolean
hw_daemon_request (HwPlugin *plugin, GError **error)
{
  HwServer *server = HW_SERVER (plugin->host);
  g_auto (Record) record = { 0 };

  if (server->host.is_daemon)
    return TRUE;
  if (!record_open (&record, server->home, error))
    return FALSE;
  if (!hw_json_contains (record.features, plugin->descriptor.name))
    hw_json_append_string (record.features, plugin->descriptor.name);
  return start_recorded (server, &record, error);
}

void
hw_daemon_review (HwServer *server)
{
  const GPtrArray *plugins = server->registry->plugins;

  for (guint i = 0; i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];
    g_autoptr (GError) error = NULL;
    gboolean has_work = FALSE;

    if (plugin->check_work == NULL)
      continue;
    if (plugin->check_work (plugin, &has_work, &error) && has_work)
      hw_daemon_request (plugin, &error);
    if (error != NULL)
      g_warning (_ ("the work of %s may stop with this process: %s"), plugin->descriptor.name,
                 error->message);
  }
}

gboolean
hw_daemon_ensure (HwServer *server, GError **error)
{
  g_autofree char *path = g_build_filename (server->home->state_folder, HW_DAEMON_RECORD, NULL);
  g_auto (Record) record = { 0 };

  if (server->host.is_daemon || !g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!record_open (&record, server->home, error))
    return FALSE;
  return start_recorded (server, &record, error);
}

void
hw_daemon_follow_server (HwHost *host)
{
  g_autoptr (GError) error = NULL;

  if (!hw_daemon_ensure (HW_SERVER (host), &error))
    g_warning ("%s", error->message);
}

void
hw_daemon_supervise (HwServer *server)
{
  HwDaemonBackoff *backoff = &server->daemon_backoff;
  gint64 begun = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;

  if (server->host.is_daemon || begun < backoff->last_try + backoff->pause
      || hw_daemon_find_process (server->home) != 0)
    return;
  if (!hw_daemon_ensure (server, &error))
    g_warning ("%s", error->message);
  else if (hw_daemon_find_process (server->home) == 0)
    return;
  if (begun > backoff->last_try + QUIET_TIME)
    backoff->pause = 0;
  backoff->pause = CLAMP (backoff->pause * 2, FIRST_PAUSE, LONGEST_PAUSE);
  backoff->last_try = g_get_monotonic_time ();
}

gboolean
hw_daemon_withdraw (HwServer *server, GError **error)
{
  g_auto (Record) record = { 0 };
  g_autoptr (HwJson) before = NULL;

  if (!record_open (&record, server->home, error))
    return FALSE;
  before = g_steal_pointer (&record.features);
  record.features = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (before); i++)
    if (hw_registry_find_plugin (server->registry, hw_json_string_at (before, i)) == NULL)
      hw_json_append_string (record.features, hw_json_string_at (before, i));
  return record_save (&record, error);
}

void
hw_daemon_stop (const HwHome *home)
{
  pid_t process = hw_daemon_find_process (home);
  gint64 deadline = g_get_monotonic_time () + STOP_WAIT;

  if (process <= 0 || kill (process, SIGTERM) != 0)
    return;
  /* One that was suspended would not see the signal. */
  kill (process, SIGCONT);
  while (hw_daemon_find_process (home) == process) {
    if (g_get_monotonic_time () > deadline)
      kill (process, SIGKILL);
    if (g_get_monotonic_time () > deadline + STOP_WAIT)
      return;
    g_usleep (POLL_INTERVAL);
  }
}
