/* The process around the host library: locale, signals and limits. */
#include "howdah-host.h"

#include <glib-unix.h>
#include <locale.h>
#include <malloc.h>
#include <sys/resource.h>

#define ENOUGH_DESCRIPTORS 65536
#define WARM_BYTES (1024 * 1024)

/* Removing the source restores the default action, so the same signal again ends the process. */
static gboolean
request_stop (gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_REMOVE;
}

/* On a thread of its own, since a command may be blocking the main one in a query. */
static gpointer
watch_signals (gpointer context)
{
  for (;;)
    g_main_context_iteration (context, TRUE);
  return NULL;
}

static void
handle_signals (GCancellable *stop)
{
  static const int signals[] = { SIGTERM, SIGINT, SIGHUP };
  GMainContext *context = g_main_context_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++) {
    g_autoptr (GSource) source = NULL;
    struct sigaction current;

    /* Under nohup, a hang-up stays ignored. */
    if (signals[i] == SIGHUP && sigaction (SIGHUP, NULL, &current) == 0
        && current.sa_handler == SIG_IGN)
      continue;
    source = g_unix_signal_source_new (signals[i]);
    g_source_set_callback (source, request_stop, g_object_ref (stop), g_object_unref);
    g_source_attach (source, context);
  }
  (void) signal (SIGPIPE, SIG_IGN);
  g_thread_unref (g_thread_new ("signals", watch_signals, context));
}

static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return;
  limit.rlim_cur = MAX (limit.rlim_cur, MIN (limit.rlim_max, ENOUGH_DESCRIPTORS));
  setrlimit (RLIMIT_NOFILE, &limit);
}

/* By default glibc gives a large reply's memory back to the kernel and faults it in again for the
 * next one, and sweeps its fast bins for each of libsoup's buffers. */
static void
keep_warm_memory (void)
{
#ifdef M_TRIM_THRESHOLD
  mallopt (M_MXFAST, 0);
  mallopt (M_MMAP_THRESHOLD, WARM_BYTES / 2);
  mallopt (M_TRIM_THRESHOLD, WARM_BYTES);
#endif
}

int
main (int argc, char **argv)
{
  g_autoptr (GCancellable) stop = g_cancellable_new ();

  (void) setlocale (LC_ALL, "");
  g_set_prgname ("howdah");
  g_log_writer_default_set_use_stderr (TRUE);
  raise_descriptor_limit ();
  keep_warm_memory ();
  handle_signals (stop);
  return hw_cli_run (argc, argv, stop);
}
