/* A project's load: measured on request, and sampled in the background. */
#include "debugging.h"

#define CPU_WINDOW (200 * G_TIME_SPAN_MILLISECOND)
#define PROJECT_PAGE 100

static gboolean
is_on_this_machine (HwHost *host, const HwProject *project)
{
  const char *profile = hw_project_get_profile (project);
  g_autoptr (HwJson) server =
      profile != NULL ? hw_host_describe_profile (host, profile, NULL) : NULL;

  return hw_json_get_boolean (server, "managed");
}

/* With @patient, CPU is measured over a moment from now, and otherwise since the last sample. */
static void
add_processes (HwPlugin *plugin, const HwProject *project, gboolean patient, HwJson *metrics)
{
  static const char remote[] = "only a managed server's processes can be seen";
  g_autoptr (HwJson) pids = hw_json_steal (metrics, "pids");
  State *state = hw_plugin_get_data (plugin);
  State own = { .readings = patient ? new_readings () : NULL };

  if (!is_on_this_machine (hw_plugin_get_host (plugin), project)) {
    set_unmeasured (metrics, "cpu_percent", remote);
    set_unmeasured (metrics, "memory_bytes", remote);
  } else if (patient) {
    measure_processes (&own, hw_project_get_id (project), pids, metrics);
    g_usleep (CPU_WINDOW);
    measure_processes (&own, hw_project_get_id (project), pids, metrics);
  } else if (!measure_processes (state, hw_project_get_id (project), pids, metrics)) {
    set_unmeasured (metrics, "cpu_percent", "there is no earlier sample to compare with");
  }
  g_clear_pointer (&own.readings, g_hash_table_unref);
}

static HwJson *
measure (HwPlugin *plugin, HwConnection *connection, const HwProject *project, const char *database,
         gboolean patient, GError **error)
{
  g_autoptr (HwResult) row = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "measure.sql"), HW_PARAMETERS (database), error);
  HwJson *metrics =
      row != NULL && hw_result_count_rows (row) > 0 ? hw_result_get_object (row, 0) : NULL;

  if (metrics == NULL) {
    if (row != NULL)
      hw_fail (error, HW_CODE_UNAVAILABLE, "Call get_project_status.",
               "the project's database is gone");
    return NULL;
  }
  add_processes (plugin, project, patient, metrics);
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
  /* Outside the pool, which is full just when these figures are wanted. */
  g_autofree char *url = hw_project_dup_url (hw_call_get_project (call), error);
  g_autoptr (HwConnection) connection =
      url != NULL ? hw_connection_open (url, hw_call_get_cancellable (call), error) : NULL;
  HwJson *metrics = connection != NULL ? measure (hw_call_get_plugin (call), connection,
                                                  hw_call_get_project (call), NULL, TRUE, error)
                                       : NULL;

  return metrics != NULL && hw_json_set (hw_call_get_result (call), "metrics", metrics) != NULL;
}

static gboolean
list_samples (HwCall *call, HwPage *page, char **next, GError **error)
{
  const char *id = hw_project_get_id (hw_call_get_project (call)),
             *cursor = hw_call_get_string (call, "cursor");
  g_autoptr (HwJson) position =
      cursor != NULL ? hw_cursor_decode (id, cursor, error) : hw_json_new_integer (G_MAXINT64);
  g_autoptr (HwConnection) store =
      position != NULL
          ? hw_host_connect_store (hw_call_get_host (call), hw_call_get_cancellable (call), error)
          : NULL;
  g_autoptr (HwResult) rows =
      store != NULL ? hw_connection_query (
          store,
          "SELECT slot, metrics FROM howdah.metric_samples WHERE project_id = $1 AND slot < $2 "
          "ORDER BY slot DESC LIMIT $3",
          HW_PARAMETERS (id, HW_DIGITS (hw_json_as_integer (position, 0)),
                         HW_DIGITS (hw_call_get_integer (call, "limit") + 1)),
          error)
                    : NULL;

  for (guint i = 0; rows != NULL && i < hw_result_count_rows (rows)
                    && hw_page_add (page, hw_result_get_json (rows, i, "metrics"));
       i++) {
    g_autoptr (HwJson) slot = hw_json_new_integer (hw_result_get_integer (rows, i, "slot"));

    g_free (*next);
    *next = hw_cursor_encode (id, slot);
  }
  return rows != NULL;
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
    hw_json_set_string (result, "note",
                        !recorded ? "A database that is not in the store has no history; `howdah "
                                    "project attach` records it."
                        : state->interval_seconds == 0
                            ? "[debugging] sample_interval turns sampling off."
                            : "Samples are taken only while a server runs.");
  hw_page_finish (page, result, "samples", cursor);
  return TRUE;
}

