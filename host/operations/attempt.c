/* One holding of a lease: run the kind's function, record what came of it, and clean up. */
#include "masking/operations.h"
#include "operations/internal.h"
#include "store/directory.h"

#include <glib/gi18n-lib.h>

#define MAX_DELAY_DOUBLINGS 6

static const char *
get_text (const HwAttempt *attempt, const char *column)
{
  return hw_result_get_text (attempt->record, 0, column);
}

static HwJson *
parse_column (const HwAttempt *attempt, const char *column)
{
  const char *text = get_text (attempt, column);

  return text != NULL ? hw_json_parse (text, -1, NULL) : NULL;
}

HwAttempt *
hw_attempt_new (HwOperations *operations, const HwOperationKind *kind, HwResult *record,
                gint64 claimed_at)
{
  HwAttempt *attempt = g_new0 (HwAttempt, 1);
  HwOperation *operation = &attempt->operation;

  attempt->operations = operations;
  attempt->record = record;
  attempt->claim = get_text (attempt, "claim");
  attempt->project_id = get_text (attempt, "project_id");
  attempt->commit = get_text (attempt, "commit_id") != NULL ? HW_COMMIT_IN_DOUBT : HW_COMMIT_NONE;
  attempt->lease_end = claimed_at + operations->lease * G_TIME_SPAN_SECOND;
  g_mutex_init (&attempt->renewing);
  g_cond_init (&attempt->lease_changed);

  operation->kind = kind;
  operation->id = g_strdup (get_text (attempt, "id"));
  operation->parameters = parse_column (attempt, "parameters");
  operation->checkpoint = parse_column (attempt, "checkpoint");
  operation->result = hw_json_new_object ();
  operation->cancellable = g_cancellable_new ();
  operation->stage = g_strdup (get_text (attempt, "stage"));
  operation->processed = hw_result_get_integer (record, 0, "processed_units");
  operation->total = get_text (attempt, "total_units") != NULL
                         ? hw_result_get_integer (record, 0, "total_units")
                         : -1;
  operation->details = parse_column (attempt, "details") ?: hw_json_new_object ();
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
  hw_result_free (attempt->record);
  g_free (attempt);
}

static gboolean
find_project (HwAttempt *attempt, GError **error)
{
  attempt->operation.project = hw_directory_find_project (
      attempt->operations->server->directory, attempt->project_id, HW_LOOKUP_CURRENT, NULL, error);
  return attempt->operation.project != NULL;
}

/* One that began under no mask has none to lose. */
static gboolean
note_masks (HwAttempt *attempt, GError **error)
{
  const HwOperation *operation = &attempt->operation;

  if (operation->project == NULL || get_text (attempt, "masks") == NULL)
    return TRUE;
  return hw_masking_note_operation (attempt->operations->server, operation->id, operation->project,
                                    error);
}

static gboolean
work (HwAttempt *attempt, GError **error)
{
  HwOperation *operation = &attempt->operation;

  hw_attempt_heed (attempt, attempt->record);
  if (hw_attempt_get_stop (attempt) == HW_STOP_PROJECT_DELETED || !find_project (attempt, error)
      || !hw_attempt_take_over (attempt, error))
    return FALSE;
  if (attempt->commit == HW_COMMIT_DONE) {
    g_autoptr (HwJson) announced = parse_column (attempt, "result");

    hw_json_merge (operation->result, announced);
    return TRUE;
  }
  if (hw_result_get_boolean (attempt->record, 0, "exhausted"))
    return hw_recovery_fail_interrupted (attempt, error);
  if (!hw_recovery_check_run (attempt, error) || !note_masks (attempt, error))
    return FALSE;
  if (g_cancellable_is_cancelled (operation->cancellable))
    return FALSE;
  /* Without a checkpoint, nothing is left of an earlier attempt's progress. */
  if (operation->checkpoint == NULL)
    hw_operation_set_progress (operation, 0, -1);
  return operation->kind->run (operation, error) || attempt->commit == HW_COMMIT_DONE;
}

/* Returns whether the row was still ours. A store that is away is waited for while the lease lasts;
 * after that the next holder finds the operation as a crash would have left it. */
static gboolean
write_outcome (HwAttempt *attempt, const char *file, gsize n_parameters,
               const char *const *parameters)
{
  for (;; g_usleep (HW_BEAT_INTERVAL)) {
    g_autoptr (GError) error = NULL;
    g_autoptr (HwResult) changed =
        hw_store_write (attempt->operations->server->store, NULL, hw_operations_sql (file),
                        n_parameters, parameters, &error);

    if (changed != NULL)
      return hw_result_count_rows (changed) > 0;
    if (g_get_monotonic_time () > attempt->lease_end) {
      g_warning (_ ("the outcome of operation %s could not be stored: %s"), attempt->operation.id,
                 error->message);
      return FALSE;
    }
  }
}

