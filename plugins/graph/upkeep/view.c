/* Gives a call the graph with every committed change in it.
 *
 * Whatever could matter, be it a write, a grant or a new configuration, ends a transaction and so
 * changes PostgreSQL's snapshot. While that stays the same, nothing else need be asked. */
#include "upkeep.h"

static gboolean
recall_check (View *view, const char *snapshot)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&view->live->mutex);

  if (g_strcmp0 (view->live->checked, snapshot) == 0)
    view->guarded = g_bytes_ref (view->live->guarded);
  return view->guarded != NULL;
}

static void
keep_check (View *view, const char *snapshot, const Standing *standing)
{
  Live *live = view->live;
  const Layout *layout = live->overlay.layout;
  guint8 *guarded = g_new0 (guint8, layout->n_tables + 1);
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&live->mutex);

  for (guint i = 0; i < layout->n_tables; i++) {
    const HwJson *table = hw_json_at (standing->tables, i);

    guarded[layout_find_table (layout, hw_json_get_string (table, "schema"),
                               hw_json_get_string (table, "table"))] =
        hw_json_get_string (hw_json_at (standing->catalog, i), "policies") != NULL;
  }
  view->guarded = g_bytes_new_take (guarded, layout->n_tables);
  g_bytes_unref (live->guarded);
  g_free (live->checked);
  live->guarded = g_bytes_ref (view->guarded);
  live->checked = g_strdup (snapshot);
}

/* Always fails. */
static gboolean
rebuild (const View *view, HwPlugin *plugin, const Standing *standing, const GError *cause,
         gboolean patient, GError **error)
{
  const HwProject *project = hw_call_get_project (view->call);
  g_autoptr (HwJson) job = NULL;
  gboolean started;

  if (!hw_host_has_store (hw_plugin_get_host (plugin)))
    return hw_fail (error, HW_CODE_GRAPH_NOT_READY,
                    "Attach the database as a project, and connect to that.",
                    "a graph needs Howdah's store");
  if (has_just_failed (plugin, project, standing, error)
      || (job = start_job (plugin, project, view->connection, "build", &started, error)) == NULL
      || (patient && !await_job (view->call, job, error)))
    return FALSE;
  hw_fail (error, HW_CODE_GRAPH_NOT_READY, "Wait for it with wait_for_operation, then call again.",
           "the graph is being rebuilt, since %s", cause->message);
  hw_error_set_detail (error, "operation_id", hw_json_copy (hw_json_get (job, "id")));
  hw_error_set_retryable (error, TRUE);
  return FALSE;
}

static gboolean
check (View *view, HwPlugin *plugin, const char *snapshot, gboolean patient, GError **error)
{
  g_auto (Standing) standing = { 0 };
  g_autoptr (GError) failure = NULL;

  if (!standing_read (&standing, plugin, view->connection, error))
    return FALSE;
  /* A build writes its file first, and may have ended since the last look. */
  g_clear_pointer (&view->live, live_release);
  view->live = live_find (plugin, hw_project_get_id (hw_call_get_project (view->call)));
  if (live_refresh (view->live, view->connection, &standing, &failure)) {
    keep_check (view, snapshot, &standing);
    return TRUE;
  }
  if (hw_error_is (failure, CODE_REBUILD_REQUIRED))
    return rebuild (view, plugin, &standing, failure, patient, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
view_open (View *view, HwPlugin *plugin, HwCall *call, gboolean patient, GError **error)
{
  g_autoptr (HwResult) now = NULL;
  const char *snapshot;

  view->call = call;
  if ((view->connection = hw_call_get_connection (call, error)) == NULL
      || (now = hw_connection_query (view->connection,
                                     "SELECT pg_catalog.pg_current_snapshot ()::text",
                                     HW_NO_PARAMETERS, error))
             == NULL)
    return FALSE;
  snapshot = hw_result_get_text_at (now, 0, 0);
  view->live = live_find (plugin, hw_project_get_id (hw_call_get_project (call)));
  if ((view->live == NULL || !recall_check (view, snapshot))
      && !check (view, plugin, snapshot, patient, error))
    return FALSE;
  g_rw_lock_reader_lock (&view->live->lock);
  view->overlay = &view->live->overlay;
  view->layout = view->overlay->layout;
  return TRUE;
}

void
view_clear (View *view)
{
  if (view->overlay != NULL)
    g_rw_lock_reader_unlock (&view->live->lock);
  g_clear_pointer (&view->live, live_release);
  g_bytes_unref (view->guarded);
}

gboolean
view_is_guarded (const View *view, guint space)
{
  return ((const guint8 *) g_bytes_get_data (view->guarded, NULL))[space];
}
