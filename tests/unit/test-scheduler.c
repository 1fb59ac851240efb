#include "base/scheduler.h"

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
  HwScheduler *scheduler =
      hw_scheduler_new (g_main_context_default (), (HwSchedulerLimits){ 3, 2, 0, 0 });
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

static void
submit_many (HwScheduler *scheduler, const char *name, HwJobKind kind, Lane *lane, int jobs)
{
  for (int i = 0; i < jobs; i++)
    g_assert_true (hw_scheduler_submit_kind (scheduler, name, kind, NULL, wait_at_gate,
                                             count_finished, lane, NULL));
}

static void
await_started (Lane *lane, int jobs)
{
  while (g_atomic_int_get (&lane->started) < jobs)
    if (!g_main_context_iteration (NULL, FALSE))
      g_usleep (1000);
}

static void
test_stepping_aside (void)
{
  HwScheduler *scheduler =
      hw_scheduler_new (g_main_context_default (), (HwSchedulerLimits){ 2, 2, 100, 6 });
  Lane slow = { g_async_queue_new (), 0, 0 }, quick = { g_async_queue_new (), 0, 0 };
  Lane other = { g_async_queue_new (), 0, 0 };

  submit_many (scheduler, "one", (HwJobKind){ 1, 1 }, &slow, 200);
  submit_many (scheduler, "one", (HwJobKind){ 1, 2 }, &quick, 10);
  submit_many (scheduler, "another", (HwJobKind){ 1, 1 }, &other, 10);
  await_started (&slow, 2);
  open_gate (&quick, 10);
  open_gate (&other, 10);
  g_assert_cmpint (g_atomic_int_get (&slow.started), <=, 2 + 6);
  open_gate (&slow, 200);
  hw_scheduler_free (scheduler);
}

static void
test_room_for_the_last_lane (void)
{
  HwScheduler *scheduler =
      hw_scheduler_new (g_main_context_default (), (HwSchedulerLimits){ 8, 1, 9, 100 });
  Lane first = { g_async_queue_new (), 0, 0 }, second = { g_async_queue_new (), 0, 0 };

  submit_many (scheduler, "first", (HwJobKind){ 0 }, &first, 50);
  await_started (&first, 1 + 4);
  submit_many (scheduler, "second", (HwJobKind){ 0 }, &second, 50);
  await_started (&second, 1 + 2);
  g_assert_cmpint (g_atomic_int_get (&first.started), ==, 1 + 4);
  open_gate (&first, 50);
  open_gate (&second, 50);
  hw_scheduler_free (scheduler);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/scheduler/slow-lane", test_slow_lane);
  g_test_add_func ("/scheduler/stepping-aside", test_stepping_aside);
  g_test_add_func ("/scheduler/room-for-the-last-lane", test_room_for_the_last_lane);
  return g_test_run ();
}
