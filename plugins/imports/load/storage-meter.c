#include "storage-meter.h"

#include <glib/gi18n-lib.h>

/* A short row takes several times its text in a table and its indexes. */
#define AMPLIFICATION 16
#define MAX_STRIDE ((gint64) 64 * 1024 * 1024)

static HwHost *
get_host (const StorageMeter *meter)
{
  return hw_plugin_get_host (hw_operation_get_plugin (meter->operation));
}

gboolean
storage_meter_measure (StorageMeter *meter, GError **error)
{
  gint64 headroom =
      hw_host_measure_headroom (get_host (meter), hw_operation_get_project (meter->operation),
                                hw_operation_get_cancellable (meter->operation), error);

  meter->limited = headroom != HW_CAPACITY_UNLIMITED;
  meter->until_next = MIN (headroom / AMPLIFICATION, MAX_STRIDE);
  if (headroom == 0)
    hw_fail (error, CODE_STORAGE_FULL,
             "Free some space or upgrade the project's capacity, then import it again.",
             "the file does not fit in the project's storage, so nothing was imported");
  return headroom > 0;
}

gboolean
storage_meter_add (StorageMeter *meter, gsize bytes, GError **error)
{
  meter->until_next -= (gint64) bytes;
  if (meter->until_next > 0)
    return TRUE;
  return storage_meter_measure (meter, error);
}

static gboolean
vacuum (const HwProject *project, const char *table_sql, GError **error)
{
  g_autoptr (HwConnection) connection = hw_project_connect (project, NULL, error);

  if (connection == NULL)
    return FALSE;
  return hw_connection_execute_alone (connection, error, "VACUUM (SKIP_LOCKED) %S", table_sql);
}

static void
log_failure (const HwProject *project, const GError *failure)
{
  g_message (_ ("cannot give back the storage that a failed import took in %s: %s"),
             hw_project_get_id (project), failure->message);
}

/* Dead rows count as storage, so without this a failed import could leave the project read-only.
 * It uses no cancellable, since a cancellation may be the very cause. */
void
storage_meter_reclaim (const StorageMeter *meter, const char *table_sql)
{
  const HwProject *project = hw_operation_get_project (meter->operation);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) review = NULL;

  if (!meter->limited)
    return;
  if (table_sql != NULL && !vacuum (project, table_sql, &failure))
    log_failure (project, failure);
  g_clear_error (&failure);
  review = hw_host_review_capacity (get_host (meter), project, NULL, &failure);
  if (review == NULL)
    log_failure (project, failure);
}
