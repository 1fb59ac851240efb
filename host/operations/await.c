/* A command's wait for an operation, with a progress bar on a terminal. */
#include "operations/internal.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"
/* How long a store that does not answer is waited for. */
#define PATIENCE (30 * G_TIME_SPAN_SECOND)

static gboolean
is_on_terminal (void)
{
  return isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

static void
draw (const HwJson *description)
{
  gint64 processed = hw_json_get_integer (description, "processed_units");
  gint64 total = hw_json_get_integer (description, "total_units");
  gboolean cancelling = hw_json_has_string (description, "status", "cancel_requested");
  g_autoptr (GString) line = g_string_new (ERASE_LINE);

  if (total > 0) {
    double share = MIN ((double) processed / (double) total, 1);

    g_string_append_c (line, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
      g_string_append_c (line, i < (int) (share * BAR_WIDTH) ? '#' : ' ');
    g_string_append_printf (line, "] %3d%% ", (int) (share * 100));
  } else if (processed > 0) {
    g_string_append_printf (line, "%" G_GINT64_FORMAT " ", processed);
  }
  g_string_append (line, cancelling ? _ ("cancelling") : hw_json_get_string (description, "stage"));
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
                     g_get_monotonic_time () + HW_BEAT_INTERVAL / 2);
}

static HwJson *
follow (HwOperations *operations, const char *id, GCancellable *interrupt, GError **error)
{
  for (gint64 last_answer = g_get_monotonic_time ();; pause_briefly (operations)) {
    gboolean interrupted = g_cancellable_is_cancelled (interrupt);
    g_autoptr (GError) failure = NULL;
    g_autoptr (HwJson) description = hw_operations_describe_id (operations, id, &failure);

    if (hw_operation_has_ended (description))
      return g_steal_pointer (&description);
    if (description != NULL) {
      last_answer = g_get_monotonic_time ();
      /* Asked each time, since it is refused during a commit, and the commit may yet fail. */
      if (interrupted)
        hw_operations_cancel_id (operations, id, NULL);
      if (is_on_terminal ())
        draw (description);
    } else if (interrupted || !hw_error_is (failure, HW_CODE_UNAVAILABLE)
               || g_get_monotonic_time () > last_answer + PATIENCE) {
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
hw_operations_await (HwHost *host, const char *id, GCancellable *interrupt, GError **error)
{
  HwOperations *operations = HW_SERVER (host)->operations;
  g_autoptr (HwJson) description = NULL;

  forget_started (operations, id);
  if (g_uuid_string_is_valid (id))
    hw_operations_adopt (operations, id);
  hw_operations_poke (operations);
  description = follow (operations, id, interrupt, error);
  if (is_on_terminal ())
    (void) fputs (ERASE_LINE, stderr);
  if (description == NULL)
    return NULL;
  /* What the command does next may count on the clean-up. */
  hw_operations_dispatch (operations, NULL);
  hw_operations_join (operations, id);
  if (hw_json_get (description, "error") != NULL) {
    raise_stored_error (hw_json_get (description, "error"), error);
    return NULL;
  }
  hw_recovery_note_reported (operations, id);
  return g_steal_pointer (&description);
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
  for (char *id; (id = dup_first_started (operations)) != NULL; g_free (id)) {
    g_autoptr (GError) error = NULL;

    hw_json_free (
        hw_operations_await (&operations->server->host, id, operations->interrupt, &error));
    if (error != NULL)
      g_message (_ ("operation %s did not succeed: %s"), id, error->message);
  }
}
