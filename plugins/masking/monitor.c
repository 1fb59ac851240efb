/* The two threads that keep masks current while a process serves. They are not workers, which may
 * all be busy, and they are two so that no slow database delays a new mask. */
#include "masking.h"

#include <glib/gi18n-lib.h>

#define TICK (200 * G_TIME_SPAN_MILLISECOND)
#define LISTING_INTERVAL (10 * G_TIME_SPAN_SECOND)
/* How long the start waits for the first round, so that what is renamed next has been seen. */
#define FIRST_ROUND_TIMEOUT (3 * G_TIME_SPAN_SECOND)

struct Monitor {
  Masking *masking;
  char *only_project_id;
  GCancellable *cancellable;
  GThread *reloader;
  GThread *refresher;

  GMutex mutex;
  GCond changed;
  gboolean first_round_done;
};

/* Returns FALSE when it is time to end. */
static gboolean
wait_a_tick (Monitor *monitor)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&monitor->mutex);

  if (!g_cancellable_is_cancelled (monitor->cancellable))
    g_cond_wait_until (&monitor->changed, &monitor->mutex, g_get_monotonic_time () + TICK);
  return !g_cancellable_is_cancelled (monitor->cancellable);
}

static gpointer
run_reloader (gpointer data)
{
  Monitor *monitor = data;

  while (wait_a_tick (monitor))
    reloader_check (monitor->masking->reloader);
  return NULL;
}

/* A read-only process refreshes too, since that changes nothing in a database. */
static GPtrArray *
list_within_reach (Monitor *monitor, GError **error)
{
  HwHost *host = monitor->masking->host;
  GPtrArray *projects;
  HwProject *only;

  if (monitor->only_project_id == NULL)
    return hw_host_list_projects (host, NULL, G_MAXINT, monitor->cancellable, error);
  only = hw_host_read_project (host, monitor->only_project_id, monitor->cancellable, error);
  if (only == NULL)
    return NULL;
  projects = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_project_unref);
  g_ptr_array_add (projects, only);
  return projects;
}

static gboolean
has_database (const HwProject *project)
{
  HwProjectState state = hw_project_get_state (project);

  return state == HW_PROJECT_READY || state == HW_PROJECT_READ_ONLY || state == HW_PROJECT_SYNCING;
}

/* Unless the patterns are @fresh, it refreshes one project to a tick, however many there are. */
static void
refresh_projects (Monitor *monitor, const GPtrArray *projects, gboolean fresh)
{
  for (guint i = 0; i < projects->len && !g_cancellable_is_cancelled (monitor->cancellable); i++) {
    const HwProject *project = projects->pdata[i];
    ProjectMasks *masks = masking_find_project (monitor->masking, hw_project_get_id (project));

    if (!has_database (project))
      continue;
    if (refresh_if_idle (masks, monitor->cancellable) && !fresh)
      wait_a_tick (monitor);
  }
}

static void
end_round (Monitor *monitor)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&monitor->mutex);

  if (!monitor->first_round_done)
    g_cond_broadcast (&monitor->changed);
  monitor->first_round_done = TRUE;
}

static gpointer
run_refresher (gpointer data)
{
  Monitor *monitor = data;
  g_autoptr (GPtrArray) known = NULL, projects = NULL;
  gboolean failing = FALSE;
  gint64 list_at = 0;

  do {
    GPtrArray *patterns = masking_ref_patterns (monitor->masking);
    gboolean has_patterns = patterns->len > 0;
    gboolean fresh = patterns != known;

    g_clear_pointer (&known, g_ptr_array_unref);
    known = patterns;
    if (has_patterns && (fresh || g_get_monotonic_time () >= list_at)) {
      g_autoptr (GError) error = NULL;

      g_clear_pointer (&projects, g_ptr_array_unref);
      projects = list_within_reach (monitor, &error);
      list_at = g_get_monotonic_time () + LISTING_INTERVAL;
      if (error != NULL && !failing && !hw_error_is (error, HW_CODE_CANCELLED))
        g_warning (_ ("the projects with masks could not be listed: %s"), error->message);
      failing = error != NULL;
    }
    if (projects != NULL)
      refresh_projects (monitor, projects, fresh);
    end_round (monitor);
  } while (wait_a_tick (monitor));
  return NULL;
}

Monitor *
monitor_start (Masking *masking, const char *only_project_id)
{
  Monitor *monitor = g_new0 (Monitor, 1);
  gint64 deadline = g_get_monotonic_time () + FIRST_ROUND_TIMEOUT;

  monitor->masking = masking;
  monitor->only_project_id = g_strdup (only_project_id);
  monitor->cancellable = g_cancellable_new ();
  g_mutex_init (&monitor->mutex);
  g_cond_init (&monitor->changed);
  monitor->reloader = g_thread_new ("mask patterns", run_reloader, monitor);
  monitor->refresher = g_thread_new ("mask refreshes", run_refresher, monitor);

  g_mutex_lock (&monitor->mutex);
  while (!monitor->first_round_done
         && g_cond_wait_until (&monitor->changed, &monitor->mutex, deadline))
    continue;
  g_mutex_unlock (&monitor->mutex);
  return monitor;
}

void
monitor_free (Monitor *monitor)
{
  g_mutex_lock (&monitor->mutex);
  g_cancellable_cancel (monitor->cancellable);
  g_cond_broadcast (&monitor->changed);
  g_mutex_unlock (&monitor->mutex);
  g_thread_join (monitor->reloader);
  g_thread_join (monitor->refresher);
  g_object_unref (monitor->cancellable);
  g_cond_clear (&monitor->changed);
  g_mutex_clear (&monitor->mutex);
  g_free (monitor->only_project_id);
  g_free (monitor);
}