static gboolean
end (HwAttempt *attempt, const char *status, const GError *failure)
{
  g_autofree char *error = failure != NULL ? hw_operation_dup_error_text (failure) : NULL;
  g_autofree char *result =
      failure == NULL ? hw_json_to_string (attempt->operation.result, HW_JSON_COMPACT) : NULL;

  if (failure != NULL && hw_error_is (failure, HW_CODE_INTERNAL))
    g_warning (_ ("operation %s failed: %s"), attempt->operation.id, failure->message);
  return write_outcome (attempt, "end.sql",
                        HW_PARAMETERS (attempt->operation.id, attempt->claim, status, result, error,
                                       HW_DIGITS (attempt->operations->lease)));
}

static void
release (HwAttempt *attempt, gint64 delay_seconds, gboolean counts)
{
  write_outcome (attempt, "release.sql",
                 HW_PARAMETERS (attempt->operation.id, attempt->claim, HW_DIGITS (delay_seconds),
                                counts ? "0" : "1",
                                attempt->commit == HW_COMMIT_IN_DOUBT ? "true" : "false"));
}

static gboolean
is_retryable (const GError *failure)
{
  g_autoptr (HwJson) object = hw_error_to_json (failure);

  return hw_json_get_boolean (object, "retryable");
}

/* Gives the error that the operation ends with, in place of what the function made of being
 * stopped. Returns the status. */
static const char *
explain (HwAttempt *attempt, HwStop stop, GError **failure)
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
  return hw_error_is (*failure, HW_CODE_OPERATION_CANCELLED) ? "cancelled" : "failed";
}

/* Returns whether the operation has ended in our hands. */
static gboolean
conclude_failure (HwAttempt *attempt, GError **failure)
{
  HwStop stop = hw_attempt_get_stop (attempt);
  gint64 left = hw_result_get_integer (attempt->record, 0, "attempt_limit")
                - hw_result_get_integer (attempt->record, 0, "attempts");
  gint64 earlier_tries = CLAMP (attempt->operations->attempts - left - 1, 0, MAX_DELAY_DOUBLINGS);
  gboolean exhausted = hw_result_get_boolean (attempt->record, 0, "exhausted");
  gboolean in_doubt = attempt->commit == HW_COMMIT_IN_DOUBT;
  gboolean may_run_again = hw_recovery_allows_another_run (attempt);
  gboolean again;
  const char *status;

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
  status = explain (attempt, stop, failure);
  return end (attempt, status, *failure);
}

static gboolean
run_to_end (HwAttempt *attempt)
{
  g_autoptr (GError) failure = NULL, unnoted = NULL;
  gboolean succeeded;

  hw_attempt_keep_lease (attempt);
  succeeded = work (attempt, &failure);
  if (!note_masks (attempt, &unnoted))
    g_warning (_ ("the masks of operation %s could not be stored: %s"), attempt->operation.id,
               unnoted->message);
  hw_attempt_rest (attempt);
  return succeeded ? end (attempt, "succeeded", NULL) : conclude_failure (attempt, &failure);
}

/* If this fails, the lease runs out and it is done again. */
static void
clean_up (HwAttempt *attempt)
{
  HwOperation *operation = &attempt->operation;

  if (operation->kind->clean_up != NULL && hw_recovery_allows_clean_up (attempt)) {
    g_autoptr (HwJson) description =
        hw_operations_describe_id (attempt->operations, operation->id, NULL);

    if (description == NULL)
      return;
    operation->kind->clean_up (operation->kind->plugin, description, operation->parameters);
  }
  hw_result_free (hw_store_write (
      attempt->operations->server->store, NULL, hw_operations_sql ("mark-cleaned.sql"),
      HW_PARAMETERS (operation->id,
                     operation->kind->flags & HW_OPERATION_ROUTINE ? "true" : "false"),
      NULL));
}

void
hw_attempt_run (HwAttempt *attempt)
{
  if (hw_result_get_boolean (attempt->record, 0, "finished")) {
    /* It was cancelled after its holder fell silent. */
    if (hw_result_get_boolean (attempt->record, 0, "abandoned") && find_project (attempt, NULL))
      hw_attempt_take_over (attempt, NULL);
  } else if (!run_to_end (attempt)) {
    return;
  }
  hw_operations_poke (attempt->operations);
  clean_up (attempt);
}
