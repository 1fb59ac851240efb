/* Each project's pools of connections for callers' SQL, apart from those that other tools use. */
#include "reading/reading.h"

#include <glib/gi18n-lib.h>

#define CODE_INVALID "CONFIGURATION_INVALID"
#define IDLE_SECONDS 60
#define HINT_ATTACHED                                                                              \
  "The operator can give it a read-only login as url_env under [sql PROJECT] in howdah.conf, or "  \
  "allow its own with use_project_role=true there or under [sql]."

static void
clear_logins (gpointer data)
{
  Logins *logins = data;

  hw_pool_unref (logins->pool);
  g_clear_pointer (&logins->project_pool, hw_pool_unref);
  g_free (logins->role.name);
}

void
release_logins (Logins *logins)
{
  g_atomic_rc_box_release_full (logins, clear_logins);
}

static const HwConfiguration *
get_configuration (const State *state)
{
  return hw_host_get_configuration (hw_plugin_get_host (state->plugin));
}

static gboolean
check_role_choice (const HwConfiguration *configuration, const char *group, GError **error)
{
  g_autofree char *own = hw_configuration_dup_value (configuration, group, "use_project_role");

  if (own == NULL || g_ascii_strcasecmp (own, "true") == 0
      || g_ascii_strcasecmp (own, "false") == 0)
    return TRUE;
  return hw_fail (error, CODE_INVALID, NULL, _ ("[sql] use_project_role must be true or false"));
}

static gboolean
check_group (const HwConfiguration *configuration, const char *name, GError **error)
{
  static const char *const known[] = { "url", "url_env", "use_project_role", NULL };
  g_autofree char *group = g_strconcat (FAMILY " ", name, NULL);
  g_auto (GStrv) keys =
      g_key_file_get_keys (hw_configuration_get_key_file (configuration), group, NULL, NULL);

  for (GStrv key = keys; *key != NULL; key++)
    if (!g_strv_contains (known, *key))
      return hw_fail (error, CODE_INVALID, _ ("Its keys are url, url_env and use_project_role."),
                      _ ("[sql %s] has no key %s"), name, *key);
  return check_role_choice (configuration, group, error);
}

gboolean
configure_readers (State *state, GError **error)
{
  const HwConfiguration *configuration = get_configuration (state);
  g_auto (GStrv) names = hw_configuration_list_named_groups (configuration, FAMILY);

  state->readers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) release_logins);
  for (GStrv name = names; *name != NULL; name++)
    if (!check_group (configuration, *name, error))
      return FALSE;
  return check_role_choice (configuration, FAMILY, error);
}

static gboolean
is_unused (G_GNUC_UNUSED gpointer id, gpointer data, G_GNUC_UNUSED gpointer unused)
{
  Logins *logins = data;

  hw_pool_trim (logins->pool, IDLE_SECONDS);
  if (logins->project_pool != NULL)
    hw_pool_trim (logins->project_pool, IDLE_SECONDS);
  return g_get_monotonic_time () - logins->used > IDLE_SECONDS * G_TIME_SPAN_SECOND;
}

void
trim_readers (State *state)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  g_hash_table_foreach_remove (state->readers, is_unused, NULL);
}

/* A group that names the project's id goes before one that has its name. */
static char *
dup_group_name (const HwConfiguration *configuration, const HwProject *project)
{
  g_autofree char *by_id = g_strconcat (FAMILY " ", hw_project_get_id (project), NULL);

  if (g_key_file_has_group (hw_configuration_get_key_file (configuration), by_id))
    return g_steal_pointer (&by_id);
  return g_strconcat (FAMILY " ", hw_project_get_name (project), NULL);
}

/* Sets @implied if it is the project's own URL, though the operator has not said so. That needs no
 * word for the database of --database-url-env, whose login was given for this process alone. */
static char *
dup_attached_url (const State *state, const HwProject *project, gboolean *implied, GError **error)
{
  const HwConfiguration *configuration = get_configuration (state);
  g_autofree char *group = dup_group_name (configuration, project);
  g_autofree char *variable = hw_configuration_dup_value (configuration, group, "url_env");
  g_autofree char *written = hw_configuration_dup_value (configuration, group, "url");
  g_autofree char *own = hw_configuration_dup_value (configuration, group, "use_project_role");
  const char *url = variable != NULL ? g_getenv (variable) : written;
  const char *choice = own ?: state->use_project_role;

  if (url != NULL && *url != '\0')
    return g_strdup (url);
  *implied = choice == NULL && hw_project_get_created_at (project) == NULL;
  if (variable == NULL && (*implied || g_ascii_strcasecmp (choice ?: "", "true") == 0))
    return hw_project_dup_url (project, error);
  hw_fail (error, "SQL_READER_REQUIRED", HINT_ATTACHED,
           variable != NULL ? "the variable that url_env names is not set"
                            : "this attached project has no login for SQL");
  return NULL;
}

