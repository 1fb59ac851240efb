/* How many calls each tool has had, and how long they took. */
#include "pipeline/tally.h"
#include "base/log.h"
#include "loader/registry.h"

/* The last bucket has no bound. */
static const int bound_milliseconds[HW_TALLY_BUCKETS - 1] = { 1, 5, 25, 100, 500, 2500, 10000 };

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
hw_tally_note (const HwInvocation *invocation)
{
  HwTally *tally = (HwTally *) &invocation->tool->tally;
  gint64 microseconds = g_get_monotonic_time () - invocation->began;
  gsize bucket = 0;

  while (bucket < G_N_ELEMENTS (bound_milliseconds)
         && microseconds > bound_milliseconds[bucket] * G_TIME_SPAN_MILLISECOND)
    bucket++;
  g_atomic_pointer_add (&tally->calls[bucket], 1);
  g_atomic_pointer_add (&tally->microseconds, microseconds);
  if (invocation->error != NULL)
    g_atomic_pointer_add (&tally->failed, 1);
  if (invocation->server->config->log_calls)
    log_call (invocation, microseconds);
}

HwJson *
hw_tally_describe (HwHost *host)
{
  const GPtrArray *tools = HW_SERVER (host)->registry->tools;
  HwJson *all = hw_json_new_array ();

  for (guint i = 0; i < tools->len; i++) {
    HwTool *tool = tools->pdata[i];
    g_autoptr (HwJson) item = hw_json_new_object ();
    HwJson *within = hw_json_set_object (item, "within");
    gint64 count = 0;

    /* Read before the calls, so that it cannot exceed them. */
    hw_json_set_integer (item, "failed", (gint64) g_atomic_pointer_get (&tool->tally.failed));
    for (gsize bucket = 0; bucket < HW_TALLY_BUCKETS; bucket++) {
      count += (gint64) g_atomic_pointer_get (&tool->tally.calls[bucket]);
      if (bucket < G_N_ELEMENTS (bound_milliseconds))
        hw_json_set_integer (within, HW_DIGITS (bound_milliseconds[bucket]), count);
    }
    hw_json_set_string (item, "tool", tool->name);
    hw_json_set_integer (item, "calls", count);
    hw_json_set_integer (item, "microseconds",
                         (gint64) g_atomic_pointer_get (&tool->tally.microseconds));
    if (count > 0)
      hw_json_append (all, g_steal_pointer (&item));
  }
  return all;
}
