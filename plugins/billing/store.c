/* Statements and transactions on the store. */
#include "billing.h"

HwResult *
store_query (const Billing *billing, GCancellable *cancellable, const char *sql, gsize n_parameters,
             const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (billing->host, cancellable, error);

  if (store == NULL)
    return NULL;
  return hw_connection_query (store, sql, n_parameters, parameters, error);
}

HwResult *
store_write (const Billing *billing, GCancellable *cancellable, const char *sql, gsize n_parameters,
             const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (billing->host, cancellable, error);

  if (store == NULL)
    return NULL;
  return hw_connection_write (store, sql, n_parameters, parameters, error);
}

HwConnection *
store_begin (const Billing *billing, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) store = hw_host_connect_store (billing->host, cancellable, error);

  if (store == NULL)
    return NULL;
  if (!hw_connection_begin (store, HW_ACCESS_WRITE, error))
    return NULL;
  return g_steal_pointer (&store);
}
