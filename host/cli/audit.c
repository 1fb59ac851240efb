/* `howdah audit`. */
#include "cli/cli.h"
#include "store/store.h"

#define AUDIT_LIMIT "100"

static gboolean
audit (HwCommand *command, GError **error)
{
  const char *limit = hw_command_get_option (command, "limit") ?: AUDIT_LIMIT;
  g_autoptr (HwJson) result = hw_json_new_object ();
  HwJson *records;

  if (!g_ascii_string_to_unsigned (limit, 10, 1, 1000000, NULL, NULL))
    return hw_fail (error, HW_CODE_VALIDATION,
                    _("Leave it out for the latest 100."),
                       _("--limit must be a whole number from 1 to 1000000"));
  if ((records = hw_store_list (HW_RUN (command)->server->store, hw_server_sql ("list-audit.sql"),
                                HW_PARAMETERS (limit), error))
      == NULL)
    return FALSE;
  hw_json_set (result, "records", records);
  hw_command_print_table (command, result, records,
                          (const char *[]){ "at", "request_id", "caller", "tool", "project_id",
                                            "outcome", "code", NULL });
  return TRUE;
}

static const HwOption audit_options[] = {
  { "limit", "N", N_("How many of the latest records to show") }, { NULL, NULL, NULL },
};

const HwCommandEntry hw_audit_commands[] = {
  { "audit", "", N_("Show the latest changes, proposals and denials"), audit_options, audit },
    { 0 },
};
