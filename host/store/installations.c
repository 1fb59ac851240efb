#include "store/installations.h"
#include "store/directory.h"
#include "store/store.h"

char *
hw_installations_fix_url (HwDirectory *directory, const char *id, const char *parameters,
                          GError **error)
{
  g_autoptr (HwResult) fixed = hw_store_write (
      hw_directory_get_store (directory), NULL,
      "UPDATE howdah.installations SET parameters = coalesce (parameters, $2) WHERE id = $1"
      " RETURNING parameters",
      HW_PARAMETERS (id, parameters), error);

  hw_directory_forget (directory);
  if (fixed == NULL)
    return NULL;
  if (hw_result_count_rows (fixed) == 0) {
    hw_fail_invalid_token (error);
    return NULL;
  }
  return g_strdup (hw_result_get_text (fixed, 0, "parameters"));
}
