/* One request that has been read in full. It lives until it is answered, which must happen once. */
#pragma once

#include "core/server.h"
#include "http/client.h"
#include "http/presence.h"
#include "pipeline/access.h"

#include <libsoup/soup.h>

typedef struct HwOAuth HwOAuth;

struct HwHttp {
  HwServer *server;
  /* Ending a request searches a list of all that its SoupServer has open, so several take turns. */
  SoupServer *soups[16];
  guint turn;
  HwListener *listener;
  HwCertificate *certificate;
  HwPresence *presence;
  HwOAuth *oauth;
  char *host; /* as the operator wrote it */
  guint16 port;
  char *url;    /* of the MCP endpoint, where the server listens */
  char *base;   /* the URL that clients know, up to the server's own paths */
  char *origin; /* of that */
  char *name;   /* and its host */
  gboolean authenticate;
  gboolean draining;
  HwClient *arriving;
  GQueue restless; /* paused exchanges that still have a source; see pauses.c */
  GSource *settling;
  GQueue streams;
  GHashTable *ended_sessions;
};

typedef struct {
  HwHttp *http;
  SoupServerMessage *message;
  HwClient *client;
  gboolean paused, stirred;
  GList restless_link;
  HwView *view; /* once the caller is identified */
} HwHttpExchange;

typedef void (*HwExchangeFunc) (HwHttpExchange *exchange);

const char *hw_exchange_get_header (const HwHttpExchange *exchange, const char *name);
void hw_exchange_set_header (HwHttpExchange *exchange, const char *name, const char *value);
gboolean hw_exchange_has_method (const HwHttpExchange *exchange, const char *method);
gboolean hw_exchange_is_for_mcp (const HwHttpExchange *exchange);
/* The base URL by which this request's client knows the server. */
char *hw_exchange_dup_base (const HwHttpExchange *exchange);
/* Takes @body, which may be NULL. */
void hw_exchange_respond (HwHttpExchange *exchange, guint status, GBytes *body);
/* Each takes its body. */
void hw_exchange_respond_text (HwHttpExchange *exchange, guint status, GString *json);
void hw_exchange_respond_json (HwHttpExchange *exchange, guint status, HwJson *body);
/* Answers with the contract's error envelope. */
void hw_exchange_fail (HwHttpExchange *exchange, guint status, const GError *error);
void hw_exchange_refuse (HwHttpExchange *exchange, guint status, const char *hint,
                         const char *message);
void hw_exchange_refuse_method (HwHttpExchange *exchange, const char *allowed);
/* Runs @work on a worker and then @done here. FALSE means that it has been answered with 503. */
gboolean hw_exchange_submit (HwHttpExchange *exchange, const char *lane, HwJobFunc work,
                             HwJobFunc done, gpointer data);
