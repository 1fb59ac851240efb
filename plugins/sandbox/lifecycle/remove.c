/* Removes a sandbox, whatever its owner has done to it, and nothing that merely has one of its
 * names. Every step can be repeated, and the row goes last, with the roles. */
#include "lifecycle.h"

#define ATTEMPTS 5
#define PAUSE (100 * G_TIME_SPAN_MILLISECOND)
#define STATEMENT_MILLISECONDS 60000
#define LOCK_MILLISECONDS 2000

typedef struct {
  Profile *profile;
  HwConnection *control;
  const char *id;
  const char *database, *role, *group; /* each is NULL unless it is there, and what was made */
} Removal;

gboolean
end_sessions (HwConnection *control, const char *role, GError **error)
{
  return hw_connection_execute (control, error,
                                "SELECT pg_catalog.pg_terminate_backend (pid) FROM "
                                "pg_catalog.pg_stat_activity WHERE usename = %V",
                                role);
}

/* A prepared transaction outlives its session, with its locks. */
static gboolean
roll_back_prepared (const Removal *removal, GError **error)
{
  g_autoptr (HwResult) prepared =
      hw_connection_query (removal->control,
                           "SELECT gid, owner, database FROM pg_catalog.pg_prepared_xacts WHERE "
                           "database = $1 OR owner IN ($2, $3)",
                           HW_PARAMETERS (removal->database, removal->role, removal->group), error);

  for (guint i = 0; prepared != NULL && i < hw_result_count_rows (prepared); i++) {
    g_autoptr (HwConnection) inside =
        profile_enter (removal->profile, hw_result_get_text (prepared, i, "database"), NULL, error);

    if (inside == NULL
        || !hw_connection_execute_alone (inside, error, "SET ROLE %I",
                                         hw_result_get_text (prepared, i, "owner"))
        || !hw_connection_execute_alone (inside, error, "ROLLBACK PREPARED %L",
                                         hw_result_get_text (prepared, i, "gid")))
      return FALSE;
  }
  return prepared != NULL;
}

static gboolean
lock_out (const Removal *removal, GError **error)
{
  HwConnection *control = removal->control;
  gboolean is_template;

  if (!end_sessions (control, removal->role, error))
    return FALSE;
  if (!roll_back_prepared (removal, error))
    return FALSE;
  if (!hw_connection_has_row (
          control, "SELECT FROM pg_catalog.pg_database WHERE datname = $1 AND datistemplate",
          removal->database, &is_template, error))
    return FALSE;
  if (!hw_connection_begin (control, HW_ACCESS_WRITE, error))
    return FALSE;
  if (removal->role != NULL
      && !hw_connection_execute (control, error, "ALTER ROLE %I NOLOGIN", removal->role))
    return FALSE;
  if (is_template
      && !hw_connection_execute (control, error, "ALTER DATABASE %I IS_TEMPLATE false",
                                 removal->database))
    return FALSE;
  if (!hw_connection_commit (control, error))
    return FALSE;
  return end_sessions (control, removal->role, error);
}

/* Takes from the roles what they own or were granted in @connection's database, and on databases.
 */
static gboolean
drop_owned (const Removal *removal, HwConnection *connection, GError **error)
{
  const char *const roles[] = { removal->role, removal->group };

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (roles[i] != NULL
        && !hw_connection_execute (connection, error, "DROP OWNED BY %I", roles[i]))
      return FALSE;
  return TRUE;
}

