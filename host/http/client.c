/* One TCP connection: its buffers, its deadlines and its place in a request. */
#include "http/client.h"
#include "http/framing.h"
#include "http/tls.h"
#include "mcp/rpc.h"

#include <errno.h>
#include <libsoup/soup.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define READ_BYTES 65536
/* Chunk framing counts too, hence the margin. */
#define MAX_BODY_BYTES (HW_MAX_MESSAGE_BYTES + 65536)
#define MAX_TOTAL_BODY_BYTES ((gsize) 64 * 1024 * 1024)
/* Small requests are served even while large ones have used up the total. */
#define SMALL_BODY_BYTES 16384
/* Closing with unread input resets the connection, and the client may lose our answer. */
#define LINGER (2 * G_TIME_SPAN_SECOND)

typedef enum {
  IDLE,
  READING_HEAD,
  READING_BODY,
  ANSWERING,
  SENDING,   /* the rest of the answer; then IDLE again, or LINGERING */
  LINGERING, /* our side is shut, and input is thrown away */
  CLOSED,
} State;

struct HwClient {
  HwClientSet *set;
  GList link;
  GList changed_link;
  int descriptor;
  HwTls *tls; /* if set, the input is already decrypted and the output already encrypted */
  guint32 interest;
  State state;
  gint64 since; /* when the state began, or the client last took some output */
  gboolean lent, refused, holding, keep_alive, input_ended;
  GCancellable *cancellable;

  /* Both are NULL when empty, so that an idle connection costs next to nothing. */
  GString *input, *output;
  gsize head_left, body_bytes;
  GSource *reader;
};

static gsize
length_of (const GString *buffer)
{
  return buffer != NULL ? buffer->len : 0;
}

static void
put (GString **buffer, const void *bytes, gsize count)
{
  *buffer = g_string_append_len (*buffer != NULL ? *buffer : g_string_sized_new (MAX (count, 2000)),
                                 bytes, (gssize) count);
}

static void
drop (GString **buffer, gsize count)
{
  if (count < length_of (*buffer))
    g_string_erase (*buffer, 0, (gssize) count);
  else if (*buffer != NULL)
    g_string_free (g_steal_pointer (buffer), TRUE);
}

static void
enter (HwClient *client, State state)
{
  client->state = state;
  client->since = g_get_monotonic_time ();
}

static void
note_change (HwClient *client)
{
  if (client->changed_link.data != NULL)
    return;
  client->changed_link.data = client;
  g_queue_push_tail_link (&client->set->changed, &client->changed_link);
  if (!client->set->advancing)
    g_source_set_ready_time (client->set->changed_signal, 0);
}

static void
wake_reader (HwClient *client)
{
  if (client->reader != NULL && !g_source_is_destroyed (client->reader))
    g_source_set_ready_time (client->reader, 0);
  g_clear_pointer (&client->reader, g_source_unref);
}

/* In the usual run of requests the interest never changes, and this makes no system call. */
static void
update_interest (HwClient *client)
{
  guint32 wanted = length_of (client->output) > 0 && !client->holding ? EPOLLOUT : 0;

  if (!client->input_ended && length_of (client->input) < READ_BYTES)
    wanted |= EPOLLIN;
  if (wanted != client->interest && client->state != CLOSED)
    epoll_ctl (client->set->epoll, EPOLL_CTL_MOD, client->descriptor,
               &(struct epoll_event){ wanted, { .ptr = client } });
  client->interest = wanted;
}

void
hw_client_add (HwClientSet *set, int descriptor)
{
  HwClient *client = g_new (HwClient, 1);

  *client = (HwClient){ .set = set,
                        .link.data = client,
                        .descriptor = descriptor,
                        .interest = EPOLLIN,
                        .cancellable = g_cancellable_new () };
  if (set->options.certificate != NULL)
    client->tls = hw_tls_new (set->options.certificate, &client->input, &client->output);
  enter (client, IDLE);
  g_queue_push_tail_link (&set->clients, &client->link);
  if (epoll_ctl (set->epoll, EPOLL_CTL_ADD, descriptor,
                 &(struct epoll_event){ EPOLLIN, { .ptr = client } })
      != 0)
    hw_client_abort (client);
}

void
hw_client_abort (HwClient *client)
{
  if (client->state == CLOSED)
    return;
  /* A child between fork and exec may hold the descriptor, and keep it in the set. */
  epoll_ctl (client->set->epoll, EPOLL_CTL_DEL, client->descriptor, NULL);
  close (client->descriptor);
  enter (client, CLOSED);
  drop (&client->input, G_MAXSIZE);
  drop (&client->output, G_MAXSIZE);
  g_cancellable_cancel (client->cancellable);
  wake_reader (client);
  note_change (client);
}

