/* One JSON-RPC request, from its arrival to its reply. */
#include "doors/mcp/request.h"
#include "doors/mcp/modern.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/state.h"

typedef struct {
  HwJobFunc func;
  gpointer data;
} Posted;

void
hw_mcp_post (HwMcp *mcp, HwJobFunc func, gpointer data)
{
  g_async_queue_push (mcp->posted, g_memdup2 (&(Posted){ func, data }, sizeof (Posted)));
  g_source_set_ready_time (mcp->posted_signal, 0);
}

gboolean
hw_mcp_run_posted (gpointer data)
{
  const HwMcp *mcp = data;

  for (;;) {
    g_autofree Posted *posted = g_async_queue_try_pop (mcp->posted);

    if (posted == NULL)
      return G_SOURCE_CONTINUE;
    posted->func (posted->data);
  }
}

char *
hw_mcp_dup_key (const char *session, const HwJson *id)
{
  g_autofree char *text = hw_json_to_string (id, HW_JSON_COMPACT);

  return g_strconcat (session, " ", text, NULL);
}

/* To a legacy client, most statuses other than 200 would mean a lost session. */
void
hw_rpc_request_finish (HwRpcRequest *request, GString *text, guint modern_status)
{
  if (request->messages_sent > 0)
    hw_mcp_run_posted (request->mcp);
  if (request->key != NULL
      && g_hash_table_lookup (request->mcp->cancellable_requests, request->key) == request)
    g_hash_table_remove (request->mcp->cancellable_requests, request->key);
  if (request->withdrawn && text != NULL)
    g_string_free (g_steal_pointer (&text), TRUE);
  if (request->wanted_scopes != NULL)
    request->channel.challenge (request->wanted_scopes, request->channel.data);
  request->channel.reply (text,
                          text == NULL                              ? 202
                          : request->modern || modern_status == 403 ? modern_status
                                                                    : 200,
                          request->channel.data);

  g_clear_pointer (&request->invocation, hw_invocation_free);
  g_clear_pointer (&request->view, hw_view_unref);
  g_clear_object (&request->cancellable);
  g_free (request->session);
  g_free (request->key);
  g_free (request->wanted_scopes);
  hw_json_free (request->scratch);
  hw_json_free (request->message);
  g_free (request);
}

GString *
hw_rpc_request_open_result (const HwRpcRequest *request, const char *type, gsize expected_size)
{
  GString *text = g_string_append_c (hw_rpc_begin_result (request->id, expected_size), '{');

  if (request->modern)
    hw_modern_append_result_members (text, type);
  return text;
}

GString *
hw_rpc_request_render (const HwRpcRequest *request, const char *type, HwJson *result)
{
  GString *text = hw_rpc_request_open_result (request, type, 1024);
  gsize brace = text->len;

  /* Only a legacy result may be empty, so the comma before it is never left hanging. */
  hw_json_write (result, HW_JSON_COMPACT, text);
  hw_json_free (result);
  return g_string_append_c (g_string_erase (text, (gssize) brace, 1), '}');
}

GString *
hw_rpc_request_render_cacheable (const HwRpcRequest *request, HwJson *result)
{
  if (request->modern)
    hw_modern_add_caching (result);
  return hw_rpc_request_render (request, HW_RESULT_COMPLETE, result);
}

static HwRpcCode
choose_code (const GError *error)
{
  static const char *const callers_faults[] = { HW_CODE_VALIDATION,         HW_CODE_DENIED,
                                                HW_CODE_RESOURCE_NOT_FOUND, HW_CODE_STATE_INVALID,
                                                HW_CODE_CANNOT_ASK,         "PROJECT_ID_INVALID",
                                                "PROJECT_NOT_FOUND",        NULL };

  if (hw_error_is (error, HW_CODE_RATE_LIMITED))
    return HW_RPC_RATE_LIMITED;
  return g_strv_contains (callers_faults, hw_error_get_code (error))
                 || hw_error_is_hidden_tool (error)
             ? HW_RPC_INVALID_PARAMS
             : HW_RPC_INTERNAL_ERROR;
}

GString *
hw_rpc_request_render_error (const HwRpcRequest *request, const GError *error)
{
  const char *uri = hw_json_get_string (request->params, "uri");
  HwJson *data = hw_error_to_envelope (
      error, request->invocation != NULL ? request->invocation->request_id : NULL);
  HwRpcCode code = choose_code (error);

  hw_json_set_string (data, "uri", uri);
  if (uri != NULL && !request->modern && code == HW_RPC_INVALID_PARAMS)
    code = HW_RPC_LEGACY_NO_RESOURCE;
  return hw_rpc_error (request->id, code, data, "%s. %s", error->message,
                       hw_error_get_hint (error) ?: "");
}

void
hw_rpc_request_succeed (HwRpcRequest *request, HwJson *result)
{
  hw_rpc_request_finish (request, hw_rpc_request_render (request, HW_RESULT_COMPLETE, result), 200);
}

void
hw_rpc_request_refuse (HwRpcRequest *request, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hw_rpc_request_finish (
      request, hw_rpc_error (request->id, HW_RPC_INVALID_PARAMS, NULL, "%s", message), 200);
}

void
hw_rpc_request_fail (HwRpcRequest *request, const GError *error)
{
  hw_rpc_request_finish (request, hw_rpc_request_render_error (request, error), 200);
}

void
hw_rpc_request_detach (HwRpcRequest *request, const HwPeer *peer)
{
  request->view = hw_view_ref (peer->view);
  request->cancellable =
      request->modern && peer->over_http ? g_object_ref (peer->disconnect) : g_cancellable_new ();
  if (peer->session == NULL)
    return;
  request->session = g_strdup (peer->session);
  request->key = hw_mcp_dup_key (peer->session, request->id);
  g_hash_table_replace (request->mcp->cancellable_requests, request->key, request);
}

void
hw_rpc_request_withdraw (HwMcp *mcp, const char *session, const HwJson *id)
{
  g_autofree char *key = hw_mcp_dup_key (session, id);
  HwRpcRequest *request = g_hash_table_lookup (mcp->cancellable_requests, key);

  if (request == NULL)
    return;
  request->withdrawn = TRUE;
  g_cancellable_cancel (request->cancellable);
}

static void
send_text (gpointer data)
{
  HwRpcRequest *request = data;

  hw_rpc_request_finish (request, request->text, 200);
}

void
hw_rpc_request_submit (HwRpcRequest *request, const char *lane, HwJobFunc work, HwJobFunc done)
{
  g_autoptr (GError) error = NULL;

  if (!hw_scheduler_submit (request->mcp->scheduler, lane, request->cancellable, work,
                            done ?: send_text, request, &error))
    hw_rpc_request_fail (request, error);
}

gboolean
hw_rpc_request_count (HwRpcRequest *request, const char *action, GError **error)
{
  /* A host on stdio serves one client, whose user could start another. */
  if (!request->view->remote)
    return TRUE;
  if (hw_rates_admit (request->mcp->pipeline->rates, request->view->caller, HW_ALLOWANCE_CALLS,
                      error))
    return TRUE;
  hw_audit_note_refusal (request->mcp->pipeline, request->mcp->scheduler, request->view->caller,
                         action, *error);
  return FALSE;
}