static gboolean
leave_database (const Removal *removal, const HwResult *dependencies, guint row, GError **error)
{
  const char *database = hw_result_get_text (dependencies, row, "datname");
  g_autoptr (HwConnection) inside = NULL;

  if (hw_result_get_boolean (dependencies, row, "kept"))
    return hw_fail (
        error, CODE_OTHER,
        "The operator can run REASSIGN OWNED there; the next cleanup then drops the role.",
        "%s owns objects in %s, which is no sandbox", removal->role ?: removal->group, database);
  if (hw_result_get_boolean (dependencies, row, "barred")
      && !hw_connection_execute_alone (
          removal->control, error, "ALTER DATABASE %I ALLOW_CONNECTIONS true CONNECTION LIMIT -1",
          database))
    return FALSE;
  inside = profile_enter (removal->profile, database, NULL, error);
  if (inside == NULL)
    return FALSE;
  hw_connection_set_timeouts (inside, STATEMENT_MILLISECONDS, LOCK_MILLISECONDS);
  if (!hw_connection_begin (inside, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!drop_owned (removal, inside, error))
    return FALSE;
  return hw_connection_commit (inside, error);
}

/* Any role can grant this one something, after which PostgreSQL would refuse to drop it. */
static gboolean
leave_other_databases (const Removal *removal, GError **error)
{
  g_autoptr (HwResult) dependencies = hw_connection_query (
      removal->control,
      hw_plugin_get_sql (removal->profile->state->plugin, "list-dependencies.sql"),
      HW_PARAMETERS (removal->role, removal->group), error);

  for (guint i = 0; dependencies != NULL && i < hw_result_count_rows (dependencies); i++)
    if (!leave_database (removal, dependencies, i, error))
      return FALSE;
  return dependencies != NULL;
}

static gboolean
drop_roles (const Removal *removal, GError **error)
{
  const char *const roles[] = { removal->role, removal->group };
  HwConnection *control = removal->control;

  if (!hw_connection_begin (control, HW_ACCESS_WRITE, error)
      || !drop_owned (removal, control, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (roles[i] != NULL && !hw_connection_execute (control, error, "DROP ROLE %I", roles[i]))
      return FALSE;
  if (!hw_connection_execute (control, error, "DELETE FROM howdah.sandboxes WHERE id = %V",
                              removal->id))
    return FALSE;
  return hw_connection_commit (control, error);
}

static gboolean
try_removal (Profile *profile, HwConnection *control, const char *id, GError **error)
{
  g_autoptr (HwResult) held = NULL;
  Removal removal = { profile, control, .id = id };

  hw_connection_rollback (control);
  held = hw_connection_query (control, "SELECT * FROM howdah.holdings WHERE id = $1",
                              HW_PARAMETERS (id), error);
  if (held == NULL || hw_result_count_rows (held) == 0)
    return held != NULL;
  removal.database = hw_result_get_text (held, 0, "database_name");
  removal.role = hw_result_get_text (held, 0, "role_name");
  removal.group = hw_result_get_text (held, 0, "group_name");

  if (!lock_out (&removal, error))
    return FALSE;
  if (removal.database != NULL
      && !hw_connection_execute_alone (control, error, "DROP DATABASE %I WITH (FORCE)",
                                       removal.database))
    return FALSE;
  if (!leave_other_databases (&removal, error))
    return FALSE;
  return drop_roles (&removal, error);
}

gboolean
remove_locked (Profile *profile, const char *id, gboolean forced, gboolean *removed, GError **error)
{
  /* It is not cancellable, as it is also how a cancelled call is undone. */
  g_autoptr (HwConnection) control = control_database_open (profile, NULL, error);
  g_autoptr (HwResult) row =
      control != NULL
          ? hw_connection_write (control,
                                 hw_plugin_get_sql (profile->state->plugin, "mark-for-removal.sql"),
                                 HW_PARAMETERS (id, forced ? "true" : "false"), error)
          : NULL;

  if (row == NULL || hw_result_count_affected (row) == 0)
    return row != NULL;
  hw_connection_set_timeouts (control, STATEMENT_MILLISECONDS, LOCK_MILLISECONDS);
  /* A session that was told to end takes a moment, and the owner may slip in another. */
  for (int count = 1; !try_removal (profile, control, id, count == ATTEMPTS ? error : NULL);
       count++) {
    if (count == ATTEMPTS)
      return FALSE;
    g_usleep (PAUSE);
  }
  if (removed != NULL)
    *removed = TRUE;
  return TRUE;
}

gboolean
remove_sandbox (Profile *profile, const char *id, gboolean forced, gboolean *removed,
                GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwConnection) guard = lock_sandbox (profile, id, forced, &failure);

  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (guard == NULL)
    return TRUE;
  return remove_locked (profile, id, forced, removed, error);
}
