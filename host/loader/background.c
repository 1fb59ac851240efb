/* What runs unasked while the host serves: plugins' services and tasks, and the host's own task. */
#include "loader/background.h"
#include "base/source.h"
#include "loader/registry.h"
#include "postgres/profile.h"

#include <glib/gi18n-lib.h>

typedef struct {
  HwBackground *background;
  const char *lane;
  const char *owner;
  const HwTask *task;
  GSource *timer;
  gboolean running;
} Schedule;

typedef struct {
  HwPlugin *plugin;
  HwServiceStopFunc stop;
} Started;

struct HwBackground {
  HwScheduler *scheduler;
  GMainContext *context;
  GCancellable *cancellable;
  GPtrArray *schedules;
  GArray *started;
};

static void
run_task (gpointer data)
{
  const Schedule *schedule = data;
  const HwTask *task = schedule->task;
  g_autoptr (GError) error = NULL;

  hw_profiles_mark_background_thread (TRUE);
  if (!task->func (task->data, schedule->background->cancellable, &error)
      && !hw_error_is (error, HW_CODE_CANCELLED))
    g_warning (_ ("the task \"%s\" of %s failed: %s"), task->name, schedule->owner,
               error != NULL ? error->message : "?");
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
        hw_scheduler_submit (background->scheduler, schedule->lane, background->cancellable,
                             run_task, end_task, schedule, NULL);
  return G_SOURCE_CONTINUE;
}

static void
free_schedule (gpointer data)
{
  hw_source_clear (&((Schedule *) data)->timer);
  g_free (data);
}

void
hw_background_add_task (HwBackground *background, const char *owner, const char *lane,
                        const HwTask *task)
{
  Schedule *schedule = g_new (Schedule, 1);

  *schedule = (Schedule){ .background = background, .lane = lane, .owner = owner, .task = task };
  schedule->timer = hw_source_start (g_timeout_source_new (task->interval_milliseconds),
                                     background->context, begin_task, schedule);
  if (task->immediate)
    g_source_set_ready_time (schedule->timer, 0);
  g_ptr_array_add (background->schedules, schedule);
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
  for (guint i = 0; i < plugin->tasks->len; i++)
    hw_background_add_task (background, hw_plugin_get_name (plugin), "background tasks",
                            &g_array_index (plugin->tasks, HwTask, i));
  return TRUE;
}

HwBackground *
hw_background_start (const HwRegistry *registry, HwScheduler *scheduler, GMainContext *context,
                     GError **error)
{
  HwBackground *background = g_new0 (HwBackground, 1);
  gboolean started = TRUE;

  background->scheduler = scheduler;
  background->context = context;
  background->cancellable = g_cancellable_new ();
  background->schedules = g_ptr_array_new_with_free_func (free_schedule);
  background->started = g_array_new (FALSE, FALSE, sizeof (Started));

  g_main_context_push_thread_default (context);
  for (guint i = 0; started && i < registry->plugins->len; i++)
    started = start_plugin (background, registry->plugins->pdata[i], error);
  g_main_context_pop_thread_default (context);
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
  g_array_unref (background->started);
  g_ptr_array_unref (background->schedules);
  g_object_unref (background->cancellable);
  g_free (background);
}
