/* Extensions: which a profile allows, and their installation. */
#include "lifecycle.h"
#include "tools.h"

#define MAX_EXTENSIONS 25

HwJson *
read_extension_names (const Job *job, const char *argument, GError **error)
{
  const HwJson *given = hw_json_get (job->arguments, argument);
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (given); i++) {
    g_autofree char *name = g_strstrip (g_ascii_strdown (hw_json_string_at (given, i), -1));

    if (!hw_json_contains (names, name))
      hw_json_append_string (names, name);
    if (hw_json_length (names) > MAX_EXTENSIONS
        || !g_regex_match_simple ("^[a-z0-9_-]{1,63}$", name, 0, 0)) {
      hw_fail (error, "invalid_extensions", "Use the names that list_extensions gives.",
               "%s must be at most %d names of letters, digits, dashes and underscores", argument,
               MAX_EXTENSIONS);
      return NULL;
    }
  }
  return g_steal_pointer (&names);
}

gboolean
allows_extension (const Profile *profile, const char *name)
{
  const HwJson *allowed = hw_json_get (profile->settings, "allowedExtensions");

  for (guint i = 0; i < hw_json_length (allowed); i++)
    if (g_ascii_strcasecmp (hw_json_string_at (allowed, i), name) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
refuse (const Profile *profile, const char *name, GError **error)
{
  g_autofree char *allowed = join_names (hw_json_get (profile->settings, "allowedExtensions"));

  return hw_fail (error, "extension_not_allowed",
                  "Do without it, or have the operator add it to allowedExtensions.",
                  "profile \"%s\" does not allow the extension %s; it allows %s", profile->name,
                  name, allowed);
}

HwJson *
read_wanted_extensions (const Job *job, GError **error)
{
  g_autoptr (HwJson) names = read_extension_names (job, "extensions", error);

  for (guint i = 0; i < hw_json_length (names); i++)
    if (!allows_extension (job->profile, hw_json_string_at (names, i))) {
      refuse (job->profile, hw_json_string_at (names, i), error);
      return NULL;
    }
  return g_steal_pointer (&names);
}

/* A dump has the rows of an extension's configuration tables, so the owner must be able to write
 * them. PUBLIC is the owner alone here, and in copies of this database. */
static gboolean
share_configuration (HwConnection *connection, const char *name, GError **error)
{
  g_autoptr (HwResult) tables =
      hw_connection_query (connection,
                           "SELECT pg_catalog.unnest (extconfig)::regclass FROM "
                           "pg_catalog.pg_extension WHERE extname = $1",
                           HW_PARAMETERS (name), error);

  for (guint i = 0; tables != NULL && i < hw_result_count_rows (tables); i++)
    if (!hw_connection_execute (connection, error,
                                "GRANT SELECT, INSERT, UPDATE, DELETE ON %S TO PUBLIC",
                                hw_result_get_text_at (tables, i, 0)))
      return FALSE;
  return tables != NULL;
}

static gboolean
create_extension (HwConnection *connection, const char *name, const char *schema,
                  gboolean as_administrator, GError **error)
{
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  /* A SCHEMA clause would be refused by an extension that has a schema of its own. */
  if (!hw_connection_execute (connection, error, "SET LOCAL search_path = %I", schema))
    return FALSE;
  if (!hw_connection_execute (connection, error, "CREATE EXTENSION IF NOT EXISTS %I", name))
    return FALSE;
  if (as_administrator && !share_configuration (connection, name, error))
    return FALSE;
  return hw_connection_commit (connection, error);
}

gboolean
install_extension (const Sandbox *sandbox, const char *name, const char *schema, gboolean vouched,
                   GCancellable *cancellable, GError **error)
{
  gboolean allowed = vouched || allows_extension (sandbox->profile, name), available;
  g_autoptr (HwConnection) connection =
      allowed ? profile_enter (sandbox->profile, sandbox->database, cancellable, error)
              : sandbox_connect (sandbox, cancellable, error);
  g_autoptr (GError) failure = NULL;

  if (connection == NULL
      || !hw_connection_has_row (connection,
                                 "SELECT FROM pg_catalog.pg_available_extensions WHERE name = $1",
                                 name, &available, error))
    return FALSE;
  if (!available)
    return hw_fail (error, "invalid_extensions",
                    "Install it on that server, or use one of list_extensions.",
                    "profile \"%s\" does not have the extension %s", sandbox->profile->name, name);
  if (create_extension (connection, name, schema, allowed, &failure))
    return TRUE;
  if (!allowed && hw_error_has_sqlstate (failure, "42501"))
    return refuse (sandbox->profile, name, error);
  if (hw_error_is (failure, HW_CODE_DATABASE))
    return hw_fail (
        error, "extension_setup_required",
        "Name first any extension that it needs, or have the operator prepare the server.",
        "the extension %s could not be installed: %s", name, failure->message);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
install_extensions (const Sandbox *sandbox, const HwJson *names, GCancellable *cancellable,
                    GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!install_extension (sandbox, hw_json_string_at (names, i), "public", FALSE, cancellable,
                            error))
      return FALSE;
  return TRUE;
}

gboolean
list_extensions (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (HwConnection) connection = NULL;
  g_autoptr (HwResult) row = NULL;
  g_autoptr (HwJson) lists = NULL;

  if (names_sandbox (job)) {
    sandbox = find_sandbox (job, error);
    if (sandbox == NULL)
      return FALSE;
    connection = sandbox_connect (sandbox, job->cancellable, error);
  } else {
    if (resolve_profile (job, error) == NULL)
      return FALSE;
    connection = control_database_open (job->profile, job->cancellable, error);
  }
  if (connection == NULL)
    return FALSE;
  row = hw_connection_query (connection,
                             hw_plugin_get_sql (job->state->plugin, "list-extensions.sql"),
                             HW_PARAMETERS (sandbox != NULL ? "true" : "false"), error);
  if (row == NULL)
    return FALSE;
  lists = hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, error);
  if (lists == NULL)
    return FALSE;
  hw_json_set_string (job->result, "scope", sandbox != NULL ? "sandbox" : "profile");
  profile_describe (job->profile, job->result);
  hw_json_set_nullable (job->result, "databaseId", sandbox != NULL ? sandbox->id : NULL);
  hw_json_set_nullable (job->result, "databaseName", sandbox != NULL ? sandbox->database : NULL);
  hw_json_merge (job->result, lists);
  return job_succeed (job, "Listed %u available extension(s).",
                      hw_json_length (hw_json_get (lists, "availableExtensions")));
}
