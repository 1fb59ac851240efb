/* Keeps an attempt's lease, and stops the attempt when the store or the clock says so.
 *
 * The heartbeat renews the lease and carries progress. The watchdog is a thread apart because the
 * heartbeat may be stuck on a store that no longer answers just when another process is free to
 * take over. */
#include "internal.h"

void
hw_attempt_stop (HwAttempt *attempt, HwStop reason)
{
  g_mutex_lock (&attempt->operation.mutex);
  attempt->stop = MAX (attempt->stop, reason);
  g_mutex_unlock (&attempt->operation.mutex);
  g_cancellable_cancel (attempt->operation.cancellable);
}

HwStop
hw_attempt_get_stop (HwAttempt *attempt)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&attempt->operation.mutex);

  return attempt->stop;
}

HwProjectState
hw_attempt_read_project_state (const HwResult *row)
{
  const char *name = hw_result_get_text (row, 0, "project_status");

  /* A project that the store does not know is the one that this process was given. */
  return name != NULL ? hw_project_state_parse (name) : HW_PROJECT_READY;
}

void
hw_attempt_check_states (HwAttempt *attempt, HwOperationState state, HwProjectState project_state)
{
  if (project_state == HW_PROJECT_DELETING || project_state == HW_PROJECT_DELETED) {
    hw_attempt_stop (attempt, HW_STOP_PROJECT_DELETED);
  } else if (state == HW_OPERATION_CANCEL_REQUESTED) {
    hw_attempt_stop (attempt, HW_STOP_CANCELLED);
  } else if (project_state == HW_PROJECT_READ_ONLY) {
    if (!(attempt->operation.kind->flags & HW_OPERATION_SHRINKS))
      hw_attempt_stop (attempt, HW_STOP_STORAGE_FULL);
  } else if (project_state != HW_PROJECT_READY && project_state != HW_PROJECT_SYNCING) {
    hw_attempt_stop (attempt, HW_STOP_HAND_BACK);
  }
}

static gboolean
renew (HwAttempt *attempt, const char *checkpoint, GError **error)
{
  HwOperation *operation = &attempt->operation;
  guint lease = attempt->operations->lease;
  g_autoptr (GMutexLocker) renewing = g_mutex_locker_new (&attempt->renewing);
  gint64 sent_at = g_get_monotonic_time (), processed, total;
  g_autofree char *stage = NULL, *details = NULL;
  g_autoptr (HwResult) row = NULL;

  g_mutex_lock (&operation->mutex);
  stage = g_strdup (operation->stage);
  details = hw_json_to_string (operation->details, HW_JSON_COMPACT);
  processed = operation->processed;
  total = operation->total;
  g_mutex_unlock (&operation->mutex);

  row = hw_host_write_store (attempt->operations->host, NULL, hw_operations_sql ("renew.sql"),
                             HW_PARAMETERS (operation->id, attempt->claim.token, HW_DIGITS (lease),
                                            stage, HW_DIGITS (processed),
                                            total >= 0 ? HW_DIGITS (total) : NULL, details,
                                            checkpoint),
                             error);
  if (row == NULL)
    return FALSE;
  if (hw_result_count_rows (row) == 0) {
    hw_attempt_stop (attempt, HW_STOP_LEASE_LOST);
    return TRUE;
  }
  hw_attempt_check_states (attempt,
                           hw_operation_state_parse (hw_result_get_text (row, 0, "status")),
                           hw_attempt_read_project_state (row));
  g_mutex_lock (&operation->mutex);
  attempt->lease_end = sent_at + lease * G_TIME_SPAN_SECOND;
  g_mutex_unlock (&operation->mutex);
  return TRUE;
}

gboolean
hw_operation_save_checkpoint (HwOperation *operation, const HwJson *checkpoint, GError **error)
{
  g_autofree char *text =
      checkpoint != NULL ? hw_json_to_string (checkpoint, HW_JSON_COMPACT) : NULL;

  if (!renew (HW_ATTEMPT (operation), text, error))
    return FALSE;
  return !g_cancellable_set_error_if_cancelled (operation->cancellable, error);
}

/* Returns FALSE as soon as the heartbeat is stopped, and TRUE once the time *@until has come. */
static gboolean
sleep_until (HwAttempt *attempt, const gint64 *until)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&attempt->operation.mutex);

  while (!attempt->heartbeat_stopped && g_get_monotonic_time () < *until)
    g_cond_wait_until (&attempt->lease_changed, &attempt->operation.mutex, *until);
  return !attempt->heartbeat_stopped;
}

/* A renewal that fails is made up for by the next, or else the watchdog stops the attempt. */
static gpointer
run_heartbeat (gpointer attempt)
{
  while (sleep_until (attempt, &(gint64){ g_get_monotonic_time () + HW_HEARTBEAT_INTERVAL }))
    renew (attempt, NULL, NULL);
  return NULL;
}

static gpointer
run_watchdog (gpointer data)
{
  HwAttempt *attempt = data;

  if (sleep_until (attempt, &attempt->lease_end))
    hw_attempt_stop (attempt, HW_STOP_LEASE_LOST);
  return NULL;
}

void
hw_attempt_start_heartbeat (HwAttempt *attempt)
{
  attempt->heartbeat = g_thread_new ("heartbeat", run_heartbeat, attempt);
  attempt->watchdog = g_thread_new ("lease watchdog", run_watchdog, attempt);
}

void
hw_attempt_stop_heartbeat (HwAttempt *attempt)
{
  g_mutex_lock (&attempt->operation.mutex);
  attempt->heartbeat_stopped = TRUE;
  g_cond_broadcast (&attempt->lease_changed);
  g_mutex_unlock (&attempt->operation.mutex);
  g_thread_join (attempt->heartbeat);
  g_thread_join (attempt->watchdog);
  renew (attempt, NULL, NULL);
}
