/* Makes a sandbox in steps, each of which leaves only what the control database knows.
 *
 * Its owner is the login role NAME_role. The group NAME has no rights: the managed server's
 * pg_hba.conf admits a role only to the database that bears the name of one of its groups. */
#include "origin/origin.h"

#define ROLE_SUFFIX "_role"
#define ID_DIGITS 10
#define MAX_HINT_LENGTH 28
/* So that the role's name stays within PostgreSQL's 63 bytes. */
#define MAX_STEM_LENGTH (63 - strlen (ROLE_SUFFIX) - ID_DIGITS - 1)
#define TEMPLATE_DATABASE_MINUTES (7 * 24 * 60)
#define WAIT_FOR_LOCK "SELECT pg_catalog.pg_advisory_xact_lock (" SANDBOX_LOCK_KEY ")"
#define TRY_LOCK "SELECT WHERE pg_catalog.pg_try_advisory_xact_lock (" SANDBOX_LOCK_KEY ")"

typedef struct {
  char *id, *database, *role, *password;
} Names;

static void
clear_names (Names *names)
{
  g_free (names->id);
  g_free (names->database);
  g_free (names->role);
  g_free (names->password);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Names, clear_names)

static void
append_slug (GString *name, const char *text, const char *fallback, gsize max_length)
{
  gsize start = name->len;

  for (const char *next = text ?: ""; *next != '\0'; next++)
    if (g_ascii_isalnum (*next))
      g_string_append_c (name, g_ascii_tolower (*next));
    else if (name->len > start && name->str[name->len - 1] != '_')
      g_string_append_c (name, '_');
  if (name->len == start)
    g_string_append (name, fallback);
  g_string_truncate (name, MIN (start + max_length, MAX_STEM_LENGTH));
  if (name->str[name->len - 1] != '_')
    g_string_append_c (name, '_');
}

static void
choose_names (Names *names, const Profile *profile, const char *hint)
{
  g_autoptr (GString) name = g_string_new (NULL);

  names->password = hw_password_new ();
  names->id = g_uuid_string_random ();
  append_slug (name, hw_json_get_string (profile->settings, "databasePrefix"), "pgsandbox",
               MAX_STEM_LENGTH);
  append_slug (name, hint, "sandbox", MAX_HINT_LENGTH);
  /* The id's first dash comes after eight digits. */
  names->database = g_strdup_printf ("%s%.8s%.2s", name->str, names->id, names->id + 9);
  names->role = g_strconcat (names->database, ROLE_SUFFIX, NULL);
}

gboolean
is_sandbox_name (const char *name)
{
  return g_regex_match_simple ("_[0-9a-f]{" G_STRINGIFY (ID_DIGITS) "}$", name, 0, 0);
}

static gboolean
read_minutes (const Job *job, const Profile *profile, gint64 *minutes, GError **error)
{
  const HwJson *given = hw_json_get (job->arguments, "ttlMinutes");
  gint64 maximum = hw_json_get_integer (profile->settings, "maxTtlMinutes");

  *minutes = hw_json_as_integer (given ?: hw_json_get (profile->settings, "defaultTtlMinutes"), 0);
  if (*minutes < 1 || *minutes > maximum)
    return hw_fail (error, "invalid_ttl", "Give one in that range, or leave it out.",
                    "ttlMinutes must be from 1 to %s", HW_DIGITS (maximum));
  return TRUE;
}

HwConnection *
lock_sandbox (Profile *profile, const char *id, gboolean waiting, GError **error)
{
  /* It cannot be cancelled, so that the lock lasts through the undoing of a cancelled call. */
  g_autoptr (HwConnection) guard = control_database_open (profile, NULL, error);
  gboolean locked;

  if (guard == NULL || !hw_connection_begin (guard, HW_ACCESS_WRITE, error))
    return NULL;
  if (!hw_connection_execute (guard, error, "SET LOCAL idle_in_transaction_session_timeout = 0"))
    return NULL;
  if (!hw_connection_has_row (guard, waiting ? WAIT_FOR_LOCK : TRY_LOCK, id, &locked, error))
    return NULL;
  return locked ? g_steal_pointer (&guard) : NULL;
}

static HwJson *
reserve (Job *job, HwConnection *control, const Profile *profile, const Names *names,
         const char *dump_path, GError **error)
{
  const HwJson *arguments = dump_path == NULL ? job->arguments : NULL;
  const char *quota =
      arguments != NULL
          ? hw_json_as_digits (hw_json_get (profile->settings, "maxActiveDatabasesPerOwner"))
          : NULL;
  g_autofree char *labels =
      hw_json_get (arguments, "labels") != NULL
          ? hw_json_to_string (hw_json_get (arguments, "labels"), HW_JSON_COMPACT)
          : NULL;
  g_autofree char *sealed = NULL;
  g_autoptr (HwResult) row = NULL;
  gint64 minutes = TEMPLATE_DATABASE_MINUTES;

  if (arguments != NULL && !read_minutes (job, profile, &minutes, error))
    return NULL;
  sealed = hw_host_seal (job->state->host, names->password, error);
  if (sealed == NULL)
    return NULL;
  /* Two calls at once must not both take the last place. */
  if (quota != NULL
      && !hw_connection_execute (control, error, "SELECT pg_catalog.pg_advisory_xact_lock (0, 0)"))
    return NULL;
  row = hw_connection_query (control, hw_plugin_get_sql (job->state->plugin, "reserve.sql"),
                             HW_PARAMETERS (names->id, profile->name, names->database, names->role,
                                            sealed, job->caller,
                                            hw_json_get_string (arguments, "owner"),
                                            hw_json_get_string (arguments, "nameHint"), labels,
                                            dump_path, HW_DIGITS (minutes), quota),
                             error);
  if (row == NULL)
    return NULL;
  if (hw_result_count_rows (row) > 0)
    return hw_result_get_object (row, 0);
  hw_fail (error, CODE_OTHER, "Delete one that is no longer needed; list_databases shows them.",
           "the quota of %s active sandbox(es) for each owner is used up", quota);
  return NULL;
}

