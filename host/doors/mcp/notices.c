/* A running call's progress and log messages. They are made on its worker. */
#include "doors/mcp/notices.h"
#include "doors/mcp/modern.h"
#include "doors/mcp/revision.h"
#include "doors/mcp/subscriptions.h"

#include <math.h>

#define PROGRESS_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)
#define MAX_LOG_MESSAGES 1000

typedef struct {
  HwRpcRequest *request;
  GString *text;
} Notice;

static const char *const levels[] = { "debug", "info",     "notice", "warning",
                                      "error", "critical", "alert",  "emergency" };

int
hw_notices_parse_level (const char *name)
{
  int level = 0;

  while (level < HW_LOG_NOTHING && g_strcmp0 (name, levels[level]) != 0)
    level++;
  return level;
}

static void
deliver (gpointer data)
{
  g_autofree Notice *notice = data;

  if (notice->request->withdrawn)
    g_string_free (notice->text, TRUE);
  else
    notice->request->channel.send (notice->text, notice->request->channel.data);
}

static void
notify (HwRpcRequest *request, const char *method, HwJson *params)
{
  Notice notice = { request, hw_rpc_message (NULL, method, params) };

  request->messages_sent++;
  hw_mcp_post (request->mcp, deliver, g_memdup2 (&notice, sizeof notice));
}

static void
report_progress (gpointer client, double progress, double total, const char *message)
{
  HwRpcRequest *request = client;
  gint64 now = g_get_monotonic_time ();
  gboolean has_total = total > 0 && isfinite (total);
  HwJson *params;

  if (!isfinite (progress) || (request->last_progress_at != 0 && progress <= request->last_progress)
      || (now - request->last_progress_at < PROGRESS_INTERVAL && !(has_total && progress == total)))
    return;
  request->last_progress = progress;
  request->last_progress_at = now;
  params = hw_json_new_object ();
  hw_json_set (params, "progressToken",
               hw_json_copy (hw_modern_get (request->message, "progressToken")));
  hw_json_set (params, "progress", hw_json_new_double (progress));
  if (has_total)
    hw_json_set (params, "total", hw_json_new_double (total));
  if (hw_revision_has_annotations (request->revision))
    hw_json_set_string (params, "message", message);
  notify (request, "notifications/progress", params);
}

static void
send_log_message (gpointer client, HwLogLevel level, const char *message)
{
  HwRpcRequest *request = client;
  HwJson *params;

  if ((int) level < request->log_level || request->messages_sent > MAX_LOG_MESSAGES)
    return;
  params = hw_json_new_object ();
  hw_json_set_string (params, "level", levels[level]);
  hw_json_set_string (params, "logger", request->invocation->tool->name);
  hw_json_set_string (params, "data", message);
  notify (request, "notifications/message", params);
}

void
hw_notices_enable (HwRpcRequest *request)
{
  HwDialogue *dialogue = &request->invocation->dialogue;

  if (request->channel.send == NULL)
    return;
  request->log_level =
      request->modern
          ? hw_notices_parse_level (
              hw_json_as_string (hw_modern_get (request->message, HW_META_PREFIX "logLevel")))
          : hw_subscriptions_get_log_level (request->mcp->subscriptions, request->session);
  dialogue->client = request;
  dialogue->log = send_log_message;
  if (hw_rpc_is_id (hw_modern_get (request->message, "progressToken")))
    dialogue->report = report_progress;
}
