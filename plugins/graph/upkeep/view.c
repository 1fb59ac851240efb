/* Gives a call the graph with every committed change in it.
 *
 * Whatever could matter, be it a write, a grant or a new configuration, ends a transaction and so
 * changes PostgreSQL's snapshot. While that and the masks stay the same, nothing need be asked. */
#include "upkeep.h"

static void
clear_terms (gpointer data)
{
  Terms *terms = data;

  g_free (terms->snapshot);
  g_free (terms->guarded);
  g_ptr_array_unref (terms->open_columns);
  g_free (terms->bidirectional);
}

void
terms_release (Terms *terms)
{
  g_atomic_rc_box_release_full (terms, clear_terms);
}

static Terms *
terms_new (const Layout *layout, const Standing *standing)
{
  g_autoptr (HwJson) configuration = dup_intended_configuration (standing);
  const HwJson *relationships = hw_json_get (configuration, "registered_relationships");
  Terms *terms = g_atomic_rc_box_new0 (Terms);

  terms->guarded = g_new0 (gboolean, layout->n_tables);
  terms->open_columns = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_json_free);
  terms->bidirectional = g_new0 (gboolean, hw_json_length (relationships));
  for (guint i = 0; i < layout->n_tables; i++) {
    const HwJson *table = hw_json_at (standing->tables, i);
    int space = layout_find_table (layout, hw_json_get_string (table, "schema"),
                                   hw_json_get_string (table, "table"));

    terms->guarded[space] =
        hw_json_get_string (hw_json_at (standing->catalog, i), "policies") != NULL;
    g_ptr_array_add (terms->open_columns, list_open_columns (standing, layout->spaces[i].schema,
                                                             layout->spaces[i].table));
  }
  for (guint i = 0; i < hw_json_length (relationships); i++)
    terms->bidirectional[i] = hw_json_get_boolean (hw_json_at (relationships, i), "bidirectional");
  return terms;
}

static gboolean
recall_check (View *view, const char *snapshot)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&view->live->mutex);
  Terms *terms = view->live->terms;

  if (terms == NULL || strcmp (terms->snapshot, snapshot) != 0
      || terms->masks_serial != hw_project_get_masks_serial (hw_call_get_project (view->call)))
    return FALSE;
  view->terms = g_atomic_rc_box_acquire (terms);
  return TRUE;
}

static void
keep_check (View *view, const char *snapshot, guint masks_serial, const Standing *standing)
{
  Live *live = view->live;

  view->terms = terms_new (live->overlay.layout, standing);
  view->terms->snapshot = g_strdup (snapshot);
  view->terms->masks_serial = masks_serial;
  g_mutex_lock (&live->mutex);
  g_clear_pointer (&live->terms, terms_release);
  live->terms = g_atomic_rc_box_acquire (view->terms);
  g_mutex_unlock (&live->mutex);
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
  if (hw_host_is_read_only (hw_plugin_get_host (plugin)))
    return hw_fail (error, HW_CODE_GRAPH_NOT_READY,
                    "The operator can run `howdah graph build`, or a server that may write.",
                    "the graph must be rebuilt, since %s, and this process is read-only",
                    cause->message);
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
  guint masks_serial = hw_project_get_masks_serial (hw_call_get_project (view->call));

  if (!standing_read (&standing, plugin, view->connection, error))
    return FALSE;
  /* A build writes its file first, and may have ended since the last look. */
  g_clear_pointer (&view->live, live_release);
  view->live = live_find (plugin, hw_project_get_id (hw_call_get_project (view->call)));
  if (live_refresh (view->live, view->connection, &standing, &failure)) {
    keep_check (view, snapshot, masks_serial, &standing);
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
  view->reads_rows = hw_call_require_scope (call, SCOPE_ROWS, NULL);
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
  g_clear_pointer (&view->terms, terms_release);
}

gboolean
view_is_guarded (const View *view, guint space)
{
  return view->terms->guarded[space];
}

gboolean
view_is_bidirectional (const View *view, const Step *step)
{
  return view->terms->bidirectional[step->relationship];
}

gboolean
view_shows_column (const View *view, guint space, const char *name)
{
  return view->reads_rows || hw_json_contains (view->terms->open_columns->pdata[space], name);
}