static gboolean
make_roles (HwConnection *control, const Names *names, GError **error)
{
  if (!hw_connection_execute (control, error, "CREATE ROLE %I", names->database))
    return FALSE;
  if (!hw_connection_execute (control, error, "CREATE ROLE %I IN ROLE %I", names->role,
                              names->database))
    return FALSE;
  return hw_connection_join_role (control, names->role, error);
}

Sandbox *
sandbox_begin (Job *job, Profile *profile, const char *dump_path, GError **error)
{
  g_auto (Names) names = { 0 };
  g_autoptr (HwConnection) guard = NULL, control = NULL;
  g_autoptr (HwJson) record = NULL;
  Sandbox *sandbox;

  choose_names (&names, profile, dump_path != NULL ? "template" : job_get_text (job, "nameHint"));
  guard = lock_sandbox (profile, names.id, TRUE, error);
  if (guard == NULL)
    return NULL;
  control = control_database_open (profile, job->cancellable, error);
  if (control == NULL || !hw_connection_begin (control, HW_ACCESS_WRITE, error))
    return NULL;
  if (!make_roles (control, &names, error))
    return NULL;
  record = reserve (job, control, profile, &names, dump_path, error);
  if (record == NULL || !hw_connection_commit (control, error))
    return NULL;
  sandbox = sandbox_new (profile, g_steal_pointer (&record));
  sandbox->origin = origin_new ();
  sandbox->guard = g_steal_pointer (&guard);
  return sandbox;
}

void
sandbox_set_origin (Sandbox *sandbox, const Origin *origin)
{
  origin_free (sandbox->origin);
  sandbox->origin = origin_copy (origin);
}

static gpointer
hash_password (gpointer data)
{
  const Sandbox *sandbox = data;
  g_autofree char *password = sandbox_dup_password (sandbox, NULL);

  return password != NULL
             ? hw_connection_hash_password (sandbox->guard, sandbox->role, password, NULL)
             : NULL;
}

static gboolean
record_database (HwConnection *control, const Sandbox *sandbox, GError **error)
{
  const char *sql = hw_plugin_get_sql (sandbox->profile->state->plugin, "record-database.sql");
  g_autoptr (HwResult) recorded =
      hw_connection_write (control, sql, HW_PARAMETERS (sandbox->id), error);

  return recorded != NULL;
}

static gboolean
open_to_owner (HwConnection *control, const Sandbox *sandbox, const char *verifier, GError **error)
{
  if (!hw_connection_begin (control, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!record_database (control, sandbox, error))
    return FALSE;
  if (!hw_connection_execute (control, error, "REVOKE ALL ON DATABASE %I FROM PUBLIC",
                              sandbox->database))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER DATABASE %I ALLOW_CONNECTIONS true",
                              sandbox->database))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER ROLE %I LOGIN PASSWORD %L", sandbox->role,
                              verifier))
    return FALSE;
  return hw_connection_commit (control, error);
}

/* It admits nobody until PUBLIC has lost its right to connect. */
gboolean
sandbox_make_database (Sandbox *sandbox, const char *template, GCancellable *cancellable,
                       GError **error)
{
  /* A hash is slow by design, so it is made while the server copies. */
  GThread *hashing = g_thread_new ("hash", hash_password, sandbox);
  g_autoptr (HwConnection) control = control_database_open (sandbox->profile, cancellable, error);
  gboolean made =
      control != NULL
      && hw_connection_execute_alone (
          control, error,
          "CREATE DATABASE %I OWNER %I TEMPLATE %I ENCODING 'UTF8' ALLOW_CONNECTIONS false",
          sandbox->database, sandbox->role, template ?: "template0");
  g_autofree char *verifier = g_thread_join (hashing);

  if (!made)
    return FALSE;
  if (verifier == NULL)
    return hw_fail (error, HW_CODE_INTERNAL, NULL, "the password could not be hashed");
  return open_to_owner (control, sandbox, verifier, error);
}

gboolean
sandbox_finish (Sandbox *sandbox, const char *dump_stamp, GError **error)
{
  g_autoptr (HwJson) written = origin_write (sandbox->origin);
  g_autofree char *origin = hw_json_to_string (written, HW_JSON_COMPACT);

  if (!hw_connection_execute (sandbox->guard, error,
                              "UPDATE howdah.sandboxes SET state = 'ready', dump_stamp = %V, "
                              "origin = %V WHERE id = %V",
                              dump_stamp, origin, sandbox->id)
      || !hw_connection_commit (sandbox->guard, error))
    return FALSE;
  g_clear_pointer (&sandbox->guard, hw_connection_release);
  return TRUE;
}

gboolean
sandbox_show_new (const Sandbox *sandbox, HwJson *result, GError **error)
{
  sandbox_identify (sandbox, result);
  profile_describe (sandbox->profile, result);
  hw_json_carry (result, sandbox->record, "roleName expiresAt");
  origin_show (sandbox->origin, result);
  return sandbox_show_urls (sandbox, FALSE, result, error);
}
