/* Projects' records and their lives. The record always comes before the database and goes after
 * it, so no crash leaves a database or a role that the store does not know. */
#include "store/projects.h"
#include "postgres/profile.h"
#include "store/directory.h"
#include "store/store.h"
#include "store/tenants.h"

#define PASSWORD_LENGTH 40
#define MAX_NAME_LENGTH 80
#define OLDEST_ATTACHED_VERSION 140000

gboolean
hw_projects_is_id (const char *text)
{
  return *text == 'p' && strlen (text + 1) == HW_PROJECT_ID_RANDOM_LENGTH
         && strspn (text + 1, G_CSET_a_2_z G_CSET_DIGITS) == HW_PROJECT_ID_RANDOM_LENGTH;
}

char *
hw_projects_resolve (HwStore *store, const char *id_or_name, GError **error)
{
  g_autoptr (HwResult) found = NULL;

  if (hw_store_exists (store)) {
    found =
        hw_store_query (store, NULL, "SELECT id FROM howdah.live_projects WHERE $1 IN (id, name)",
                        HW_PARAMETERS (id_or_name), error);
    if (found == NULL)
      return NULL;
    if (hw_result_count_rows (found) > 0)
      return g_strdup (hw_result_get_text (found, 0, "id"));
  }
  hw_fail_no_project (error);
  return NULL;
}

/* The ids of the projects that @view may see, for string_to_array(); or NULL for all. */
static char *
dup_reach (const HwView *view)
{
  const HwCaller *caller = view != NULL ? view->caller : NULL;

  if (caller == NULL)
    return NULL;
  if (caller->project_id != NULL)
    return g_strdup (hw_caller_reaches (caller, caller->project_id) ? caller->project_id : "");
  return hw_store_join (caller->projects);
}

GPtrArray *
hw_projects_list (HwDirectory *directory, const HwView *view, const char *after, guint limit,
                  GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autofree char *limit_text = g_strdup_printf ("%u", limit);
  g_autofree char *reach = dup_reach (view);
  g_autoptr (HwResult) result = NULL;
  g_autoptr (GPtrArray) projects =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hw_project_unref);

  if (!hw_store_exists (store))
    return g_steal_pointer (&projects);
  result = hw_store_query (store, cancellable, hw_resources_get_sql ("list-projects.sql"),
                           HW_PARAMETERS (after, limit_text, reach), error);
  if (result == NULL)
    return NULL;
  for (guint row = 0; row < hw_result_count_rows (result); row++)
    g_ptr_array_add (projects, hw_directory_read_project (directory, result, row));
  return g_steal_pointer (&projects);
}

gint64
hw_projects_count (HwDirectory *directory, const HwView *view, GCancellable *cancellable,
                   GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autofree char *reach = dup_reach (view);
  g_autoptr (HwResult) result = NULL;

  if (!hw_store_exists (store))
    return 0;
  result = hw_store_query (store, cancellable,
                           "SELECT count (*) FROM howdah.live_projects"
                           " WHERE $1::text IS NULL OR id = ANY (string_to_array ($1, ' '))",
                           HW_PARAMETERS (reach), error);
  return result != NULL ? hw_result_get_integer (result, 0, "count") : -1;
}

static gboolean
check_name (const char *name, GError **error)
{
  gboolean plain = g_utf8_validate (name, -1, NULL) && g_utf8_strlen (name, -1) <= MAX_NAME_LENGTH;
  gboolean visible = FALSE;

  for (const char *next = name; plain && *next != '\0'; next = g_utf8_next_char (next)) {
    plain = !g_unichar_iscntrl (g_utf8_get_char (next));
    visible = visible || !g_unichar_isspace (g_utf8_get_char (next));
  }
  if (plain && visible && !hw_projects_is_id (name))
    return TRUE;
  hw_fail_field (error, HW_CODE_VALIDATION, "name", "Choose another name.",
                 "\"name\" must be 1 to 80 characters on one line, not blank, and not shaped like "
                 "a project id");
  hw_error_set_variant (error, "argument_format");
  return FALSE;
}

static HwProject *
record (HwDirectory *directory, const HwCaller *creator, const char *name, const char *mode,
        const char *profile, const char *secret, GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autofree char *id = hw_random_text ("p", HW_PROJECT_ID_RANDOM_LENGTH);
  g_autofree char *sealed = hw_secrets_seal (store->options.secrets, secret, error);
  g_autoptr (HwResult) result = NULL;

  if (sealed == NULL)
    return NULL;
  result = hw_store_write (
      store, cancellable, hw_resources_get_sql ("record-project.sql"),
      HW_PARAMETERS (id, name, mode, profile != NULL ? "provisioning" : "ready", profile, sealed,
                     creator != NULL ? creator->member_id ?: creator->maker_id : NULL,
                     creator != NULL ? creator->id : NULL),
      error);
  if (result != NULL && hw_result_count_rows (result) > 0)
    return hw_directory_read_project (directory, result, 0);
  if (result != NULL)
    hw_fail_field (error, "PROJECT_NAME_CONFLICT", "name",
                   "Choose another name, or use the project that has this one.",
                   "a project of that name exists");
  return NULL;
}

