/* A project's load, as it is now and as it was sampled. */
#include "debugging.h"

#define CPU_WINDOW (200 * G_TIME_SPAN_MILLISECOND)

static gboolean
is_on_this_machine (HwHost *host, const HwProject *project)
{
  const char *profile = hw_project_get_profile (project);
  g_autoptr (HwJson) server =
      profile != NULL ? hw_host_describe_profile (host, profile, NULL) : NULL;

  return hw_json_get_boolean (server, "managed");
}

static void
add_processes (HwPlugin *plugin, const HwProject *project, CpuSpan span, HwJson *metrics)
{
  static const char remote[] = "only a managed server's processes can be seen";
  g_autoptr (HwJson) pids = hw_json_steal (metrics, "pids");
  State *state = hw_plugin_get_data (plugin);
  const char *id = hw_project_get_id (project);

  if (!is_on_this_machine (hw_plugin_get_host (plugin), project)) {
    set_unmeasured (metrics, "cpu_percent", remote);
    set_unmeasured (metrics, "memory_bytes", remote);
  } else if (span == CPU_FROM_NOW) {
    g_autoptr (GHashTable) readings = new_readings ();

    measure_processes (readings, id, pids, metrics);
    g_usleep (CPU_WINDOW);
    measure_processes (readings, id, pids, metrics);
  } else if (!measure_processes (state->readings, id, pids, metrics)) {
    set_unmeasured (metrics, "cpu_percent", "there is no earlier sample to compare with");
  }
}

HwJson *
measure_project (HwPlugin *plugin, HwConnection *connection, const HwProject *project,
                 const char *database, CpuSpan span, GError **error)
{
  g_autoptr (HwResult) row = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "measure.sql"), HW_PARAMETERS (database), error);
  HwJson *metrics;

  if (row == NULL)
    return NULL;
  if (hw_result_count_rows (row) == 0) {
    hw_fail (error, HW_CODE_UNAVAILABLE, "Call get_project_status.",
             "the project's database is gone");
    return NULL;
  }
  metrics = hw_result_get_object (row, 0);
  add_processes (plugin, project, span, metrics);
  set_unmeasured (metrics, "disk_write_bytes",
                  "PostgreSQL counts writes only for the whole server");
  if (hw_json_get (metrics, "disk_read_milliseconds") == NULL)
    set_unmeasured (metrics, "disk_read_milliseconds", "track_io_timing is off");
  if (hw_json_get (metrics, "cache_hit_ratio") == NULL)
    set_unmeasured (metrics, "cache_hit_ratio", "nothing has been read yet");
  return metrics;
}

gboolean
get_project_metrics (HwCall *call, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  g_autofree char *url = hw_project_dup_url (project, error);
  g_autoptr (HwConnection) connection = NULL;
  HwJson *metrics;

  if (url == NULL)
    return FALSE;
  /* Outside the pool, which is full just when these figures are wanted. */
  connection = hw_connection_open (url, hw_call_get_cancellable (call), error);
  if (connection == NULL)
    return FALSE;
  metrics =
      measure_project (hw_call_get_plugin (call), connection, project, NULL, CPU_FROM_NOW, error);
  if (metrics == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "metrics", metrics);
  return TRUE;
}

static HwResult *
query_samples (HwCall *call, const char *project_id, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  gint64 before = G_MAXINT64;

  if (cursor != NULL) {
    g_autoptr (HwJson) position = hw_cursor_decode (project_id, cursor, error);

    if (position == NULL)
      return NULL;
    before = hw_json_as_integer (position, 0);
  }
  return hw_host_query_store (
      hw_call_get_host (call), hw_call_get_cancellable (call),
      "SELECT slot, metrics FROM howdah.metric_samples WHERE project_id = $1 AND slot < $2 "
      "ORDER BY slot DESC LIMIT $3",
      HW_PARAMETERS (project_id, HW_DIGITS (before),
                     HW_DIGITS (hw_call_get_integer (call, "limit") + 1)),
      error);
}

static gboolean
list_samples (HwCall *call, HwPage *page, char **next, GError **error)
{
  const char *id = hw_project_get_id (hw_call_get_project (call));
  g_autoptr (HwResult) rows = query_samples (call, id, error);

  if (rows == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (rows); i++) {
    g_autoptr (HwJson) slot = hw_json_new_integer (hw_result_get_integer (rows, i, "slot"));

    if (!hw_page_add (page, hw_result_get_json (rows, i, "metrics")))
      break;
    g_free (*next);
    *next = hw_cursor_encode (id, slot);
  }
  return TRUE;
}

static const char *
explain_empty_history (const State *state, gboolean recorded)
{
  if (!recorded)
    return "A database that is not in the store has no history; `howdah project attach` records "
           "it.";
  if (state->interval_seconds == 0)
    return "[debugging] sample_interval turns sampling off.";
  return "Samples are taken only while a server runs.";
}

gboolean
get_project_metrics_history (HwCall *call, GError **error)
{
  const State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  g_autoptr (HwPage) page =
      hw_page_new ((guint) hw_call_get_integer (call, "limit"), hw_call_get_page_bytes (call));
  gboolean recorded = hw_project_get_created_at (hw_call_get_project (call)) != NULL;
  HwJson *result = hw_call_get_result (call);
  g_autofree char *cursor = NULL;

  if (recorded && !list_samples (call, page, &cursor, error))
    return FALSE;
  hw_json_set_integer (result, "interval_seconds", state->interval_seconds);
  if (hw_page_count (page) == 0)
    hw_json_set_string (result, "note", explain_empty_history (state, recorded));
  hw_page_finish (page, result, "samples", cursor);
  return TRUE;
}
