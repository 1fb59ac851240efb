/* The tools that look at a database's statistics, with statements of their own. Under masks no
 * query's text is fetched, since it may quote a value. */
#include "sql.h"

#define SEVERITIES "(ARRAY['healthy', 'notice', 'warning', 'critical'])"
#define SESSION_COLUMNS                                                                            \
  "pid, usename, application_name, state, wait_event_type, wait_event, xact_start, query_start"

static const char *
choose_text (HwCall *call)
{
  return hw_project_has_masks (hw_call_get_project (call)) ? "NULL::text"
                                                           : "pg_catalog.left (query, 2000)";
}

/* The masks of the project's own connection refuse any computation over sessions, for the sake of
 * the texts that these statements leave out. */
static HwConnection *
connect_for_statistics (HwCall *call, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  g_autofree char *url = NULL;

  if (!hw_project_has_masks (project))
    return hw_project_connect (project, hw_call_get_cancellable (call), error);
  url = hw_project_dup_url (project, error);
  if (url == NULL)
    return NULL;
  return hw_connection_open (url, hw_call_get_cancellable (call), error);
}

static HwResult *
find_statistics (HwConnection *connection, GError **error)
{
  return hw_connection_query (connection,
                              "SELECT extnamespace::regnamespace FROM pg_catalog.pg_extension "
                              "WHERE extname = 'pg_stat_statements'",
                              HW_NO_PARAMETERS, error);
}

/* A managed server counts for all its databases, and shows that in one where no project can look.
 */
static HwConnection *
connect_managed_server (HwCall *call, GError **error)
{
  const char *profile = hw_project_get_profile (hw_call_get_project (call));
  g_autoptr (HwJson) server =
      profile != NULL ? hw_host_describe_profile (hw_call_get_host (call), profile, NULL) : NULL;
  HwConnection *admin;

  if (!hw_json_get_boolean (server, "managed")) {
    hw_fail (error, "SQL_STATISTICS_UNAVAILABLE",
             "The operator must add it to shared_preload_libraries, restart PostgreSQL, and run "
             "CREATE EXTENSION pg_stat_statements in this database.",
             "the database does not have pg_stat_statements");
    return NULL;
  }
  admin = hw_host_administer (hw_call_get_host (call), profile, NULL,
                              hw_call_get_cancellable (call), error);
  if (admin != NULL)
    hw_connection_execute_alone (admin, NULL,
                                 "CREATE EXTENSION IF NOT EXISTS pg_stat_statements SCHEMA public");
  return admin;
}

gboolean
get_top_queries (HwCall *call, GError **error)
{
  g_autoptr (HwConnection) own = connect_for_statistics (call, error);
  g_autoptr (HwResult) schema = NULL;
  g_autoptr (HwConnection) admin = NULL;
  g_autoptr (HwResult) database = NULL;
  g_autoptr (HwQuery) query = NULL;

  if (own == NULL)
    return FALSE;
  schema = find_statistics (own, error);
  if (schema == NULL)
    return FALSE;
  if (hw_result_count_rows (schema) == 0) {
    admin = connect_managed_server (call, error);
    if (admin == NULL)
      return FALSE;
    database =
        hw_connection_query (own, "SELECT pg_catalog.current_database ()", HW_NO_PARAMETERS, error);
    if (database == NULL)
      return FALSE;
  }
  query = hw_query_new (
      "WITH statements AS (SELECT dbid, userid, queryid, %S AS query, calls, total_exec_time, "
      "mean_exec_time, max_exec_time, rows,"
      " shared_blks_hit, shared_blks_read, temp_blks_written FROM %S.pg_stat_statements)\n%S",
      choose_text (call), admin != NULL ? "public" : hw_result_get_text_at (schema, 0, 0),
      hw_plugin_get_sql (hw_call_get_plugin (call), "list-top-queries.sql"));
  if (hw_call_page_query (
          call, admin ?: own, hw_query_get_sql (query),
          HW_PARAMETERS (database != NULL ? hw_result_get_text_at (database, 0, 0) : NULL,
                         hw_call_get_string (call, "order_by")),
          "queries", error))
    return TRUE;
  if (hw_error_has_sqlstate (*error, "55000")) {
    hw_error_set_code (error, "SQL_STATISTICS_UNAVAILABLE");
    hw_error_set_hint (
        error, admin != NULL
                   ? "The operator must run `howdah postgres stop`; it is loaded at the next start."
                   : "The operator must add it there, and restart PostgreSQL.");
  }
  return FALSE;
}

