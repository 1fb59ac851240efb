/* COPY FROM STDIN.
 *
 * libpq holds back whatever the server says until the copy has ended, and the server discards what
 * follows an error. So a failure, and with it a cancellation, shows only after the end is sent. */
#include "internal.h"

#include <errno.h>
#include <poll.h>

#define POLL_MILLISECONDS 20
/* libpq moves its unsent bytes after every partial send, so it is given little at a time. */
#define PIECE_BYTES ((gsize) 64 * 1024)

struct HwCopy {
  HwConnection *connection;
  GStrv columns;
  HwWait wait;
  gboolean open;
};

/* PostgreSQL names the column of a refused value only in its context, whose last line reads
 * `COPY t, line 7, column qty: "x"`, perhaps in another language. */
static void
name_column (const HwCopy *copy, const PGresult *result, GError **error)
{
  const char *context = PQresultErrorField (result, PG_DIAG_CONTEXT) ?: "";
  const char *line = g_str_has_prefix (context, "COPY ") ? context : strstr (context, "\nCOPY ");
  const char *value = line != NULL ? strstr (line, ": \"") : NULL;
  const char *found = NULL, *name = NULL;

  for (GStrv column = copy->columns; line != NULL && *column != NULL; column++) {
    g_autofree char *label = g_strconcat (" ", *column, ": ", NULL);
    const char *place = strstr (line, label);

    if (place != NULL && (value == NULL || place < value) && (found == NULL || place < found)) {
      found = place;
      name = *column;
    }
  }
  if (name != NULL)
    hw_error_set_detail (error, "column", hw_json_new_string (name));
}

/* Reads the statement's outcome, of which @first may already be a part. Takes @first. */
static gint64
conclude (HwCopy *copy, PGresult *first, GError **error)
{
  HwConnection *connection = copy->connection;
  g_autoptr (PGresult) outcome = first;

  while (!connection->spent && hw_wait_for_result (&copy->wait)) {
    g_autoptr (PGresult) result = PQgetResult (connection->link);

    if (result == NULL)
      break;
    if (outcome == NULL)
      outcome = g_steal_pointer (&result);
  }

  if (!connection->spent && PQresultStatus (outcome) == PGRES_COMMAND_OK)
    return g_ascii_strtoll (PQcmdTuples (outcome), NULL, 10);
  hw_wait_fail (&copy->wait, outcome, error);
  name_column (copy, outcome, error);
  return -1;
}

/* @reason makes the copy fail. */
static gint64
end_copy (HwCopy *copy, const char *reason, GError **error)
{
  copy->open = FALSE;
  if (!copy->connection->spent && PQputCopyEnd (copy->connection->link, reason) != 1)
    copy->connection->spent = TRUE;
  return conclude (copy, NULL, error);
}

HwCopy *
hw_copy_begin (HwConnection *connection, const char *table_sql, const char *const *columns,
               const char *options_sql, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("COPY %S (", table_sql);
  g_autoptr (HwCopy) copy = NULL;
  PGresult *result = NULL;

  g_return_val_if_fail (connection->in_transaction && columns[0] != NULL, NULL);

  for (guint i = 0; columns[i] != NULL; i++)
    hw_query_append (query, i > 0 ? ", %I" : "%I", columns[i]);
  hw_query_append (query, options_sql != NULL ? ") FROM STDIN (%S)" : ") FROM STDIN", options_sql);
  if (g_cancellable_set_error_if_cancelled (connection->cancellable, error))
    return NULL;

  copy = g_new (HwCopy, 1);
  *copy = (HwCopy){ connection, g_strdupv ((GStrv) columns),
                    hw_wait_begin (connection, connection->cancellable), FALSE };
  if (connection->spent || !PQsendQuery (connection->link, query->sql->str))
    connection->spent = TRUE;
  else if (hw_wait_for_result (&copy->wait))
    result = PQgetResult (connection->link);
  if (PQresultStatus (result) != PGRES_COPY_IN) {
    conclude (copy, result, error);
    return NULL;
  }
  PQclear (result);
  copy->open = TRUE;
  return g_steal_pointer (&copy);
}

static gboolean
should_stop (const HwCopy *copy)
{
  return g_cancellable_is_cancelled (copy->wait.cancellable)
         || g_get_monotonic_time () > copy->wait.deadline;
}

static gboolean
send_piece (HwCopy *copy, const char *data, gsize length)
{
  PGconn *link = copy->connection->link;
  int unsent = PQputCopyData (link, data, (int) length) == 1 ? PQflush (link) : -1;

  while (unsent > 0 && !should_stop (copy)) {
    struct pollfd socket = { .fd = PQsocket (link), .events = POLLIN | POLLOUT };

    /* A trigger's notices must be read, or the server would stop reading too. */
    if ((poll (&socket, 1, POLL_MILLISECONDS) < 0 && errno != EINTR)
        || ((socket.revents & POLLIN) != 0 && !PQconsumeInput (link)))
      unsent = -1;
    else
      unsent = PQflush (link);
  }
  if (unsent < 0)
    copy->connection->spent = TRUE;
  return unsent == 0;
}

gboolean
hw_copy_write (HwCopy *copy, const char *data, gsize length, GError **error)
{
  g_return_val_if_fail (copy->open, FALSE);

  for (gsize sent = 0; sent < length; sent += PIECE_BYTES)
    if (should_stop (copy) || !send_piece (copy, data + sent, MIN (length - sent, PIECE_BYTES))) {
      /* Past our deadline, a server that still answers has stopped the statement long ago. */
      copy->wait.deadline = g_get_monotonic_time () + G_TIME_SPAN_SECOND;
      end_copy (copy, "stopped by the client", error);
      return FALSE;
    }
  return TRUE;
}

gint64
hw_copy_finish (HwCopy *copy, GError **error)
{
  g_return_val_if_fail (copy->open, -1);

  return end_copy (copy, NULL, error);
}

void
hw_copy_free (HwCopy *copy)
{
  if (copy == NULL)
    return;
  if (copy->open)
    end_copy (copy, "abandoned by the client", NULL);
  g_strfreev (copy->columns);
  g_free (copy);
}
