/* The preflight, which changes nothing on the source. */
#include "source.h"

#define OLDEST_VERSION 14
#define MAX_TABLES_CHECKED "5000"
#define MAX_TABLES_NAMED 20

const HwJson *
find_failed_check (const HwJson *checks)
{
  for (guint i = 0; i < hw_json_length (checks); i++)
    if (hw_json_get (hw_json_at (checks, i), "failure_code") != NULL)
      return hw_json_at (checks, i);
  return NULL;
}

static HwJson *
add_check (HwJson *checks, const char *code, const char *status, const char *message,
           const char *fix)
{
  HwJson *check = hw_json_append (checks, hw_json_new_object ());

  hw_json_set_string (check, "code", code);
  hw_json_set_string (check, "status", status);
  hw_json_set_string (check, "message", message);
  hw_json_set_string (check, "fix", fix);
  return check;
}

/* Returns whether it passed, which it has if @failure is NULL. */
static gboolean
add_outcome (HwJson *checks, const char *code, const GError *failure)
{
  if (failure == NULL)
    add_check (checks, code, "passed", NULL, NULL);
  else
    hw_json_set_string (
        add_check (checks, code, "failed", failure->message, hw_error_get_hint (failure)),
        "failure_code", hw_error_get_code (failure));
  return failure == NULL;
}

static gboolean
check_connection (HwJson *checks, const GError *failure)
{
  gboolean refused = hw_error_is (failure, CODE_AUTH_FAILED),
           insecure = hw_error_is (failure, CODE_TLS_REQUIRED);

  return add_outcome (checks, "network", refused || insecure ? NULL : failure)
         && add_outcome (checks, insecure ? "tls" : "authentication", failure);
}

static void
check_tls (HwJson *checks, const HwJson *settings, gboolean encrypted)
{
  g_autoptr (GError) failure = NULL;
  const char *message = "the rows would cross the network unencrypted";

  if (encrypted || is_local (settings)) {
    add_outcome (checks, "tls", NULL);
  } else if (hw_json_has_string (settings, "sslmode", "disable")) {
    add_check (checks, "tls", "warning", message, "Use sslmode=verify-full in the URL.");
  } else {
    hw_fail (&failure, CODE_TLS_REQUIRED,
             "Set ssl = on on the server, or accept this with sslmode=disable in the URL.", "%s",
             message);
    add_outcome (checks, "tls", failure);
  }
}

static gboolean
check_version (HwJson *checks, gint64 version)
{
  g_autoptr (GError) failure = NULL;

  if (version < OLDEST_VERSION)
    hw_fail (&failure, "SOURCE_VERSION_UNSUPPORTED", "Upgrade the server.",
             "the source is PostgreSQL %d, and a sync needs %d or later", (int) version,
             OLDEST_VERSION);
  return add_outcome (checks, "version", failure);
}

static void
check_replication (HwJson *checks, const char *url, GCancellable *cancellable)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *replicating = hw_url_change (url, NULL, "replication", "database", NULL);

  hw_connection_release (hw_connection_open (replicating, cancellable, &failure));
  if (failure != NULL) {
    hw_error_set_code (&failure, "SOURCE_REPLICATION_PRIVILEGE_MISSING");
    hw_error_set_hint (&failure, "Give the URL of the server itself, not that of a pooler.");
  }
  add_outcome (checks, "replication_connection", failure);
}

/* One such table fails no preflight: it only cannot be selected. */
static void
check_tables (HwJson *checks, const HwJson *tables)
{
  g_autoptr (GString) names = g_string_new (NULL), fixes = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < hw_json_length (tables); i++) {
    const HwJson *table = hw_json_at (tables, i);
    const char *code = hw_json_get_string (table, "ineligible_code");

    if (code == NULL || g_str_has_prefix (code, "TABLE_") || strcmp (code, CODE_ROW_SECURITY) == 0)
      continue;
    if (++count > MAX_TABLES_NAMED)
      continue;
    g_string_append_printf (names, "%s%s.%s (%s)", count > 1 ? ", " : "", NAME_OF (table), code);
    if (strstr (fixes->str, hw_json_get_string (table, "fix")) == NULL)
      g_string_append_printf (fixes, "%s%s", count > 1 ? "\n" : "",
                              hw_json_get_string (table, "fix"));
  }
  if (count > MAX_TABLES_NAMED)
    g_string_append_printf (names, " and %u more", count - MAX_TABLES_NAMED);
  if (count > 0)
    add_check (checks, "table_keys", "warning",
               g_string_prepend (names, "these tables cannot be selected as they are: ")->str,
               fixes->str);
  else
    add_outcome (checks, "table_keys", NULL);
}

HwJson *
list_protected (const HwJson *tables)
{
  HwJson *protected = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (tables); i++)
    if (hw_json_get_boolean (hw_json_at (tables, i), "row_security"))
      hw_json_append (protected, dup_table_name (hw_json_at (tables, i)));
  return protected;
}

