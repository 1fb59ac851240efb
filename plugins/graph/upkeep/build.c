/* The operations that write the graph's file. Queries use the old one until it is replaced. */
#include "upkeep.h"

#define HOLDER "graph"
#define EDGES_PER_UNIT 10

gboolean
check_buildable (const Inspection *inspection, GError **error)
{
  if (inspection->configuration == NULL)
    return hw_fail (error, "GRAPH_CONFIGURATION_NOT_FOUND",
                    "Call discover_graph_schema and configure_graph first.",
                    "the project's graph has no configuration");
  if (hw_json_length (inspection->tables) == 0)
    return hw_fail (error, "GRAPH_CONFIGURATION_EMPTY", "Register some with configure_graph.",
                    "the graph's configuration has no tables");
  if (inspection->drift != NULL)
    g_propagate_error (error, g_error_copy (inspection->drift));
  return inspection->drift == NULL;
}

/* Takes @base. */
static gboolean
publish (HwOperation *operation, Base *base, GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (operation);
  const HwProject *project = hw_operation_get_project (operation);
  g_autofree char *path = dup_graph_path (plugin, hw_project_get_id (project), error);
  g_auto (Overlay) overlay = { 0 };
  gint64 nodes, edges;

  overlay_init (&overlay, base);
  overlay_total (&overlay, base->facts);
  nodes = hw_json_get_integer (base->facts, "nodes");
  edges = hw_json_get_integer (base->facts, "edges");
  hw_json_set_integer (hw_operation_get_result (operation), "nodes_after", nodes);
  hw_json_set_integer (hw_operation_get_result (operation), "edges_after", edges);
  hw_operation_set_stage (operation, "saving");
  if (path == NULL)
    return FALSE;
  if (!hw_host_reserve_units (hw_plugin_get_host (plugin), project, HW_UNITS_GRAPH, HOLDER,
                              nodes + edges / EDGES_PER_UNIT,
                              hw_operation_get_cancellable (operation), error))
    return FALSE;
  return base_save (base, path, error);
}

static gboolean
build (HwOperation *operation, HwConnection *connection, const Inspection *inspection,
       GError **error)
{
  g_autofree char *definition = hw_json_to_string (inspection->definition, HW_JSON_COMPACT);
  g_autofree char *intent = hw_json_to_string (inspection->intent, HW_JSON_COMPACT);
  g_autoptr (HwResult) done = NULL;
  Base *base;

  hw_operation_set_stage (operation, "watching");
  base = scan_tables (operation, connection, inspection, error);
  if (base == NULL) {
    /* The table changed at that very moment. */
    if (hw_error_is (*error, HW_CODE_FEED_RESCAN))
      hw_error_set_retryable (error, TRUE);
    return FALSE;
  }
  if (!publish (operation, base, error))
    return FALSE;
  done = hw_connection_write (
      connection, hw_plugin_get_sql (hw_operation_get_plugin (operation), "record-build.sql"),
      HW_PARAMETERS (definition, hw_operation_get_id (operation), intent), error);
  hw_operation_set_stage (operation, done != NULL ? "ready" : "saving");
  return done != NULL;
}

gboolean
run_build (HwOperation *operation, GError **error)
{
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);
  g_auto (Inspection) inspection = { 0 };

  if (connection == NULL)
    return FALSE;
  if (!inspect_graph (&inspection, hw_operation_get_plugin (operation), connection, error))
    return FALSE;
  if (!check_buildable (&inspection, error))
    return FALSE;
  return build (operation, connection, &inspection, error);
}

static gboolean
fold (HwOperation *operation, const Live *live, GError **error)
{
  Base *base = overlay_fold (&live->overlay);
  HwJson *positions = hw_json_set_array (base->facts, "positions");

  for (GStrv position = live->positions; *position != NULL; position++)
    hw_json_append_string (positions, *position);
  hw_json_set_integer (hw_operation_get_result (operation), "sync_rows_applied",
                       live->overlay.n_changes);
  return publish (operation, base, error);
}

/* It has an overlay of its own, so that no query waits for it. */
gboolean
run_maintenance (HwOperation *operation, GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (operation);
  HwJson *result = hw_operation_get_result (operation);
  gint64 start = g_get_monotonic_time ();
  g_autofree char *path =
      dup_graph_path (plugin, hw_project_get_id (hw_operation_get_project (operation)), error);
  g_autoptr (HwConnection) connection =
      path != NULL ? hw_operation_connect (operation, error) : NULL;
  g_autoptr (Live) live = path != NULL ? live_open (path) : NULL;
  g_auto (Inspection) inspection = { 0 };
  gboolean must_rebuild;

  hw_operation_set_stage (operation, "folding");
  if (connection == NULL || !inspect_graph (&inspection, plugin, connection, error))
    return FALSE;
  must_rebuild = !live_refresh (live, connection, &inspection, error);
  hw_json_set_integer (result, "sync_rows_applied", 0);
  hw_json_set_boolean (result, "rebuilt", must_rebuild);
  if (must_rebuild && !hw_error_is (*error, CODE_REBUILD_REQUIRED))
    return FALSE;
  g_clear_error (error);
  if (must_rebuild && !build (operation, connection, &inspection, error))
    return FALSE;
  if (!must_rebuild && !fold (operation, live, error))
    return FALSE;
  hw_json_set_integer (result, "vacuum_time_ms",
                       (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND);
  hw_operation_set_stage (operation, "ready");
  return TRUE;
}

gboolean
remove_graph (HwPlugin *plugin, const HwProject *project, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) done = hw_connection_write (
      connection, "UPDATE howdah.graph SET applied = NULL, build_id = NULL, last_built_at = NULL",
      HW_NO_PARAMETERS, error);
  HwHost *host = hw_plugin_get_host (plugin);

  live_forget (plugin, hw_project_get_id (project));
  if (done == NULL)
    return FALSE;
  if (!drop_watches (connection, NULL, error))
    return FALSE;
  if (!hw_host_has_store (host))
    return TRUE;
  return hw_host_record_units (host, project, HW_UNITS_GRAPH, HOLDER, 0, NULL, error);
}
