/* Starts a server again when it has ended, with longer and longer pauses if it keeps ending. */
#include "control.h"

#define FIRST_PAUSE G_TIME_SPAN_SECOND
#define LONGEST_PAUSE (30 * G_TIME_SPAN_SECOND)
/* What has needed no start for this long is well again. */
#define QUIET_TIME (2 * LONGEST_PAUSE)

static void
count_try (Backoff *backoff, gint64 begun)
{
  if (begun > backoff->last_try + QUIET_TIME)
    backoff->pause = 0;
  backoff->pause = CLAMP (backoff->pause * 2, FIRST_PAUSE, LONGEST_PAUSE);
  backoff->last_try = g_get_monotonic_time ();
}

static void
supervise_server (Managed *managed, guint slot)
{
  Backoff *backoff = &managed->backoffs[slot];
  gint64 begun = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;
  gboolean restarted = FALSE;

  if (begun < backoff->last_try + backoff->pause)
    return;
  if (!server_keep_running (managed, slot, &restarted, &error))
    g_warning (_ ("the managed PostgreSQL could not be started again: %s"), error->message);
  else if (restarted)
    g_message ("%s", _ ("the managed PostgreSQL had ended, and was started again"));
  else
    return;
  count_try (backoff, begun);
}

void
supervise (const HwManagedInterface *self, GCancellable *cancellable)
{
  for (guint slot = HW_MANAGED_MAIN_SLOT; slot <= HW_MANAGED_LAST_SLOT; slot++) {
    if (g_cancellable_is_cancelled (cancellable))
      return;
    supervise_server (MANAGED (self), slot);
  }
}
