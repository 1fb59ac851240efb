/* Starts again what has died, with longer and longer pauses if it keeps dying. */
#include "postgres/supervisor.h"
#include "app/daemon.h"
#include "postgres/managed.h"

#include <glib/gi18n-lib.h>

#define FIRST_PAUSE G_TIME_SPAN_SECOND
#define LONGEST_PAUSE (30 * G_TIME_SPAN_SECOND)
/* What has needed no start for this long is well again. */
#define QUIET_TIME (2 * LONGEST_PAUSE)

typedef struct {
  gint64 last_try;
  gint64 pause;
} Backoff;

struct HwSupervisor {
  HwServer *server;
  Backoff servers[HW_CLUSTER_LAST_SLOT + 1];
  Backoff daemon;
};

HwSupervisor *
hw_supervisor_new (HwServer *server)
{
  HwSupervisor *supervisor = g_new0 (HwSupervisor, 1);

  supervisor->server = server;
  return supervisor;
}

void
hw_supervisor_free (HwSupervisor *supervisor)
{
  g_free (supervisor);
}

static gboolean
is_due (const Backoff *backoff)
{
  return g_get_monotonic_time () >= backoff->last_try + backoff->pause;
}

static void
count_try (Backoff *backoff, gint64 begun)
{
  if (begun > backoff->last_try + QUIET_TIME)
    backoff->pause = 0;
  backoff->pause = CLAMP (backoff->pause * 2, FIRST_PAUSE, LONGEST_PAUSE);
  backoff->last_try = g_get_monotonic_time ();
}

static void
check_server (HwSupervisor *supervisor, guint slot)
{
  Backoff *backoff = &supervisor->servers[slot];
  gint64 begun = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;
  gboolean restarted = FALSE;

  if (!is_due (backoff))
    return;
  if (!hw_managed_keep_running (supervisor->server, slot, &restarted, &error))
    g_warning (_ ("the managed PostgreSQL could not be started again: %s"), error->message);
  else if (restarted)
    g_message ("%s", _ ("the managed PostgreSQL had ended, and was started again"));
  else
    return;
  count_try (backoff, begun);
}

static void
check_daemon (HwSupervisor *supervisor)
{
  HwServer *server = supervisor->server;
  gint64 begun = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;

  if (server->host.is_daemon || !is_due (&supervisor->daemon)
      || hw_daemon_find_process (server->home) != 0)
    return;
  if (!hw_daemon_ensure (server, &error))
    g_warning ("%s", error->message);
  if (error != NULL || hw_daemon_find_process (server->home) != 0)
    count_try (&supervisor->daemon, begun);
}

void
hw_supervisor_check (HwSupervisor *supervisor, GCancellable *cancellable)
{
  for (guint slot = HW_CLUSTER_MAIN; slot <= HW_CLUSTER_LAST_SLOT; slot++) {
    if (g_cancellable_is_cancelled (cancellable))
      return;
    check_server (supervisor, slot);
  }
  check_daemon (supervisor);
}
