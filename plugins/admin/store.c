/* Single statements on the store. */
#include "admin.h"

HwJson *
store_list (HwPlugin *plugin, const char *sql, gsize n_parameters, const char *const *parameters,
            GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  g_autoptr (HwResult) rows = NULL;
  HwJson *items;

  if (!hw_host_has_store (host))
    return hw_json_new_array ();
  rows = hw_host_query_store (host, NULL, sql, n_parameters, parameters, error);
  if (rows == NULL)
    return NULL;
  items = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (items, hw_result_get_object (rows, row));
  return items;
}
