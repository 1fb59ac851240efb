/* Calls that wait for something to happen.
 *
 * They share one source, since a main context visits every source in each iteration. Topics share
 * a fixed number of slots, so waking costs no memory, and at worst a handler runs for nothing. */
#include "pipeline/waiters.h"
#include "base/source.h"

#define SLOTS 4093
#define CANCEL_CHECK_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GList link;
  HwWaitTerms terms;
  guint slot;
  gint64 deadline;
  gulong cancel_handler;
  HwJobFunc resume;
  gpointer data;
} Parked;

struct HwWaiters {
  GMutex mutex;
  GCond woken;
  guint64 clock;
  guint64 last_wakes[SLOTS];
  GQueue parked;
  GSource *signal;
};

HwWaiters *
hw_waiters_new (void)
{
  HwWaiters *waiters = g_new0 (HwWaiters, 1);

  g_mutex_init (&waiters->mutex);
  g_cond_init (&waiters->woken);
  return waiters;
}

void
hw_waiters_free (HwWaiters *waiters)
{
  hw_source_clear (&waiters->signal);
  g_cond_clear (&waiters->woken);
  g_mutex_clear (&waiters->mutex);
  g_free (waiters);
}

static guint
find_slot (const char *topic)
{
  return g_str_hash (topic) % SLOTS;
}

void
hw_waiters_wake (HwWaiters *waiters, const char *topic)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&waiters->mutex);

  waiters->last_wakes[find_slot (topic)] = ++waiters->clock;
  g_cond_broadcast (&waiters->woken);
  if (!g_queue_is_empty (&waiters->parked))
    g_source_set_ready_time (waiters->signal, 0);
}

guint64
hw_waiters_read_clock (HwWaiters *waiters)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&waiters->mutex);

  return waiters->clock;
}

static Parked
begin_wait (HwWaitTerms terms)
{
  return (Parked){ .terms = terms,
                   .slot = find_slot (terms.topic),
                   .deadline =
                       g_get_monotonic_time () + terms.milliseconds * G_TIME_SPAN_MILLISECOND };
}

static gboolean
is_over (const HwWaiters *waiters, const Parked *parked, gint64 now)
{
  return waiters->last_wakes[parked->slot] > parked->terms.since || now >= parked->deadline
         || g_cancellable_is_cancelled (parked->terms.cancellable);
}

void
hw_waiters_block (HwWaiters *waiters, HwWaitTerms terms)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&waiters->mutex);
  Parked parked = begin_wait (terms);

  for (gint64 now = g_get_monotonic_time (); !is_over (waiters, &parked, now);
       now = g_get_monotonic_time ())
    g_cond_wait_until (&waiters->woken, &waiters->mutex, now + CANCEL_CHECK_INTERVAL);
}

static void
resume_those_over (HwWaiters *waiters, gint64 now)
{
  GQueue over = G_QUEUE_INIT;
  gint64 next_deadline = -1;

  g_mutex_lock (&waiters->mutex);
  for (GList *link = waiters->parked.head, *next; link != NULL; link = next) {
    const Parked *parked = link->data;

    next = link->next;
    if (is_over (waiters, parked, now)) {
      g_queue_unlink (&waiters->parked, link);
      g_queue_push_tail_link (&over, link);
    } else if (next_deadline < 0 || parked->deadline < next_deadline) {
      next_deadline = parked->deadline;
    }
  }
  if (next_deadline >= 0)
    g_source_set_ready_time (waiters->signal, next_deadline);
  g_mutex_unlock (&waiters->mutex);

  while (!g_queue_is_empty (&over)) {
    g_autofree Parked *parked = g_queue_pop_head_link (&over)->data;

    g_cancellable_disconnect (parked->terms.cancellable, parked->cancel_handler);
    parked->resume (parked->data);
  }
}

static gboolean
check_waits (gpointer waiters)
{
  resume_those_over (waiters, g_get_monotonic_time ());
  return G_SOURCE_CONTINUE;
}

static void
note_cancellation (G_GNUC_UNUSED GCancellable *cancellable, gpointer signal)
{
  g_source_set_ready_time (signal, 0);
}

void
hw_waiters_park (HwWaiters *waiters, GMainContext *context, HwWaitTerms terms, HwJobFunc resume,
                 gpointer data)
{
  Parked *parked = g_new (Parked, 1);

  if (waiters->signal == NULL)
    waiters->signal = hw_source_new_signal (context, check_waits, waiters);
  *parked = begin_wait (terms);
  parked->link.data = parked;
  parked->resume = resume;
  parked->data = data;
  parked->cancel_handler = g_cancellable_connect (terms.cancellable, G_CALLBACK (note_cancellation),
                                                  waiters->signal, NULL);

  g_mutex_lock (&waiters->mutex);
  g_queue_push_tail_link (&waiters->parked, &parked->link);
  g_mutex_unlock (&waiters->mutex);
  g_source_set_ready_time (waiters->signal, 0);
}

void
hw_waiters_release (HwWaiters *waiters)
{
  resume_those_over (waiters, G_MAXINT64);
}
