/* The graph's configuration and status, as tools show them. */
#include "handlers.h"
#include "upkeep/upkeep.h"

static const char *
name_build_status (const Inspection *inspection, const HwJson *build, gboolean built)
{
  HwOperationState state = build != NULL ? hw_operation_read_state (build) : HW_OPERATION_SUCCEEDED;

  if (!hw_operation_state_is_final (state))
    return state == HW_OPERATION_QUEUED ? "queued" : "building";
  if (state != HW_OPERATION_SUCCEEDED)
    return "failed";
  return inspection->staleness != NULL ? "stale" : built ? "ready" : "not_built";
}

/* Sets what a configuration and the status have in common. */
static void
describe (HwCall *call, const Inspection *inspection, HwJson *shown)
{
  const char *id = hw_json_get_string (inspection->record, "build_id");
  g_autoptr (HwJson) build =
      id != NULL ? hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call),
                                          FAMILY, id, hw_call_get_cancellable (call), NULL)
                 : NULL;
  gboolean built = check_built (inspection, NULL);

  hw_json_set_string (shown, "build_status", name_build_status (inspection, build, built));
  hw_json_set_string (shown, "build_id", id);
  hw_json_set_string (shown, "last_built_at",
                      hw_json_get_string (inspection->record, "last_built_at"));
  hw_json_set_boolean (shown, "needs_rebuild", !built && hw_json_length (inspection->tables) > 0);
  hw_json_set_string (shown, "invalid_reason",
                      inspection->staleness
                          ?: hw_json_get_string (hw_json_get (build, "error"), "message"));
  hw_json_set_copy (shown, "last_error", hw_json_get (build, "error"));
}

gboolean
answer_with_configuration (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_auto (Inspection) inspection = { 0 };
  HwJson *shown;

  if (connection == NULL
      || !inspect_graph (&inspection, hw_call_get_plugin (call), connection, error))
    return FALSE;
  shown = hw_json_set (hw_call_get_result (call), "configuration",
                       inspection.configuration != NULL ? dup_intended_configuration (&inspection)
                                                        : hw_json_new_null ());
  if (inspection.configuration != NULL) {
    hw_json_carry (shown, inspection.record, "id created_at updated_at");
    hw_json_set_string (shown, "project_id", hw_project_get_id (hw_call_get_project (call)));
    describe (call, &inspection, shown);
  }
  return TRUE;
}

gboolean
get_graph_configuration (HwCall *call, GError **error)
{
  return answer_with_configuration (call, error);
}

static void
measure (const Overlay *overlay, const HwJson *record, HwJson *shown)
{
  g_autoptr (HwJson) totals = hw_json_new_object ();
  gsize bytes = g_mapped_file_get_length (overlay->base->file);
  gsize hundredths = (100 * (bytes + overlay->bytes) + MEBIBYTE - 1) / MEBIBYTE;

  overlay_total (overlay, totals);
  hw_json_set_copy (shown, "node_count", hw_json_get (totals, "nodes"));
  hw_json_set_copy (shown, "edge_count", hw_json_get (totals, "edges"));
  hw_json_set_integer (shown, "pending_changes", overlay->n_changes);
  hw_json_set_boolean (shown, "compaction_advised",
                       overlay->n_changes >= get_setting (record, "graph_compaction_threshold"));
  hw_json_set_integer (shown, "file_bytes", (gint64) bytes);
  hw_json_set (shown, "memory_used_mb", hw_json_new_double ((double) hundredths / 100));
}

/* The view is opened first, since that may start a rebuild. */
gboolean
get_graph_status (HwCall *call, GError **error)
{
  HwJson *shown = hw_json_set_object (hw_call_get_result (call), "graph");
  g_auto (View) view = { 0 };
  g_auto (Inspection) inspection = { 0 };
  g_autoptr (GError) obstacle = NULL;
  gboolean ready = view_open (&view, hw_call_get_plugin (call), call, FALSE, &obstacle);

  if (!ready && !hw_error_is (obstacle, HW_CODE_GRAPH_NOT_READY)
      && !hw_error_is (obstacle, HW_CODE_MASKED)) {
    g_propagate_error (error, g_steal_pointer (&obstacle));
    return FALSE;
  }
  if (!inspect_graph (&inspection, hw_call_get_plugin (call), view.connection, error))
    return FALSE;
  hw_json_set_boolean (shown, "ready", ready);
  describe (call, &inspection, shown);
  if (ready) {
    measure (view.overlay, inspection.record, shown);
  } else if (hw_host_is_read_only (hw_call_get_host (call))
             && hw_json_has_string (shown, "build_status", "ready")) {
    /* Any other process would have begun the rebuild by now. */
    hw_json_set_string (shown, "build_status", "stale");
    hw_json_set_boolean (shown, "needs_rebuild", TRUE);
    hw_json_set_string (shown, "invalid_reason", obstacle->message);
  }
  return TRUE;
}
