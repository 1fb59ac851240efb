/* What a handler can say to its client before it has a result, and how it waits for an answer or
 * an event. It is written once, whatever the protocol's revision and the transport.
 *
 * A handler never blocks on its client. It returns, and the host calls it again from the start,
 * with access checked anew. So it must change nothing until it has all that it waits for. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwLogLevel:
 *
 * The severities of syslog.
 *
 * Since: 1.1
 */
typedef enum {
  HW_LOG_DEBUG,
  HW_LOG_INFO,
  HW_LOG_NOTICE,
  HW_LOG_WARNING,
  HW_LOG_ERROR,
  HW_LOG_CRITICAL,
  HW_LOG_ALERT,
  HW_LOG_EMERGENCY,
} HwLogLevel;

/**
 * HwQuestion:
 * @HW_QUESTION_FORM: `elicitation/create` with a form; never for secrets
 * @HW_QUESTION_URL: `elicitation/create` with a page to open
 * @HW_QUESTION_SAMPLING: `sampling/createMessage`
 * @HW_QUESTION_ROOTS: `roots/list`
 *
 * Since: 1.1
 */
typedef enum {
  HW_QUESTION_FORM = 1 << 0,
  HW_QUESTION_URL = 1 << 1,
  HW_QUESTION_SAMPLING = 1 << 2,
  HW_QUESTION_ROOTS = 1 << 3,
} HwQuestion;

/**
 * hw_call_report_progress:
 * @total: 0 if it is not known
 * @message: (nullable): what is being done
 *
 * Call it as often as you like: the host passes on only what was asked for, rises and is not too
 * soon after the last.
 *
 * Since: 1.1
 */
HW_API void hw_call_report_progress (HwCall *call, double progress, double total,
                                     const char *message);

/**
 * hw_call_log:
 *
 * Sends a message to a client that wants that level. It does not reach the server's log.
 *
 * Since: 1.1
 */
HW_API void hw_call_log (HwCall *call, HwLogLevel level, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/**
 * hw_call_can_ask:
 *
 * A client that offers to ask its user counts even when its request can carry no question. The
 * call then fails once it awaits the answer, so that nothing goes ahead unasked.
 *
 * Returns: whether the client can answer that kind of question
 * Since: 1.1
 */
HW_API gboolean hw_call_can_ask (HwCall *call, HwQuestion kind);

/**
 * hw_call_ask:
 * @key: names the question within the call
 * @params: (nullable): the request's params, as MCP defines them
 *
 * An answer comes from the client, and proves nothing about a person. That to a form has been held
 * against its schema, if hw_schema_new() takes that.
 *
 * Returns: (transfer none) (nullable): MCP's result, or NULL if there is none yet; then ask
 *   whatever else can be asked now, and return hw_call_await_answers()
 * Since: 1.1
 */
HW_API const HwJson *hw_call_ask (HwCall *call, const char *key, HwQuestion kind,
                                  const HwJson *params);

/**
 * hw_call_await_answers:
 *
 * The handler runs again with the answers, unless the client cannot answer or never does.
 *
 * Returns: FALSE, for the handler to return
 * Since: 1.1
 */
HW_API gboolean hw_call_await_answers (HwCall *call, GError **error);

/**
 * hw_call_await_consent:
 *
 * Like hw_call_await_answers(), but a client's error comes as the answer `{"action": "cancel"}`.
 *
 * Returns: FALSE, for the handler to return
 * Since: 1.1
 */
HW_API gboolean hw_call_await_consent (HwCall *call, GError **error);

/**
 * hw_call_get_memory:
 *
 * It may travel through the client, which can read it but not change it.
 *
 * Returns: (transfer none): an object that lasts from one run of the handler to the next
 * Since: 1.1
 */
HW_API HwJson *hw_call_get_memory (HwCall *call);

/**
 * hw_call_wait:
 * @topic: what hw_host_wake() will be given, such as an operation's id
 *
 * The handler runs again when @topic is woken or after @milliseconds, and now and then sooner. It
 * holds no worker meanwhile. A wake at any moment since the handler began counts.
 *
 * Returns: FALSE, for the handler to return
 * Since: 1.1
 */
HW_API gboolean hw_call_wait (HwCall *call, const char *topic, guint milliseconds, GError **error);

/**
 * hw_call_get_waited:
 *
 * Returns: the milliseconds since the call began, or G_MAXUINT once the host is stopping and can
 *   wait no longer
 * Since: 1.1
 */
HW_API guint hw_call_get_waited (HwCall *call);

G_END_DECLS
