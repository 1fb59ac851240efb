/* One TCP connection: its buffers, its deadlines and its place in a request. */
#include "wire/client.h"
#include "wire/tls.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#define READ_BYTES 65536
#define MAX_TOTAL_HELD_BYTES ((gsize) 64 * 1024 * 1024)
/* Small requests are served even while large ones have used up the total. */
#define SMALL_REQUEST_BYTES 8192
#define CONTINUE "HTTP/1.1 100 Continue\r\n\r\n"
/* Closing with unread input resets the connection, and the client may lose our answer. */
#define LINGER (2 * G_TIME_SPAN_SECOND)

typedef enum {
  IDLE,
  READING,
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
  gboolean lent, refused, keep_alive, input_ended;
  GCancellable *cancellable;

  /* Both are NULL when empty, so that an idle connection costs next to nothing. */
  GString *input, *output;
  HwIncoming request;
  gsize held_bytes;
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
hold (HwClient *client, gsize bytes)
{
  client->set->held_bytes += bytes - client->held_bytes;
  client->held_bytes = bytes;
}

static void
forget_input (HwClient *client)
{
  drop (&client->input, G_MAXSIZE);
  hw_incoming_clear (&client->request);
  if (!client->lent)
    hold (client, 0);
}

/* In the usual run of requests the interest never changes, and this makes no system call. */
static void
update_interest (HwClient *client)
{
  guint32 wanted = length_of (client->output) > 0 ? EPOLLOUT : 0;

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
  forget_input (client);
  drop (&client->output, G_MAXSIZE);
  g_cancellable_cancel (client->cancellable);
  note_change (client);
}

void
hw_client_flush (HwClient *client)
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

/* Answers now with @status, and closes. */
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
  forget_input (client);
  queue_output (client, response, strlen (response));
  hw_client_flush (client);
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

  hw_client_flush (client);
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
}

void
hw_client_handle_events (HwClient *client, guint32 events)
{
  if (client->state != CLOSED && (events & EPOLLOUT) != 0)
    hw_client_flush (client);
  if (client->state != CLOSED && (events & EPOLLIN) != 0)
    receive (client);
  if ((events & (EPOLLERR | EPOLLHUP)) != 0)
    hw_client_abort (client);
  note_change (client);
}

/* Returns the status with which to refuse the request, or 0. */
static guint
take_input (HwClient *client)
{
  HwIncoming *request = &client->request;
  gboolean had_head = request->stage != HW_INCOMING_HEAD;
  guint refusal = hw_incoming_feed (request, client->input);

  drop (&client->input, 0);
  hold (client, length_of (client->input) + request->taken);
  if (refusal != 0)
    return refusal;
  if (client->held_bytes > SMALL_REQUEST_BYTES && client->set->held_bytes > MAX_TOTAL_HELD_BYTES)
    return SOUP_STATUS_SERVICE_UNAVAILABLE;
  if (!had_head && request->stage != HW_INCOMING_HEAD && request->stage != HW_INCOMING_COMPLETE
      && request->version == SOUP_HTTP_1_1
      && soup_message_headers_get_expectations (request->headers) == SOUP_EXPECTATION_CONTINUE) {
    hw_client_write (client, CONTINUE, strlen (CONTINUE));
    hw_client_flush (client);
  }
  return 0;
}

static void
parse_request (HwClient *client)
{
  guint refusal = client->input != NULL ? take_input (client) : 0;
  gboolean has_head = client->request.stage != HW_INCOMING_HEAD;
  /* Half a handshake or half a record has no more time than half a head. */
  gboolean midway =
      has_head || client->input != NULL || (client->tls != NULL && hw_tls_is_midway (client->tls));

  if (refusal != 0 || client->state == CLOSED) {
    refuse (client, refusal);
  } else if (client->request.stage == HW_INCOMING_COMPLETE) {
    HwIncoming request = client->request;

    client->request = (HwIncoming){ 0 };
    client->lent = TRUE;
    enter (client, ANSWERING);
    client->set->options.serve (client, &request, client->set->options.data);
  } else if (client->input_ended || (client->set->draining && !has_head)) {
    hw_client_abort (client);
  } else if (midway != (client->state == READING)) {
    enter (client, midway ? READING : IDLE);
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
    hw_client_flush (client);
  }
  if (client->state == SENDING && client->output == NULL) {
    enter (client, client->keep_alive ? IDLE : LINGERING);
    if (client->state == LINGERING) {
      shutdown (client->descriptor, SHUT_WR);
      forget_input (client);
    }
  }
  if (client->state == LINGERING && client->input_ended)
    hw_client_abort (client);
  if (client->state == IDLE || client->state == READING)
    parse_request (client);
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
  if (client->state == READING)
    refuse (client, 408);
  else if (client->state == IDLE || client->state == LINGERING || client->output != NULL)
    hw_client_abort (client);
}

gint64
hw_client_get_idle_since (const HwClient *client)
{
  return client->state == IDLE ? client->since : G_MAXINT64;
}

void
hw_client_write (HwClient *client, const void *bytes, gsize count)
{
  if (client->refused || client->state == CLOSED || count == 0)
    return;
  if (client->output == NULL && client->state == ANSWERING)
    client->since = g_get_monotonic_time ();
  queue_output (client, bytes, count);
}

gsize
hw_client_get_backlog (const HwClient *client)
{
  return length_of (client->output);
}

void
hw_client_finish (HwClient *client, gboolean keep_alive)
{
  hold (client, 0);
  client->lent = FALSE;
  client->keep_alive = keep_alive && !client->refused;
  if (client->state < SENDING) {
    enter (client, SENDING);
    hw_client_flush (client);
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
