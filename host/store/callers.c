#include "store/callers.h"
#include "store/directory.h"
#include "store/store.h"

HwProject *
hw_callers_find_project (HwHost *host, const char *caller, const char *id,
                         GCancellable *cancellable, GError **error)
{
  HwServer *server = HW_SERVER (host);

  if (caller != NULL) {
    g_autoptr (HwResult) reached =
        hw_store_query (server->store, cancellable, hw_server_sql ("check-reach.sql"),
                        HW_PARAMETERS (caller, id), error);

    if (reached == NULL)
      return NULL;
    if (hw_result_count_rows (reached) == 0) {
      hw_fail_no_project (error);
      return NULL;
    }
  }
  return hw_directory_find_project (server->directory, id, HW_LOOKUP_CURRENT, cancellable, error);
}

HwJson *
hw_callers_list_called_projects (HwHost *host, const char *caller, const char *tool,
                                 const char *before, GCancellable *cancellable, GError **error)
{
  HwStore *store = HW_SERVER (host)->store;
  g_autoptr (HwResult) row = NULL;

  if (!hw_store_exists (store))
    return hw_json_new_array ();
  row = hw_store_query (store, cancellable, hw_server_sql ("list-called-projects.sql"),
                        HW_PARAMETERS (caller ?: HW_LOCAL_CALLER, tool, before), error);
  return row != NULL ? hw_result_get_json (row, 0, "ids") : NULL;
}
