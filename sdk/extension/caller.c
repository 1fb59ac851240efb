/* Callers outside a call. */
#include "private/extension-private.h"

HwProject *
hw_host_find_project_for (HwHost *host, const char *caller, const char *id,
                          GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (id != NULL, NULL);

  return host->services->find_project_for (host, caller, id, cancellable, error);
}

HwJson *
hw_host_list_called_projects (HwHost *host, const char *caller, const char *tool,
                              const char *before, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (tool != NULL && before != NULL, NULL);

  return host->services->list_called_projects (host, caller, tool, before, cancellable, error);
}
