/* What `howdah doctor` says about the main server before it tries to connect. */
#include "binaries.h"
#include "control.h"

static gboolean
check_server (const Managed *managed, HwHealth *health, GError **error)
{
  g_autoptr (Cluster) cluster = cluster_read (managed, HW_MANAGED_MAIN_SLOT, error);
  HwBinaries binaries;
  Account account;

  if (cluster == NULL)
    return FALSE;
  if (!binaries_find (managed, cluster->major, &binaries, error))
    return FALSE;
  if (cluster->major != 0 && !cluster_get_account (cluster, &account, error))
    return FALSE;
  hw_health_report (health, HW_HEALTH_PASS, "programs", NULL, "PostgreSQL %u, %s", binaries.major,
                    binaries.folder);
  if (cluster->major == 0)
    return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah setup`."),
                    _ ("this home has no managed server"));
  if (cluster_get_state (cluster) != HW_MANAGED_RUNNING)
    return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run `howdah postgres start`."),
                    _ ("the managed server is stopped"));
  return TRUE;
}

gboolean
check_health (const HwManagedInterface *self, HwHealth *health, const char *subject)
{
  g_autoptr (GError) error = NULL;

  if (check_server (MANAGED (self), health, &error))
    return TRUE;
  hw_health_report (health, HW_HEALTH_FAIL, subject, hw_error_get_hint (error), "%s",
                    error->message);
  return FALSE;
}