static gboolean
have_same_part (const char *first_url, const char *second_url, const char *part)
{
  g_autoptr (HwJson) first = hw_url_describe (first_url, NULL);
  g_autoptr (HwJson) second = hw_url_describe (second_url, NULL);

  return g_strcmp0 (hw_json_get_string (first, part), hw_json_get_string (second, part)) == 0;
}

/* The server is asked, since a pooler's user need not be the role's name. */
static char *
dup_role_name (HwCall *call, GError **error)
{
  g_autoptr (HwConnection) connection =
      hw_project_connect (hw_call_get_project (call), hw_call_get_cancellable (call), error);
  g_autoptr (HwResult) self = NULL;

  if (connection == NULL)
    return NULL;
  self = hw_connection_query (connection, "SELECT current_user", HW_NO_PARAMETERS, error);
  return self != NULL ? g_strdup (hw_result_get_text_at (self, 0, 0)) : NULL;
}

static Logins *
make_logins (const State *state, HwCall *call, const char *url, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  HwPoolLimits limits = { state->pool_size, state->timeout_seconds * 1000 };
  g_autofree char *project_url = hw_project_dup_url (project, error);
  char *role;
  Logins *logins;

  if (project_url == NULL)
    return NULL;
  role = dup_role_name (call, error);
  if (role == NULL)
    return NULL;
  logins = g_atomic_rc_box_new0 (Logins);
  logins->pool = hw_pool_new_beside (project, limits, url);
  if (hw_project_get_profile (project) != NULL)
    logins->project_pool = hw_pool_new_beside (project, limits, project_url);
  logins->role = (ProjectRole){ .name = role,
                                .is_login = strcmp (url, project_url) == 0,
                                .same_options = have_same_part (url, project_url, "options") };
  logins->shares_role = have_same_part (url, project_url, "user");
  return logins;
}

static gboolean
check_unprivileged (HwCall *call, const Logins *logins, GError **error)
{
  g_autoptr (HwConnection) connection =
      hw_pool_acquire (logins->pool, hw_call_get_cancellable (call), error);

  if (connection == NULL)
    return FALSE;
  return hw_connection_check_unprivileged (connection, HW_ACCESS_READ, error);
}

/* Returns the project's kept logins, after keeping @made if there were none. */
static Logins *
keep_logins (State *state, const HwProject *project, Logins *made)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);
  Logins *logins = g_hash_table_lookup (state->readers, hw_project_get_id (project));

  if (logins == NULL && made == NULL)
    return NULL;
  if (logins == NULL) {
    logins = g_atomic_rc_box_acquire (made);
    g_hash_table_insert (state->readers, g_strdup (hw_project_get_id (project)), logins);
  }
  logins->used = g_get_monotonic_time ();
  return g_atomic_rc_box_acquire (logins);
}

Logins *
find_logins (HwCall *call, gboolean renew, GError **error)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  const HwProject *project = hw_call_get_project (call);
  g_autoptr (Logins) kept = keep_logins (state, project, NULL), made = NULL;
  g_autofree char *url = NULL;
  gboolean implied = FALSE;

  if (kept != NULL && !renew)
    return g_steal_pointer (&kept);
  url = hw_project_get_profile (project) != NULL
            ? provision_reader (call, error)
            : dup_attached_url (state, project, &implied, error);
  if (url == NULL)
    return NULL;
  if (kept != NULL)
    return g_steal_pointer (&kept);
  made = make_logins (state, call, url, error);
  if (made == NULL)
    return NULL;
  made->must_be_unprivileged =
      implied && !hw_host_allows_privileged_login (hw_call_get_host (call));
  if (made->must_be_unprivileged && !check_unprivileged (call, made, error))
    return NULL;
  return keep_logins (state, project, made);
}

void
forget_logins (HwCall *call)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  g_hash_table_remove (state->readers, hw_project_get_id (hw_call_get_project (call)));
}
