#include "installations.h"
#include "store.h"

#include <glib/gi18n-lib.h>
#include <howdah/rights.h>

void
installation_free (Installation *installation)
{
  hw_json_free (installation->row);
  g_free (installation);
}

/* Takes @row. */
static Installation *
installation_new (HwJson *row)
{
  Installation *installation = g_new (Installation, 1);

  *installation = (Installation){
    .row = row,
    .id = hw_json_get_string (row, "id"),
    .client_id = hw_json_get_string (row, "client_id"),
    .parameters = hw_json_get_string (row, "parameters"),
    .scope = hw_json_get_string (row, "scope"),
    .code_challenge = hw_json_get_string (row, "code_challenge"),
    .redirect_uri = hw_json_get_string (row, "redirect_uri"),
    .revoked = hw_json_get_boolean (row, "revoked"),
    .expired = hw_json_get_boolean (row, "expired"),
  };
  return installation;
}

gboolean
installation_find (const OAuth *oauth, const char *code_hash, const char *family_hash,
                   const char *access_hash, Installation **installation, GError **error)
{
  g_autoptr (HwJson) rows = store_read (oauth, "find-installation.sql",
                                        HW_PARAMETERS (code_hash, family_hash, access_hash), error);

  *installation = NULL;
  if (rows == NULL)
    return FALSE;
  if (hw_json_length (rows) > 0)
    *installation = installation_new (hw_json_copy (hw_json_at (rows, 0)));
  return TRUE;
}

gboolean
installation_revoke (const OAuth *oauth, const char *id, const char *by, const char *cause,
                     GError **error)
{
  const HwRightsInterface *rights = hw_host_get_interface (oauth->host, HW_RIGHTS_INTERFACE, 1);
  g_autoptr (HwJson) rows =
      store_change (oauth, "revoke-installation.sql", HW_PARAMETERS (id), error);
  HwAuditRecord record = {
    .action = "installation revoke",
    .subject = id,
    .caller = by,
    .code = cause,
  };

  if (rows == NULL)
    return FALSE;
  if (hw_json_length (rows) == 0)
    return hw_fail (error, "INSTALLATION_NOT_FOUND",
                    _ ("`howdah installation list` shows the ids."),
                    _ ("no installation has that id"));
  rights->forget_cached (oauth->host, FALSE);
  if (hw_json_get_boolean (hw_json_at (rows, 0), "just_now"))
    hw_host_audit (oauth->host, &record);
  return TRUE;
}
