/* Transactions on the store. */
#include "billing.h"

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
