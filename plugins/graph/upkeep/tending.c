/* While a server runs, it looks after the files of its home: it follows their tables now and then,
 * so that the feed does not outrun a graph that nobody asks, and removes what belongs to no
 * project. */
#include "upkeep.h"

#include <glib/gi18n-lib.h>

#define INTERVAL_MILLISECONDS 5000
#define ABANDONED_SECONDS 3600

static gboolean
is_due (Live *live, const HwJson *record)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&live->mutex);

  if (g_get_monotonic_time ()
      < live->tended_at
            + get_setting (record, "graph_maintenance_interval_minutes") * G_TIME_SPAN_MINUTE)
    return FALSE;
  live->tended_at = g_get_monotonic_time ();
  return TRUE;
}

static gboolean
is_overgrown (Live *live, const HwJson *record)
{
  g_autoptr (GRWLockReaderLocker) lock = g_rw_lock_reader_locker_new (&live->lock);

  return live->overlay.n_changes >= get_setting (record, "graph_compaction_threshold");
}

static gboolean
tend_graph (HwPlugin *plugin, const HwProject *project, HwConnection *connection, Live *live,
            GError **error)
{
  g_autoptr (HwJson) record = record_load (connection, error);
  g_autoptr (HwJson) job = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (Standing) standing = { 0 };
  gboolean current, started;

  if (record == NULL)
    return FALSE;
  if (!is_due (live, record))
    return TRUE;
  if (!standing_read (&standing, plugin, connection, error))
    return FALSE;
  if (!standing_check_built (&standing, NULL))
    return TRUE;
  current = live_refresh (live, connection, &standing, &failure);
  if (current && !is_overgrown (live, record))
    return TRUE;
  if (!current && !hw_error_is (failure, CODE_REBUILD_REQUIRED)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  job = start_job (plugin, project, connection, current ? "maintenance" : "build", &started, error);
  return job != NULL;
}

/* What fails here is tried again, and calls report it too. */
static void
tend (HwPlugin *plugin, const HwProject *project, GCancellable *cancellable)
{
  g_autoptr (Live) live = live_find (plugin, hw_project_get_id (project));
  g_autoptr (GError) failure = NULL;
  HwConnection *connection;

  /* No interval is shorter than a minute. */
  if (live == NULL || g_get_monotonic_time () < live->looked_at + G_TIME_SPAN_MINUTE)
    return;
  live->looked_at = g_get_monotonic_time ();
  connection = hw_project_connect (project, cancellable, &failure);
  if (connection == NULL || !tend_graph (plugin, project, connection, live, &failure))
    g_message (_ ("the graph of %s could not be looked after: %s"), hw_project_get_id (project),
               failure->message);
  hw_connection_close (connection);
}

static void
look_at (HwPlugin *plugin, const char *folder, const char *name, GCancellable *cancellable)
{
  g_autofree char *id = g_strndup (name, strcspn (name, ".")),
                  *path = g_build_filename (folder, name, NULL);
  g_autoptr (HwProject) project = NULL;
  g_autoptr (GError) failure = NULL;
  GStatBuf file;

  if (!g_str_has_suffix (name, ".graph")) {
    if (strstr (name, ".partial-") != NULL && g_stat (path, &file) == 0
        && file.st_mtime < time (NULL) - ABANDONED_SECONDS)
      g_unlink (path);
    return;
  }
  if (!hw_host_tends_project (hw_plugin_get_host (plugin), id))
    return;
  project = hw_host_find_project (hw_plugin_get_host (plugin), id, cancellable, &failure);
  if (hw_error_is (failure, "PROJECT_NOT_FOUND")
      || (project != NULL && strcmp (hw_project_get_status (project), "deleted") == 0))
    live_forget (plugin, id);
  else if (project != NULL && strcmp (hw_project_get_status (project), "ready") == 0)
    tend (plugin, project, cancellable);
}

static gboolean
look_around (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  g_autofree char *folder = hw_host_has_store (hw_plugin_get_host (plugin))
                                ? hw_plugin_dup_state_folder (plugin, NULL)
                                : NULL;
  g_autoptr (GDir) entries = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    look_at (plugin, folder, name, cancellable);
  return TRUE;
}

void
add_upkeep (HwPlugin *plugin)
{
  /* The file takes none of the project's storage. */
  HwOperationFlags flags = HW_OPERATION_LOCAL | HW_OPERATION_EXCLUSIVE | HW_OPERATION_SHRINKS
                           | HW_OPERATION_CONTAINED | HW_OPERATION_VALUE_FREE;

  hw_plugin_add_operation_kind (plugin, FAMILY, "build", flags, 0, run_build, NULL);
  hw_plugin_add_operation_kind (plugin, FAMILY, "maintenance", flags, 0, run_maintenance, NULL);
  hw_plugin_add_task (plugin, "tending", INTERVAL_MILLISECONDS, look_around);
}
