/* The login that callers' SQL runs as. It has SELECT on each table by name, and no more: the role
 * pg_read_all_data would also open the server's password hashes. */
#include "reading/reading.h"

#define LOCK_MILLISECONDS 5000

static char *
dup_password (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  g_autofree char *generated = hw_password_new (), *sealed = NULL;
  g_autoptr (HwResult) row = NULL;

  sealed = hw_host_seal (host, generated, error);
  if (sealed == NULL)
    return NULL;
  row = hw_host_write_store (
      host, hw_call_get_cancellable (call),
      "INSERT INTO howdah.sql_readers AS kept VALUES ($1, $2) ON CONFLICT (project_id)"
      " DO UPDATE SET sealed_password = kept.sealed_password RETURNING sealed_password",
      HW_PARAMETERS (hw_project_get_id (hw_call_get_project (call)), sealed), error);
  if (row == NULL)
    return NULL;
  return hw_host_unseal (host, hw_result_get_text_at (row, 0, 0), error);
}

/* The administrator becomes a member, so that list_activity can see the reader's queries. The
 * project's role must not: it would inherit back what is revoked from it. */
static gboolean
ensure_role (HwConnection *admin, const char *reader, const char *password, GError **error)
{
  g_autofree char *verifier = NULL;
  gboolean found;

  if (!hw_connection_has_row (admin, "SELECT FROM pg_roles WHERE rolname = $1", reader, &found,
                              error))
    return FALSE;
  if (found)
    return TRUE;
  verifier = hw_connection_hash_password (admin, reader, password, error);
  if (verifier == NULL)
    return FALSE;
  if (!hw_connection_execute (admin, error, "CREATE ROLE %I LOGIN PASSWORD %L", reader, verifier))
    return FALSE;
  if (!hw_connection_execute (admin, error, "COMMENT ON ROLE %I IS %L", reader, HW_HELPER_COMMENT))
    return FALSE;
  return hw_connection_join_role (admin, reader, error);
}

/* Returns whether the server is managed. Only such a one admits logins by that group. */
static gboolean
make_helper_group (HwHost *host, const char *profile, HwConnection *admin)
{
  g_autoptr (HwJson) server = hw_host_describe_profile (host, profile, NULL);

  if (!hw_json_get_boolean (server, "managed"))
    return FALSE;
  /* It fails once the group is there. */
  hw_connection_execute_alone (admin, NULL, "CREATE ROLE " HW_HELPER_GROUP);
  return TRUE;
}

HwJson *
list_masks (HwCall *call, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  g_autoptr (HwConnection) connection = NULL;

  if (!hw_project_has_masks (project))
    return hw_json_new_array ();
  connection = hw_project_connect (project, hw_call_get_cancellable (call), error);
  if (connection == NULL)
    return NULL;
  return hw_masks_list (connection, NULL, error);
}

static gboolean
grant (HwCall *call, HwConnection *admin, const char *reader, const char *owner, GError **error)
{
  g_autoptr (HwJson) masks = list_masks (call, error);
  g_autofree char *masks_text = NULL;
  g_autoptr (HwResult) statements = NULL;

  if (masks == NULL)
    return FALSE;
  masks_text = hw_json_to_string (masks, HW_JSON_COMPACT);
  statements =
      hw_connection_query (admin, hw_plugin_get_sql (hw_call_get_plugin (call), "list-grants.sql"),
                           HW_PARAMETERS (reader, owner, masks_text), error);
  for (guint i = 0; statements != NULL && i < hw_result_count_rows (statements); i++)
    if (!hw_connection_execute (admin, error, "%S", hw_result_get_text_at (statements, i, 0)))
      return FALSE;
  return statements != NULL;
}

static gboolean
provision (HwCall *call, const char *reader, const char *owner, const char *password,
           GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  const char *profile = hw_project_get_profile (project);
  g_autoptr (HwConnection) admin = hw_host_administer (hw_call_get_host (call), profile, project,
                                                       hw_call_get_cancellable (call), error);
  gboolean managed, admitted;

  if (admin == NULL)
    return FALSE;
  managed = make_helper_group (hw_call_get_host (call), profile, admin);
  hw_connection_set_timeouts (admin, 0, LOCK_MILLISECONDS);
  if (!hw_connection_begin (admin, HW_ACCESS_WRITE, error))
    return FALSE;
  /* The project's role may have set the search path. */
  if (!hw_connection_execute (admin, error, "SET LOCAL search_path = pg_catalog, pg_temp"))
    return FALSE;
  /* Two that grant on one table at once would collide. */
  if (!hw_connection_execute (admin, error, "SELECT pg_advisory_xact_lock (hashtext (%V), 0)",
                              reader))
    return FALSE;
  if (!ensure_role (admin, reader, password, error))
    return FALSE;
  if (!hw_connection_has_row (
          admin, "SELECT WHERE has_database_privilege ($1, current_database (), 'CONNECT')", reader,
          &admitted, error))
    return FALSE;
  if (!admitted
      && !hw_connection_execute (admin, error, "GRANT CONNECT ON DATABASE %I TO %I", owner, reader))
    return FALSE;
  if (!admitted && managed
      && !hw_connection_execute (admin, error, "GRANT " HW_HELPER_GROUP " TO %I", reader))
    return FALSE;
  if (!grant (call, admin, reader, owner, error))
    return FALSE;
  return hw_connection_commit (admin, error);
}

char *
provision_reader (HwCall *call, GError **error)
{
  g_autofree char *url = hw_project_dup_url (hw_call_get_project (call), error);
  g_autoptr (HwJson) parts = NULL;
  g_autofree char *password = NULL, *reader = NULL;
  const char *owner;

  if (url == NULL)
    return NULL;
  parts = hw_url_describe (url, error);
  if (parts == NULL)
    return NULL;
  password = dup_password (call, error);
  if (password == NULL)
    return NULL;
  owner = hw_json_get_string (parts, "user");
  reader = g_strconcat (owner ?: "", READER_SUFFIX, NULL);
  if (!provision (call, reader, owner, password, error))
    return NULL;
  return hw_url_change (url, error, "user", reader, "password", password, NULL);
}

gboolean
check_confinement (HwCall *call, HwConnection *reader, const HwJson *masks, GError **error)
{
  g_autofree char *masks_text = NULL;
  g_autoptr (HwResult) leak = NULL;

  if (!hw_project_has_masks (hw_call_get_project (call)))
    return TRUE;
  masks_text = hw_json_to_string (masks, HW_JSON_COMPACT);
  leak =
      hw_connection_query (reader, hw_plugin_get_sql (hw_call_get_plugin (call), "find-leak.sql"),
                           HW_PARAMETERS (masks_text), error);
  if (leak == NULL)
    return FALSE;
  if (hw_result_count_rows (leak) == 0)
    return TRUE;
  return hw_fail (error, CODE_UNSAFE,
                  "The operator must revoke that, from PUBLIC too, or give SQL a narrower login as "
                  "url_env under [sql PROJECT] in howdah.conf. The other tools still work.",
                  "the project has masks, and the role for SQL %s",
                  hw_result_get_text_at (leak, 0, 0));
}
