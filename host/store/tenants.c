/* Makes and drops tenants. The store has the object ids of each, and only those are ever dropped.
 */
#include "store/tenants.h"
#include "postgres/profile.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

#define SQLSTATE_HAS_DEPENDENTS "2BP01"

/* Which of the two that have the tenant's name are the ones that Howdah made. */
typedef struct {
  gboolean database;
  gboolean role;
} Ownership;

char *
hw_tenants_dup_name (const char *project_id)
{
  return g_strconcat ("howdah_", project_id, NULL);
}

static HwConnection *
enter_profile (HwStore *store, const char *profile, GCancellable *cancellable, GError **error)
{
  if (!hw_profile_wake (store->options.profiles, profile, error))
    return NULL;
  return hw_profile_connect (store->options.profiles, profile, NULL, cancellable, error);
}

static HwResult *
identify (HwConnection *admin, const char *project_id, GError **error)
{
  g_autofree char *name = hw_tenants_dup_name (project_id);

  return hw_connection_query (admin, hw_resources_get_sql ("identify-tenant.sql"),
                              HW_PARAMETERS (name), error);
}

/* The name is random, so a role that has it is ours, and so is a database that belongs to it. */
static gboolean
record (HwConnection *records, HwConnection *admin, const char *project_id, GError **error)
{
  g_autoptr (HwResult) found = identify (admin, project_id, error);
  g_autoptr (HwResult) written = NULL;
  const char *database = NULL;

  if (found == NULL)
    return FALSE;
  if (hw_result_get_boolean (found, 0, "owned"))
    database = hw_result_get_text (found, 0, "database_oid");
  written = hw_connection_write (
      records,
      "INSERT INTO howdah.tenants VALUES ($1, $2, $3) ON CONFLICT (project_id) DO UPDATE"
      " SET database_oid = excluded.database_oid, role_oid = excluded.role_oid",
      HW_PARAMETERS (project_id, database, hw_result_get_text (found, 0, "role_oid")), error);
  return written != NULL;
}

static gboolean
make_role (HwConnection *admin, const char *name, const char *password, GError **error)
{
  g_autofree char *verifier = hw_connection_hash_password (admin, name, password, error);
  gboolean found;

  if (verifier == NULL
      || !hw_connection_has_row (admin, "SELECT FROM pg_catalog.pg_roles WHERE rolname = $1", name,
                                 &found, error))
    return FALSE;
  if (found)
    return TRUE;
  return hw_connection_begin (admin, HW_ACCESS_WRITE, error)
         && hw_connection_execute (admin, error, "CREATE ROLE %I LOGIN PASSWORD %L", name, verifier)
         && hw_connection_join_role (admin, name, error) && hw_connection_commit (admin, error);
}