static void
flush (HwClient *client)
{
  gssize sent = length_of (client->output) > 0 ? send (client->descriptor, client->output->str,
                                                       client->output->len, MSG_NOSIGNAL)
                                               : 0;

  if (sent > 0) {
    drop (&client->output, (gsize) sent);
    if (client->state >= ANSWERING)
      client->since = g_get_monotonic_time ();
  } else if (sent < 0 && errno != EAGAIN && errno != EINTR) {
    hw_client_abort (client);
  }
  update_interest (client);
}

static void
queue_output (HwClient *client, const void *bytes, gsize count)
{
  if (client->tls == NULL)
    put (&client->output, bytes, count);
  else if (!hw_tls_encrypt (client->tls, bytes, count))
    hw_client_abort (client);
}

/* Answers now with @status, fails the borrower's reads and writes, and closes. */
static void
refuse (HwClient *client, guint status)
{
  g_autofree char *body = NULL, *response = NULL;

  if (client->refused || client->state == CLOSED)
    return;
  body = client->set->options.explain (status);
  response = g_strdup_printf ("HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: "
                              "application/json\r\nContent-Length: %" G_GSIZE_FORMAT "\r\n\r\n%s",
                              status, soup_status_get_phrase (status), strlen (body), body);
  client->refused = TRUE;
  client->keep_alive = FALSE;
  enter (client, SENDING);
  drop (&client->input, G_MAXSIZE);
  queue_output (client, response, strlen (response));
  flush (client);
  wake_reader (client);
  note_change (client);
}

/* It may only have shut its own side, so an answer is still worth sending. */
static void
end_input (HwClient *client)
{
  client->input_ended = TRUE;
  g_cancellable_cancel (client->cancellable);
}

static void
decrypt (HwClient *client, const char *bytes, gsize count)
{
  HwTlsState state = hw_tls_decrypt (client->tls, bytes, count);

  if (!client->holding)
    flush (client);
  if (state == HW_TLS_ENDED) {
    end_input (client);
  } else if (state == HW_TLS_FAILED) {
    hw_client_abort (client);
  } else if (state == HW_TLS_ABSENT) {
    g_clear_pointer (&client->tls, hw_tls_free);
    refuse (client, HW_STATUS_TLS_REQUIRED);
  }
}

static void
receive (HwClient *client)
{
  char buffer[READ_BYTES];
  gssize count = recv (client->descriptor, buffer, sizeof buffer, 0);

  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    hw_client_abort (client);
  } else if (count == 0) {
    end_input (client);
  } else if (count > 0 && !client->refused && client->state != LINGERING) {
    if (client->tls != NULL)
      decrypt (client, buffer, (gsize) count);
    else
      put (&client->input, buffer, (gsize) count);
  }
  wake_reader (client);
}

void
hw_client_handle_events (HwClient *client, guint32 events)
{
  if (client->state != CLOSED && (events & EPOLLOUT) != 0)
    flush (client);
  if (client->state != CLOSED && (events & EPOLLIN) != 0)
    receive (client);
  if ((events & (EPOLLERR | EPOLLHUP)) != 0)
    hw_client_abort (client);
  note_change (client);
}

/* libsoup gets the connection only once the head is here, so a slow client costs it nothing. */
static void
look_for_request (HwClient *client)
{
  guint refusal = 0;

  if (client->input != NULL)
    drop (&client->input, strspn (client->input->str, "\r\n"));
  client->head_left = 0;
  if (client->input != NULL) {
    if (client->state == IDLE)
      enter (client, READING_HEAD);
    refusal = hw_framing_inspect (client->input, &client->head_left);
  } else if (client->tls != NULL && hw_tls_is_midway (client->tls) == (client->state == IDLE)) {
    /* Half a handshake or half a record has no more time than half a head. */
    enter (client, client->state == IDLE ? READING_HEAD : IDLE);
  }

  if (refusal != 0) {
    refuse (client, refusal);
  } else if (client->head_left > 0) {
    client->state = READING_BODY;
    client->lent = TRUE;
    client->keep_alive = FALSE;
    client->set->options.serve (client, client->set->options.data);
  } else if (client->input_ended || client->set->draining) {
    hw_client_abort (client);
  }
}

