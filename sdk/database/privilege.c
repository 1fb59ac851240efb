/* Whether a login can reach beyond its database. */
#include "internal.h"

gboolean
hw_connection_check_unprivileged (HwConnection *connection, HwAccess access, GError **error)
{
  const char *may_write = access == HW_ACCESS_WRITE ? "true" : "false";
  g_autoptr (HwResult) found = hw_connection_query_catalog (connection, "find-privilege.sql",
                                                            HW_PARAMETERS (may_write), error);

  if (found == NULL)
    return FALSE;
  if (hw_result_count_rows (found) == 0)
    return TRUE;
  return hw_fail (error, HW_CODE_PRIVILEGED_LOGIN,
                  "The operator can connect as a role without that privilege, or start Howdah "
                  "with --allow-privileged-login (allow_privileged_login=true under [server] in "
                  "howdah.conf).",
                  "the login %s, so its SQL could reach beyond this database; that needs "
                  "--allow-privileged-login",
                  hw_result_get_text_at (found, 0, 0));
}
