/* A command's wait for an operation, with a progress bar on a terminal. */
#include "internal.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"
/* How long a store that does not answer is waited for. */
#define STORE_TIMEOUT (30 * G_TIME_SPAN_SECOND)

static gboolean
is_on_terminal (void)
{
  return isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

static void
draw_progress (const HwOperationRecord *record)
{
  gboolean cancelling = record->state == HW_OPERATION_CANCEL_REQUESTED;
  g_autoptr (GString) line = g_string_new (ERASE_LINE);

  if (record->total > 0) {
    double share = MIN ((double) record->processed / (double) record->total, 1);

    g_string_append_c (line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
      g_string_append_c (line, i < (int) (share * BAR_WIDTH) ? '#' : ' ');
    g_string_append_printf (line, "] %3d%% ", (int) (share * 100));
  } else if (record->processed > 0) {
    g_string_append_printf (line, "%" G_GINT64_FORMAT " ", record->processed);
  }
  g_string_append (line, cancelling ? _ ("cancelling") : record->stage);
  (void) fputs (line->str, stderr);
}

static void
raise_stored_error (const HwJson *stored, GError **error)
{
  const HwJson *details = hw_json_get (stored, "details");

  hw_fail (error, hw_json_get_string (stored, "code"), hw_json_get_string (stored, "hint"), "%s",
           hw_json_get_string (stored, "message"));
  hw_error_set_variant (error, hw_json_get_string (stored, "variant"));
  hw_error_set_retryable (error, hw_json_get_boolean (stored, "retryable"));
  for (guint i = 0; i < hw_json_length (details); i++)
    hw_error_set_detail (error, hw_json_key_at (details, i),
                         hw_json_copy (hw_json_at (details, i)));
}

/* The end of an attempt in this process cuts the pause short. */
static void
pause_briefly (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  g_cond_wait_until (&operations->changed, &operations->mutex,
                     g_get_monotonic_time () + HW_HEARTBEAT_INTERVAL / 2);
}

static HwOperationRecord *
poll_until_ended (HwOperations *operations, const char *id, GCancellable *interrupt, GError **error)
{
  for (gint64 last_answer = g_get_monotonic_time ();; pause_briefly (operations)) {
    gboolean interrupted = g_cancellable_is_cancelled (interrupt);
    g_autoptr (GError) failure = NULL;
    g_autoptr (HwOperationRecord) record = hw_operations_find_id (operations, id, &failure);

    if (record != NULL) {
      if (hw_operation_state_is_final (record->state))
        return g_steal_pointer (&record);
      last_answer = g_get_monotonic_time ();
      /* Asked each time, since it is refused during a commit, and the commit may yet fail. */
      if (interrupted)
        hw_operations_cancel_id (operations, id, NULL);
      if (is_on_terminal ())
        draw_progress (record);
    } else if (interrupted || !hw_error_is (failure, HW_CODE_UNAVAILABLE)
               || g_get_monotonic_time () > last_answer + STORE_TIMEOUT) {
      hw_error_set_hint (
          &failure, _ ("Operation %s may not have ended. Look at it before you start it again."),
          id);
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  }
}

static void
forget_started (HwOperations *operations, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);
  guint index;

  if (g_ptr_array_find_with_equal_func (operations->started, id, g_str_equal, &index))
    g_ptr_array_remove_index (operations->started, index);
}

HwJson *
hw_operations_await (HwOperations *operations, const char *id, GCancellable *interrupt,
                     GError **error)
{
  g_autoptr (HwOperationRecord) record = NULL;

  forget_started (operations, id);
  if (g_uuid_string_is_valid (id))
    hw_operations_adopt (operations, id);
  hw_operations_notify (operations);
  record = poll_until_ended (operations, id, interrupt, error);
  if (is_on_terminal ())
    (void) fputs (ERASE_LINE, stderr);
  if (record == NULL)
    return NULL;
  /* What the command does next may count on the clean-up. */
  hw_operations_dispatch (operations, NULL);
  hw_operations_join (operations, id);
  if (record->error != NULL) {
    raise_stored_error (record->error, error);
    return NULL;
  }
  hw_recovery_note_reported (operations, id);
  return hw_record_describe (record);
}

static char *
dup_first_started (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  return operations->started->len > 0 ? g_strdup (operations->started->pdata[0]) : NULL;
}

void
hw_operations_await_started (HwOperations *operations)
{
  for (;;) {
    g_autofree char *id = dup_first_started (operations);
    g_autoptr (GError) error = NULL;

    if (id == NULL)
      return;
    hw_json_free (hw_operations_await (operations, id, operations->interrupt, &error));
    if (error != NULL)
      g_message (_ ("operation %s did not succeed: %s"), id, error->message);
  }
}
