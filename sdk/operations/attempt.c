/* One holding of a lease: run the kind's function, record what came of it, and clean up. */
#include "internal.h"

#include <glib/gi18n-lib.h>

#define MAX_DELAY_DOUBLINGS 6

static HwJson *
parse_document (const char *text)
{
  return text != NULL ? hw_json_parse (text, -1, NULL) : NULL;
}

static HwClaim
read_claim (HwResult *row)
{
  return (HwClaim){
    .row = row,
    .token = hw_result_get_text (row, 0, "claim"),
    .project_id = hw_result_get_text (row, 0, "project_id"),
    .state = hw_operation_state_parse (hw_result_get_text (row, 0, "status")),
    .project_state = hw_attempt_read_project_state (row),
    .attempts_left = hw_result_get_integer (row, 0, "attempt_limit")
                     - hw_result_get_integer (row, 0, "attempts"),
    .exhausted = hw_result_get_boolean (row, 0, "exhausted"),
    .abandoned = hw_result_get_boolean (row, 0, "abandoned"),
    .began_under_masks = hw_result_get_text (row, 0, "masks") != NULL,
    .starter = hw_result_get_text (row, 0, "starter"),
    .limits_runs = hw_result_get_text (row, 0, "runs_left") != NULL,
    .runs_left = hw_result_get_integer (row, 0, "runs_left"),
    .rewound = hw_result_get_boolean (row, 0, "rewound"),
    .commit_id = hw_result_get_text (row, 0, "commit_id"),
    .commit_server_start = hw_result_get_text (row, 0, "commit_server_start"),
    .commit_result = hw_result_get_text (row, 0, "result"),
  };
}

HwAttempt *
hw_attempt_new (HwOperations *operations, const HwOperationKind *kind, HwResult *row,
                gint64 claimed_at)
{
  HwAttempt *attempt = g_new0 (HwAttempt, 1);
  HwOperation *operation = &attempt->operation;
  gboolean has_total = hw_result_get_text (row, 0, "total_units") != NULL;

  attempt->operations = operations;
  attempt->claim = read_claim (row);
  attempt->commit = attempt->claim.commit_id != NULL ? HW_COMMIT_IN_DOUBT : HW_COMMIT_NONE;
  attempt->lease_end = claimed_at + operations->lease * G_TIME_SPAN_SECOND;
  g_mutex_init (&attempt->renewing);
  g_cond_init (&attempt->lease_changed);

  operation->kind = kind;
  operation->id = g_strdup (hw_result_get_text (row, 0, "id"));
  operation->parameters = parse_document (hw_result_get_text (row, 0, "parameters"));
  operation->checkpoint = parse_document (hw_result_get_text (row, 0, "checkpoint"));
  operation->result = hw_json_new_object ();
  operation->cancellable = g_cancellable_new ();
  operation->stage = g_strdup (hw_result_get_text (row, 0, "stage"));
  operation->processed = hw_result_get_integer (row, 0, "processed_units");
  operation->total = has_total ? hw_result_get_integer (row, 0, "total_units") : -1;
  operation->details =
      parse_document (hw_result_get_text (row, 0, "details")) ?: hw_json_new_object ();
  g_mutex_init (&operation->mutex);
  return attempt;
}

void
hw_attempt_free (HwAttempt *attempt)
{
  HwOperation *operation = &attempt->operation;

  g_free (operation->id);
  hw_project_unref (operation->project);
  hw_json_free (operation->parameters);
  hw_json_free (operation->checkpoint);
  hw_json_free (operation->result);
  g_object_unref (operation->cancellable);
  g_free (operation->stage);
  hw_json_free (operation->details);
  g_mutex_clear (&operation->mutex);
  g_cond_clear (&attempt->lease_changed);
  g_mutex_clear (&attempt->renewing);
  hw_result_free (attempt->claim.row);
  g_free (attempt);
}

static gboolean
find_project (HwAttempt *attempt, GError **error)
{
  attempt->operation.project =
      hw_host_read_project (attempt->operations->host, attempt->claim.project_id, NULL, error);
  return attempt->operation.project != NULL;
}

