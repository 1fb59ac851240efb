/* Checks a message's form, and hands it to its method. */
#include "base/source.h"
#include "doors/mcp/compact.h"
#include "doors/mcp/methods.h"
#include "doors/mcp/modern.h"
#include "doors/mcp/questions.h"
#include "doors/mcp/revision.h"
#include "doors/mcp/subscriptions.h"

#define MAX_BATCH 100

HwMcp *
hw_mcp_new (HwPipeline *pipeline, HwScheduler *scheduler, GMainContext *context)
{
  HwMcp *mcp = g_new0 (HwMcp, 1);

  mcp->pipeline = pipeline;
  mcp->scheduler = scheduler;
  mcp->context = context;
  mcp->subscriptions = hw_subscriptions_new (mcp);
  mcp->cancellable_requests = g_hash_table_new (g_str_hash, g_str_equal);
  mcp->questions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  mcp->posted = g_async_queue_new ();
  mcp->posted_signal = hw_source_new_signal (context, hw_mcp_run_posted, mcp);
  return mcp;
}

void
hw_mcp_free (HwMcp *mcp)
{
  hw_subscriptions_end_all (mcp->subscriptions);
  hw_mcp_run_posted (mcp);
  hw_source_clear (&mcp->posted_signal);
  g_async_queue_unref (mcp->posted);
  g_hash_table_unref (mcp->questions);
  g_hash_table_unref (mcp->cancellable_requests);
  hw_subscriptions_free (mcp->subscriptions);
  g_clear_pointer (&mcp->compact, hw_compact_free);
  g_free (mcp);
}

void
hw_mcp_drain (HwMcp *mcp)
{
  if (mcp == NULL)
    return;
  mcp->draining = TRUE;
  hw_subscriptions_end_all (mcp->subscriptions);
  hw_waiters_release (mcp->pipeline->waiters);
}

gboolean
hw_mcp_negotiate (HwPeer *peer, const HwJson *message)
{
  const HwJson *params = hw_json_get (message, "params");
  const char *requested = hw_json_get_string (params, "protocolVersion");

  if (requested == NULL || !hw_json_has_string (message, "method", "initialize")
      || hw_modern_applies (message, peer->version_header))
    return FALSE;
  peer->revision = hw_revision_negotiate (requested, peer->over_http);
  peer->can_ask = hw_questions_read_capabilities (hw_json_get (params, "capabilities"));
  return TRUE;
}

static void
ping (HwRpcRequest *request, G_GNUC_UNUSED const HwPeer *peer)
{
  hw_rpc_request_succeed (request, hw_json_new_object ());
}

static const struct {
  const char *name;
  gboolean modern, legacy;
  HwMethodFunc func;
} methods[] = {
  { "tools/call", TRUE, TRUE, hw_method_call_tool },
  { "tools/list", TRUE, TRUE, hw_method_list_tools },
  { "prompts/get", TRUE, TRUE, hw_method_get_prompt },
  { "prompts/list", TRUE, TRUE, hw_method_list_prompts },
  { "resources/read", TRUE, TRUE, hw_method_read_resource },
  { "resources/list", TRUE, TRUE, hw_method_list_resources },
  { "resources/templates/list", TRUE, TRUE, hw_method_list_templates },
  { "completion/complete", TRUE, TRUE, hw_method_complete },
  { "server/discover", TRUE, FALSE, hw_method_discover },
  { "subscriptions/listen", TRUE, FALSE, hw_method_listen },
  { "initialize", FALSE, TRUE, hw_method_initialize },
  { "ping", FALSE, TRUE, ping },
  { "logging/setLevel", FALSE, TRUE, hw_method_set_log_level },
  { "resources/subscribe", FALSE, TRUE, hw_method_subscribe },
  { "resources/unsubscribe", FALSE, TRUE, hw_method_unsubscribe },
};

