/* Starting builds and maintenance, and waiting for them. */
#include "handlers.h"
#include "upkeep.h"

/* Less than clients wait for a call. */
#define PATIENCE_MILLISECONDS 20000
#define REPORT_MILLISECONDS 1000
#define PAUSE_AFTER_FAILURE G_TIME_SPAN_MINUTE

/* Each home has a file of its own, so one need not wait for another. */
static char *
dup_subject (HwPlugin *plugin)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (plugin, NULL);
  g_autofree char *place = g_strconcat (g_get_host_name (), ":", folder, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_MD5, place, -1);
}

/* The build runs even if this fails. Only the graph's status then does not show it. */
static void
record_build_id (const HwProject *project, HwConnection *connection, const char *id)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) done = hw_connection_write (
      connection, "UPDATE howdah.graph SET build_id = $1", HW_PARAMETERS (id), &failure);

  if (done == NULL)
    g_message ("graph of %s: the id of its build cannot be stored: %s", hw_project_get_id (project),
               failure->message);
}

HwJson *
start_job (HwPlugin *plugin, const HwProject *project, HwConnection *connection, const char *kind,
           gboolean *started, GError **error)
{
  g_autofree char *subject = dup_subject (plugin);
  g_autoptr (GError) failure = NULL;
  HwJson *job =
      hw_plugin_start_operation (plugin, project, kind, subject, NULL, NULL, NULL, &failure);

  *started = job != NULL;
  if (job != NULL && strcmp (kind, "build") == 0)
    record_build_id (project, connection, hw_json_get_string (job, "id"));
  if (hw_error_is (failure, HW_CODE_OPERATION_CONFLICT))
    return hw_host_get_operation (
        hw_plugin_get_host (plugin), project, FAMILY,
        hw_json_get_string (hw_error_get_details (failure), "operation_id"), NULL, error);
  if (job == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return job;
}

gboolean
await_job (HwCall *call, const HwJson *operation, GError **error)
{
  guint waited = hw_call_get_waited (call);

  if (waited >= PATIENCE_MILLISECONDS)
    return TRUE;
  return hw_call_await_operation (call, operation, PATIENCE_MILLISECONDS - waited,
                                  REPORT_MILLISECONDS, error);
}

gboolean
has_just_failed (HwPlugin *plugin, const HwProject *project, const Inspection *inspection,
                 GError **error)
{
  const char *id = hw_json_get_string (inspection->record, "build_id");
  g_autoptr (HwJson) job = id != NULL ? hw_host_get_operation (hw_plugin_get_host (plugin), project,
                                                               FAMILY, id, NULL, NULL)
                                      : NULL;
  const HwJson *failure = hw_json_get (job, "error");
  g_autoptr (GDateTime) then =
      failure != NULL ? g_date_time_new_from_iso8601 (hw_json_get_string (job, "finished_at"), NULL)
                      : NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  if (then == NULL || g_date_time_difference (now, then) > PAUSE_AFTER_FAILURE)
    return FALSE;
  hw_fail (error, HW_CODE_GRAPH_NOT_READY, hw_json_get_string (failure, "hint"),
           "the graph could not be rebuilt: %s", hw_json_get_string (failure, "message"));
  return TRUE;
}

static void
repeat_failure (const HwJson *job, const char *fallback, GError **error)
{
  const HwJson *failure = hw_json_get (job, "error");
  const char *code = hw_json_get_string (failure, "code");

  hw_fail (error, g_regex_match_simple ("^(GRAPH|CAPACITY|COLUMN)_", code, 0, 0) ? code : fallback,
           hw_json_get_string (failure, "hint"), "%s", hw_json_get_string (failure, "message"));
  if (hw_json_get (failure, "variant") != NULL)
    hw_error_set_variant (error, hw_json_get_string (failure, "variant"));
  hw_error_set_detail (error, "operation_id", hw_json_copy (hw_json_get (job, "id")));
}

/* Starts the call's job after any other, and returns it once it has ended or the wait is over. */
static HwJson *
run_job_for_call (HwCall *call, const char *kind, const char *failure_code, GError **error)
{
  HwJson *memory = hw_call_get_memory (call);
  const char *id = hw_json_get_string (memory, "id");
  HwConnection *connection = hw_call_get_connection (call, error);
  gboolean started = TRUE;
  g_autoptr (HwJson) job = NULL;

  if (connection == NULL)
    return NULL;
  if (id != NULL)
    job = hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call), FAMILY, id,
                                 NULL, error);
  else
    job = start_job (hw_call_get_plugin (call), hw_call_get_project (call), connection, kind,
                     &started, error);
  if (job == NULL)
    return NULL;
  if (!started) {
    if (await_job (call, job, error)) {
      hw_fail (error, HW_CODE_OPERATION_CONFLICT,
               "Wait for it with wait_for_operation, then call again.",
               "an earlier build or maintenance is still at work");
      hw_error_set_retryable (error, TRUE);
    }
    return NULL;
  }
  hw_json_carry (memory, job, "id");
  if (hw_json_get (job, "error") != NULL) {
    repeat_failure (job, failure_code, error);
    return NULL;
  }
  if (hw_json_get (job, "finished_at") != NULL || hw_call_get_boolean (call, "concurrent"))
    return g_steal_pointer (&job);
  if (!await_job (call, job, error))
    return NULL;
  return g_steal_pointer (&job);
}

gboolean
check_graph_job (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_auto (Inspection) inspection = { 0 };
  gboolean building = strcmp (hw_call_get_tool_name (call), "build_graph") == 0;

  if (connection == NULL
      || !inspect_graph (&inspection, hw_call_get_plugin (call), connection, error))
    return FALSE;
  if (building && !check_buildable (&inspection, error))
    return FALSE;
  if (!building && !check_built (&inspection, error)) {
    if (inspection.staleness != NULL)
      hw_error_set_code (error, CODE_REBUILD_REQUIRED);
    return FALSE;
  }
  summarize_job (call, &inspection, building);
  return TRUE;
}

static gboolean
has_ended (const HwJson *job)
{
  return hw_operation_state_is_final (hw_operation_read_state (job));
}

gboolean
build_graph (HwCall *call, GError **error)
{
  g_autoptr (HwJson) job = run_job_for_call (call, "build", CODE_BUILD_FAILED, error);

  if (job == NULL)
    return FALSE;
  hw_json_set_string (hw_call_get_result (call), "operation",
                      has_ended (job) ? "completed" : "queued");
  hw_json_set_copy (hw_call_get_result (call), "operation_id", hw_json_get (job, "id"));
  return answer_with_configuration (call, error);
}

gboolean
run_graph_maintenance (HwCall *call, GError **error)
{
  g_autoptr (HwJson) job =
      run_job_for_call (call, "maintenance", "GRAPH_MAINTENANCE_FAILED", error);
  HwJson *shown;

  if (job == NULL)
    return FALSE;
  shown = hw_json_set_object (hw_call_get_result (call), "maintenance");
  hw_json_set_copy (shown, "job_id", hw_json_get (job, "id"));
  hw_json_set_string (shown, "status",
                      has_ended (job) ? "completed" : hw_json_get_string (job, "status"));
  hw_json_merge (shown, hw_json_get (job, "result"));
  return TRUE;
}
