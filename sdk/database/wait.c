/* Waits for PostgreSQL without losing sight of cancellation and time, and words its failures. */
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

static void
copy_field (GError **error, const char *key, const PGresult *result, int field)
{
  const char *text = PQresultErrorField (result, field);

  if (text != NULL)
    hw_error_set_detail (error, key, hw_json_new_string (text));
}

/* Whether PostgreSQL itself worded the error, and from nothing but names and what was sent to it.
 * Code in the database can raise any state with any text, but then the error has a context. */
static gboolean
is_free_of_values (const PGresult *result)
{
  /* Connection, constraint, read-only, login, rollback, privilege, resources, locks, shutdown. */
  static const char *const states[] = {
    "08", "23", "25", "28", "40", "42501", "53", "55P03", "57"
  };
  const char *sqlstate = PQresultErrorField (result, PG_DIAG_SQLSTATE);
  const char *context = PQresultErrorField (result, PG_DIAG_CONTEXT);

  if (context != NULL)
    return g_regex_match_simple ("\\A(unnamed portal parameter \\$\\d+|COPY .*, line \\d+).*\\z",
                                 context, 0, 0);
  for (gsize i = 0; sqlstate != NULL && i < G_N_ELEMENTS (states); i++)
    if (g_str_has_prefix (sqlstate, states[i]))
      return TRUE;
  return sqlstate == NULL || PQresultErrorField (result, PG_DIAG_STATEMENT_POSITION) != NULL;
}

static char *
dup_message (const HwWait *wait, const PGresult *result, gboolean withheld)
{
  /* Never the detail, which quotes whole rows. */
  const char *primary = PQresultErrorField (result, PG_DIAG_MESSAGE_PRIMARY);

  if (withheld)
    return g_strdup_printf ("PostgreSQL raised SQLSTATE %s; its message is withheld, as it could "
                            "hold a masked value",
                            PQresultErrorField (result, PG_DIAG_SQLSTATE));
  return primary != NULL ? g_utf8_make_valid (primary, MIN ((gssize) strlen (primary), 1000))
                         : hw_link_dup_message (wait->connection->link);
}

gboolean
hw_wait_fail (const HwWait *wait, const PGresult *result, GError **error)
{
  const char *sqlstate = PQresultErrorField (result, PG_DIAG_SQLSTATE);
  const char *severity = PQresultErrorField (result, PG_DIAG_SEVERITY_NONLOCALIZED);
  gboolean withheld =
      hw_pool_get_masks (wait->connection->pool) != NULL && !is_free_of_values (result);
  g_autofree char *message = dup_message (wait, result, withheld);

  if (sqlstate == NULL || g_strcmp0 (severity, "ERROR") != 0)
    wait->connection->spent = TRUE;

  if (g_cancellable_is_cancelled (wait->cancellable))
    return hw_fail (error, HW_CODE_CANCELLED, "Call again if the result is still wanted.",
                    "the call was cancelled");
  if (wait->overflowed)
    return hw_fail (error, "ROW_TOO_LARGE",
                    "Select a part of long values, as with left (value, 10000).",
                    "a row is too large to be read");
  if (wait->connection->spent)
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again shortly.",
                    "the connection to the database was lost: %s",
                    *message != '\0' ? message : "it does not answer");

  if (strcmp (sqlstate, "57014") == 0)
    hw_fail (error, HW_CODE_TIMEOUT, "Ask for less, or filter and order by indexed columns.",
             "the statement ran out of time and was stopped");
  else
    hw_fail (error, HW_CODE_DATABASE,
             withheld ? "Look up that state; the operator can find the message in PostgreSQL's log."
                      : "PostgreSQL refused the statement; mend what the message names.",
             "%s", message);
  copy_field (error, "sqlstate", result, PG_DIAG_SQLSTATE);
  /* RAISE can put anything into the other fields too. */
  if (withheld)
    return FALSE;
  copy_field (error, "constraint", result, PG_DIAG_CONSTRAINT_NAME);
  copy_field (error, "column", result, PG_DIAG_COLUMN_NAME);
  return FALSE;
}