HwProject *
hw_projects_set_state (HwDirectory *directory, const HwProject *project, HwProjectState state,
                       const char *reason, GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autoptr (HwResult) result =
      hw_store_write (store, cancellable, hw_resources_get_sql ("set-project-status.sql"),
                      HW_PARAMETERS (project->id, hw_project_state_get_name (state), reason,
                                     hw_project_get_status (project)),
                      error);

  hw_directory_forget (directory);
  if (result != NULL && hw_result_count_rows (result) > 0)
    return hw_directory_read_project (directory, result, 0);
  if (result != NULL)
    hw_fail (error, "PROJECT_NOT_READY", "Look at its status, then decide again.",
             "the project's status changed meanwhile");
  return NULL;
}

/* Takes a project whose status is "provisioning" to "ready" or "failed". */
static HwProject *
provision (HwDirectory *directory, const HwProject *project, GCancellable *cancellable,
           GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) stored =
      hw_store_query (store, cancellable, "SELECT secret FROM howdah.projects WHERE id = $1",
                      HW_PARAMETERS (project->id), &failure);
  g_autofree char *password =
      stored != NULL ? hw_secrets_unseal (store->options.secrets,
                                          hw_result_get_text_at (stored, 0, 0), &failure)
                     : NULL;

  /* The outcome is recorded even if the call was cancelled. */
  if (password != NULL && hw_tenants_make (store, project, password, cancellable, &failure))
    return hw_projects_set_state (directory, project, HW_PROJECT_READY, NULL, NULL, error);
  return hw_projects_set_state (directory, project, HW_PROJECT_FAILED, failure->message, NULL,
                                error);
}

HwProject *
hw_projects_create (HwDirectory *directory, const HwView *view, const char *name, const char *mode,
                    const char *profile, GCancellable *cancellable, GError **error)
{
  HwStore *store = hw_directory_get_store (directory);
  g_autoptr (HwJson) profiles = hw_profile_list (store->options.profiles);
  g_autofree char *password = hw_random_text ("", PASSWORD_LENGTH);
  g_autoptr (HwProject) project = NULL;

  if (profile != NULL && !hw_json_contains (profiles, profile)) {
    g_autofree char *listing = hw_json_to_string (profiles, HW_JSON_COMPACT);

    hw_fail (error, "PROFILE_NOT_FOUND", "Name one of those, or none for the default.",
             "there is no such profile; this deployment has %s", listing);
    return NULL;
  }
  if (!check_name (name, error))
    return NULL;
  project = record (directory, view != NULL ? view->caller : NULL, name, mode,
                    profile != NULL ? profile : store->options.config->profile, password,
                    cancellable, error);
  return project != NULL ? provision (directory, project, cancellable, error) : NULL;
}

HwProject *
hw_projects_provision (HwDirectory *directory, const HwProject *project, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (HwProject) claimed = NULL;

  if (project->profile == NULL || project->state != HW_PROJECT_FAILED) {
    hw_fail (error, "PROVISIONING_RETRY_UNAVAILABLE",
             "The project's status says when a retry is possible.",
             "the project's status is %s, not failed", hw_project_get_status (project));
    return NULL;
  }
  claimed =
      hw_projects_set_state (directory, project, HW_PROJECT_PROVISIONING, NULL, cancellable, error);
  return claimed != NULL ? provision (directory, claimed, cancellable, error) : NULL;
}

HwProject *
hw_projects_attach (HwDirectory *directory, const char *name, const char *url,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) connection =
      check_name (name, error) ? hw_connection_open (url, cancellable, error) : NULL;
  g_autoptr (HwResult) version =
      connection != NULL
          ? hw_connection_query (connection, "SHOW server_version_num", HW_NO_PARAMETERS, error)
          : NULL;
  HwProject *project;

  if (version == NULL) {
    if (error != NULL && hw_error_is (*error, HW_CODE_UNAVAILABLE))
      hw_error_set_hint (error,
                         "Check that psql can connect with the same URL. Nothing was attached.");
    return NULL;
  }
  if (hw_result_get_integer (version, 0, "server_version_num") < OLDEST_ATTACHED_VERSION) {
    hw_fail (error, "SOURCE_VERSION_UNSUPPORTED", "Upgrade the server first.",
             "the database is older than PostgreSQL 14");
    return NULL;
  }
  project = record (directory, NULL, name, "standard", NULL, url, cancellable, error);
  /* A loan refreshes the masks, so that a column which is renamed next has been seen. */
  if (project != NULL && hw_project_has_masks (project))
    hw_connection_release (hw_project_connect (project, cancellable, NULL));
  return project;
}

gboolean
hw_projects_delete (HwDirectory *directory, const HwProject *project, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (HwProject) deleting =
      hw_projects_set_state (directory, project, HW_PROJECT_DELETING, NULL, cancellable, error);
  g_autoptr (HwProject) deleted = NULL;

  if (deleting == NULL)
    return FALSE;
  hw_pool_trim (project->pool, 0);
  if (project->profile != NULL
      && !hw_tenants_drop (hw_directory_get_store (directory), project, cancellable, error)) {
    hw_error_set_hint (error, "The project is marked as deleting; delete it again to finish.");
    return FALSE;
  }
  deleted = hw_projects_set_state (directory, deleting, HW_PROJECT_DELETED, NULL, NULL, error);
  return deleted != NULL;
}
