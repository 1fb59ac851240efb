#include "store/callers.h"
#include "store/directory.h"
#include "store/store.h"

HwProject *
hw_callers_find_project (HwDirectory *directory, const char *caller, const char *id,
                         GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);

  if (caller != NULL) {
    g_autoptr (HwResult) reached =
        hw_store_query (store, cancellable, hw_resources_get_sql ("check-reach.sql"),
                        HW_PARAMETERS (caller, id), error);

    if (reached == NULL)
      return NULL;
    if (hw_result_count_rows (reached) == 0) {
      hw_fail_no_project (error);
      return NULL;
    }
  }
  return hw_directory_find_project (directory, id, HW_LOOKUP_CURRENT, cancellable, error);
}

HwJson *
hw_callers_list_called_projects (HwDirectory *directory, const char *caller, const char *tool,
                                 const char *before, GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autoptr (HwResult) row = NULL;

  if (!hw_store_exists (store))
    return hw_json_new_array ();
  row = hw_store_query (store, cancellable, hw_resources_get_sql ("list-called-projects.sql"),
                        HW_PARAMETERS (caller ?: HW_LOCAL_CALLER, tool, before), error);
  return row != NULL ? hw_result_get_json (row, 0, "ids") : NULL;
}
