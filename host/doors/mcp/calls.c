/* tools/call, prompts/get and resources/read: an invocation, taken through as many rounds as its
 * handler needs. Between rounds it holds no worker. */
#include "doors/mcp/compact.h"
#include "doors/mcp/methods.h"
#include "doors/mcp/modern.h"
#include "doors/mcp/notices.h"
#include "doors/mcp/questions.h"
#include "doors/mcp/rendering.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"

static void begin_round (gpointer data);

static void
run_round (gpointer data)
{
  HwRpcRequest *request = data;

  request->status = 200;
  if (hw_invocation_step (request->invocation))
    hw_rendering_render (request);
  else if (request->modern && request->invocation->dialogue.questions != NULL)
    request->text = hw_questions_render (request);
  /* Here rather than on the main context, which every call has to pass through. */
  if (request->text != NULL)
    g_clear_pointer (&request->invocation, hw_invocation_free);
}

static void
end_round (gpointer data)
{
  HwRpcRequest *request = data;
  const HwMcp *mcp = request->mcp;

  if (request->text != NULL) {
    hw_rpc_request_finish (request, request->text, request->status);
  } else if (request->invocation->dialogue.questions != NULL) {
    hw_mcp_run_posted (request->mcp);
    hw_questions_ask (request, begin_round);
  } else if (request->mcp->draining) {
    begin_round (request);
  } else {
    hw_waiters_park (mcp->pipeline->waiters, mcp->context,
                     hw_invocation_get_wait (request->invocation), begin_round, request);
  }
}

/* Strings name the table, the collection or the statement. Filters and pages of it differ less. */
static guint
hash_subject (const HwJson *arguments)
{
  guint hash = 0;

  for (guint i = 0; i < hw_json_length (arguments); i++) {
    const char *name = hw_json_key_at (arguments, i);
    const char *text = hw_json_as_string (hw_json_at (arguments, i));

    if (text != NULL && strcmp (name, "cursor") != 0 && strcmp (name, "idempotency_key") != 0)
      hash += g_str_hash (text);
  }
  return hash;
}

static HwJobKind
classify (const HwInvocation *invocation)
{
  const HwJson *nested = hw_json_get (invocation->arguments, "arguments");

  return (HwJobKind){
    .action = g_str_hash (invocation->view->caller->id) ^ g_str_hash (invocation->tool->name),
    .subject =
        hash_subject (hw_json_kind (nested) == HW_JSON_OBJECT ? nested : invocation->arguments),
  };
}

static void
begin_round (gpointer data)
{
  HwRpcRequest *request = data;
  HwInvocation *invocation = request->invocation;

  invocation->last_round = request->mcp->draining;
  if (invocation->error != NULL
      || !hw_scheduler_submit_kind (request->mcp->scheduler, hw_invocation_get_lane (invocation),
                                    classify (invocation), request->cancellable, run_round,
                                    end_round, request, &invocation->error)) {
    hw_rendering_render (request);
    hw_rpc_request_finish (request, request->text, request->status);
  }
}

static void
open_dialogue (HwRpcRequest *request, const HwPeer *peer)
{
  HwInvocation *invocation = request->invocation;
  const HwJson *responses = hw_json_get (request->params, "inputResponses");

  hw_notices_enable (request);
  if (!request->modern) {
    /* A handler that would ask a person must not take this for a client that has none to ask. */
    HwQuestion for_people = peer->can_ask & (HW_QUESTION_FORM | HW_QUESTION_URL);

    invocation->dialogue.can_ask = hw_questions_can_reach (request) ? peer->can_ask : for_people;
    return;
  }
  invocation->dialogue.can_ask = hw_questions_read_capabilities (
      hw_modern_get (request->message, HW_META_PREFIX "clientCapabilities"));
  invocation->request_state = hw_json_get_string (request->params, "requestState");
  if (hw_json_kind (responses) == HW_JSON_OBJECT)
    invocation->dialogue.answers = hw_json_steal (request->params, "inputResponses");
  else if (invocation->request_state != NULL)
    invocation->dialogue.answers = hw_json_new_object ();
}

