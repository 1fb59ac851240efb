/* Gives a call the graph with every committed change in it.
 *
 * Whatever could matter, be it a write, a grant or a new configuration, ends a transaction and so
 * changes PostgreSQL's snapshot. While that and the masks stay the same, nothing need be asked. */
#include "upkeep.h"

static void
clear_rules (gpointer data)
{
  Rules *rules = data;

  g_free (rules->snapshot);
  g_free (rules->guarded);
  g_ptr_array_unref (rules->open_columns);
  g_free (rules->bidirectional);
}

void
rules_release (Rules *rules)
{
  g_atomic_rc_box_release_full (rules, clear_rules);
}

static Rules *
rules_new (const Layout *layout, const Inspection *inspection)
{
  g_autoptr (HwJson) configuration = dup_intended_configuration (inspection);
  const HwJson *relationships = hw_json_get (configuration, "registered_relationships");
  Rules *rules = g_atomic_rc_box_new0 (Rules);

  rules->guarded = g_new0 (gboolean, layout->n_tables);
  rules->open_columns = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_json_free);
  rules->bidirectional = g_new0 (gboolean, hw_json_length (relationships));
  for (guint i = 0; i < layout->n_tables; i++) {
    const HwJson *table = hw_json_at (inspection->tables, i);
    int space = layout_find_table (layout, hw_json_get_string (table, "schema"),
                                   hw_json_get_string (table, "table"));

    rules->guarded[space] =
        hw_json_get_string (hw_json_at (inspection->catalog, i), "policies") != NULL;
    g_ptr_array_add (rules->open_columns, list_open_columns (inspection, layout->spaces[i].schema,
                                                             layout->spaces[i].table));
  }
  for (guint i = 0; i < hw_json_length (relationships); i++)
    rules->bidirectional[i] = hw_json_get_boolean (hw_json_at (relationships, i), "bidirectional");
  return rules;
}

static gboolean
reuse_rules (View *view, const char *snapshot)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&view->live->mutex);
  Rules *rules = view->live->rules;

  if (rules == NULL || strcmp (rules->snapshot, snapshot) != 0
      || rules->masks_serial != hw_project_get_masks_serial (hw_call_get_project (view->call)))
    return FALSE;
  view->rules = g_atomic_rc_box_acquire (rules);
  return TRUE;
}

static void
keep_rules (View *view, const char *snapshot, guint masks_serial, const Inspection *inspection)
{
  Live *live = view->live;

  view->rules = rules_new (live->overlay.layout, inspection);
  view->rules->snapshot = g_strdup (snapshot);
  view->rules->masks_serial = masks_serial;
  g_mutex_lock (&live->mutex);
  g_clear_pointer (&live->rules, rules_release);
  live->rules = g_atomic_rc_box_acquire (view->rules);
  g_mutex_unlock (&live->mutex);
}

/* Always fails. */
static gboolean
rebuild (const View *view, HwPlugin *plugin, const Inspection *inspection, const GError *cause,
         gboolean may_wait, GError **error)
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
  if (has_just_failed (plugin, project, inspection, error))
    return FALSE;
  job = start_job (plugin, project, view->connection, "build", &started, error);
  if (job == NULL)
    return FALSE;
  if (may_wait && !await_job (view->call, job, error))
    return FALSE;
  hw_fail (error, HW_CODE_GRAPH_NOT_READY, "Wait for it with wait_for_operation, then call again.",
           "the graph is being rebuilt, since %s", cause->message);
  hw_error_set_detail (error, "operation_id", hw_json_copy (hw_json_get (job, "id")));
  hw_error_set_retryable (error, TRUE);
  return FALSE;
}

static gboolean
check (View *view, HwPlugin *plugin, const char *snapshot, gboolean may_wait, GError **error)
{
  g_auto (Inspection) inspection = { 0 };
  g_autoptr (GError) failure = NULL;
  guint masks_serial = hw_project_get_masks_serial (hw_call_get_project (view->call));

  if (!inspect_graph (&inspection, plugin, view->connection, error))
    return FALSE;
  /* A build writes its file first, and may have ended since the file was opened. */
  g_clear_pointer (&view->live, live_release);
  view->live = live_find (plugin, hw_project_get_id (hw_call_get_project (view->call)));
  if (live_refresh (view->live, view->connection, &inspection, &failure)) {
    keep_rules (view, snapshot, masks_serial, &inspection);
    return TRUE;
  }
  if (hw_error_is (failure, CODE_REBUILD_REQUIRED))
    return rebuild (view, plugin, &inspection, failure, may_wait, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
view_open (View *view, HwPlugin *plugin, HwCall *call, gboolean may_wait, GError **error)
{
  g_autoptr (HwResult) now = NULL;
  const char *snapshot;

  view->call = call;
  view->reads_rows = hw_call_require_scope (call, SCOPE_ROWS, NULL);
  view->connection = hw_call_get_connection (call, error);
  if (view->connection == NULL)
    return FALSE;
  now = hw_connection_query (view->connection, "SELECT pg_catalog.pg_current_snapshot ()::text",
                             HW_NO_PARAMETERS, error);
  if (now == NULL)
    return FALSE;
  snapshot = hw_result_get_text_at (now, 0, 0);
  view->live = live_find (plugin, hw_project_get_id (hw_call_get_project (call)));
  if ((view->live == NULL || !reuse_rules (view, snapshot))
      && !check (view, plugin, snapshot, may_wait, error))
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
  g_clear_pointer (&view->rules, rules_release);
}

gboolean
view_is_guarded (const View *view, guint space)
{
  return view->rules->guarded[space];
}

gboolean
view_is_bidirectional (const View *view, const Step *step)
{
  return view->rules->bidirectional[step->relationship];
}

gboolean
view_shows_column (const View *view, guint space, const char *name)
{
  return view->reads_rows || hw_json_contains (view->rules->open_columns->pdata[space], name);
}
