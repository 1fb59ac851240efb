/* Carries a handler's questions to the client, in either era. */
#include "doors/mcp/questions.h"
#include "pipeline/state.h"

#define PATIENCE (10 * G_TIME_SPAN_MINUTE)
/* A client that keeps giving unusable answers would otherwise be asked for ever. */
#define MAX_ROUNDS 16

typedef struct {
  HwRpcRequest *request;
  HwJobFunc resume;
  gint64 deadline;
} Asking;

typedef struct {
  Asking *asking;
  const char *key; /* the dialogue's */
} Question;

HwQuestion
hw_questions_read_capabilities (const HwJson *capabilities)
{
  const HwJson *elicitation = hw_json_get (capabilities, "elicitation");
  gboolean url = hw_json_get (elicitation, "url") != NULL;

  return (hw_json_kind (elicitation) == HW_JSON_OBJECT
                  && (!url || hw_json_get (elicitation, "form") != NULL)
              ? HW_QUESTION_FORM
              : 0)
         | (url ? HW_QUESTION_URL : 0)
         | (hw_json_kind (hw_json_get (capabilities, "sampling")) == HW_JSON_OBJECT
                ? HW_QUESTION_SAMPLING
                : 0)
         | (hw_json_kind (hw_json_get (capabilities, "roots")) == HW_JSON_OBJECT ? HW_QUESTION_ROOTS
                                                                                 : 0);
}

GString *
hw_questions_render (HwRpcRequest *request)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *state = hw_state_seal (request->invocation, &error);
  HwJson *result;

  if (state == NULL)
    return hw_rpc_request_render_error (request, error);
  result = hw_json_new_object ();
  hw_json_set (result, "inputRequests", hw_json_copy (request->invocation->dialogue.questions));
  hw_json_set_string (result, "requestState", state);
  return hw_rpc_request_render (request, "input_required", result);
}

GString *
hw_questions_render_incapable (const HwRpcRequest *request)
{
  HwQuestion missing = request->invocation->dialogue.cannot_ask;
  HwJson *data = hw_json_new_object ();
  HwJson *required = hw_json_set_object (data, "requiredCapabilities");

  if ((missing & (HW_QUESTION_FORM | HW_QUESTION_URL)) != 0)
    hw_json_set_object (required, "elicitation");
  if ((missing & HW_QUESTION_URL) != 0)
    hw_json_set_object (hw_json_edit (required, "elicitation"), "url");
  if ((missing & HW_QUESTION_SAMPLING) != 0)
    hw_json_set_object (required, "sampling");
  if ((missing & HW_QUESTION_ROOTS) != 0)
    hw_json_set_object (required, "roots");
  return hw_rpc_error (request->id, HW_RPC_MISSING_CAPABILITY, data, "%s",
                       request->invocation->error->message);
}

static void
give_up (HwInvocation *invocation, const char *cause)
{
  if (invocation->error == NULL)
    hw_fail (&invocation->error, "INPUT_NOT_GIVEN",
             "Nothing has changed. Call again if it is still wanted.",
             "%s needs input from the client, but %s", invocation->tool->name, cause);
}

static gboolean
is_asked_by (G_GNUC_UNUSED gpointer id, gpointer question, gpointer asking)
{
  return ((Question *) question)->asking == asking;
}

static void
await_answers (gpointer data)
{
  Asking *asking = data;
  HwRpcRequest *request = asking->request;
  HwInvocation *invocation = request->invocation;
  const HwMcp *mcp = request->mcp;
  gint64 left = asking->deadline - g_get_monotonic_time ();
  HwJobFunc resume = asking->resume;

  if (request->open_questions > 0
      && (left <= 0 || request->mcp->draining || g_cancellable_is_cancelled (request->cancellable)))
    give_up (invocation, "no answer came in time");
  if (request->open_questions > 0 && invocation->error == NULL) {
    hw_waiters_park (
        mcp->pipeline->waiters, mcp->context,
        (HwWaitTerms){ invocation->request_id, hw_waiters_read_clock (mcp->pipeline->waiters),
                       (guint) (left / G_TIME_SPAN_MILLISECOND) + 1, request->cancellable },
        await_answers, asking);
    return;
  }
  g_hash_table_foreach_remove (request->mcp->questions, is_asked_by, asking);
  g_free (asking);
  resume (request);
}

static void
send_question (Asking *asking, const char *key, const HwJson *question)
{
  HwRpcRequest *request = asking->request;
  g_autofree char *text = hw_random_text ("howdah_", 16);
  g_autoptr (HwJson) id = hw_json_new_string (text);
  HwJson *params = hw_json_copy (hw_json_get (question, "params"));

  if (hw_json_get (params, "url") != NULL && hw_json_get (params, "elicitationId") == NULL)
    hw_json_set_string (params, "elicitationId", text);
  g_hash_table_insert (request->mcp->questions, hw_mcp_dup_key (request->session, id),
                       g_memdup2 (&(Question){ asking, key }, sizeof (Question)));
  request->channel.send (hw_rpc_message (text, hw_json_get_string (question, "method"), params),
                         request->channel.data);
}

gboolean
hw_questions_can_reach (const HwRpcRequest *request)
{
  return request->channel.send != NULL && request->session != NULL;
}

void
hw_questions_ask (HwRpcRequest *request, HwJobFunc resume)
{
  const HwJson *questions = request->invocation->dialogue.questions;
  Asking *asking = g_new (Asking, 1);

  *asking = (Asking){ request, resume, g_get_monotonic_time () + PATIENCE };
  request->open_questions = hw_json_length (questions);
  if (!hw_questions_can_reach (request))
    hw_fail (&request->invocation->error, HW_CODE_CANNOT_ASK,
             "Nothing has changed. Call again with text/event-stream in the Accept header.",
             "%s must ask the user, but this request takes no stream that could carry the question",
             request->invocation->tool->name);
  if (++request->question_rounds > MAX_ROUNDS)
    give_up (request->invocation, "its answers were not usable");
  for (guint i = 0;
       request->invocation->error == NULL && !request->withdrawn && i < hw_json_length (questions);
       i++)
    send_question (asking, hw_json_key_at (questions, i), hw_json_at (questions, i));
  await_answers (asking);
}

void
hw_questions_take_answer (HwMcp *mcp, const char *session, const HwJson *response)
{
  g_autofree char *id = hw_mcp_dup_key (session, hw_json_get (response, "id"));
  const Question *question = g_hash_table_lookup (mcp->questions, id);
  HwInvocation *invocation;

  if (question == NULL)
    return;
  invocation = question->asking->request->invocation;
  if (invocation->dialogue.answers == NULL)
    invocation->dialogue.answers = hw_json_new_object ();
  if (hw_json_get (response, "result") != NULL)
    hw_json_set (invocation->dialogue.answers, question->key,
                 hw_json_copy (hw_json_get (response, "result")));
  else if (invocation->dialogue.error_cancels)
    hw_json_set_string (hw_json_set_object (invocation->dialogue.answers, question->key), "action",
                        "cancel");
  else
    give_up (invocation, "it answered with an error");
  question->asking->request->open_questions--;
  g_hash_table_remove (mcp->questions, id);
  hw_waiters_wake (mcp->pipeline->waiters, invocation->request_id);
}
