/* Changes to an installation's rights. The OAuth endpoints make it, and issue its tokens. */
#include "store/installations.h"
#include "pipeline/audit.h"
#include "store/directory.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

gboolean
hw_installations_revoke (HwServer *server, const char *id, const char *by, const char *cause,
                         GError **error)
{
  g_autofree char *action = g_strconcat ("installation revoke ", id, NULL);
  g_autoptr (HwJson) revoked = hw_store_change (
      server->store,
      "UPDATE howdah.installations SET revoked_at = coalesce (revoked_at, now ()) WHERE id = $1"
      " RETURNING revoked_at = now () AS just_now",
      HW_PARAMETERS (id), error);

  if (revoked == NULL)
    return FALSE;
  if (hw_json_length (revoked) == 0)
    return hw_fail (error, "INSTALLATION_NOT_FOUND",
                    _ ("`howdah installation list` shows the ids."),
                    _ ("no installation has that id"));
  hw_directory_forget (server->directory);
  if (hw_json_get_boolean (hw_json_at (revoked, 0), "just_now"))
    hw_audit_note (server, by, action, NULL, "succeeded", cause);
  return TRUE;
}

char *
hw_installations_fix_url (HwServer *server, const char *id, const char *parameters, GError **error)
{
  g_autoptr (HwJson) fixed = hw_store_change (
      server->store,
      "UPDATE howdah.installations SET parameters = coalesce (parameters, $2) WHERE id = $1"
      " RETURNING parameters",
      HW_PARAMETERS (id, parameters), error);

  hw_directory_forget (server->directory);
  if (fixed != NULL && hw_json_length (fixed) == 0)
    hw_fail_invalid_token (error);
  return g_strdup (hw_json_get_string (hw_json_at (fixed, 0), "parameters"));
}
