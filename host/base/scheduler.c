/* Runs blocking work on a bounded pool of threads.
 *
 * A job waits for a place in its lane, holding no worker. So a database that hangs takes up one
 * lane's share of the workers, however many calls are made to it.
 *
 * A lane has few places, since that is fastest for short jobs. A job that turns out to be slow
 * steps aside: it goes on running, but in one of the places for slow jobs, and the next job gets
 * its place in the lane. Those places are bounded too. So that a crowd of slow jobs cannot fill the
 * lane behind them, a job that is like a slow one enters it only if it could step aside in turn.
 *
 * The threads are not a GThreadPool's, because those cannot be joined: one that is still ending
 * while the process exits races with OpenSSL's own clean-up. */
#include "base/scheduler.h"
#include "base/source.h"

#include <howdah/error.h>

#define MAX_WAITING_PER_LANE 1024
#define MAX_JOBS 8192
#define SLOW_AFTER (100 * G_TIME_SPAN_MILLISECOND)
#define REVIEW_INTERVAL (25 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  char *name;
  GQueue waiting;
  GQueue admitted; /* ready or running */
  guint aside;     /* how many of those are */
} Lane;

typedef struct {
  GList link;      /* in the scheduler's jobs */
  GList lane_link; /* in its lane's waiting, and then admitted */
  Lane *lane;
  HwJobKind kind;
  gint64 slow_at; /* G_MAXINT64 until it runs */
  gboolean aside;
  GCancellable *cancellable;
  HwJobFunc work;
  HwJobFunc done;
  gpointer data;
} Job;

typedef enum {
  UNLIKE,
  SAME_ACTION,
  SAME_SUBJECT,
} Likeness;

struct HwScheduler {
  HwSchedulerLimits limits;
  GQueue jobs;
  gboolean cancelling;
  GSource *finished_signal;
  GSource *review_signal;
  gboolean review_due;

  /* Shared with the workers. */
  GMutex mutex;
  GCond work_arrived;
  GPtrArray *threads;
  guint running;
  guint aside; /* how many of those are, and do not count as workers */
  gboolean closing;
  GHashTable *lanes;
  GQueue ready;
  GQueue finished;
};

/* All that follows, up to exchange_job(), needs the lock. */

/* Whether @count more of the lane's jobs could be aside. A lane takes no more places than it
 * leaves, so the last to need some still finds them. */
static gboolean
has_room_aside (const HwScheduler *scheduler, const Lane *lane, guint count)
{
  guint taken = lane->aside + count;

  return taken <= scheduler->limits.slow_per_lane
         && taken + scheduler->aside + count <= scheduler->limits.slow;
}

static guint
count_free_places (const HwScheduler *scheduler, const Lane *lane)
{
  return scheduler->limits.workers_per_lane - (lane->admitted.length - lane->aside);
}

static void
move_slow_jobs_aside (HwScheduler *scheduler, Lane *lane, gint64 now)
{
  for (GList *link = lane->admitted.head; link != NULL; link = link->next) {
    Job *job = link->data;

    if (!job->aside && now >= job->slow_at && has_room_aside (scheduler, lane, 1)) {
      job->aside = TRUE;
      lane->aside++;
      scheduler->aside++;
    }
  }
}

static Likeness
compare_with_slow_jobs (const Job *job, gint64 now)
{
  Likeness likeness = UNLIKE;

  if (job->kind.action == 0)
    return UNLIKE;
  for (GList *link = job->lane->admitted.head; link != NULL; link = link->next) {
    const Job *other = link->data;

    if (now < other->slow_at || other->kind.action != job->kind.action)
      continue;
    if (other->kind.subject == job->kind.subject)
      return SAME_SUBJECT;
    likeness = SAME_ACTION;
  }
  return likeness;
}

/* A slow job that cannot step aside keeps its place. So the more a job is like a slow one, the more
 * it leaves to others, though a lane can always run as many jobs as it has places. */
