/* What runs unasked while the host serves: plugins' services and tasks, and housekeeping. */
#include "loader/background.h"
#include "app/daemon.h"
#include "base/source.h"
#include "loader/registry.h"
#include "postgres/profile.h"
#include "store/directory.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

#define SUPERVISION_MILLISECONDS 1000
#define TRIM_MILLISECONDS 10000
#define IDLE_CONNECTION_SECONDS 30

typedef struct {
  HwBackground *background;
  HwJobFunc run;
  const char *lane;
  HwPlugin *plugin; /* NULL, like the task, for the host's own */
  const HwTask *task;
  GSource *timer;
  gboolean running;
} Schedule;

typedef struct {
  HwPlugin *plugin;
  HwServiceStopFunc stop;
} Started;

struct HwBackground {
  HwServer *server;
  GCancellable *cancellable;
  GPtrArray *schedules;
  GArray *started;
  GSource *trim_timer;
  HwDaemonBackoff daemon_backoff;
};

static void
run_task (gpointer data)
{
  Schedule *schedule = data;
  g_autoptr (GError) error = NULL;

  if (!schedule->task->func (schedule->task->data, schedule->background->cancellable, &error)
      && !hw_error_is (error, HW_CODE_CANCELLED))
    g_warning (_ ("the task \"%s\" of %s failed: %s"), schedule->task->name,
               hw_plugin_get_name (schedule->plugin), error != NULL ? error->message : "?");
}

static void
supervise (gpointer data)
{
  HwBackground *background = ((Schedule *) data)->background;

  hw_profiles_supervise (background->server->profiles, background->cancellable);
  if (!g_cancellable_is_cancelled (background->cancellable))
    hw_daemon_supervise (background->server, &background->daemon_backoff);
}

static void
run_unasked (gpointer data)
{
  hw_profiles_mark_background_thread (TRUE);
  ((Schedule *) data)->run (data);
  hw_profiles_mark_background_thread (FALSE);
}

static void
end_task (gpointer data)
{
  ((Schedule *) data)->running = FALSE;
}

static gboolean
begin_task (gpointer data)
{
  Schedule *schedule = data;
  HwBackground *background = schedule->background;

  if (!schedule->running && !g_cancellable_is_cancelled (background->cancellable))
    schedule->running =
        hw_scheduler_submit (background->server->scheduler, schedule->lane, background->cancellable,
                             run_unasked, end_task, schedule, NULL);
  return G_SOURCE_CONTINUE;
}

static void
free_schedule (gpointer data)
{
  hw_source_clear (&((Schedule *) data)->timer);
  g_free (data);
}

static Schedule *
add_schedule (HwBackground *background, guint interval_milliseconds, HwJobFunc run)
{
  Schedule *schedule = g_new0 (Schedule, 1);

  schedule->background = background;
  schedule->run = run;
  schedule->lane = "background tasks";
  schedule->timer = hw_source_start (g_timeout_source_new (interval_milliseconds),
                                     background->server->context, begin_task, schedule);
  g_ptr_array_add (background->schedules, schedule);
  return schedule;
}

static gboolean
start_plugin (HwBackground *background, HwPlugin *plugin, GError **error)
{
  for (guint i = 0; i < plugin->services->len; i++) {
    const HwService *service = &g_array_index (plugin->services, HwService, i);
    Started started = { plugin, service->stop };
    g_autoptr (GError) failure = NULL;

    if (!service->start (plugin, &failure))
      return hw_fail (error, "PLUGIN_INVALID", hw_error_get_hint (failure),
                      _ ("%s: the service \"%s\" did not start: %s"), plugin->path, service->name,
                      failure != NULL ? failure->message : "?");
    g_array_prepend_val (background->started, started);
  }
  for (guint i = 0; i < plugin->tasks->len; i++) {
    const HwTask *task = &g_array_index (plugin->tasks, HwTask, i);
    Schedule *schedule = add_schedule (background, task->interval_milliseconds, run_task);

    schedule->plugin = plugin;
    schedule->task = task;
    if (task->immediate)
      g_source_set_ready_time (schedule->timer, 0);
  }
  return TRUE;
}

/* Closing a connection never blocks, so this needs no worker. */
static gboolean
trim_pools (gpointer data)
{
  HwServer *server = data;

  hw_directory_trim (server->directory, IDLE_CONNECTION_SECONDS);
  hw_store_trim (server->store, IDLE_CONNECTION_SECONDS);
  return G_SOURCE_CONTINUE;
}

HwBackground *
hw_background_start (HwServer *server, GError **error)
{
  HwBackground *background = g_new0 (HwBackground, 1);
  gboolean started = TRUE;

  server->host.serving_since = g_get_real_time ();
  background->server = server;
  background->cancellable = g_cancellable_new ();
  background->schedules = g_ptr_array_new_with_free_func (free_schedule);
  background->started = g_array_new (FALSE, FALSE, sizeof (Started));
  background->trim_timer = hw_source_start (g_timeout_source_new (TRIM_MILLISECONDS),
                                            server->context, trim_pools, server);

  /* In a lane of its own, since the tasks may all be waiting for the server that it would start. */
  add_schedule (background, SUPERVISION_MILLISECONDS, supervise)->lane = "supervision";

  g_main_context_push_thread_default (server->context);
  for (guint i = 0; started && i < server->registry->plugins->len; i++)
    started = start_plugin (background, server->registry->plugins->pdata[i], error);
  g_main_context_pop_thread_default (server->context);
  if (!started)
    g_clear_pointer (&background, hw_background_free);
  return background;
}

void
hw_background_wind_down (HwBackground *background)
{
  g_cancellable_cancel (background->cancellable);
}

void
hw_background_free (HwBackground *background)
{
  for (guint i = 0; i < background->started->len; i++) {
    const Started *started = &g_array_index (background->started, Started, i);

    started->stop (started->plugin);
  }
  hw_source_clear (&background->trim_timer);
  g_array_unref (background->started);
  g_ptr_array_unref (background->schedules);
  g_object_unref (background->cancellable);
  g_free (background);
}