/* The sessions that run callers' SQL, as JSON. PostgreSQL tells the project's role little of them,
 * and tells the administrator, who is a member of their role. */
static char *
dup_readers_sessions (HwCall *call, HwConnection *own, GError **error)
{
  const char *profile = hw_project_get_profile (hw_call_get_project (call));
  g_autoptr (HwConnection) admin = NULL;
  g_autoptr (HwResult) place = NULL, sessions = NULL;
  g_autoptr (HwQuery) query = NULL;

  if (profile == NULL)
    return g_strdup ("[]");
  place = hw_connection_query (own, "SELECT pg_catalog.current_database (), current_user",
                               HW_NO_PARAMETERS, error);
  if (place == NULL)
    return NULL;
  admin = hw_host_administer (hw_call_get_host (call), profile, NULL,
                              hw_call_get_cancellable (call), error);
  if (admin == NULL)
    return NULL;
  query = hw_query_new ("SELECT coalesce (json_agg (session), '[]') FROM (SELECT " SESSION_COLUMNS
                        ", %S AS query FROM pg_catalog.pg_stat_activity"
                        " WHERE datname = %V AND usename = %V || '" READER_SUFFIX "') AS session",
                        choose_text (call), hw_result_get_text_at (place, 0, 0),
                        hw_result_get_text_at (place, 0, 1));
  sessions = hw_connection_run (admin, query, error);
  return sessions != NULL ? g_strdup (hw_result_get_text_at (sessions, 0, 0)) : NULL;
}

gboolean
list_activity (HwCall *call, GError **error)
{
  g_autoptr (HwConnection) connection = connect_for_statistics (call, error);
  g_autofree char *readers = NULL;
  g_autoptr (HwQuery) query = hw_query_new (
      "WITH sessions AS (SELECT DISTINCT ON (pid) " SESSION_COLUMNS ", %S AS query FROM ("
      "SELECT * FROM pg_catalog.json_populate_recordset (NULL::pg_catalog.pg_stat_activity, $4)"
      " UNION ALL SELECT * FROM pg_catalog.pg_stat_activity"
      " WHERE datname = pg_catalog.current_database () AND pid <> pg_catalog.pg_backend_pid ()"
      ") AS seen ORDER BY pid, state IS NULL)\n%S",
      choose_text (call), hw_plugin_get_sql (hw_call_get_plugin (call), "list-activity.sql"));

  if (connection == NULL)
    return FALSE;
  readers = dup_readers_sessions (call, connection, error);
  if (readers == NULL)
    return FALSE;
  return hw_call_page_query (
      call, connection, hw_query_get_sql (query),
      HW_PARAMETERS (hw_call_get_boolean (call, "include_idle") ? "true" : "false", readers),
      "sessions", error);
}

gboolean
check_database_health (HwCall *call, GError **error)
{
  const char *findings = hw_plugin_get_sql (hw_call_get_plugin (call), "find-faults.sql");
  g_autofree char *counting =
      g_strconcat (findings,
                   "SELECT " SEVERITIES "[coalesce (max (worst), 0) + 1] AS status,"
                   " coalesce (json_object_agg (\"check\", count ORDER BY worst DESC, \"check\"), "
                   "'{}') AS summary"
                   " FROM (SELECT \"check\", count (*), max (severity) AS worst FROM findings "
                   "GROUP BY 1) AS counts",
                   NULL);
  g_autofree char *listing =
      g_strconcat (findings,
                   "SELECT \"check\", " SEVERITIES
                   "[severity + 1] AS severity, object, detail, fix FROM findings"
                   " WHERE \"check\" = coalesce ($3, \"check\") ORDER BY findings.severity DESC, "
                   "1, 3, 4 OFFSET $1 LIMIT $2",
                   NULL);
  g_autoptr (HwConnection) connection = connect_for_statistics (call, error);
  g_autoptr (HwResult) counts = NULL;
  g_autoptr (HwJson) overall = NULL;

  if (connection == NULL)
    return FALSE;
  if (!hw_connection_begin (connection, HW_ACCESS_SNAPSHOT, error))
    return FALSE;
  if (!hw_connection_execute (connection, error, "SET LOCAL jit = off"))
    return FALSE;
  counts = hw_connection_query (connection, counting, HW_NO_PARAMETERS, error);
  if (counts == NULL)
    return FALSE;
  overall = hw_result_get_object (counts, 0);
  hw_json_merge (hw_call_get_result (call), overall);
  return hw_call_page_query (call, connection, listing,
                             HW_PARAMETERS (hw_call_get_string (call, "check")), "findings", error);
}
