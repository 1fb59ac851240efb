/* One JSON-RPC request, from its arrival to its reply. Called on the main context, unless noted. */
#pragma once

#include "doors/mcp/protocol.h"
#include "doors/mcp/rpc.h"
#include "pipeline/pipeline.h"

#define HW_LOG_NOTHING (HW_LOG_EMERGENCY + 1)

typedef struct HwCompact HwCompact;
typedef struct HwSubscriptions HwSubscriptions;

struct HwMcp {
  HwPipeline *pipeline;
  HwScheduler *scheduler;
  GMainContext *context;
  HwCompact *compact; /* made on first need */
  HwSubscriptions *subscriptions;
  GHashTable *cancellable_requests; /* by session and id */
  GHashTable *questions;            /* to legacy clients, by session and id */
  GAsyncQueue *posted;
  GSource *posted_signal;
  GHashTable *event_streams; /* these two only while there is one */
  GSource *keep_alive;
  gboolean draining;
};

typedef struct {
  HwMcp *mcp;
  HwJson *message;
  const HwJson *id;
  HwJson *params; /* NULL if there are none */
  const char *revision;
  gboolean modern;
  HwChannel channel;

  /* From hw_rpc_request_detach() on. */
  HwView *view;
  GCancellable *cancellable;
  char *session;
  char *key;
  gboolean withdrawn;

  /* Whoever runs it, on the main context or a worker, has these to themselves. */
  HwInvocation *invocation;
  HwJson *scratch;
  int log_level;
  guint messages_sent;
  double last_progress;
  gint64 last_progress_at;
  guint open_questions, question_rounds;
  GString *text;
  guint status;
  char *wanted_scopes; /* for a 403 */
} HwRpcRequest;

typedef void (*HwMethodFunc) (HwRpcRequest *request, const HwPeer *peer);

/* Replies and frees the request. It takes @text. */
void hw_rpc_request_finish (HwRpcRequest *request, GString *text, guint modern_status);
/* Takes @result. */
void hw_rpc_request_succeed (HwRpcRequest *request, HwJson *result);
void hw_rpc_request_refuse (HwRpcRequest *request, const char *format, ...) G_GNUC_PRINTF (2, 3);
void hw_rpc_request_fail (HwRpcRequest *request, const GError *error);

/* Keeps what the request needs once @peer is gone, and lets the client cancel it. */
void hw_rpc_request_detach (HwRpcRequest *request, const HwPeer *peer);
void hw_rpc_request_withdraw (HwMcp *mcp, const char *session, const HwJson *id);
/* Runs @work on a worker, then @done. With a NULL @done, @work leaves the reply in `text`. */
void hw_rpc_request_submit (HwRpcRequest *request, const char *lane, HwJobFunc work,
                            HwJobFunc done);
/* Counts it against the caller's rate. */
gboolean hw_rpc_request_count (HwRpcRequest *request, const char *action, GError **error);

/* These may be called on any thread. */

/* Leaves the result's object open, ready for a member. */
GString *hw_rpc_request_open_result (const HwRpcRequest *request, const char *type,
                                     gsize expected_size);
/* Each takes @result. The second says for how long a modern client may keep it. */
GString *hw_rpc_request_render (const HwRpcRequest *request, const char *type, HwJson *result);
GString *hw_rpc_request_render_cacheable (const HwRpcRequest *request, HwJson *result);
GString *hw_rpc_request_render_error (const HwRpcRequest *request, const GError *error);
/* Has @func called on the main context, in order, and before the reply to any request at work. */
void hw_mcp_post (HwMcp *mcp, HwJobFunc func, gpointer data);

gboolean hw_mcp_run_posted (gpointer data);
char *hw_mcp_dup_key (const char *session, const HwJson *id);
