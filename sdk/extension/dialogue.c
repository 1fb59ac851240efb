/* A handler's side of the dialogue with its client. The host carries it over the wire. */
#include "private/extension-private.h"

void
hw_call_report_progress (HwCall *call, double progress, double total, const char *message)
{
  if (call->dialogue->report != NULL)
    call->dialogue->report (call->dialogue->client, progress, total, message);
}

void
hw_call_log (HwCall *call, HwLogLevel level, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  g_return_if_fail (level <= HW_LOG_EMERGENCY);

  if (call->dialogue->log == NULL)
    return;
  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  call->dialogue->log (call->dialogue->client, level, message);
}

gboolean
hw_call_can_ask (HwCall *call, HwQuestion kind)
{
  return (call->dialogue->can_ask & kind) != 0;
}

static HwJson *
ensure_object (HwJson **object)
{
  if (*object == NULL)
    *object = hw_json_new_object ();
  return *object;
}

static gboolean
fills_form (const HwJson *content, const HwJson *definition)
{
  g_autoptr (HwSchema) schema = hw_schema_new (definition, NULL);
  g_autoptr (HwJson) empty = hw_json_new_object ();

  if (hw_json_kind (content) == HW_JSON_NULL)
    content = empty;
  return hw_json_kind (content) == HW_JSON_OBJECT
         && (schema == NULL || hw_schema_check (schema, content, NULL));
}

static gboolean
is_answer (const HwJson *answer, HwQuestion kind, const HwJson *params)
{
  const char *action = hw_json_get_string (answer, "action");

  if (kind == HW_QUESTION_SAMPLING)
    return hw_json_kind (hw_json_get (answer, "content")) >= HW_JSON_ARRAY;
  if (kind == HW_QUESTION_ROOTS)
    return hw_json_kind (hw_json_get (answer, "roots")) == HW_JSON_ARRAY;
  if (g_strcmp0 (action, "accept") != 0)
    return g_strcmp0 (action, "decline") == 0 || g_strcmp0 (action, "cancel") == 0;
  return kind == HW_QUESTION_URL
         || fills_form (hw_json_get (answer, "content"), hw_json_get (params, "requestedSchema"));
}

const HwJson *
hw_call_ask (HwCall *call, const char *key, HwQuestion kind, const HwJson *params)
{
  HwDialogue *dialogue = call->dialogue;
  const HwJson *answer = hw_json_get (dialogue->answers, key);
  HwJson *question, *sent;

  if (is_answer (answer, kind, params))
    return answer;
  dialogue->cannot_ask |= kind & ~dialogue->can_ask;
  question = hw_json_set_object (ensure_object (&dialogue->questions), key);
  hw_json_set_string (question, "method",
                      kind == HW_QUESTION_SAMPLING ? "sampling/createMessage"
                      : kind == HW_QUESTION_ROOTS  ? "roots/list"
                                                   : "elicitation/create");
  sent = hw_json_set_object (question, "params");
  hw_json_merge (sent, params);
  if (kind == HW_QUESTION_URL)
    hw_json_set_string (sent, "mode", "url");
  return NULL;
}

gboolean
hw_call_await_answers (HwCall *call, GError **error)
{
  HwQuestion missing = call->dialogue->cannot_ask;

  if (call->dialogue->questions == NULL)
    return hw_fail (error, HW_CODE_INTERNAL, NULL, "%s awaits answers but has asked nothing",
                    call->tool_name);
  if (missing == 0)
    return hw_fail (error, HW_CODE_PAUSED, NULL, "%s awaits answers", call->tool_name);
  return hw_fail (error, HW_CODE_CANNOT_ASK, "Use an MCP client that offers it.",
                  "%s needs the client capability %s", call->tool_name,
                  (missing & HW_QUESTION_SAMPLING) != 0 ? "sampling"
                  : (missing & HW_QUESTION_ROOTS) != 0  ? "roots"
                                                        : "elicitation");
}

gboolean
hw_call_await_consent (HwCall *call, GError **error)
{
  call->dialogue->error_cancels = TRUE;
  return hw_call_await_answers (call, error);
}

HwJson *
hw_call_get_memory (HwCall *call)
{
  return ensure_object (&call->dialogue->memory);
}

gboolean
hw_call_wait (HwCall *call, const char *topic, guint milliseconds, GError **error)
{
  if (call->dialogue->waited == G_MAXUINT)
    return hw_fail (error, HW_CODE_CANCELLED, "Call again when the server is back.",
                    "the server is stopping");
  g_free (call->dialogue->topic);
  call->dialogue->topic = g_strdup (topic);
  call->dialogue->wait_milliseconds = milliseconds;
  return hw_fail (error, HW_CODE_PAUSED, NULL, "%s waits", call->tool_name);
}

guint
hw_call_get_waited (HwCall *call)
{
  return call->dialogue->waited;
}