static gboolean
may_enter_lane (const HwScheduler *scheduler, const Job *job, gint64 now)
{
  const Lane *lane = job->lane;
  guint places = scheduler->limits.workers_per_lane;
  gboolean leaves_a_place = places == 1 || count_free_places (scheduler, lane) > 1;

  if (lane->admitted.length < places)
    return TRUE;
  switch (compare_with_slow_jobs (job, now)) {
  case SAME_SUBJECT:
    return leaves_a_place && has_room_aside (scheduler, lane, places);
  case SAME_ACTION:
    return leaves_a_place || has_room_aside (scheduler, lane, 1);
  default:
    return TRUE;
  }
}

static void
advance_lane (HwScheduler *scheduler, Lane *lane)
{
  gint64 now = g_get_monotonic_time ();
  GList *link = lane->waiting.head;

  move_slow_jobs_aside (scheduler, lane, now);
  while (link != NULL && count_free_places (scheduler, lane) > 0) {
    Job *job = link->data;

    link = link->next;
    if (!may_enter_lane (scheduler, job, now))
      continue;
    g_queue_unlink (&lane->waiting, &job->lane_link);
    g_queue_push_tail_link (&lane->admitted, &job->lane_link);
    g_queue_push_tail (&scheduler->ready, job);
  }
}

static void
leave_lane (HwScheduler *scheduler, Job *job)
{
  Lane *lane = job->lane;

  g_queue_unlink (&lane->admitted, &job->lane_link);
  scheduler->running--;
  if (job->aside) {
    lane->aside--;
    scheduler->aside--;
  }
  if (!g_queue_is_empty (&lane->waiting))
    advance_lane (scheduler, lane);
  else if (g_queue_is_empty (&lane->admitted))
    g_hash_table_remove (scheduler->lanes, lane->name);
}

static guint
count_startable (const HwScheduler *scheduler)
{
  guint free_workers = scheduler->limits.workers - (scheduler->running - scheduler->aside);

  return MIN (scheduler->ready.length, free_workers);
}

static Job *
take_job (HwScheduler *scheduler)
{
  Job *job;

  if (count_startable (scheduler) == 0)
    return NULL;
  job = g_queue_pop_head (&scheduler->ready);
  job->slow_at = g_get_monotonic_time () + SLOW_AFTER;
  scheduler->running++;
  return job;
}

static gpointer work_until_closed (gpointer scheduler);

/* Sees to it that there is a thread for each job that can start, and returns whether any can. */
static gboolean
provide_threads (HwScheduler *scheduler)
{
  guint startable = count_startable (scheduler);

  while (scheduler->threads->len < scheduler->running + startable)
    g_ptr_array_add (scheduler->threads, g_thread_new ("worker", work_until_closed, scheduler));
  return startable > 0;
}

/* Gives up the lock. One thread is woken, and each wakes the next while there is more to start. */
static void
unlock_and_wake (HwScheduler *scheduler)
{
  gboolean has_work = provide_threads (scheduler);

  g_mutex_unlock (&scheduler->mutex);
  if (has_work)
    g_cond_signal (&scheduler->work_arrived);
}

/* Hands back @finished, and returns the next job if there is one already. */
static Job *
exchange_job (HwScheduler *scheduler, Job *finished)
{
  Job *next;

  g_mutex_lock (&scheduler->mutex);
  leave_lane (scheduler, finished);
  g_queue_push_tail (&scheduler->finished, finished);
  next = take_job (scheduler);
  unlock_and_wake (scheduler);
  g_source_set_ready_time (scheduler->finished_signal, 0);
  return next;
}

/* NULL means that it is over. */
static Job *
await_job (HwScheduler *scheduler)
{
  Job *job;

  g_mutex_lock (&scheduler->mutex);
  while (count_startable (scheduler) == 0 && !scheduler->closing)
    g_cond_wait (&scheduler->work_arrived, &scheduler->mutex);
  job = take_job (scheduler);
  unlock_and_wake (scheduler);
  return job;
}

static gpointer
work_until_closed (gpointer scheduler)
{
  Job *job = await_job (scheduler);

  while (job != NULL) {
    job->work (job->data);
    job = exchange_job (scheduler, job) ?: await_job (scheduler);
  }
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

  while (!g_queue_is_empty (&finished)) {
    g_autofree Job *job = g_queue_pop_head (&finished);

    g_queue_unlink (&scheduler->jobs, &job->link);
    job->done (job->data);
    g_clear_object (&job->cancellable);
  }
  return G_SOURCE_CONTINUE;
}

