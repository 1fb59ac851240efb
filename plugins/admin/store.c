/* Single statements on the store. */
#include "admin.h"

HwJson *
store_list (HwPlugin *plugin, const char *sql, gsize n_parameters, const char *const *parameters,
            GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) rows = NULL;
  HwJson *items;

  if (!hw_host_has_store (host))
    return hw_json_new_array ();
  store = hw_host_connect_store (host, NULL, error);
  if (store == NULL)
    return NULL;
  rows = hw_connection_query (store, sql, n_parameters, parameters, error);
  if (rows == NULL)
    return NULL;
  items = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (items, hw_result_get_object (rows, row));
  return items;
}

HwResult *
store_write (HwPlugin *plugin, const char *sql, gsize n_parameters, const char *const *parameters,
             GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (hw_plugin_get_host (plugin), NULL, error);

  if (store == NULL)
    return NULL;
  return hw_connection_write (store, sql, n_parameters, parameters, error);
}
