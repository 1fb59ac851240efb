/* While a server runs, it maintains the graph files of its home. It follows their tables now and
 * then, so that the feed does not outrun a graph that nobody queries, and it removes the files that
 * belong to no project. */
#include "upkeep.h"

#define INTERVAL_MILLISECONDS 5000
#define ABANDONED_SECONDS 3600

/* Returns whether the interval that the project has set is over, and if so begins the next. */
static gboolean
begin_interval (Live *live, const HwJson *record)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&live->mutex);
  gint64 interval = get_setting (record, "graph_maintenance_interval_minutes") * G_TIME_SPAN_MINUTE;
  gint64 now = g_get_monotonic_time ();

  if (now < live->maintained_at + interval)
    return FALSE;
  live->maintained_at = now;
  return TRUE;
}

static gboolean
needs_compaction (Live *live, const HwJson *record)
{
  g_autoptr (GRWLockReaderLocker) lock = g_rw_lock_reader_locker_new (&live->lock);

  return live->overlay.n_changes >= get_setting (record, "graph_compaction_threshold");
}

static gboolean
maintain_graph (HwRound *round, HwConnection *connection, Live *live, const HwJson *record,
                GError **error)
{
  HwPlugin *plugin = hw_round_get_plugin (round);
  g_autoptr (HwJson) job = NULL;
  g_autoptr (GError) failure = NULL;
  g_auto (Inspection) inspection = { 0 };
  gboolean current, started;

  if (!inspect_graph (&inspection, plugin, connection, error))
    return FALSE;
  if (!check_built (&inspection, NULL))
    return TRUE;
  current = live_refresh (live, connection, &inspection, &failure);
  if (current && !needs_compaction (live, record))
    return TRUE;
  if (!current && !hw_error_is (failure, CODE_REBUILD_REQUIRED)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  job = start_job (plugin, hw_round_get_project (round), connection,
                   current ? "maintenance" : "build", &started, error);
  return job != NULL;
}

static HwRoundResult
maintain_if_due (HwRound *round, GError **error)
{
  const HwProject *project = hw_round_get_project (round);
  g_autoptr (Live) live = NULL;
  g_autoptr (HwJson) record = NULL;
  HwConnection *connection;

  if (hw_project_get_state (project) != HW_PROJECT_READY)
    return HW_ROUND_SKIPPED;
  live = live_find (hw_round_get_plugin (round), hw_project_get_id (project));
  /* The interval is kept in the project's database, and none is shorter than a minute. */
  if (live == NULL || g_get_monotonic_time () < live->interval_read_at + G_TIME_SPAN_MINUTE)
    return HW_ROUND_SKIPPED;
  live->interval_read_at = g_get_monotonic_time ();

  connection = hw_round_get_connection (round, error);
  if (connection == NULL)
    return HW_ROUND_FAILED;
  record = record_load (connection, error);
  if (record == NULL)
    return HW_ROUND_FAILED;
  if (!begin_interval (live, record))
    return HW_ROUND_SKIPPED;
  if (!maintain_graph (round, connection, live, record, error))
    return HW_ROUND_FAILED;
  return HW_ROUND_DONE;
}

/* A build writes to a partial file, which stays if its process dies. */
static void
remove_if_abandoned (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GStatBuf file;

  if (g_stat (path, &file) == 0 && file.st_mtime < time (NULL) - ABANDONED_SECONDS)
    g_unlink (path);
}

/* Returns the projects that have a graph file, and removes abandoned files on the way. */
static GStrv
scan_state_folder (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, error);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (GDir) files = NULL;

  if (folder == NULL)
    return NULL;
  files = g_dir_open (folder, 0, error);
  if (files == NULL)
    return NULL;
  for (const char *name = g_dir_read_name (files); name != NULL; name = g_dir_read_name (files)) {
    g_autofree char *id = g_strndup (name, strcspn (name, "."));

    if (g_str_has_suffix (name, ".graph"))
      g_strv_builder_add (ids, id);
    else if (strstr (name, ".partial-") != NULL)
      remove_if_abandoned (folder, name);
  }
  return g_strv_builder_end (ids);
}

void
add_upkeep (HwPlugin *plugin)
{
  static const HwProjectTask task = {
    .size = sizeof (HwProjectTask),
    .name = "maintenance",
    .interval_milliseconds = INTERVAL_MILLISECONDS,
    .list_projects = scan_state_folder,
    .run = maintain_if_due,
    .forget_project = live_forget,
  };
  /* The file takes none of the project's storage. */
  HwOperationFlags flags = HW_OPERATION_LOCAL | HW_OPERATION_EXCLUSIVE | HW_OPERATION_SHRINKS
                           | HW_OPERATION_CONTAINED | HW_OPERATION_VALUE_FREE;

  hw_plugin_add_operation_kind (plugin, FAMILY, "build", flags, 0, run_build, NULL);
  hw_plugin_add_operation_kind (plugin, FAMILY, "maintenance", flags, 0, run_maintenance, NULL);
  hw_plugin_add_project_task (plugin, &task);
}
