/* Accepts TCP connections and owns them for life, lending each out for one request. */
#pragma once

#include "wire/certificate.h"
#include "wire/incoming.h"

/* Upgrade Required: how plain HTTP is turned away from a listener that has a certificate. */
#define HW_STATUS_TLS_REQUIRED 426

typedef struct HwListener HwListener;
typedef struct HwClient HwClient;

typedef struct {
  guint max_connections;
  guint request_seconds;
  guint idle_seconds;
  /* Takes what is in @request. hw_client_finish() must follow, sooner or later. */
  void (*serve) (HwClient *client, const HwIncoming *request, gpointer data);
  /* Comes soon after any finish, and never within a handler. */
  void (*tidy) (gpointer data);
  /* The JSON body with which to turn a request away. */
  char *(*explain) (guint status);
  gpointer data;
  HwCertificate *certificate; /* NULL for plain HTTP */
} HwListenerOptions;

HwListener *hw_listener_new (GSocketAddress *address, const HwListenerOptions *options,
                             GMainContext *context, GError **error);
void hw_listener_free (HwListener *listener);
GSocketAddress *hw_listener_get_address (const HwListener *listener);
/* Stops accepting, and closes each connection once it has no request in progress. */
void hw_listener_drain (HwListener *listener);
void hw_listener_abort (HwListener *listener);
gboolean hw_listener_is_empty (const HwListener *listener);
