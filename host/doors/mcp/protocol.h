/* MCP's methods, for both eras and both transports. All of it is called on the main context. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct HwMcp HwMcp;

/* What the transport knows about where a message came from. It is read only during the call. */
typedef struct {
  const HwView *view;
  const char *revision; /* the legacy one in force; a lasting string */
  HwQuestion can_ask;   /* as the legacy client declared */
  const char *session;  /* within which request ids are unique, or NULL if they name nothing */
  gboolean over_http;
  const char *version_header;
  const char *method_header;
  const char *name_header;
  GCancellable *disconnect; /* which on modern HTTP is how a client cancels */
} HwPeer;

/* The way back to the client. Each function takes its text. */
typedef struct {
  /* Ends the exchange. @reply is NULL when nothing is to be sent. */
  void (*reply) (GString *reply, guint http_status, gpointer data);
  /* Sends a notification or a request ahead of the reply. NULL if the client takes none. */
  void (*send) (GString *message, gpointer data);
  /* Tells the client which scopes to ask for, ahead of a 403. NULL if it cannot ask. */
  void (*challenge) (const char *scopes, gpointer data);
  gpointer data;
} HwChannel;

HwMcp *hw_mcp_new (HwPipeline *pipeline, HwScheduler *scheduler, GMainContext *context);
void hw_mcp_free (HwMcp *mcp);
/* Ends what would otherwise wait for ever: subscriptions, waits, and questions to clients. */
void hw_mcp_drain (HwMcp *mcp);
/* If @message is a legacy initialize, sets the revision and can_ask that it settles on. */
gboolean hw_mcp_negotiate (HwPeer *peer, const HwJson *message);
/* Takes @message, which may be a batch. Replies exactly once, perhaps before it returns. */
void hw_mcp_receive (HwMcp *mcp, const HwPeer *peer, HwJson *message, HwChannel channel);