/* Not through the project's pool, or sampling would keep a backend alive for every project, and
 * count itself. @admins has a connection for each profile. */
static HwJson *
sample (HwPlugin *plugin, const HwProject *project, GHashTable *admins, GCancellable *cancellable)
{
  const char *profile = hw_project_get_profile (project);
  g_autofree char *url = hw_project_dup_url (project, NULL);
  g_autoptr (HwJson) parts = url != NULL ? hw_url_describe (url, NULL) : NULL;
  g_autoptr (HwConnection) own =
      url != NULL && profile == NULL ? hw_connection_open (url, cancellable, NULL) : NULL;
  HwConnection *connection;

  if (profile != NULL && !g_hash_table_contains (admins, profile))
    g_hash_table_insert (
        admins, g_strdup (profile),
        hw_host_administer (hw_plugin_get_host (plugin), profile, NULL, cancellable, NULL));
  connection = profile != NULL ? g_hash_table_lookup (admins, profile) : own;
  return connection != NULL && parts != NULL
             ? measure (plugin, connection, project,
                        profile != NULL ? hw_json_get_string (parts, "dbname") : NULL, FALSE, NULL)
             : NULL;
}

static gboolean
save (HwPlugin *plugin, const HwJson *samples, gint64 slot, GCancellable *cancellable,
      GError **error)
{
  const State *state = hw_plugin_get_data (plugin);
  g_autofree char *text = hw_json_to_string (samples, HW_JSON_COMPACT);
  g_autoptr (HwConnection) store =
      hw_host_connect_store (hw_plugin_get_host (plugin), cancellable, error);
  g_autoptr (HwResult) saved =
      store != NULL ? hw_connection_write (
          store, hw_plugin_get_sql (plugin, "save-samples.sql"),
          HW_PARAMETERS (text, HW_DIGITS (slot),
                         HW_DIGITS (slot - state->kept_samples * state->interval_seconds)),
          error)
                    : NULL;

  return saved != NULL;
}

/* A project that cannot be reached has a gap in its history. */
gboolean
sample_projects (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  const State *state = hw_plugin_get_data (plugin);
  gint64 now = g_get_real_time () / G_TIME_SPAN_SECOND;
  g_autoptr (GHashTable) admins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                         (GDestroyNotify) hw_connection_release);
  HwHost *host = hw_plugin_get_host (plugin);
  g_autofree char *after = NULL;

  if (hw_host_is_read_only (host))
    return TRUE;
  for (;;) {
    g_autoptr (GPtrArray) projects =
        hw_host_list_projects (host, after, PROJECT_PAGE, cancellable, error);
    g_autoptr (HwJson) samples = hw_json_new_object ();

    if (projects == NULL || projects->len == 0)
      return projects != NULL;
    for (guint i = 0; i < projects->len && !g_cancellable_is_cancelled (cancellable); i++) {
      const HwProject *project = projects->pdata[i];
      const char *status = hw_project_get_status (project);
      gboolean is_up = strcmp (status, "ready") == 0 || strcmp (status, "read_only") == 0;
      HwJson *metrics = is_up && hw_host_tends_project (host, hw_project_get_id (project))
                            ? sample (plugin, project, admins, cancellable)
                            : NULL;

      if (metrics != NULL)
        hw_json_set (samples, hw_project_get_id (project), metrics);
    }
    if (!save (plugin, samples, now - now % state->interval_seconds, cancellable, error))
      return FALSE;
    g_free (after);
    after = g_strdup (hw_project_get_id (projects->pdata[projects->len - 1]));
  }
}
