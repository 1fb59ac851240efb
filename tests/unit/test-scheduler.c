#include "core/scheduler.h"

typedef struct {
  GAsyncQueue *gate;
  int started;
  int finished;
} Lane;

static void
wait_at_gate (gpointer data)
{
  Lane *lane = data;

  g_atomic_int_inc (&lane->started);
  g_async_queue_pop (lane->gate);
}

static void
count_finished (gpointer data)
{
  ((Lane *) data)->finished++;
}

static void
open_gate (Lane *lane, int jobs)
{
  for (int i = 0; i < jobs; i++)
    g_async_queue_push (lane->gate, lane);
  while (lane->finished < jobs)
    g_main_context_iteration (NULL, TRUE);
  g_async_queue_unref (lane->gate);
}

static void
test_slow_lane (void)
{
  HwScheduler *scheduler = hw_scheduler_new (g_main_context_default (), 3, 2);
  Lane slow = { g_async_queue_new (), 0, 0 }, quick = { g_async_queue_new (), 0, 0 };
  int accepted = 0;

  while (hw_scheduler_submit (scheduler, "slow", NULL, wait_at_gate, count_finished, &slow, NULL))
    accepted++;
  g_assert_cmpint (accepted, ==, 2 + 1024);
  for (int i = 0; i < 10; i++)
    g_assert_true (
        hw_scheduler_submit (scheduler, "quick", NULL, wait_at_gate, count_finished, &quick, NULL));

  open_gate (&quick, 10);
  g_assert_cmpint (g_atomic_int_get (&slow.started), <=, 2);
  open_gate (&slow, accepted);
  g_assert_true (hw_scheduler_is_idle (scheduler));
  hw_scheduler_free (scheduler);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/scheduler/slow-lane", test_slow_lane);
  return g_test_run ();
}