static gboolean
run_function (HwAttempt *attempt, GError **error)
{
  HwOperation *operation = &attempt->operation;

  hw_attempt_check_states (attempt, attempt->claim.state, attempt->claim.project_state);
  if (hw_attempt_get_stop (attempt) == HW_STOP_PROJECT_DELETED)
    return FALSE;
  if (!find_project (attempt, error) || !hw_attempt_take_over (attempt, error))
    return FALSE;
  if (attempt->commit == HW_COMMIT_DONE) {
    g_autoptr (HwJson) announced = parse_document (attempt->claim.commit_result);

    hw_json_merge (operation->result, announced);
    return TRUE;
  }
  if (attempt->claim.exhausted)
    return hw_recovery_fail_interrupted (attempt, error);
  if (!hw_recovery_check_run (attempt, error) || !hw_screening_note_masks (attempt, error))
    return FALSE;
  if (g_cancellable_is_cancelled (operation->cancellable))
    return FALSE;
  /* Without a checkpoint, nothing is left of an earlier attempt's progress. */
  if (operation->checkpoint == NULL)
    hw_operation_set_progress (operation, 0, -1);
  if (operation->kind->run (operation, error))
    return TRUE;
  return attempt->commit == HW_COMMIT_DONE;
}

/* Returns whether the row was still ours. A store that is away is waited for while the lease lasts;
 * after that the next holder finds the operation as a crash would have left it. */
static gboolean
write_outcome (HwAttempt *attempt, const char *file, gsize n_parameters,
               const char *const *parameters)
{
  for (;; g_usleep (HW_HEARTBEAT_INTERVAL)) {
    g_autoptr (GError) error = NULL;
    gboolean changed;

    if (hw_operations_write (attempt->operations, hw_operations_sql (file), n_parameters,
                             parameters, &changed, &error))
      return changed;
    if (g_get_monotonic_time () > attempt->lease_end) {
      g_warning (_ ("the outcome of operation %s could not be stored: %s"), attempt->operation.id,
                 error->message);
      return FALSE;
    }
  }
}

static void
release (HwAttempt *attempt, gint64 delay_seconds, gboolean counts)
{
  write_outcome (attempt, "release.sql",
                 HW_PARAMETERS (attempt->operation.id, attempt->claim.token,
                                HW_DIGITS (delay_seconds), counts ? "0" : "1",
                                attempt->commit == HW_COMMIT_IN_DOUBT ? "true" : "false"));
}

/* Returns whether the operation has ended in our hands. */
static gboolean
end (HwAttempt *attempt, HwOperationState state, const GError *failure)
{
  g_autofree char *error = failure != NULL ? hw_operation_dup_error_text (failure) : NULL;
  g_autofree char *result =
      failure == NULL ? hw_json_to_string (attempt->operation.result, HW_JSON_COMPACT) : NULL;

  if (failure != NULL && hw_error_is (failure, HW_CODE_INTERNAL))
    g_warning (_ ("operation %s failed: %s"), attempt->operation.id, failure->message);
  if (write_outcome (attempt, "end.sql",
                     HW_PARAMETERS (attempt->operation.id, attempt->claim.token,
                                    hw_operation_state_get_name (state), result, error,
                                    HW_DIGITS (attempt->operations->lease))))
    return TRUE;
  /* If it is still ours, somebody has joined it. */
  release (attempt, 0, FALSE);
  return FALSE;
}

static gboolean
is_retryable (const GError *failure)
{
  g_autoptr (HwJson) object = hw_error_to_json (failure);

  return hw_json_get_boolean (object, "retryable");
}

/* Gives the error that the operation ends with, in place of what the function made of being
 * stopped. Returns the final state. */
static HwOperationState
explain_failure (HwAttempt *attempt, HwStop stop, GError **failure)
{
  g_autoptr (GError) cause = g_steal_pointer (failure);

  /* A function that found the storage full by itself has said so in its own contract's words. */
  if (stop == HW_STOP_STORAGE_FULL && cause != NULL && !hw_error_is (cause, HW_CODE_CANCELLED))
    stop = HW_STOP_NONE;
  if (stop == HW_STOP_PROJECT_DELETED)
    hw_fail (failure, HW_CODE_OPERATION_CANCELLED, "Start it again in another project.",
             "the operation was cancelled, since its project was deleted");
  else if (attempt->commit == HW_COMMIT_IN_DOUBT)
    hw_fail (failure, HW_CODE_AMBIGUOUS,
             "Check whether the change is there before making it again.",
             "the operation was cut off while it committed, which may or may not have happened: %s",
             cause != NULL ? cause->message : "no cause was given");
  else if (stop == HW_STOP_CANCELLED)
    hw_operation_fail_cancelled (failure);
  else if (stop == HW_STOP_STORAGE_FULL)
    hw_fail (failure, "STORAGE_READ_ONLY",
             "Free some space or upgrade the project's capacity, then start it again.",
             "the operation was stopped, since the project's storage is full");
  else if (stop != HW_STOP_NONE)
    hw_recovery_fail_interrupted (attempt, failure);
  else if (cause == NULL)
    hw_fail (failure, HW_CODE_INTERNAL, NULL, "%s failed without giving a cause",
             attempt->operation.kind->name);
  else
    *failure = g_steal_pointer (&cause);
  return hw_error_is (*failure, HW_CODE_OPERATION_CANCELLED) ? HW_OPERATION_CANCELLED
                                                             : HW_OPERATION_FAILED;
}

