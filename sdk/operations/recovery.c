/* Recovery never redoes what a person did not ask for again. This is all that it may do:
 *
 *   Flags       | Its process ends       | A passing fault   | A restore
 *   ------------|------------------------|-------------------|-----------------------------------
 *   none        | another goes on        | tried again       | fails
 *   CONTAINED   | another goes on        | tried again       | goes on, if its project came too
 *   FOREGROUND  | fails with its command | tried again by it | fails
 *   ONCE        | fails                  | fails             | fails
 *
 * The last two are bound to their starter: the process that a person asked. Another process claims
 * one only after the starter has gone, to settle its commit and record its end. */
#include "internal.h"

#include <glib/gi18n-lib.h>

#define RENEWAL_INTERVAL (2 * HW_HEARTBEAT_INTERVAL)

static gboolean
fail_unrepeated (GError **error)
{
  hw_fail (error, HW_CODE_OPERATION_INTERRUPTED, "Start it again if it is still wanted.",
           "the operation was interrupted before it finished, and is not run again unasked");
  hw_error_set_variant (error, "not_repeated");
  return FALSE;
}

static gboolean
fail_rewound (GError **error)
{
  hw_fail (error, HW_CODE_OPERATION_INTERRUPTED,
           "It may have finished after the backup was made. Check whether its change is there "
           "before starting it again.",
           "the operation was unfinished in the backup that this home was restored from, and is "
           "not run again unasked");
  hw_error_set_variant (error, "restored");
  return FALSE;
}

HwBinding
hw_recovery_choose_binding (const HwOperations *operations, HwOperationFlags flags)
{
  if (flags & HW_OPERATION_ONCE)
    return (HwBinding){ operations->process_id, "1" };
  if ((flags & HW_OPERATION_FOREGROUND) && !operations->serving)
    return (HwBinding){ operations->process_id, NULL };
  return (HwBinding){ NULL, NULL };
}

gboolean
hw_recovery_check_run (const HwAttempt *attempt, GError **error)
{
  const char *starter = attempt->claim.starter;

  if (attempt->claim.rewound)
    return fail_rewound (error);
  if (starter != NULL && strcmp (starter, attempt->operations->process_id) != 0)
    return fail_unrepeated (error);
  if (attempt->claim.runs_left < 0)
    return fail_unrepeated (error);
  return TRUE;
}

gboolean
hw_recovery_allows_another_run (const HwAttempt *attempt)
{
  return !attempt->claim.limits_runs && hw_recovery_check_run (attempt, NULL);
}

gboolean
hw_recovery_fail_interrupted (const HwAttempt *attempt, GError **error)
{
  if (!hw_recovery_check_run (attempt, error))
    return FALSE;
  if (!hw_recovery_allows_another_run (attempt))
    return fail_unrepeated (error);
  return hw_fail (error, HW_CODE_OPERATION_INTERRUPTED,
                  "The operator should look in the log for why the process stops.",
                  "the operation was cut off in each of its attempts");
}

gboolean
hw_recovery_repeat (HwOperations *operations, const HwOperationRequest *request, const char *id)
{
  HwBinding binding = hw_recovery_choose_binding (operations, request->flags);
  g_autoptr (GError) error = NULL;
  gboolean changed = FALSE;

  if (!hw_operations_write (operations, hw_operations_sql ("repeat.sql"),
                            HW_PARAMETERS (id, request->kind->plugin->descriptor.name,
                                           request->kind->name, binding.starter,
                                           HW_DIGITS (operations->lease), binding.runs),
                            &changed, &error))
    g_warning (_ ("operation %s could not be taken over: %s"), id, error->message);
  return changed;
}

/* Whoever saw the command die cannot know that it got that far, and would do the work twice. */
gboolean
hw_recovery_check_unreported (HwOperations *operations, HwConnection *store,
                              const HwOperationRequest *request, GError **error)
{
  const HwOperationKind *kind = request->kind;
  HwBinding binding = hw_recovery_choose_binding (operations, request->flags);
  g_autoptr (HwResult) found = NULL;

  if (binding.starter == NULL || binding.runs != NULL || !(kind->flags & HW_OPERATION_EXCLUSIVE))
    return TRUE;
  found = hw_connection_query (store, hw_operations_sql ("find-unreported.sql"),
                               HW_PARAMETERS (request->project->id, kind->plugin->descriptor.name,
                                              kind->name, request->subject, kind->family),
                               error);
  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  hw_fail (error, HW_CODE_OPERATION_CONFLICT, "Start it once more if it is wanted a second time.",
           "the same operation has succeeded, though its command was cut off");
  hw_error_set_detail (error, "operation_id",
                       hw_json_new_string (hw_result_get_text (found, 0, "id")));
  return FALSE;
}

void
hw_recovery_note_reported (HwOperations *operations, const char *id)
{
  g_autoptr (GError) error = NULL;

  if (!hw_operations_write (
          operations,
          "UPDATE howdah.operations SET starter = NULL WHERE id = $1 AND starter IS NOT NULL",
          HW_PARAMETERS (id), NULL, &error))
    g_warning (_ ("the outcome of operation %s could not be stored: %s"), id, error->message);
}

void
hw_recovery_note_started (HwOperations *operations, HwOperationFlags flags)
{
  if (hw_recovery_choose_binding (operations, flags).starter != NULL)
    g_atomic_int_set (&operations->has_bound, TRUE);
}

/* If the store is away, calls report that, and the next round tries again. */
void
hw_recovery_renew (HwOperations *operations)
{
  gboolean still_bound = TRUE;

  /* It is cleared before the store is asked, so that a start in between is not forgotten. */
  if (g_get_monotonic_time () < operations->renewed_at + RENEWAL_INTERVAL
      || !g_atomic_int_exchange (&operations->has_bound, FALSE))
    return;
  operations->renewed_at = g_get_monotonic_time ();
  hw_operations_write (operations, hw_operations_sql ("renew-starter.sql"),
                       HW_PARAMETERS (operations->process_id, HW_DIGITS (operations->lease)),
                       &still_bound, NULL);
  if (still_bound)
    g_atomic_int_set (&operations->has_bound, TRUE);
}

/* If this fails, the next host finds them as a crash would have left them. */
void
hw_recovery_abandon (HwOperations *operations)
{
  g_autoptr (GError) reason = NULL;
  g_autofree char *text = NULL;

  if (!g_atomic_int_get (&operations->has_bound))
    return;
  fail_unrepeated (&reason);
  text = hw_operation_dup_error_text (reason);
  hw_operations_write (operations, hw_operations_sql ("abandon.sql"),
                       HW_PARAMETERS (operations->process_id, text), NULL, NULL);
}

gboolean
hw_operations_rewind (HwConnection *store, const char *restored_profile, GError **error)
{
  g_autoptr (GError) reason = NULL;
  g_autoptr (HwResult) changed = NULL;
  g_autofree char *text = NULL;

  fail_rewound (&reason);
  text = hw_operation_dup_error_text (reason);
  changed = hw_connection_query (store, hw_operations_sql ("rewind.sql"),
                                 HW_PARAMETERS (restored_profile, text), error);
  return changed != NULL;
}
