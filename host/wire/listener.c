/* Accepts TCP connections and owns them for life.
 *
 * libsoup 3.2's server leaks a descriptor for each connection that a client closes, never accepts
 * again after one failure, has no timeouts, misses a disconnect while a message is paused, slows
 * down with every idle socket, and spends more on a request than PostgreSQL does on a row.
 *
 * So libsoup only parses (incoming.c), and the sockets stay here, behind one epoll descriptor. */
#include "base/source.h"
#include "wire/client.h"

#include <errno.h>
#include <glib-unix.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#define BACKLOG 4096
#define EVENTS_AT_ONCE 64
#define TICK_MILLISECONDS 250
/* Kept back from clients, for database connections and files. */
#define RESERVED_DESCRIPTORS 256
/* A connection that is younger than this is probably about to send its request. */
#define EVICTION_AGE G_TIME_SPAN_SECOND

struct HwListener {
  HwClientSet set;
  GMainContext *context;
  GSocket *socket;
  GSocketAddress *address;
  gboolean accepting;
  GSource *events;
  GSource *tick;
};

static void
set_accepting (HwListener *listener, gboolean accepting)
{
  if (listener->socket != NULL && listener->accepting != accepting)
    epoll_ctl (listener->set.epoll, accepting ? EPOLL_CTL_ADD : EPOLL_CTL_DEL,
               g_socket_get_fd (listener->socket),
               &(struct epoll_event){ EPOLLIN, { .ptr = NULL } });
  listener->accepting = accepting;
}

static gboolean
advance_changed (gpointer data)
{
  HwListener *listener = data;

  listener->set.advancing = TRUE;
  while (!g_queue_is_empty (&listener->set.changed))
    hw_client_advance (g_queue_peek_head (&listener->set.changed));
  listener->set.advancing = FALSE;
  listener->set.options.tidy (listener->set.options.data);
  return G_SOURCE_CONTINUE;
}

static gboolean
tick (gpointer data)
{
  HwListener *listener = data;
  gint64 now = g_get_monotonic_time ();

  for (GList *link = listener->set.clients.head; link != NULL; link = link->next)
    hw_client_check_deadline (link->data, now);
  listener->set.options.tidy (listener->set.options.data);
  set_accepting (listener, TRUE);
  if (hw_listener_is_empty (listener))
    hw_source_clear (&listener->tick);
  return G_SOURCE_CONTINUE;
}

static gboolean
evict_longest_idle (HwListener *listener)
{
  gint64 oldest = g_get_monotonic_time () - EVICTION_AGE;
  HwClient *victim = NULL;

  for (GList *link = listener->set.clients.head; link != NULL; link = link->next)
    if (hw_client_get_idle_since (link->data) < oldest) {
      oldest = hw_client_get_idle_since (link->data);
      victim = link->data;
    }
  if (victim != NULL)
    hw_client_abort (victim);
  return victim != NULL;
}

static void
accept_clients (HwListener *listener)
{
  if (listener->tick == NULL)
    listener->tick = hw_source_start (g_timeout_source_new (TICK_MILLISECONDS), listener->context,
                                      tick, listener);

  for (int count = 0; count < EVENTS_AT_ONCE; count++) {
    gboolean full = listener->set.clients.length >= listener->set.options.max_connections;
    int descriptor = full ? -1
                          : accept4 (g_socket_get_fd (listener->socket), NULL, NULL,
                                     SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (descriptor >= 0) {
      setsockopt (descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
      hw_client_add (&listener->set, descriptor);
      continue;
    }
    /* Out of room with someone known to be waiting: make some, or rest until the next tick. */
    if (count == 0 && (full || (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED))
        && !evict_longest_idle (listener))
      set_accepting (listener, FALSE);
    return;
  }
}

static gboolean
handle_events (int epoll, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
  HwListener *listener = data;
  struct epoll_event events[EVENTS_AT_ONCE];
  int count = epoll_wait (epoll, events, EVENTS_AT_ONCE, 0);

  listener->set.advancing = TRUE;
  for (int i = 0; i < count; i++)
    if (events[i].data.ptr != NULL)
      hw_client_handle_events (events[i].data.ptr, events[i].events);
    else
      accept_clients (listener);
  return advance_changed (listener);
}

static guint
fit_descriptor_limit (guint wanted)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return wanted;
  return (guint) MIN (wanted, limit.rlim_cur - MIN (limit.rlim_cur / 2, RESERVED_DESCRIPTORS));
}

HwListener *
hw_listener_new (GSocketAddress *address, const HwListenerOptions *options, GMainContext *context,
                 GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new (g_socket_address_get_family (address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
  HwListener *listener;
  int epoll;

  if (socket == NULL)
    return NULL;
  g_socket_set_listen_backlog (socket, BACKLOG);
  if (!g_socket_bind (socket, address, TRUE, error) || !g_socket_listen (socket, error))
    return NULL;
  epoll = epoll_create1 (EPOLL_CLOEXEC);
  if (epoll < 0) {
    g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
    return NULL;
  }

  listener = g_new0 (HwListener, 1);
  listener->set.options = *options;
  listener->set.options.max_connections = fit_descriptor_limit (options->max_connections);
  listener->set.epoll = epoll;
  listener->set.changed_signal = hw_source_new_signal (context, advance_changed, listener);
  listener->context = context;
  listener->address = g_socket_get_local_address (socket, NULL);
  listener->socket = g_steal_pointer (&socket);
  listener->events = hw_source_start (g_unix_fd_source_new (epoll, G_IO_IN), context,
                                      G_SOURCE_FUNC (handle_events), listener);
  set_accepting (listener, TRUE);
  return listener;
}

void
hw_listener_free (HwListener *listener)
{
  hw_listener_abort (listener);
  advance_changed (listener);
  g_warn_if_fail (hw_listener_is_empty (listener));

  hw_source_clear (&listener->events);
  hw_source_clear (&listener->tick);
  hw_source_clear (&listener->set.changed_signal);
  close (listener->set.epoll);
  g_clear_object (&listener->socket);
  g_clear_object (&listener->address);
  g_free (listener);
}

GSocketAddress *
hw_listener_get_address (const HwListener *listener)
{
  return listener->address;
}

void
hw_listener_drain (HwListener *listener)
{
  set_accepting (listener, FALSE);
  g_clear_object (&listener->socket);
  listener->set.draining = TRUE;
  /* As if readable: a request that has already arrived is still served. */
  for (GList *link = listener->set.clients.head; link != NULL; link = link->next)
    hw_client_handle_events (link->data, EPOLLIN);
}

void
hw_listener_abort (HwListener *listener)
{
  for (GList *link = listener->set.clients.head; link != NULL; link = link->next)
    hw_client_abort (link->data);
}

gboolean
hw_listener_is_empty (const HwListener *listener)
{
  return listener->set.clients.length == 0;
}
