/* MCP's methods, for both eras and both transports. All of it is called on the main context. */
#pragma once

#include "core/server.h"
#include "pipeline/access.h"

/* What the transport knows about where a message came from. It is read only during the call. */
typedef struct {
  const HwView *view;
  const char *revision; /* the legacy one in force; a lasting string */
  const char *session;  /* within which request ids are unique, or NULL if they name nothing */
  gboolean over_http;
  const char *version_header;
  const char *method_header;
  const char *name_header;
  GCancellable *disconnect; /* which on modern HTTP is how a client cancels */
} HwPeer;

/* Takes @reply, which is NULL when nothing is to be sent. */
typedef void (*HwReplyFunc) (GString *reply, guint http_status, gpointer data);

HwMcp *hw_mcp_new (HwServer *server);
void hw_mcp_free (HwMcp *mcp);
/* Ends what would otherwise wait for ever: subscriptions, waits, and questions to clients. */
void hw_mcp_drain (HwMcp *mcp);
/* The revision that @message settles on, if it is a legacy initialize; otherwise NULL. */
const char *hw_mcp_negotiate (const HwPeer *peer, const HwJson *message);
/* Takes @message, which may be a batch. Calls @reply exactly once, perhaps before it returns. */
void hw_mcp_receive (HwMcp *mcp, const HwPeer *peer, HwJson *message, HwReplyFunc reply,
                     gpointer data);
