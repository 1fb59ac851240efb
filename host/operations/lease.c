/* Keeps an attempt's lease, and stops the attempt when the store or the clock says so.
 *
 * The heart renews the lease and carries progress. The guard is a thread apart because the heart
 * may be stuck on a store that no longer answers just when another process is free to take over. */
#include "operations/internal.h"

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

void
hw_attempt_heed (HwAttempt *attempt, const HwResult *row)
{
  /* A project that the store does not know is the one that this process was given. */
  const char *project = hw_result_get_text (row, 0, "project_status") ?: "ready";

  if (g_str_has_prefix (project, "delet"))
    hw_attempt_stop (attempt, HW_STOP_PROJECT_DELETED);
  else if (strcmp (hw_result_get_text (row, 0, "status"), "cancel_requested") == 0)
    hw_attempt_stop (attempt, HW_STOP_CANCELLED);
  else if (strcmp (project, "read_only") == 0) {
    if (!(attempt->operation.kind->flags & HW_OPERATION_SHRINKS))
      hw_attempt_stop (attempt, HW_STOP_STORAGE_FULL);
  } else if (strcmp (project, "ready") != 0 && strcmp (project, "syncing") != 0)
    hw_attempt_stop (attempt, HW_STOP_HAND_BACK);
}

static gboolean
renew (HwAttempt *attempt, const char *checkpoint, GError **error)
{
  HwOperation *operation = &attempt->operation;
  guint lease = attempt->operations->lease;
  g_autoptr (GMutexLocker) renewing = g_mutex_locker_new (&attempt->renewing);
  gint64 asked = g_get_monotonic_time (), processed, total;
  g_autofree char *stage = NULL, *details = NULL;
  g_autoptr (HwResult) row = NULL;

  g_mutex_lock (&operation->mutex);
  stage = g_strdup (operation->stage);
  details = hw_json_to_string (operation->details, HW_JSON_COMPACT);
  processed = operation->processed;
  total = operation->total;
  g_mutex_unlock (&operation->mutex);

  row = hw_store_write (attempt->operations->server->store, NULL, hw_operations_sql ("renew.sql"),
                        HW_PARAMETERS (operation->id, attempt->claim, HW_DIGITS (lease), stage,
                                       HW_DIGITS (processed), total >= 0 ? HW_DIGITS (total) : NULL,
                                       details, checkpoint),
                        error);
  if (row == NULL)
    return FALSE;
  if (hw_result_count_rows (row) == 0) {
    hw_attempt_stop (attempt, HW_STOP_LEASE_LOST);
    return TRUE;
  }
  hw_attempt_heed (attempt, row);
  g_mutex_lock (&operation->mutex);
  attempt->lease_end = asked + lease * G_TIME_SPAN_SECOND;
  g_mutex_unlock (&operation->mutex);
  return TRUE;
}

gboolean
hw_attempt_save_checkpoint (HwOperation *operation, const HwJson *checkpoint, GError **error)
{
  g_autofree char *text =
      checkpoint != NULL ? hw_json_to_string (checkpoint, HW_JSON_COMPACT) : NULL;

  return renew (HW_ATTEMPT (operation), text, error)
         && !g_cancellable_set_error_if_cancelled (operation->cancellable, error);
}

/* Returns FALSE as soon as the attempt rests, and TRUE once the time *@until has come. */
static gboolean
sleep_until (HwAttempt *attempt, const gint64 *until)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&attempt->operation.mutex);

  while (!attempt->resting && g_get_monotonic_time () < *until)
    g_cond_wait_until (&attempt->lease_changed, &attempt->operation.mutex, *until);
  return !attempt->resting;
}

static gpointer
beat (gpointer attempt)
{
  while (sleep_until (attempt, &(gint64){ g_get_monotonic_time () + HW_BEAT_INTERVAL }))
    renew (attempt, NULL, NULL);
  return NULL;
}

static gpointer
guard (gpointer data)
{
  HwAttempt *attempt = data;

  if (sleep_until (attempt, &attempt->lease_end))
    hw_attempt_stop (attempt, HW_STOP_LEASE_LOST);
  return NULL;
}

void
hw_attempt_keep_lease (HwAttempt *attempt)
{
  attempt->heart = g_thread_new ("heartbeat", beat, attempt);
  attempt->guard = g_thread_new ("lease guard", guard, attempt);
}

void
hw_attempt_rest (HwAttempt *attempt)
{
  g_mutex_lock (&attempt->operation.mutex);
  attempt->resting = TRUE;
  g_cond_broadcast (&attempt->lease_changed);
  g_mutex_unlock (&attempt->operation.mutex);
  g_thread_join (attempt->heart);
  g_thread_join (attempt->guard);
  renew (attempt, NULL, NULL);
}
