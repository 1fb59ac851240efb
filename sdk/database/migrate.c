/* Numbered forward migrations, for the store and for Howdah's schema in a project. */
#include "internal.h"
#include "private/resource-private.h"
#include "publication/guard.h"

/* "howdah" in ASCII. The lock ends with its transaction, so a pooler does it no harm. */
#define LOCK_SQL "SELECT pg_catalog.pg_advisory_xact_lock (114827953725800)"

typedef struct {
  gboolean has_schema;
  gboolean has_table;
  guint version;
} State;

static gboolean
read_state (HwConnection *connection, const char *component, guint newest, State *state,
            GError **error)
{
  g_autoptr (HwResult) catalog = hw_connection_query (
      connection, hw_sdk_get_text ("sql", "migration-state.sql"), HW_NO_PARAMETERS, error);
  g_autoptr (HwResult) recorded = NULL;

  if (catalog == NULL)
    return FALSE;
  if (!hw_result_get_boolean (catalog, 0, "allowed")) {
    hw_fail (error, HW_CODE_DATABASE,
             "Grant the role CREATE on the database, or give it a schema named howdah.",
             "the role may not create or use the schema \"howdah\"");
    hw_error_set_detail (error, "sqlstate", hw_json_new_string ("42501"));
    return FALSE;
  }
  *state = (State){ hw_result_get_boolean (catalog, 0, "has_schema"),
                    hw_result_get_boolean (catalog, 0, "has_table"), 0 };
  if (!state->has_table)
    return TRUE;

  recorded = hw_connection_query (
      connection, "SELECT max (version) AS version FROM howdah.migrations WHERE component = $1",
      HW_PARAMETERS (component), error);
  if (recorded == NULL)
    return FALSE;
  state->version = (guint) hw_result_get_integer (recorded, 0, "version");
  if (state->version > newest)
    return hw_fail (error, "SCHEMA_TOO_NEW",
                    "Run the newer release of Howdah, or restore a backup from before the upgrade.",
                    "the database has version %u of \"%s\", and this release knows only %u; "
                    "nothing was changed",
                    state->version, component, newest);
  return TRUE;
}

static gboolean
apply_script (HwConnection *connection, const char *component, guint version, const char *script,
              GError **error)
{
  g_autoptr (PGresult) result =
      hw_round_trip_script (connection, script, connection->cancellable, error);

  return result != NULL
         && hw_connection_execute (
             connection, error,
             "INSERT INTO howdah.migrations (component, version) VALUES (%V, %d)", component,
             (int) version);
}

static gboolean
apply_missing (HwConnection *connection, const char *component, GResource *resource,
               const char *folder, GStrv files, GError **error)
{
  State state;

  /* Another process may have done it all while this one waited for the lock. */
  if (!hw_connection_execute (connection, error, LOCK_SQL)
      || !read_state (connection, component, g_strv_length (files), &state, error))
    return FALSE;
  if (!state.has_schema && !hw_connection_execute (connection, error, "CREATE SCHEMA howdah"))
    return FALSE;
  if (!state.has_table
      && !hw_connection_execute (
          connection, error,
          "CREATE TABLE howdah.migrations (component text, version integer,"
          " applied_at timestamptz NOT NULL DEFAULT now (), PRIMARY KEY (component, version))"))
    return FALSE;

  for (guint i = state.version; files[i] != NULL; i++) {
    const char *script = hw_resource_get_text (resource, folder, files[i]);

    if (script == NULL || g_ascii_strtoull (files[i], NULL, 10) != i + 1)
      return hw_fail (error, HW_CODE_INTERNAL,
                      "Number migrations from 0001 without gaps, and store them uncompressed.",
                      "%s/%s cannot be migration %u", folder, files[i], i + 1);
    if (!apply_script (connection, component, i + 1, script, error)) {
      g_prefix_error (error, "migration %s of \"%s\": ", files[i], component);
      return FALSE;
    }
  }
  return hw_publications_check_transaction (connection, error);
}

gboolean
hw_connection_migrate (HwConnection *connection, const char *component, GResource *resource,
                       const char *folder, GError **error)
{
  g_auto (GStrv) files = hw_resource_list (resource, folder);
  State state;

  if (!read_state (connection, component, g_strv_length (files), &state, error))
    return FALSE;
  if (state.version == g_strv_length (files))
    return TRUE;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (apply_missing (connection, component, resource, folder, files, error))
    return hw_connection_commit (connection, error);
  hw_connection_rollback (connection);
  return FALSE;
}