/* Takes @arguments and @refusal, either of which may be NULL. */
static void
begin (HwRpcRequest *request, const HwPeer *peer, const HwTool *tool, HwJson *arguments,
       GError *refusal)
{
  hw_rpc_request_detach (request, peer);
  request->invocation = hw_invocation_new (request->mcp->pipeline, request->view, tool, arguments,
                                           request->cancellable);
  request->invocation->error = refusal;
  if (refusal == NULL && hw_rpc_request_count (request, tool->name, &request->invocation->error))
    open_dialogue (request, peer);
  begin_round (request);
}

/* FALSE means that the request has been answered. */
static gboolean
take_name_and_arguments (HwRpcRequest *request, const char **name, HwJson **arguments)
{
  HwJsonKind kind = hw_json_kind (hw_json_get (request->params, "arguments"));

  *name = hw_json_get_string (request->params, "name");
  if (*name == NULL || (kind != HW_JSON_OBJECT && kind != HW_JSON_NULL)) {
    hw_rpc_request_refuse (request, "params.name must be a string, and params.arguments an object");
    return FALSE;
  }
  *arguments =
      kind == HW_JSON_OBJECT ? hw_json_steal (request->params, "arguments") : hw_json_new_object ();
  return TRUE;
}

static void
refuse_unknown_tool (HwRpcRequest *request, const HwPeer *peer, const char *name,
                     const HwTool *action)
{
  g_autofree char *hint = hw_catalog_dup_loading_hint (request->mcp->pipeline->registry, name);
  g_autoptr (GError) error = NULL;

  if (action != NULL && !hw_catalog_allows (peer->view, action, NULL, &error))
    hw_audit_note_refusal (request->mcp->pipeline, request->mcp->scheduler, peer->view->caller,
                           action->name, error);
  if (hint != NULL)
    hw_rpc_request_refuse (request, "unknown tool \"%s\". %s", name, hint);
  else
    hw_rpc_request_refuse (
        request, "unknown tool \"%.128s\"; tools/list has those that this connection can call",
        name);
}

void
hw_method_call_tool (HwRpcRequest *request, const HwPeer *peer)
{
  g_autoptr (HwJson) arguments = NULL;
  GError *refusal = NULL;
  const HwTool *tool;
  const char *name;

  if (!take_name_and_arguments (request, &name, &arguments))
    return;
  tool = peer->view->compact ? hw_compact_resolve (hw_compact_ensure (request->mcp), peer->view,
                                                   name, &arguments, &refusal)
                             : hw_registry_find_tool (request->mcp->pipeline->registry, name);
  if (tool == NULL || tool->operator_action)
    refuse_unknown_tool (request, peer, name, tool);
  else
    begin (request, peer, tool, g_steal_pointer (&arguments), refusal);
}

void
hw_method_get_prompt (HwRpcRequest *request, const HwPeer *peer)
{
  g_autoptr (HwJson) arguments = NULL;
  const HwTool *prompt;
  const char *name;

  if (!take_name_and_arguments (request, &name, &arguments))
    return;
  /* Clients send a field that was left blank as "". */
  for (guint i = hw_json_length (arguments); i > 0; i--)
    if (g_strcmp0 (hw_json_string_at (arguments, i - 1), "") == 0)
      hw_json_free (hw_json_steal (arguments, hw_json_key_at (arguments, i - 1)));
  prompt = hw_registry_find_prompt (request->mcp->pipeline->registry, name);
  if (prompt == NULL)
    hw_rpc_request_refuse (
        request, "unknown prompt \"%.128s\"; prompts/list has those that there are", name);
  else
    begin (request, peer, prompt, g_steal_pointer (&arguments), NULL);
}

void
hw_method_read_resource (HwRpcRequest *request, const HwPeer *peer)
{
  const char *uri = hw_json_get_string (request->params, "uri");
  g_autoptr (GError) error = NULL;
  const HwTool *resource;
  HwJson *values;

  if (uri == NULL) {
    hw_rpc_request_refuse (request, "params.uri must be a string");
    return;
  }
  resource = hw_registry_find_resource (request->mcp->pipeline->registry, uri, &values, &error);
  if (resource == NULL)
    hw_rpc_request_fail (request, error);
  else
    begin (request, peer, resource, values, NULL);
}
