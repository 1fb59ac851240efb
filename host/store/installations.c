#include "store/installations.h"
#include "store/directory.h"
#include "store/store.h"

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
