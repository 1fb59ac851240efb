/* Runs blocking work on a bounded pool of threads.
 *
 * A job waits for a place in its lane, holding no worker. So a database that hangs takes up one
 * lane's share of the workers, however many calls are made to it.
 *
 * The threads are not a GThreadPool's, because those cannot be joined: one that is still ending
 * while the process exits races with OpenSSL's own clean-up. */
#include "core/scheduler.h"
#include "core/source.h"

#include <howdah/error.h>

#define MAX_WAITING_PER_LANE 1024
#define MAX_JOBS 8192

typedef struct {
  char *name;
  guint admitted;
  GQueue waiting;
} Lane;

typedef struct {
  GList link; /* in the scheduler's jobs */
  Lane *lane;
  GCancellable *cancellable;
  HwJobFunc work;
  HwJobFunc done;
  gpointer data;
} Job;

struct HwScheduler {
  guint max_workers;
  guint workers_per_lane;
  GPtrArray *threads;
  GQueue jobs;
  gboolean cancelling;
  GSource *finished_signal;

  /* Shared with the workers. */
  GMutex mutex;
  GCond work_arrived;
  guint free_workers;
  gboolean closing;
  GHashTable *lanes;
  GQueue ready;
  GQueue finished;
};

/* The lane's next job goes behind those of other lanes that are ready. */
static void
leave_lane (HwScheduler *scheduler, Lane *lane)
{
  if (!g_queue_is_empty (&lane->waiting))
    g_queue_push_tail (&scheduler->ready, g_queue_pop_head (&lane->waiting));
  else if (--lane->admitted == 0)
    g_hash_table_remove (scheduler->lanes, lane->name);
}

/* Hands back @finished, if there is one, and waits for another. NULL means that it is over. */
static Job *
exchange_job (HwScheduler *scheduler, Job *finished)
{
  Job *next;

  g_mutex_lock (&scheduler->mutex);
  if (finished != NULL) {
    leave_lane (scheduler, finished->lane);
    g_queue_push_tail (&scheduler->finished, finished);
  }
  next = g_queue_pop_head (&scheduler->ready);
  scheduler->free_workers += next == NULL;
  g_mutex_unlock (&scheduler->mutex);
  if (finished != NULL)
    g_source_set_ready_time (scheduler->finished_signal, 0);
  if (next != NULL)
    return next;

  g_mutex_lock (&scheduler->mutex);
  while ((next = g_queue_pop_head (&scheduler->ready)) == NULL && !scheduler->closing)
    g_cond_wait (&scheduler->work_arrived, &scheduler->mutex);
  scheduler->free_workers--;
  g_mutex_unlock (&scheduler->mutex);
  return next;
}

static gpointer
work_until_closed (gpointer scheduler)
{
  for (Job *job = NULL; (job = exchange_job (scheduler, job)) != NULL;)
    job->work (job->data);
  return NULL;
}

static gboolean
collect_finished (gpointer data)
{
  HwScheduler *scheduler = data;
  GQueue finished;

  g_mutex_lock (&scheduler->mutex);
  finished = scheduler->finished;
  g_queue_init (&scheduler->finished);
  g_mutex_unlock (&scheduler->mutex);

  for (Job *job; (job = g_queue_pop_head (&finished)) != NULL; g_free (job)) {
    g_queue_unlink (&scheduler->jobs, &job->link);
    job->done (job->data);
    g_clear_object (&job->cancellable);
  }
  return G_SOURCE_CONTINUE;
}

static void
free_lane (gpointer data)
{
  g_free (((Lane *) data)->name);
  g_free (data);
}

HwScheduler *
hw_scheduler_new (GMainContext *context, guint workers, guint workers_per_lane)
{
  HwScheduler *scheduler = g_new0 (HwScheduler, 1);

  scheduler->max_workers = workers;
  scheduler->workers_per_lane = workers_per_lane;
  scheduler->threads = g_ptr_array_new ();
  scheduler->finished_signal = hw_source_new_signal (context, collect_finished, scheduler);
  scheduler->lanes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_lane);
  g_mutex_init (&scheduler->mutex);
  g_cond_init (&scheduler->work_arrived);
  return scheduler;
}

void
hw_scheduler_free (HwScheduler *scheduler)
{
  g_warn_if_fail (hw_scheduler_is_idle (scheduler));

  g_mutex_lock (&scheduler->mutex);
  scheduler->closing = TRUE;
  g_cond_broadcast (&scheduler->work_arrived);
  g_mutex_unlock (&scheduler->mutex);
  for (guint i = 0; i < scheduler->threads->len; i++)
    g_thread_join (scheduler->threads->pdata[i]);

  g_ptr_array_unref (scheduler->threads);
  hw_source_clear (&scheduler->finished_signal);
  g_hash_table_unref (scheduler->lanes);
  g_cond_clear (&scheduler->work_arrived);
  g_mutex_clear (&scheduler->mutex);
  g_free (scheduler);
}

/* Returns whether a worker is wanted for the job now. */
static gboolean
enter_lane (HwScheduler *scheduler, Job *job, const char *name)
{
  if ((job->lane = g_hash_table_lookup (scheduler->lanes, name)) == NULL) {
    job->lane = g_new0 (Lane, 1);
    job->lane->name = g_strdup (name);
    g_hash_table_insert (scheduler->lanes, job->lane->name, job->lane);
  }
  if (job->lane->admitted == scheduler->workers_per_lane) {
    g_queue_push_tail (&job->lane->waiting, job);
    return FALSE;
  }
  job->lane->admitted++;
  g_queue_push_tail (&scheduler->ready, job);
  return TRUE;
}

static gboolean
is_full (HwScheduler *scheduler, const char *lane_name)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&scheduler->mutex);
  const Lane *lane = g_hash_table_lookup (scheduler->lanes, lane_name);

  return scheduler->jobs.length >= MAX_JOBS
         || (lane != NULL && lane->waiting.length >= MAX_WAITING_PER_LANE);
}

gboolean
hw_scheduler_submit (HwScheduler *scheduler, const char *lane, GCancellable *cancellable,
                     HwJobFunc work, HwJobFunc done, gpointer data, GError **error)
{
  gboolean wants_worker, none_free;
  Job *job;

  if (is_full (scheduler, lane))
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly, with fewer calls at once.",
                    "too many calls are waiting");
  job = g_new (Job, 1);
  *job = (Job){
    { .data = job }, NULL, cancellable != NULL ? g_object_ref (cancellable) : NULL, work, done, data
  };
  g_queue_push_tail_link (&scheduler->jobs, &job->link);
  if (scheduler->cancelling)
    g_cancellable_cancel (cancellable);

  g_mutex_lock (&scheduler->mutex);
  wants_worker = enter_lane (scheduler, job, lane);
  none_free = scheduler->ready.length > scheduler->free_workers;
  g_mutex_unlock (&scheduler->mutex);

  if (wants_worker && none_free && scheduler->threads->len < scheduler->max_workers)
    g_ptr_array_add (scheduler->threads, g_thread_new ("worker", work_until_closed, scheduler));
  else if (wants_worker)
    g_cond_signal (&scheduler->work_arrived);
  return TRUE;
}

gboolean
hw_scheduler_is_idle (const HwScheduler *scheduler)
{
  return scheduler->jobs.length == 0;
}

void
hw_scheduler_cancel_all (HwScheduler *scheduler)
{
  scheduler->cancelling = TRUE;
  for (GList *link = scheduler->jobs.head; link != NULL; link = link->next)
    g_cancellable_cancel (((Job *) link->data)->cancellable);
}