void
hw_client_advance (HwClient *client)
{
  if (client->changed_link.data != NULL)
    g_queue_unlink (&client->set->changed, &client->changed_link);
  client->changed_link.data = NULL;

  if (client->tls != NULL && client->state == SENDING && !client->keep_alive) {
    hw_tls_end (client->tls);
    flush (client);
  }
  if (client->state == SENDING && client->output == NULL) {
    enter (client, client->keep_alive ? IDLE : LINGERING);
    if (client->state == LINGERING) {
      shutdown (client->descriptor, SHUT_WR);
      drop (&client->input, G_MAXSIZE);
    }
  }
  if (client->state == LINGERING && client->input_ended)
    hw_client_abort (client);
  if (client->state == IDLE || client->state == READING_HEAD)
    look_for_request (client);
  update_interest (client);

  if (client->state == CLOSED && !client->lent && client->changed_link.data == NULL) {
    g_queue_unlink (&client->set->clients, &client->link);
    g_clear_pointer (&client->tls, hw_tls_free);
    g_object_unref (client->cancellable);
    g_free (client);
  }
}

static GTimeSpan
get_patience (const HwClient *client)
{
  const HwListenerOptions *options = &client->set->options;

  if (client->state == LINGERING)
    return LINGER;
  return (client->state == IDLE ? options->idle_seconds : options->request_seconds)
         * G_TIME_SPAN_SECOND;
}

void
hw_client_check_deadline (HwClient *client, gint64 now)
{
  if (now - client->since <= get_patience (client))
    return;
  /* A call may take as long as it needs; only the client can be late. */
  if (client->state == READING_HEAD || client->state == READING_BODY)
    refuse (client, 408);
  else if (client->state == IDLE || client->state == LINGERING || client->output != NULL)
    hw_client_abort (client);
}

gint64
hw_client_get_idle_since (const HwClient *client)
{
  return client->state == IDLE ? client->since : G_MAXINT64;
}

gboolean
hw_client_is_readable (const HwClient *client)
{
  return client->input != NULL || client->input_ended || client->state != READING_BODY;
}

gssize
hw_client_read (HwClient *client, void *buffer, gsize count, GError **error)
{
  if (client->body_bytes > MAX_BODY_BYTES)
    refuse (client, 413);
  else if (client->body_bytes > SMALL_BODY_BYTES && client->set->body_bytes > MAX_TOTAL_BODY_BYTES)
    refuse (client, 503);
  if (client->state != READING_BODY || client->input == NULL) {
    g_set_error_literal (error, G_IO_ERROR,
                         hw_client_is_readable (client) ? G_IO_ERROR_CONNECTION_CLOSED
                                                        : G_IO_ERROR_WOULD_BLOCK,
                         "no input");
    return -1;
  }

  /* libsoup reads ahead in a head, and would take the next request away with it. */
  count = MIN (count, client->head_left > 0 ? client->head_left : client->input->len);
  memcpy (buffer, client->input->str, count);
  drop (&client->input, count);
  if (client->head_left > 0) {
    client->head_left -= count;
  } else {
    client->body_bytes += count;
    client->set->body_bytes += count;
  }
  update_interest (client);
  return (gssize) count;
}

void
hw_client_wake_reader (HwClient *client, GSource *source)
{
  g_clear_pointer (&client->reader, g_source_unref);
  client->reader = g_source_ref (source);
}

gboolean
hw_client_request_complete (HwClient *client)
{
  if (client->state == READING_BODY)
    client->state = ANSWERING;
  return client->state == ANSWERING;
}

void
hw_client_write (HwClient *client, const void *bytes, gsize count)
{
  /* Before it has the whole request, libsoup writes only 100 Continue, or a refusal with no body.
   */
  if (client->state == READING_BODY && count > strlen ("HTTP/1.1 ")
      && ((const char *) bytes)[strlen ("HTTP/1.1 ")] != '1')
    refuse (client, 400);
  if (client->refused || client->state == CLOSED)
    return;
  if (client->output == NULL && client->state == ANSWERING)
    client->since = g_get_monotonic_time ();
  queue_output (client, bytes, count);
  if (!client->holding)
    flush (client);
}

void
hw_client_hold_response (HwClient *client, gboolean keep_alive)
{
  client->holding = TRUE;
  client->keep_alive = keep_alive && !client->refused;
}

gsize
hw_client_get_backlog (const HwClient *client)
{
  return length_of (client->output);
}

void
hw_client_finish (HwClient *client)
{
  client->set->body_bytes -= client->body_bytes;
  client->body_bytes = 0;
  client->lent = FALSE;
  client->holding = FALSE;
  g_clear_pointer (&client->reader, g_source_unref);
  if (client->state < SENDING) {
    enter (client, SENDING);
    flush (client);
  }
  /* The usual case needs no second look. */
  if (client->state == SENDING && client->keep_alive && client->output == NULL
      && client->input == NULL && !client->input_ended && !client->set->draining)
    client->state = IDLE;
  else
    note_change (client);
}

GCancellable *
hw_client_get_cancellable (const HwClient *client)
{
  return client->cancellable;
}
