/* The size of a project's database, and the state that follows from it. */
#include "billing.h"

#include <howdah/lifecycle.h>

gint64
storage_measure (const HwProject *project, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) connection = hw_project_connect (project, cancellable, error);
  g_autoptr (HwResult) size = NULL;

  if (connection == NULL)
    return -1;
  size = hw_connection_query (
      connection, "SELECT pg_catalog.pg_database_size (pg_catalog.current_database ()) AS bytes",
      HW_NO_PARAMETERS, error);
  if (size == NULL)
    return -1;
  return hw_result_get_integer (size, 0, "bytes");
}

gint64
storage_measure_headroom (const HwBillingInterface *self, const HwProject *project,
                          GCancellable *cancellable, GError **error)
{
  const Billing *billing = BILLING (self);
  g_auto (Account) account = { 0 };
  gint64 bytes;

  if (billing->default_plan == NULL)
    return HW_CAPACITY_UNLIMITED;
  if (!account_read (&account, billing, project, cancellable, error))
    return -1;
  if (account.limits[STORAGE] == 0)
    return HW_CAPACITY_UNLIMITED;
  bytes = storage_measure (project, cancellable, error);
  if (bytes < 0)
    return -1;
  return MAX (account.limits[STORAGE] * MIB - bytes, 0);
}

gboolean
storage_is_full (Storage storage)
{
  return storage.limit_mib > 0 && storage.bytes >= storage.limit_mib * MIB;
}

gboolean
storage_needs_change (Storage storage, const HwProject *project)
{
  HwProjectState state = hw_project_get_state (project);

  if (storage_is_full (storage))
    return state == HW_PROJECT_READY;
  /* A database that is down keeps its state until it can be measured. */
  if (storage.limit_mib > 0 && storage.bytes < 0)
    return FALSE;
  return state == HW_PROJECT_READ_ONLY
         && g_strcmp0 (hw_project_get_status_reason (project), HW_BILLING_FULL_REASON) == 0;
}

HwProject *
storage_enforce (Storage storage, const Billing *billing, const HwProject *project,
                 GCancellable *cancellable, GError **error)
{
  const HwLifecycleInterface *lifecycle =
      hw_host_get_interface (billing->host, HW_LIFECYCLE_INTERFACE, 1);
  const char *id = hw_project_get_id (project);
  gboolean full = storage_is_full (storage);
  g_autoptr (GError) failure = NULL;
  HwProject *changed;

  if (!storage_needs_change (storage, project))
    return hw_project_ref (project);
  changed =
      lifecycle->set_state (billing->host, project, full ? HW_PROJECT_READ_ONLY : HW_PROJECT_READY,
                            full ? HW_BILLING_FULL_REASON : NULL, cancellable, &failure);
  /* Another process has changed it first, and that stands. */
  if (hw_error_is (failure, "PROJECT_NOT_READY"))
    return hw_host_read_project (billing->host, id, cancellable, error);
  if (changed == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  hw_host_audit (billing->host, &(HwAuditRecord){
                                    .action = full ? "make read-only" : "make writable",
                                    .caller = "capacity",
                                    .project_id = id,
                                });
  return changed;
}
