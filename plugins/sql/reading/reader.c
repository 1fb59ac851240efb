/* Each project's pool of connections for callers' SQL, apart from those that other tools use. */
#include "sql.h"

#include <glib/gi18n-lib.h>

#define CODE_INVALID "CONFIGURATION_INVALID"
#define IDLE_SECONDS 60
#define HINT_ATTACHED                                                                              \
  "The operator can give it a read-only login as url_env under [sql PROJECT] in howdah.conf, or "  \
  "allow its own with use_project_role=true there or under [sql]."

typedef struct {
  HwPool *pool;
  gint64 used; /* under the state's lock */
} Reader;

static void
clear_reader (gpointer data)
{
  hw_pool_unref (((Reader *) data)->pool);
}

static void
release_reader (Reader *reader)
{
  g_atomic_rc_box_release_full (reader, clear_reader);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Reader, release_reader)

gboolean
configure_readers (State *state, GError **error)
{
  state->readers =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) release_reader);
  state->groups = hw_host_describe_groups (hw_plugin_get_host (state->plugin), FAMILY);
  for (guint i = 0; i < hw_json_length (state->groups); i++) {
    const HwJson *group = hw_json_at (state->groups, i);
    const char *name = hw_json_key_at (state->groups, i);

    if (!g_regex_match_simple ("^(true|false)$",
                               hw_json_get_string (group, "use_project_role") ?: "false",
                               G_REGEX_CASELESS, 0))
      return hw_fail (error, CODE_INVALID, NULL,
                      _ ("[sql] use_project_role must be true or false"));
    for (guint j = 0; *name != '\0' && j < hw_json_length (group); j++)
      if (!g_strv_contains ((const char *const[]){ "url", "url_env", "use_project_role", NULL },
                            hw_json_key_at (group, j)))
        return hw_fail (error, CODE_INVALID, _ ("Its keys are url, url_env and use_project_role."),
                        _ ("[sql %s] has no key %s"), name, hw_json_key_at (group, j));
  }
  return TRUE;
}

static gboolean
is_unused (G_GNUC_UNUSED gpointer id, gpointer data, G_GNUC_UNUSED gpointer unused)
{
  Reader *reader = data;

  hw_pool_trim (reader->pool, IDLE_SECONDS);
  return g_get_monotonic_time () - reader->used > IDLE_SECONDS * G_TIME_SPAN_SECOND;
}

void
trim_readers (State *state)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  g_hash_table_foreach_remove (state->readers, is_unused, NULL);
}

static char *
dup_attached_url (const State *state, const HwProject *project, GError **error)
{
  const HwJson *group = hw_json_get (state->groups, hw_project_get_id (project))
                            ?: hw_json_get (state->groups, hw_project_get_name (project));
  const char *variable = hw_json_get_string (group, "url_env");
  const char *url = variable != NULL ? g_getenv (variable) : hw_json_get_string (group, "url");
  const char *own = hw_json_get_string (group, "use_project_role")
                        ?: hw_json_get_string (hw_json_get (state->groups, ""), "use_project_role");

  if (url != NULL && *url != '\0')
    return g_strdup (url);
  if (variable == NULL && g_ascii_strcasecmp (own ?: "", "true") == 0)
    return hw_project_dup_url (project, error);
  hw_fail (error, "SQL_READER_REQUIRED", HINT_ATTACHED,
           variable != NULL ? "the variable that url_env names is not set"
                            : "this attached project has no login for SQL");
  return NULL;
}

/* With @renew, the role's grants are brought up to date even if its pool is there. */
static Reader *
find_reader (HwCall *call, gboolean renew, GError **error)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  const HwProject *project = hw_call_get_project (call);
  g_autofree char *url = NULL;

  for (;;) {
    g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);
    Reader *reader = g_hash_table_lookup (state->readers, hw_project_get_id (project));

    if (reader == NULL && url != NULL) {
      reader = g_atomic_rc_box_new (Reader);
      reader->pool = hw_pool_new_beside (
          project,
          (HwPoolLimits){ (guint) state->pool_size, (guint) state->timeout_seconds * 1000 }, url);
      g_hash_table_insert (state->readers, g_strdup (hw_project_get_id (project)), reader);
    }
    if (reader != NULL && (!renew || url != NULL)) {
      reader->used = g_get_monotonic_time ();
      return g_atomic_rc_box_acquire (reader);
    }
    g_clear_pointer (&lock, g_mutex_locker_free);
    if ((url = hw_project_get_profile (project) != NULL ? provision_reader (call, error)
                                                        : dup_attached_url (state, project, error))
        == NULL)
      return NULL;
  }
}

static void
forget_reader (HwCall *call)
{
  State *state = hw_plugin_get_data (hw_call_get_plugin (call));
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&state->mutex);

  g_hash_table_remove (state->readers, hw_project_get_id (hw_call_get_project (call)));
}

static const char **
list_parameters (const HwJson *given)
{
  const char **texts = g_new0 (const char *, hw_json_length (given) + 1);

  for (guint i = 0; i < hw_json_length (given); i++) {
    const HwJson *value = hw_json_at (given, i);

    texts[i] = hw_json_kind (value) == HW_JSON_BOOLEAN ? hw_json_as_boolean (value) ? "true" : "false" : hw_json_as_string (value) ?: hw_json_as_digits (value);
  }
  return texts;
}

gboolean
read_as_reader (HwCall *call, const char *sql, guint max_rows, HwRowFunc func, gpointer data,
                gboolean *more, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  const HwJson *given = hw_call_get (call, "parameters");
  g_autofree const char **parameters = list_parameters (given);

  for (gboolean renew = FALSE;; renew = TRUE) {
    g_autoptr (Reader) reader = find_reader (call, renew, error);
    g_autoptr (HwConnection) connection =
        reader != NULL ? hw_pool_acquire (reader->pool, hw_call_get_cancellable (call), error)
                       : NULL;

    /* A managed server may have moved. */
    if (connection == NULL && reader != NULL
        && strstr ((*error)->message, "cannot connect") != NULL)
      forget_reader (call);
    if (connection == NULL)
      return FALSE;
    if ((!hw_project_has_masks (project) || check_confinement (call, connection, error))
        && hw_connection_read_undone (connection, sql, hw_json_length (given), parameters, max_rows,
                                      func, data, more, error))
      return TRUE;
    /* A table may be newer than the grants, or have come under a mask. */
    if (renew || hw_project_get_profile (project) == NULL
        || !(hw_error_has_sqlstate (*error, "42501") || hw_error_is (*error, "SQL_ROLE_UNSAFE")))
      return FALSE;
    g_clear_error (error);
  }
}