static void
plan_review (HwScheduler *scheduler)
{
  if (scheduler->review_due || scheduler->limits.slow_per_lane == 0)
    return;
  scheduler->review_due = TRUE;
  g_source_set_ready_time (scheduler->review_signal, g_get_monotonic_time () + REVIEW_INTERVAL);
}

/* A job turns slow by time alone, so while any waits, the lanes are looked at again and again. */
static gboolean
review_lanes (gpointer data)
{
  HwScheduler *scheduler = data;
  gboolean any_waits = FALSE;
  GHashTableIter lanes;
  gpointer value;

  g_mutex_lock (&scheduler->mutex);
  g_hash_table_iter_init (&lanes, scheduler->lanes);
  while (g_hash_table_iter_next (&lanes, NULL, &value)) {
    Lane *lane = value;

    advance_lane (scheduler, lane);
    any_waits |= !g_queue_is_empty (&lane->waiting);
  }
  any_waits |= !g_queue_is_empty (&scheduler->ready);
  unlock_and_wake (scheduler);

  scheduler->review_due = FALSE;
  if (any_waits)
    plan_review (scheduler);
  return G_SOURCE_CONTINUE;
}

static void
free_lane (gpointer data)
{
  g_free (((Lane *) data)->name);
  g_free (data);
}

HwScheduler *
hw_scheduler_new (GMainContext *context, HwSchedulerLimits limits)
{
  HwScheduler *scheduler = g_new0 (HwScheduler, 1);

  scheduler->limits = limits;
  scheduler->threads = g_ptr_array_new ();
  scheduler->finished_signal = hw_source_new_signal (context, collect_finished, scheduler);
  scheduler->review_signal = hw_source_new_signal (context, review_lanes, scheduler);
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
  hw_source_clear (&scheduler->review_signal);
  g_hash_table_unref (scheduler->lanes);
  g_cond_clear (&scheduler->work_arrived);
  g_mutex_clear (&scheduler->mutex);
  g_free (scheduler);
}

/* Returns whether the job has to wait, for its lane or for a worker. */
static gboolean
join_lane (HwScheduler *scheduler, Job *job, const char *name)
{
  Lane *lane = g_hash_table_lookup (scheduler->lanes, name);

  if (lane == NULL) {
    lane = g_new0 (Lane, 1);
    lane->name = g_strdup (name);
    g_hash_table_insert (scheduler->lanes, lane->name, lane);
  }
  job->lane = lane;
  g_queue_push_tail_link (&lane->waiting, &job->lane_link);
  advance_lane (scheduler, lane);
  return !g_queue_is_empty (&lane->waiting)
         || scheduler->ready.length > count_startable (scheduler);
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
hw_scheduler_submit_kind (HwScheduler *scheduler, const char *lane, HwJobKind kind,
                          GCancellable *cancellable, HwJobFunc work, HwJobFunc done, gpointer data,
                          GError **error)
{
  gboolean waits;
  Job *job;

  if (is_full (scheduler, lane))
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly, with fewer calls at once.",
                    "too many calls are waiting");
  job = g_new (Job, 1);
  *job = (Job){ .link.data = job,
                .lane_link.data = job,
                .kind = kind,
                .slow_at = G_MAXINT64,
                .cancellable = cancellable != NULL ? g_object_ref (cancellable) : NULL,
                .work = work,
                .done = done,
                .data = data };
  g_queue_push_tail_link (&scheduler->jobs, &job->link);
  if (scheduler->cancelling)
    g_cancellable_cancel (cancellable);

  g_mutex_lock (&scheduler->mutex);
  waits = join_lane (scheduler, job, lane);
  unlock_and_wake (scheduler);
  if (waits)
    plan_review (scheduler);
  return TRUE;
}

gboolean
hw_scheduler_submit (HwScheduler *scheduler, const char *lane, GCancellable *cancellable,
                     HwJobFunc work, HwJobFunc done, gpointer data, GError **error)
{
  return hw_scheduler_submit_kind (scheduler, lane, (HwJobKind){ 0 }, cancellable, work, done, data,
                                   error);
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
