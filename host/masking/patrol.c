/* The two threads that keep masks current while a process serves. They are not workers, which may
 * all be busy, and they are two so that no slow database delays a new mask. */
#include "masking/internal.h"
#include "store/directory.h"
#include "store/projects.h"

#include <glib/gi18n-lib.h>

#define TICK (200 * G_TIME_SPAN_MILLISECOND)
#define LISTING_INTERVAL (10 * G_TIME_SPAN_SECOND)
/* How long the start waits for the first round, so that what is renamed next has been seen. */
#define PATIENCE (3 * G_TIME_SPAN_SECOND)

struct HwPatrol {
  HwMasking *masking;
  GCancellable *cancellable;
  GThread *reloader;
  GThread *surveyor;

  GMutex mutex;
  GCond changed;
  gboolean has_been_round;
};

/* Returns FALSE when it is time to end. */
static gboolean
wait_a_tick (HwPatrol *patrol)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&patrol->mutex);

  if (!g_cancellable_is_cancelled (patrol->cancellable))
    g_cond_wait_until (&patrol->changed, &patrol->mutex, g_get_monotonic_time () + TICK);
  return !g_cancellable_is_cancelled (patrol->cancellable);
}

static gpointer
reload (gpointer data)
{
  HwPatrol *patrol = data;

  while (wait_a_tick (patrol))
    hw_reloader_check (patrol->masking->reloader);
  return NULL;
}

/* A read-only process surveys too, since that changes nothing in a database. */
static GPtrArray *
list_within_reach (HwPatrol *patrol, GError **error)
{
  HwServer *server = patrol->masking->server;
  GPtrArray *projects;
  HwProject *only;

  if (server->host.only_project_id == NULL)
    return hw_projects_list (&server->host, NULL, NULL, G_MAXINT, patrol->cancellable, error);
  only = hw_directory_find_project (server->directory, server->host.only_project_id,
                                    HW_LOOKUP_CURRENT, patrol->cancellable, error);
  if (only == NULL)
    return NULL;
  projects = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_project_unref);
  g_ptr_array_add (projects, only);
  return projects;
}

static gboolean
has_database (const HwProject *project)
{
  return g_strv_contains ((const char *const[]){ "ready", "read_only", "syncing", NULL },
                          hw_project_get_status (project));
}

/* Unless the patterns are @fresh, it surveys one project to a tick, however many there are. */
static void
go_round (HwPatrol *patrol, const GPtrArray *projects, gboolean fresh)
{
  for (guint i = 0; i < projects->len && !g_cancellable_is_cancelled (patrol->cancellable); i++) {
    const HwProject *project = projects->pdata[i];

    if (has_database (project)
        && hw_guard_patrol (hw_masking_find_guard (patrol->masking, project), patrol->cancellable)
        && !fresh)
      wait_a_tick (patrol);
  }
}

static void
announce_round (HwPatrol *patrol)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&patrol->mutex);

  if (!patrol->has_been_round)
    g_cond_broadcast (&patrol->changed);
  patrol->has_been_round = TRUE;
}

static gpointer
survey (gpointer data)
{
  HwPatrol *patrol = data;
  g_autoptr (GPtrArray) known = NULL, projects = NULL;
  gboolean failing = FALSE;
  gint64 list_at = 0;

  do {
    GPtrArray *patterns = hw_masking_ref_patterns (patrol->masking);
    gboolean fresh = patterns != known;

    g_clear_pointer (&known, g_ptr_array_unref);
    known = patterns;
    if (hw_masking_has_patterns (patrol->masking)
        && (fresh || g_get_monotonic_time () >= list_at)) {
      g_autoptr (GError) error = NULL;

      g_clear_pointer (&projects, g_ptr_array_unref);
      projects = list_within_reach (patrol, &error);
      list_at = g_get_monotonic_time () + LISTING_INTERVAL;
      if (error != NULL && !failing && !hw_error_is (error, HW_CODE_CANCELLED))
        g_warning (_ ("the projects with masks could not be listed: %s"), error->message);
      failing = error != NULL;
    }
    if (projects != NULL)
      go_round (patrol, projects, fresh);
    announce_round (patrol);
  } while (wait_a_tick (patrol));
  return NULL;
}

HwPatrol *
hw_patrol_start (HwMasking *masking)
{
  HwPatrol *patrol = g_new0 (HwPatrol, 1);
  gint64 deadline = g_get_monotonic_time () + PATIENCE;

  patrol->masking = masking;
  patrol->cancellable = g_cancellable_new ();
  g_mutex_init (&patrol->mutex);
  g_cond_init (&patrol->changed);
  patrol->reloader = g_thread_new ("mask patterns", reload, patrol);
  patrol->surveyor = g_thread_new ("mask surveys", survey, patrol);

  g_mutex_lock (&patrol->mutex);
  while (!patrol->has_been_round && g_cond_wait_until (&patrol->changed, &patrol->mutex, deadline))
    continue;
  g_mutex_unlock (&patrol->mutex);
  return patrol;
}

void
hw_patrol_free (HwPatrol *patrol)
{
  g_mutex_lock (&patrol->mutex);
  g_cancellable_cancel (patrol->cancellable);
  g_cond_broadcast (&patrol->changed);
  g_mutex_unlock (&patrol->mutex);
  g_thread_join (patrol->reloader);
  g_thread_join (patrol->surveyor);
  g_object_unref (patrol->cancellable);
  g_cond_clear (&patrol->changed);
  g_mutex_clear (&patrol->mutex);
  g_free (patrol);
}