static void
dispatch (HwRpcRequest *request, const HwPeer *peer, const char *method)
{
  GString *refusal = request->modern ? hw_modern_check (peer, request->message) : NULL;

  if (refusal != NULL) {
    hw_rpc_request_finish (request, refusal, 400);
    return;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (strcmp (method, methods[i].name) == 0
        && (request->modern ? methods[i].modern : methods[i].legacy)) {
      methods[i].func (request, peer);
      return;
    }
  hw_rpc_request_finish (request,
                         hw_rpc_error (request->id, HW_RPC_METHOD_NOT_FOUND, NULL,
                                       "revision %s has no method \"%.128s\" here",
                                       request->revision, method),
                         404);
}

static gboolean
is_well_formed (const HwJson *message)
{
  const HwJson *id = hw_json_get (message, "id"), *params = hw_json_get (message, "params");

  if (!hw_json_has_string (message, "jsonrpc", "2.0"))
    return FALSE;
  if (hw_json_get (message, "method") == NULL)
    return hw_json_get (message, "result") != NULL || hw_json_get (message, "error") != NULL;
  return hw_json_get_string (message, "method") != NULL && (id == NULL || hw_rpc_is_id (id))
         && (params == NULL || hw_json_kind (params) == HW_JSON_OBJECT);
}

static void
receive_notice (HwMcp *mcp, const HwPeer *peer, const HwJson *message)
{
  const char *method = hw_json_get_string (message, "method");

  if (peer->session != NULL && method == NULL)
    hw_questions_take_answer (mcp, peer->session, message);
  else if (peer->session != NULL && strcmp (method, "notifications/cancelled") == 0)
    hw_rpc_request_withdraw (mcp, peer->session,
                             hw_json_get (hw_json_get (message, "params"), "requestId"));
}

static void
receive_one (HwMcp *mcp, const HwPeer *peer, HwJson *message, HwChannel channel)
{
  g_autoptr (HwJson) owned = message;
  const char *method = hw_json_get_string (message, "method");
  const HwJson *id = hw_json_get (message, "id");
  HwRpcRequest *request;

  if (!is_well_formed (message)) {
    channel.reply (
        hw_rpc_error (id, HW_RPC_INVALID_REQUEST, NULL,
                      "a message is an object with jsonrpc \"2.0\", a method, params as an "
                      "object, and a string or integer id"),
        400, channel.data);
    return;
  }
  if (id == NULL || method == NULL) {
    receive_notice (mcp, peer, message);
    channel.reply (NULL, 202, channel.data);
    return;
  }
  request = g_new (HwRpcRequest, 1);
  *request = (HwRpcRequest){ .mcp = mcp,
                             .message = g_steal_pointer (&owned),
                             .id = id,
                             .params = hw_json_edit (message, "params"),
                             .modern = hw_modern_applies (message, peer->version_header),
                             .channel = channel };
  request->revision = request->modern ? HW_REVISION_MODERN : peer->revision;
  dispatch (request, peer, method);
}

typedef struct {
  guint outstanding;
  GString *replies;
  HwChannel channel;
} Batch;

static void
collect_reply (GString *reply, G_GNUC_UNUSED guint http_status, gpointer data)
{
  Batch *batch = data;

  if (reply != NULL && batch->replies == NULL) {
    batch->replies = g_string_prepend_c (reply, '[');
  } else if (reply != NULL) {
    g_string_append_len (g_string_append_c (batch->replies, ','), reply->str, (gssize) reply->len);
    g_string_free (reply, TRUE);
  }
  if (--batch->outstanding > 0)
    return;
  if (batch->replies != NULL)
    g_string_append_c (batch->replies, ']');
  batch->channel.reply (batch->replies, batch->replies != NULL ? 200 : 202, batch->channel.data);
  g_free (batch);
}

static void
pass_on (GString *message, gpointer data)
{
  const Batch *batch = data;

  batch->channel.send (message, batch->channel.data);
}

static gboolean
may_batch (const HwPeer *peer, const HwJson *messages)
{
  for (guint i = 0; i < hw_json_length (messages); i++)
    if (hw_modern_applies (hw_json_at (messages, i), peer->version_header))
      return FALSE;
  return strcmp (peer->revision, HW_REVISION_ASSUMED) == 0 && hw_json_length (messages) > 0
         && hw_json_length (messages) <= MAX_BATCH;
}

void
hw_mcp_receive (HwMcp *mcp, const HwPeer *peer, HwJson *message, HwChannel channel)
{
  g_autoptr (HwJson) messages = NULL;
  Batch *batch;

  if (hw_json_kind (message) != HW_JSON_ARRAY) {
    receive_one (mcp, peer, message, channel);
    return;
  }
  messages = message;
  if (!may_batch (peer, messages)) {
    channel.reply (hw_rpc_error (NULL, HW_RPC_INVALID_REQUEST, NULL,
                                 "only revision " HW_REVISION_ASSUMED
                                 " has batches, of 1 to %d messages",
                                 MAX_BATCH),
                   400, channel.data);
    return;
  }
  batch = g_new (Batch, 1);
  *batch = (Batch){ hw_json_length (messages), NULL, channel };
  for (guint i = 0; i < hw_json_length (messages); i++)
    receive_one (mcp, peer, hw_json_copy (hw_json_at (messages, i)),
                 (HwChannel){ collect_reply, channel.send != NULL ? pass_on : NULL, NULL, batch });
}
