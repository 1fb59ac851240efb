/* `howdah audit`. */
#include "admin.h"

#define DEFAULT_LIMIT "100"

static const char *const outcomes[] = { "started",  "succeeded", "failed", "paused", "replayed",
                                        "proposed", "approved",  "denied", NULL };

/* A time without an offset is local. */
static char *
parse_since (const char *text, GError **error)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  g_autofree char *full = g_strconcat (text, strpbrk (text, "T ") == NULL ? "T00:00:00" : "", NULL);
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (full, zone);

  if (time == NULL) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Write it as 2031-03-09 or 2031-03-09T14:30:00."),
             _ ("--since is not a date or a time"));
    return NULL;
  }
  return g_date_time_format_iso8601 (time);
}

static gboolean
check_options (const char *limit, const char *outcome, GError **error)
{
  g_autofree char *listing = g_strjoinv (", ", (GStrv) outcomes);

  if (!g_ascii_string_to_unsigned (limit, 10, 1, 1000000, NULL, NULL))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave it out for the latest 100."),
                    _ ("--limit must be a whole number from 1 to 1000000"));
  if (outcome != NULL && !g_strv_contains (outcomes, outcome))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave it out for all."),
                    _ ("--outcome must be one of %s"), listing);
  return TRUE;
}

static gboolean
list_records (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  const char *limit = hw_command_get_option (command, "limit") ?: DEFAULT_LIMIT;
  const char *outcome = hw_command_get_option (command, "outcome");
  const char *given_since = hw_command_get_option (command, "since");
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autofree char *since = NULL;
  HwJson *records;

  if (!check_options (limit, outcome, error))
    return FALSE;
  if (given_since != NULL) {
    since = parse_since (given_since, error);
    if (since == NULL)
      return FALSE;
  }
  records = store_list (plugin, hw_plugin_get_sql (plugin, "list-audit.sql"),
                        HW_PARAMETERS (limit, hw_command_get_option (command, "project"),
                                       hw_command_get_option (command, "caller"), outcome, since),
                        error);
  if (records == NULL)
    return FALSE;
  hw_json_set (result, "records", records);
  hw_command_print_table (command, result, records,
                          (const char *[]){ "at", "request_id", "caller", "tool", "project_id",
                                            "outcome", "code", "reason", "caller_name", NULL });
  return TRUE;
}

void
add_audit_command (HwPlugin *plugin)
{
  const HwOption options[] = {
    { "limit", "N", _ ("How many of the latest records to show") },
    { "project", "ID", _ ("Only this project's, by id or name") },
    { "caller", "ID", _ ("Only this caller's, by id or name") },
    { "outcome", "OUTCOME", _ ("Only those that ended so, such as denied") },
    { "since", "TIME", _ ("Only those from this date or time on") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (plugin, "audit", "",
                         _ ("Show the latest changes, proposals, approvals and denials"), options,
                         list_records);
  hw_plugin_share_command (plugin, "audit", HW_ROLE_ADMIN);
}
