/* One request that has been read in full. It lives until it is answered, which must happen once. */
#pragma once

#include "doors/http/http-server.h"
#include "doors/http/presence.h"
#include "doors/mcp/request.h"
#include "wire/client.h"

typedef struct HwSignIn HwSignIn;

struct HwHttpServer {
  /* Borrowed. */
  const HwHome *home;
  HwPipeline *pipeline;
  HwMcp *mcp;
  HwScheduler *scheduler;
  GMainContext *context;

  HwListener *listener;
  HwCertificate *certificate;
  HwPresence *presence;
  HwSignIn *sign_in;
  char *host; /* as the operator wrote it */
  guint16 port;
  char *url;    /* of the MCP endpoint, where the server listens */
  char *base;   /* the URL that clients know, up to the server's own paths */
  char *origin; /* of that */
  char *name;   /* and its host */
  gboolean authenticate;
  gboolean draining;
  GQueue answered; /* exchanges, which their handlers may still look at until they return */
  char *date;      /* for the header, as of this second: */
  gint64 date_second;
  GQueue streams;
  GHashTable *ended_sessions;
};

typedef struct {
  HwHttpServer *http;
  HwClient *client;
  HwIncoming request;
  guint status; /* 0 until the response's head is written */
  GString *response_headers;
  GList link;
  HwView *view; /* once the caller is identified */
} HwHttpExchange;

typedef void (*HwExchangeFunc) (HwHttpExchange *exchange);

/* Takes what is in @request. */
HwHttpExchange *hw_exchange_new (HwHttpServer *http, HwClient *client, const HwIncoming *request);
/* Frees those that have been answered. */
void hw_exchanges_tidy (HwHttpServer *http);

const char *hw_exchange_get_header (const HwHttpExchange *exchange, const char *name);
void hw_exchange_set_header (HwHttpExchange *exchange, const char *name, const char *value);
gboolean hw_exchange_has_method (const HwHttpExchange *exchange, const char *method);
gboolean hw_exchange_is_for_mcp (const HwHttpExchange *exchange);
/* The base URL by which this request's client knows the server. */
char *hw_exchange_dup_base (const HwHttpExchange *exchange);
/* A response is these two around its body. */
void hw_exchange_write_head (HwHttpExchange *exchange, guint status, gboolean keep_alive);
void hw_exchange_end (HwHttpExchange *exchange, gboolean keep_alive);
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
