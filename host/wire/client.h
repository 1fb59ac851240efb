/* One TCP connection. A client that is lent out stays valid until hw_client_finish(). */
#pragma once

#include "wire/listener.h"

/* For whoever has borrowed the client. */

/* Only queues the bytes, so that a head and a body leave in one packet. */
void hw_client_write (HwClient *client, const void *bytes, gsize count);
void hw_client_flush (HwClient *client);
gsize hw_client_get_backlog (const HwClient *client);
void hw_client_abort (HwClient *client);
/* Sends what is queued, and takes the client back. */
void hw_client_finish (HwClient *client, gboolean keep_alive);
/* Cancelled when the client goes away. */
GCancellable *hw_client_get_cancellable (const HwClient *client);

/* For the listener. */

typedef struct {
  HwListenerOptions options;
  int epoll;
  GQueue clients;
  GQueue changed; /* those that must be looked at again, outside any handler */
  GSource *changed_signal;
  gboolean advancing; /* the listener is about to look anyway, so it needs no signal */
  gsize held_bytes;   /* of all requests together */
  gboolean draining;
} HwClientSet;

void hw_client_add (HwClientSet *set, int descriptor);
void hw_client_handle_events (HwClient *client, guint32 events);
/* Moves the client on as far as it can go. It is the only function that frees one. */
void hw_client_advance (HwClient *client);
void hw_client_check_deadline (HwClient *client, gint64 now);
/* When it last finished a request, or G_MAXINT64 if it has one in progress. */
gint64 hw_client_get_idle_since (const HwClient *client);
