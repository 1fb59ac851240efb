/* The report of `howdah doctor`, as JSON and as text. */
#include "private/extension-private.h"

void
hw_plugin_set_health_check (HwPlugin *plugin, HwHealthCheckFunc check)
{
  g_return_if_fail (plugin->registering);

  plugin->check_health = check;
}

void
hw_health_report (HwHealth *health, HwHealthVerdict verdict, const char *subject, const char *hint,
                  const char *format, ...)
{
  static const char *const statuses[] = { "pass", "warning", "fail" };
  HwJson *check = hw_json_append (health->checks, hw_json_new_object ());
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  hw_json_set_string (check, "name", subject);
  hw_json_set_string (check, "status", statuses[verdict]);
  hw_json_set_string (check, "message", message);
  hw_json_set_string (check, "hint", hint);
  g_string_append_printf (health->text, "%s%-8s %s: %s", health->text->len > 0 ? "\n" : "",
                          statuses[verdict], subject, message);
  if (hint != NULL)
    g_string_append_printf (health->text, "\n%-8s %s", "", hint);
  if (verdict == HW_HEALTH_FAIL)
    health->failures++;
}
