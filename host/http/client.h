/* One TCP connection. A client that is lent out stays valid until hw_client_finish(). */
#pragma once

#include "http/listener.h"

/* For whoever has borrowed the client. */

/* Gives the request's bytes and none of the next one's, unless the body is chunked. */
gssize hw_client_read (HwClient *client, void *buffer, gsize count, GError **error);
gboolean hw_client_is_readable (const HwClient *client);
/* Makes @source ready when the client next becomes readable. */
void hw_client_wake_reader (HwClient *client, GSource *source);
/* The whole request has been read, so it can no longer be late. FALSE if it was refused. */
gboolean hw_client_request_complete (HwClient *client);
/* Queues bytes, and sends them unless they are being held for hw_client_finish(). */
void hw_client_write (HwClient *client, const void *bytes, gsize count);
/* Holds the response back, so that its head and body leave in one packet. */
void hw_client_hold_response (HwClient *client, gboolean keep_alive);
gsize hw_client_get_backlog (const HwClient *client);
void hw_client_abort (HwClient *client);
void hw_client_finish (HwClient *client);
/* Cancelled when the client goes away. */
GCancellable *hw_client_get_cancellable (const HwClient *client);

/* For the listener. */

typedef struct {
  HwListenerOptions options;
  int epoll;
  GQueue clients;
  GQueue changed; /* those that must be looked at again, outside any callback of libsoup's */
  GSource *changed_signal;
  gboolean advancing; /* the listener is about to look anyway, so it needs no signal */
  gsize body_bytes;   /* held for all requests together */
  gboolean draining;
} HwClientSet;

void hw_client_add (HwClientSet *set, int descriptor);
void hw_client_handle_events (HwClient *client, guint32 events);
/* Moves the client on as far as it can go. It is the only function that frees one. */
void hw_client_advance (HwClient *client);
void hw_client_check_deadline (HwClient *client, gint64 now);
/* When it last finished a request, or G_MAXINT64 if it has one in progress. */
gint64 hw_client_get_idle_since (const HwClient *client);
