#include "gauge.h"

/* A short row takes several times its text in a table and its indexes. */
#define AMPLIFICATION 16
#define MAX_STRIDE ((gint64) 64 * 1024 * 1024)

static HwHost *
get_host (const Gauge *gauge)
{
  return hw_plugin_get_host (hw_operation_get_plugin (gauge->operation));
}

gboolean
gauge_measure (Gauge *gauge, GError **error)
{
  gint64 headroom =
      hw_host_measure_headroom (get_host (gauge), hw_operation_get_project (gauge->operation),
                                hw_operation_get_cancellable (gauge->operation), error);

  gauge->limited = headroom != HW_CAPACITY_UNLIMITED;
  gauge->until_next = MIN (headroom / AMPLIFICATION, MAX_STRIDE);
  if (headroom == 0)
    hw_fail (error, CODE_STORAGE_FULL,
             "Free some space or upgrade the project's capacity, then import it again.",
             "the file does not fit in the project's storage, so nothing was imported");
  return headroom > 0;
}

gboolean
gauge_add (Gauge *gauge, gsize bytes, GError **error)
{
  return (gauge->until_next -= (gint64) bytes) > 0 || gauge_measure (gauge, error);
}

/* Dead rows count as storage, so without this a failed import could leave the project read-only.
 * It uses no cancellable, since a cancellation may be the very cause. */
void
gauge_reclaim (const Gauge *gauge, const char *table_sql)
{
  const HwProject *project = hw_operation_get_project (gauge->operation);
  g_autoptr (HwConnection) connection = NULL;

  if (!gauge->limited)
    return;
  if (table_sql != NULL && (connection = hw_project_connect (project, NULL, NULL)) != NULL)
    hw_connection_execute_alone (connection, NULL, "VACUUM (SKIP_LOCKED) %S", table_sql);
  g_clear_pointer (&connection, hw_connection_release);
  hw_json_free (hw_host_review_capacity (get_host (gauge), project, NULL, NULL));
}
