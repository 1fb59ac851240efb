#include "store.h"

typedef HwResult *(*StatementFunc) (HwHost *host, GCancellable *cancellable, const char *sql,
                                    gsize n_parameters, const char *const *parameters,
                                    GError **error);

static HwJson *
run (const OAuth *oauth, StatementFunc func, const char *file, gsize n_parameters,
     const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) result = func (oauth->host, NULL, hw_plugin_get_sql (oauth->plugin, file),
                                      n_parameters, parameters, error);
  HwJson *rows;

  if (result == NULL)
    return NULL;
  rows = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (result); row++)
    hw_json_append (rows, hw_result_get_object (result, row));
  return rows;
}

HwJson *
store_read (const OAuth *oauth, const char *file, gsize n_parameters, const char *const *parameters,
            GError **error)
{
  if (!hw_host_has_store (oauth->host))
    return hw_json_new_array ();
  return run (oauth, hw_host_query_store, file, n_parameters, parameters, error);
}

HwJson *
store_change (const OAuth *oauth, const char *file, gsize n_parameters,
              const char *const *parameters, GError **error)
{
  if (!hw_host_has_store (oauth->host))
    return hw_json_new_array ();
  return run (oauth, hw_host_write_store, file, n_parameters, parameters, error);
}

HwJson *
store_insert (const OAuth *oauth, const char *file, gsize n_parameters,
              const char *const *parameters, GError **error)
{
  return run (oauth, hw_host_write_store, file, n_parameters, parameters, error);
}