/* Returns whether the operation has ended in our hands. */
static gboolean
conclude_failure (HwAttempt *attempt, GError **failure)
{
  HwStop stop = hw_attempt_get_stop (attempt);
  gint64 left = attempt->claim.attempts_left;
  gint64 earlier_tries = CLAMP (attempt->operations->attempts - left - 1, 0, MAX_DELAY_DOUBLINGS);
  gboolean exhausted = attempt->claim.exhausted;
  gboolean in_doubt = attempt->commit == HW_COMMIT_IN_DOUBT;
  gboolean may_run_again = hw_recovery_allows_another_run (attempt);
  gboolean again;
  HwOperationState state;

  /* A doubt is worth one claim beyond the last attempt, since that claim runs nothing. */
  if (in_doubt)
    again = stop != HW_STOP_PROJECT_DELETED && !exhausted && is_retryable (*failure);
  else
    again = may_run_again && left > 0
            && (stop == HW_STOP_LEASE_LOST || (stop == HW_STOP_NONE && is_retryable (*failure)));
  if (stop == HW_STOP_HAND_BACK && !exhausted && (may_run_again || in_doubt)) {
    release (attempt, 0, FALSE);
    return FALSE;
  }
  if (again) {
    release (attempt, (gint64) 1 << earlier_tries, TRUE);
    return FALSE;
  }
  state = explain_failure (attempt, stop, failure);
  return end (attempt, state, *failure);
}

static gboolean
run_to_end (HwAttempt *attempt)
{
  g_autoptr (GError) failure = NULL, unnoted = NULL;
  gboolean succeeded;

  hw_attempt_start_heartbeat (attempt);
  succeeded = run_function (attempt, &failure);
  if (!hw_screening_note_masks (attempt, &unnoted))
    g_warning (_ ("the masks of operation %s could not be stored: %s"), attempt->operation.id,
               unnoted->message);
  hw_attempt_stop_heartbeat (attempt);
  if (!succeeded)
    return conclude_failure (attempt, &failure);
  return end (attempt, HW_OPERATION_SUCCEEDED, NULL);
}

static gboolean
clean_up (HwAttempt *attempt, GError **error)
{
  HwOperation *operation = &attempt->operation;
  const HwOperationKind *kind = operation->kind;

  /* After a restore, the parameters may name files of the home that was backed up. */
  if (kind->clean_up != NULL && !attempt->claim.rewound) {
    g_autoptr (HwOperationRecord) record =
        hw_operations_find_id (attempt->operations, operation->id, error);
    g_autoptr (HwJson) description = NULL;

    if (record == NULL)
      return FALSE;
    description = hw_record_describe (record);
    kind->clean_up (kind->plugin, description, operation->parameters);
  }
  return hw_operations_write (
      attempt->operations, hw_operations_sql ("mark-cleaned.sql"),
      HW_PARAMETERS (operation->id, kind->flags & HW_OPERATION_ROUTINE ? "true" : "false"), NULL,
      error);
}

void
hw_attempt_run (HwAttempt *attempt)
{
  g_autoptr (GError) error = NULL;

  if (hw_operation_state_is_final (attempt->claim.state)) {
    /* It was cancelled after its holder fell silent. */
    if (attempt->claim.abandoned && find_project (attempt, NULL))
      hw_attempt_take_over (attempt, NULL);
  } else if (!run_to_end (attempt)) {
    return;
  }
  hw_operations_notify (attempt->operations);
  /* If this fails, the lease runs out and it is done again. */
  if (!clean_up (attempt, &error))
    g_warning (_ ("the outcome of operation %s could not be stored: %s"), attempt->operation.id,
               error->message);
}
