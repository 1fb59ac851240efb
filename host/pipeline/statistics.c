/* How many calls each tool has had, and how long they took. */
#include "pipeline/statistics.h"
#include "base/log.h"
#include "loader/registry.h"

/* The last bucket has no bound. */
static const int bound_milliseconds[HW_DURATION_BUCKETS - 1] = { 1, 5, 25, 100, 500, 2500, 10000 };

static void
log_call (const HwInvocation *invocation, gint64 microseconds)
{
  g_autoptr (HwJson) fields = hw_json_new_object ();

  hw_json_set_string (fields, "tool", invocation->tool->name);
  hw_json_set_string (fields, "caller", invocation->view->caller->id);
  hw_json_set_string (fields, "project_id",
                      invocation->project != NULL ? invocation->project->id : NULL);
  hw_json_set_string (fields, "outcome",
                      invocation->error != NULL ? "failed"
                      : invocation->proposed    ? "proposed"
                                                : "succeeded");
  hw_json_set_string (fields, "code",
                      invocation->error != NULL ? hw_error_get_code (invocation->error) : NULL);
  hw_json_set (fields, "milliseconds", hw_json_new_double ((double) microseconds / 1000));
  hw_log_event ("call", fields);
}

void
hw_statistics_note (const HwInvocation *invocation)
{
  HwToolStatistics *statistics = (HwToolStatistics *) &invocation->tool->statistics;
  gint64 microseconds = g_get_monotonic_time () - invocation->began;
  gsize bucket = 0;

  while (bucket < G_N_ELEMENTS (bound_milliseconds)
         && microseconds > bound_milliseconds[bucket] * G_TIME_SPAN_MILLISECOND)
    bucket++;
  g_atomic_pointer_add (&statistics->calls[bucket], 1);
  g_atomic_pointer_add (&statistics->microseconds, microseconds);
  if (invocation->error != NULL)
    g_atomic_pointer_add (&statistics->failed, 1);
  if (invocation->pipeline->config->log_calls)
    log_call (invocation, microseconds);
}

HwJson *
hw_statistics_describe (const HwRegistry *registry)
{
  const GPtrArray *tools = registry->tools;
  HwJson *all = hw_json_new_array ();

  for (guint i = 0; i < tools->len; i++) {
    HwTool *tool = tools->pdata[i];
    g_autoptr (HwJson) item = hw_json_new_object ();
    HwJson *within = hw_json_set_object (item, "within");
    gint64 count = 0;

    /* Read before the calls, so that it cannot exceed them. */
    hw_json_set_integer (item, "failed", (gint64) g_atomic_pointer_get (&tool->statistics.failed));
    for (gsize bucket = 0; bucket < HW_DURATION_BUCKETS; bucket++) {
      count += (gint64) g_atomic_pointer_get (&tool->statistics.calls[bucket]);
      if (bucket < G_N_ELEMENTS (bound_milliseconds))
        hw_json_set_integer (within, HW_DIGITS (bound_milliseconds[bucket]), count);
    }
    hw_json_set_string (item, "tool", tool->name);
    hw_json_set_integer (item, "calls", count);
    hw_json_set_integer (item, "microseconds",
                         (gint64) g_atomic_pointer_get (&tool->statistics.microseconds));
    if (count > 0)
      hw_json_append (all, g_steal_pointer (&item));
  }
  return all;
}