/* Warns of the tables that have the flag @code, if there are any. */
static void
warn_of_tables (HwJson *checks, const HwJson *tables, const char *code, const char *finding,
                const char *fix)
{
  g_autoptr (HwJson) names = hw_json_new_array ();
  g_autofree char *listed = NULL, *message = NULL;

  for (guint i = 0; i < hw_json_length (tables); i++)
    if (hw_json_get_boolean (hw_json_at (tables, i), code))
      add_name (names, hw_json_at (tables, i), NULL);
  if (hw_json_length (names) == 0)
    return;
  listed = dup_enumeration (names);
  message = g_strdup_printf ("%s: %s", finding, listed);
  add_check (checks, code, "warning", message, fix);
}

/* The operator accepts the tables that this names, and none that gets a policy later. */
static void
check_protection (HwJson *report, const HwJson *tables, Risks risks)
{
  HwJson *checks = hw_json_edit (report, "checks");

  if (risks & RISK_ROW_SECURITY) {
    hw_json_set (hw_json_edit (report, "accepted"), "row_security", list_protected (tables));
    warn_of_tables (checks, tables, "row_security",
                    "the operator has accepted that a copy of these tables shows every row, "
                    "whatever their row-level security hides",
                    "Give the project only to those who may see all their rows.");
  } else {
    warn_of_tables (checks, tables, "row_security",
                    "these tables cannot be selected, since a copy would show the rows that their "
                    "row-level security hides",
                    "An operator can accept that with --accept-row-security.");
  }
  warn_of_tables (checks, tables, "column_grants",
                  "some roles may read only some columns of these tables, and a copy has no such "
                  "privileges",
                  "Leave the other columns out with included_columns, or mask them.");
}

static gboolean
check_catalog (HwPlugin *plugin, HwConnection *source, HwJson *report, Risks risks, GError **error)
{
  const char *limit = risks & RISK_ROW_SECURITY ? NULL : MAX_TABLES_CHECKED;
  g_autoptr (HwJson) tables = source_list (plugin, source, NULL, limit, NULL, error);

  if (tables == NULL)
    return FALSE;
  /* It tells the source from other databases. */
  if (!hw_connection_execute (source, error, "SELECT pg_control_system ()"))
    return FALSE;
  check_tables (hw_json_edit (report, "checks"), tables);
  check_protection (report, tables, risks);
  return add_outcome (hw_json_edit (report, "checks"), "catalog", NULL);
}

static gboolean
check_server (HwPlugin *plugin, HwConnection *source, HwJson *report, const HwJson *settings,
              Risks risks, GError **error)
{
  gboolean needs_limit = !is_local (settings) && !(risks & RISK_UNLIMITED_WAL);
  HwJson *checks = hw_json_edit (report, "checks");
  g_autoptr (HwJson) facts = query_json (
      source,
      "SELECT json_build_object ('version', current_setting ('server_version_num')::int / "
      "10000, 'dbname', current_database (), 'encrypted', (SELECT ssl FROM pg_stat_ssl "
      "WHERE pid = pg_backend_pid ()))::text",
      HW_NO_PARAMETERS, error);
  g_autoptr (HwJson) answers = NULL;

  if (facts == NULL)
    return FALSE;
  hw_json_carry (hw_json_edit (report, "source"), facts, "dbname version");
  check_tls (checks, settings, hw_json_get_boolean (facts, "encrypted"));
  if (!check_version (checks, hw_json_get_integer (facts, "version")))
    return TRUE;
  answers = query_json_rows (source, hw_plugin_get_sql (plugin, "check-source.sql"),
                             HW_PARAMETERS (needs_limit ? "true" : "false"), error);
  if (answers == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (answers); i++)
    hw_json_append (checks, hw_json_copy (hw_json_at (answers, i)));
  return check_catalog (plugin, source, report, risks, error);
}

HwJson *
source_check (HwPlugin *plugin, const char *url, Risks risks, GCancellable *cancellable)
{
  HwJson *report = hw_json_new_object (), *checks = hw_json_set_array (report, "checks");
  g_autoptr (HwJson) settings = hw_url_describe (url, NULL);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwConnection) source = source_connect (url, cancellable, &failure);

  hw_json_carry (hw_json_set_object (report, "source"), settings, "host hostaddr port dbname");
  hw_json_set_boolean (hw_json_set_object (report, "accepted"), "unlimited_wal",
                       (risks & RISK_UNLIMITED_WAL) != 0);
  if (!check_connection (checks, failure))
    return report;
  if (!check_server (plugin, source, report, settings, risks, &failure)) {
    hw_error_set_code (&failure, "SOURCE_CATALOG_INSPECTION_FAILED");
    hw_error_set_hint (&failure, "Let the role read pg_catalog, and run the preflight again.");
    add_outcome (checks, "catalog", failure);
  }
  if (find_failed_check (checks) == NULL)
    check_replication (checks, url, cancellable);
  return report;
}
