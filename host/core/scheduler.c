/* Runs blocking work on a bounded pool of threads.
 *
 * A job waits for a place in its lane, holding no worker. So a database that hangs
 * takes up one lane's share of the workers, however many calls are made to it. */
#include "core/scheduler.h"
#include "core/source.h"

#include <howdah/error.h>

#define MAX_WAITING_PER_LANE 1024
#define MAX_JOBS 8192

typedef struct {
  char *name;
  guint running;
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
  GThreadPool *workers;
  guint workers_per_lane;
  GMutex lanes_mutex;
  GHashTable *lanes;
  GQueue jobs;
  gboolean cancelling;
  GAsyncQueue *finished;
  GSource *finished_signal;
};

/* Returns the next job of @lane, or else gives up the worker's place in it. */
static Job *
take_next (HwScheduler *scheduler, Lane *lane)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&scheduler->lanes_mutex);
  Job *next = g_queue_pop_head (&lane->waiting);

  /* While lanes are waiting for workers, this one must queue behind them. */
  if (next != NULL && g_thread_pool_unprocessed (scheduler->workers) > 0)
    g_thread_pool_push (scheduler->workers, g_steal_pointer (&next), NULL);
  else if (next == NULL && --lane->running == 0)
    g_hash_table_remove (scheduler->lanes, lane->name);
  return next;
}

/* Going straight on to the next job spares each a sleep and a wake-up. */
static void
run_jobs (gpointer first, gpointer data)
{
  HwScheduler *scheduler = data;

  for (Job *job = first, *next; job != NULL; job = next) {
    job->work (job->data);
    next = take_next (scheduler, job->lane);
    g_async_queue_push (scheduler->finished, job);
    g_source_set_ready_time (scheduler->finished_signal, 0);
  }
}

static gboolean
collect_finished (gpointer data)
{
  HwScheduler *scheduler = data;

  /* Only those that are here now, so that busy workers cannot starve the other sources. */
  for (int count = g_async_queue_length (scheduler->finished); count > 0; count--) {
    Job *job = g_async_queue_pop (scheduler->finished);

    g_queue_unlink (&scheduler->jobs, &job->link);
    job->done (job->data);
    g_clear_object (&job->cancellable);
    g_free (job);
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

  scheduler->workers = g_thread_pool_new (run_jobs, scheduler, (int) workers, FALSE, NULL);
  scheduler->workers_per_lane = workers_per_lane;
  scheduler->lanes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_lane);
  g_mutex_init (&scheduler->lanes_mutex);
  scheduler->finished = g_async_queue_new ();
  scheduler->finished_signal = hw_source_new_signal (context, collect_finished, scheduler);
  return scheduler;
}

void
hw_scheduler_free (HwScheduler *scheduler)
{
  g_warn_if_fail (hw_scheduler_is_idle (scheduler));

  g_thread_pool_free (scheduler->workers, FALSE, TRUE);
  hw_source_clear (&scheduler->finished_signal);
  g_async_queue_unref (scheduler->finished);
  g_hash_table_unref (scheduler->lanes);
  g_mutex_clear (&scheduler->lanes_mutex);
  g_free (scheduler);
}

gboolean
hw_scheduler_submit (HwScheduler *scheduler, const char *lane_name, GCancellable *cancellable,
                     HwJobFunc work, HwJobFunc done, gpointer data, GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&scheduler->lanes_mutex);
  Lane *lane = g_hash_table_lookup (scheduler->lanes, lane_name);
  Job *job;

  if (scheduler->jobs.length >= MAX_JOBS
      || (lane != NULL && lane->waiting.length >= MAX_WAITING_PER_LANE))
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly, with fewer calls at once.",
                    "too many calls are waiting");
  if (lane == NULL) {
    lane = g_new0 (Lane, 1);
    lane->name = g_strdup (lane_name);
    g_hash_table_insert (scheduler->lanes, lane->name, lane);
  }

  job = g_new (Job, 1);
  *job = (Job){
    { .data = job }, lane, cancellable != NULL ? g_object_ref (cancellable) : NULL, work, done, data
  };
  g_queue_push_tail_link (&scheduler->jobs, &job->link);
  if (scheduler->cancelling)
    g_cancellable_cancel (cancellable);
  if (lane->running < scheduler->workers_per_lane) {
    lane->running++;
    g_thread_pool_push (scheduler->workers, job, NULL);
  } else {
    g_queue_push_tail (&lane->waiting, job);
  }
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