static gboolean
add_pgvector (HwConnection *admin, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean available;

  if (!hw_connection_has_row (admin,
                              "SELECT FROM pg_catalog.pg_available_extensions WHERE name = $1",
                              "vector", &available, error))
    return FALSE;
  /* A project is of use without vectors, so an administrator who may not add them is no failure. */
  if (!available
      || hw_connection_execute_alone (admin, &failure,
                                      "CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
      || hw_error_has_sqlstate (failure, "42501"))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gboolean
hw_tenants_make (HwStore *store, const HwProject *project, const char *password,
                 GCancellable *cancellable, GError **error)
{
  g_autofree char *name = hw_tenants_dup_name (project->id);
  g_autoptr (HwConnection) admin = enter_profile (store, project->profile, cancellable, error);
  g_autoptr (HwConnection) inside = NULL, records = NULL;

  if (admin == NULL || !make_role (admin, name, password, error)
      || !hw_connection_ensure_database (admin, name, name, error))
    return FALSE;
  inside = hw_profile_connect (store->options.profiles, project->profile, name, cancellable, error);
  if (inside == NULL || !add_pgvector (inside, error))
    return FALSE;
  records = hw_store_connect (store, cancellable, error);
  return records != NULL && record (records, admin, project->id, error);
}

static gboolean
is_recorded (const HwResult *recorded, const HwResult *found, const char *column)
{
  const char *oid = hw_result_get_text (found, 0, column);

  return oid != NULL && g_strcmp0 (oid, hw_result_get_text (recorded, 0, column)) == 0;
}

static gboolean
find_ownership (HwStore *store, HwConnection *admin, const HwProject *project, Ownership *ownership,
                GError **error)
{
  g_autoptr (HwResult) found = identify (admin, project->id, error);
  g_autoptr (HwResult) recorded = NULL;

  if (found == NULL)
    return FALSE;
  recorded = hw_store_query (store, NULL, "SELECT * FROM howdah.tenants WHERE project_id = $1",
                             HW_PARAMETERS (project->id), error);
  if (recorded == NULL)
    return FALSE;
  if (hw_result_count_rows (recorded) > 0) {
    ownership->database = is_recorded (recorded, found, "database_oid");
    ownership->role = is_recorded (recorded, found, "role_oid");
  } else {
    /* Making it was cut short, so this goes by what record() would have written. */
    ownership->database = hw_result_get_boolean (found, 0, "owned");
    ownership->role = hw_result_get_text (found, 0, "role_oid") != NULL;
  }
  return TRUE;
}

gboolean
hw_tenants_owns_database (HwStore *store, const HwProject *project, gboolean *owns,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) admin = NULL;
  Ownership ownership;

  *owns = FALSE;
  if (project->profile == NULL)
    return TRUE;
  admin = enter_profile (store, project->profile, cancellable, error);
  if (admin == NULL || !find_ownership (store, admin, project, &ownership, error))
    return FALSE;
  *owns = ownership.database;
  return TRUE;
}

static HwResult *
list_helpers (HwConnection *admin, const char *name, GError **error)
{
  return hw_connection_query (admin, hw_resources_get_sql ("list-helpers.sql"),
                              HW_PARAMETERS (name, HW_HELPER_GROUP, HW_HELPER_COMMENT), error);
}

/* A role stays if something that is not Howdah's to drop depends on it. */
static gboolean
drop_role (HwConnection *admin, const char *name, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (hw_connection_execute_alone (admin, &failure, "DROP ROLE IF EXISTS %I", name))
    return TRUE;
  if (!hw_error_has_sqlstate (failure, SQLSTATE_HAS_DEPENDENTS)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  g_message (_ ("the role \"%s\" stays, since objects that Howdah did not make depend on it"),
             name);
  return TRUE;
}

static gboolean
drop_helpers (HwConnection *admin, const char *name, GError **error)
{
  g_autoptr (HwResult) helpers = list_helpers (admin, name, error);

  if (helpers == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (helpers); row++)
    if (hw_result_get_boolean (helpers, row, "marked")
        && !drop_role (admin, hw_result_get_text (helpers, row, "name"), error))
      return FALSE;
  return TRUE;
}

static gboolean
drop_database (HwConnection *admin, const char *name, GError **error)
{
  /* Its owner may have made it a template, which cannot be dropped. This fails, harmlessly, on a
   * database that an interrupted DROP left invalid. */
  hw_connection_execute_alone (admin, NULL, "ALTER DATABASE %I IS_TEMPLATE false", name);
  return hw_connection_execute_alone (admin, error, "DROP DATABASE IF EXISTS %I WITH (FORCE)",
                                      name);
}

gboolean
hw_tenants_drop (HwStore *store, const HwProject *project, GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *name = hw_tenants_dup_name (project->id);
  g_autoptr (HwConnection) admin = enter_profile (store, project->profile, cancellable, error);
  Ownership ownership;

  if (admin == NULL || !find_ownership (store, admin, project, &ownership, error))
    return FALSE;
  if (ownership.database && !drop_database (admin, name, error))
    return FALSE;
  if (!drop_helpers (admin, name, error))
    return FALSE;
  return !ownership.role || drop_role (admin, name, error);
}

/* Release 1.1 made the project's role a member of its login for SQL. The role thereby inherits that
 * login's grants, so that a REVOKE from the role itself has no effect. */
static gboolean
part_from_reader (HwConnection *admin, const char *project_id, GError **error)
{
  g_autofree char *name = hw_tenants_dup_name (project_id);
  g_autofree char *reader = g_strconcat (name, "_reader", NULL);
  g_autoptr (HwResult) helpers = list_helpers (admin, name, error);

  if (helpers == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (helpers); row++)
    if (strcmp (hw_result_get_text (helpers, row, "name"), reader) == 0
        && hw_result_get_boolean (helpers, row, "lends"))
      return hw_connection_begin (admin, HW_ACCESS_WRITE, error)
             && hw_connection_execute (admin, error, "REVOKE %I FROM %I", reader, name)
             && hw_connection_execute (admin, error, "COMMENT ON ROLE %I IS %L", reader,
                                       HW_HELPER_COMMENT)
             && hw_connection_join_role (admin, reader, error)
             && hw_connection_commit (admin, error);
  return TRUE;
}

static gboolean
adopt_on_profile (HwStore *store, HwConnection *records, const char *profile,
                  const HwJson *project_ids, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) admin = enter_profile (store, profile, cancellable, error);

  if (admin == NULL)
    return FALSE;
  for (guint i = 0; i < hw_json_length (project_ids); i++) {
    const char *id = hw_json_string_at (project_ids, i);

    if (!part_from_reader (admin, id, error) || !record (records, admin, id, error))
      return FALSE;
  }
  return TRUE;
}

void
hw_tenants_adopt (HwStore *store, HwConnection *records, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwResult) profiles = hw_connection_query (
      records,
      "SELECT profile, array_agg (id) AS ids FROM howdah.projects"
      " WHERE profile IS NOT NULL AND status NOT IN ('provisioning', 'failed', 'deleted')"
      " AND NOT EXISTS (SELECT FROM howdah.tenants WHERE project_id = id) GROUP BY profile",
      HW_NO_PARAMETERS, &error);

  if (profiles == NULL) {
    g_message (_ ("the projects could not be brought up to date: %s"), error->message);
    return;
  }
  for (guint row = 0; row < hw_result_count_rows (profiles); row++) {
    const char *profile = hw_result_get_text (profiles, row, "profile");
    g_autoptr (HwJson) ids = hw_result_get_json (profiles, row, "ids");
    g_autoptr (GError) failure = NULL;

    if (!adopt_on_profile (store, records, profile, ids, cancellable, &failure))
      g_message (_ ("the projects of the profile \"%s\" could not be brought up to date: %s"),
                 profile, failure->message);
  }
}
