/* Waits for PostgreSQL without losing sight of cancellation and time. */
#include "internal.h"

#include <errno.h>
#include <poll.h>

/* Looking at the cancellable between polls spares each call a descriptor and two system calls. */
#define POLL_MILLISECONDS 20
/* The server enforces the statement's limit. Ours is for a server that has gone silent. */
#define SILENCE_ALLOWANCE (5 * G_TIME_SPAN_SECOND)
/* A cancel request that arrives between two statements is lost, so it is repeated. */
#define CANCEL_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define MAX_CANCELS 8
#define CANCEL_PATIENCE (2 * G_TIME_SPAN_SECOND)

enum {
  DELIVERED = 1,
  UNDELIVERED
};

HwWait
hw_wait_begin (HwConnection *connection, GCancellable *cancellable)
{
  HwWait wait = { .connection = connection, .cancellable = cancellable, .deadline = G_MAXINT64 };

  if (connection->statement_milliseconds > 0)
    wait.deadline = g_get_monotonic_time () + SILENCE_ALLOWANCE
                    + connection->statement_milliseconds * G_TIME_SPAN_MILLISECOND;
  return wait;
}

typedef struct {
  PGcancel *cancel;
  GAsyncQueue *delivered;
} Courier;

static gpointer
deliver_cancel (gpointer data)
{
  g_autofree Courier *courier = data;
  char message[256];

  g_async_queue_push (courier->delivered,
                      GINT_TO_POINTER (PQcancel (courier->cancel, message, sizeof message)
                                           ? DELIVERED
                                           : UNDELIVERED));
  g_async_queue_unref (courier->delivered);
  PQfreeCancel (courier->cancel);
  return NULL;
}

/* PQcancel() waits without limit for a server that has frozen, so it gets a thread that can be
 * left behind. FALSE means that the link must go: the request might yet hit a later statement. */
static gboolean
send_cancel (HwWait *wait)
{
  g_autoptr (GAsyncQueue) delivered = g_async_queue_new ();
  Courier *courier = g_new (Courier, 1);

  *courier = (Courier){ PQgetCancel (wait->connection->link), g_async_queue_ref (delivered) };
  g_thread_unref (g_thread_new ("cancel", deliver_cancel, courier));
  if (GPOINTER_TO_INT (g_async_queue_timeout_pop (delivered, CANCEL_PATIENCE)) != DELIVERED)
    return FALSE;
  wait->cancels_sent++;
  wait->deadline = g_get_monotonic_time () + CANCEL_INTERVAL;
  return TRUE;
}

gboolean
hw_wait_heed (HwWait *wait)
{
  gint64 now = g_get_monotonic_time ();
  gboolean overdue = now > wait->deadline;

  if (!g_cancellable_is_cancelled (wait->cancellable)
      && (wait->cancel_at == 0 || now < wait->cancel_at))
    return !overdue;
  if (wait->cancels_sent >= MAX_CANCELS)
    return FALSE;
  return (wait->cancels_sent > 0 && !overdue) || send_cancel (wait);
}

static gboolean
take_input (HwWait *wait, gboolean sending)
{
  HwConnection *connection = wait->connection;

  /* Most answers need one read, which is safe: libpq has not yet made room for a long message.
   * While it has something to send, it needs the real socket. */
  if (!wait->bounds_rows || wait->reads++ == 0 || sending)
    return PQconsumeInput (connection->link);
  wait->overflowed = connection->arriving_bytes > HW_MAX_ROW_BYTES;
  if (wait->overflowed)
    send_cancel (wait);
  return !wait->overflowed
         && hw_link_consume_portion (connection->link, &connection->arriving_bytes);
}

PGresult *
hw_wait_take_result (HwWait *wait)
{
  PGresult *result = PQgetResult (wait->connection->link);

  if (!wait->bounds_rows || PQresultMemorySize (result) <= HW_MAX_ROW_BYTES)
    return result;
  PQclear (result);
  wait->overflowed = wait->connection->spent = TRUE;
  send_cancel (wait);
  return NULL;
}

gboolean
hw_wait_for_result (HwWait *wait)
{
  PGconn *link = wait->connection->link;

  wait->connection->arriving_bytes = 0;
  while (PQisBusy (link)) {
    int unsent = PQflush (link);
    struct pollfd socket = { .fd = PQsocket (link),
                             .events = unsent > 0 ? POLLIN | POLLOUT : POLLIN };
    int ready = unsent < 0 || socket.fd < 0 ? 0 : poll (&socket, 1, POLL_MILLISECONDS);

    if (unsent < 0 || socket.fd < 0 || (ready < 0 && errno != EINTR)
        || (ready > 0 && !take_input (wait, unsent > 0))
        || (PQisBusy (link) && !hw_wait_heed (wait))) {
      wait->connection->spent = TRUE;
      return FALSE;
    }
  }
  return TRUE;
}

char *
hw_link_dup_message (PGconn *link)
{
  g_autofree char *valid = g_utf8_make_valid (PQerrorMessage (link), -1);

  /* Later lines guess at causes, or repeat the first for another address. */
  return g_strndup (valid, strcspn (valid, "\n"));
}
