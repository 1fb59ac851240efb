/* A copy of a project shows its caller no more than the project would at that moment. Every use of
 * a sandbox or a template comes through here. */
#include "origin.h"

#include <howdah/rights.h>

#define CODE_NO_PROJECT "PROJECT_NOT_FOUND"
#define STATEMENT_MILLISECONDS 30000
#define CLONE_AGAIN "Clone the project again. This copy can still be deleted."

typedef struct {
  const Job *job;
  const Origin *origin;
  const HwProject *project;
} Admission;

/* The audit trail counts a failure as a denial by its @reason. */
static gboolean G_GNUC_PRINTF (5, 6) deny (const Origin *origin, GError **error, const char *reason,
                                           const char *hint, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hw_fail (error, CODE_DENIED, hint, "%s a copy of a project %s",
           origin->guessed ? "its source was not recorded, and it may be" : "it is", cause);
  hw_error_set_detail (error, "reason", hw_json_new_string (reason));
  return FALSE;
}

static HwProject *
find_project (const Job *job, const char *id, GError **error)
{
  const HwRightsInterface *rights =
      hw_host_get_interface (job->state->host, HW_RIGHTS_INTERFACE, 1);

  if (job->call != NULL)
    return hw_call_find_project (job->call, id, error);
  return rights->find_project_for (job->state->host, job->caller, id, job->cancellable, error);
}

static gboolean
is_fixed_to_project (const Job *job)
{
  g_autoptr (HwJson) caller = job->call != NULL ? hw_call_describe_caller (job->call) : NULL;

  return hw_json_get_string (caller, "project_id") != NULL;
}

/* A mere guess must not cost everybody their old templates when some project is deleted. */
static gboolean
can_ignore_project (const Job *job, const Origin *origin, const char *id)
{
  g_autoptr (HwProject) project = NULL;
  g_autoptr (GError) failure = NULL;

  if (!origin->guessed || is_fixed_to_project (job))
    return FALSE;
  project = hw_host_find_project (job->state->host, id, job->cancellable, &failure);
  return hw_error_is (failure, CODE_NO_PROJECT);
}

/* Returns the origin's projects, if the caller could clone them all. */
static GPtrArray *
reach_projects (const Job *job, const Origin *origin, GError **error)
{
  g_autoptr (GPtrArray) projects =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hw_project_unref);

  for (guint i = 0; i < hw_json_length (origin->projects); i++) {
    const char *id = hw_json_key_at (origin->projects, i);
    g_autoptr (GError) failure = NULL;
    HwProject *project = find_project (job, id, &failure);

    if (project != NULL) {
      g_ptr_array_add (projects, project);
    } else if (!hw_error_is (failure, CODE_NO_PROJECT)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    } else if (!can_ignore_project (job, origin, id)) {
      deny (origin, error, "project_denied",
            "Use a connection that reaches the project. This copy can still be deleted.",
            "that has been deleted or is out of this connection's reach");
      return NULL;
    }
  }
  if (projects->len > 0 && job->call != NULL
      && !hw_call_require_scope (job->call, SOURCE_SCOPE, NULL)) {
    deny (origin, error, "scope_denied", "Ask the operator for a token with that scope.",
          "and needs the scope " SOURCE_SCOPE);
    return NULL;
  }
  return g_steal_pointer (&projects);
}

gboolean
origin_is_reached (const Job *job, const Origin *origin, gboolean *reached, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GPtrArray) projects = reach_projects (job, origin, &failure);

  *reached = projects != NULL;
  if (*reached || hw_error_is (failure, CODE_DENIED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
check_status (const Admission *admission, GError **error)
{
  HwProjectState state = hw_project_get_state (admission->project);

  if (state == HW_PROJECT_SUSPENDED)
    return deny (admission->origin, error, "status_denied",
                 "Ask the operator to restore the project. This copy can still be deleted.",
                 "that is paused");
  if (state == HW_PROJECT_DELETING)
    return deny (admission->origin, error, "status_denied", "Delete this copy.",
                 "that is being deleted");
  return TRUE;
}

static gboolean
has_new_masks (const Admission *admission)
{
  const char *id = hw_project_get_id (admission->project);

  return hw_project_masks_more (admission->project,
                                hw_json_get_string (admission->origin->projects, id));
}

static HwConnection *
begin_reading_project (const Admission *admission, GError **error)
{
  g_autoptr (HwConnection) connection =
      hw_project_connect (admission->project, admission->job->cancellable, error);

  if (connection == NULL) {
    g_prefix_error (error, "its project must be asked what it may show: ");
    return NULL;
  }
  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return NULL;
  if (!hw_connection_execute (connection, error, "SET LOCAL jit = off"))
    return NULL;
  return g_steal_pointer (&connection);
}

static HwResult *
find_withheld (const Admission *admission, GError **error)
{
  HwPlugin *plugin = admission->job->state->plugin;
  g_autofree char *sql = g_strconcat (hw_plugin_get_sql (plugin, "readable.sql"),
                                      hw_plugin_get_sql (plugin, "find-withheld.sql"), NULL);
  g_autofree char *contents = hw_json_to_string (admission->origin->contents, HW_JSON_COMPACT);
  g_autoptr (HwConnection) connection = begin_reading_project (admission, error);
  g_autoptr (HwJson) masks = connection != NULL ? hw_masks_list (connection, NULL, error) : NULL;
  g_autofree char *masks_text = NULL;

  if (masks == NULL)
    return NULL;
  masks_text = hw_json_to_string (masks, HW_JSON_COMPACT);
  return hw_connection_query (connection, sql, HW_PARAMETERS (contents, masks_text), error);
}

static gboolean
check_contents (const Admission *admission, GError **error)
{
  const Origin *origin = admission->origin;
  g_autoptr (HwResult) withheld = NULL;
  const char *cause, *table;

  if (has_new_masks (admission))
    return deny (origin, error, "mask_denied", CLONE_AGAIN, "from before a mask was added");
  if (hw_json_length (origin->contents) == 0)
    return TRUE;
  withheld = find_withheld (admission, error);
  if (withheld == NULL)
    return FALSE;
  if (hw_result_count_rows (withheld) == 0)
    return TRUE;

  cause = hw_result_get_text (withheld, 0, "cause");
  table = hw_result_get_text (withheld, 0, "shown");
  if (strcmp (cause, "mask") == 0)
    return deny (origin, error, "mask_denied", CLONE_AGAIN,
                 "from before column \"%s\" of %s was masked",
                 hw_result_get_text (withheld, 0, "attname"), table);
  if (strcmp (cause, "grant") == 0)
    return deny (origin, error, "grant_denied", CLONE_AGAIN,
                 "from before its role lost the right to read %s", table);
  return deny (origin, error, "policy_denied", CLONE_AGAIN,
               "from before the row security of %s changed", table);
}

/* @mask is an item of hw_masks_list(). A clone that was made under it has only NULL there. */
static gboolean
check_masked_table (const Admission *admission, HwConnection *copy, const HwJson *mask,
                    GError **error)
{
  const char *schema = hw_json_get_string (mask, "schema_name");
  const char *table = hw_json_get_string (mask, "table_name");
  g_autofree char *names = hw_json_to_string (hw_json_get (mask, "columns"), HW_JSON_COMPACT);
  g_autoptr (HwResult) columns = hw_connection_query (
      copy, hw_plugin_get_sql (admission->job->state->plugin, "list-copied-columns.sql"),
      HW_PARAMETERS (schema, table, names), error);

  if (columns == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (columns); i++) {
    const char *column = hw_result_get_text (columns, i, "name");
    g_autoptr (HwQuery) query = hw_query_new (
        "SELECT FROM %I.%I WHERE pg_catalog.num_nonnulls (%I) > 0 LIMIT 1", schema, table, column);
    g_autoptr (HwResult) value = NULL;

    if (!hw_result_get_boolean (columns, i, "hidden")) {
      value = hw_connection_run (copy, query, error);
      if (value == NULL)
        return FALSE;
    }
    if (value == NULL || hw_result_count_rows (value) > 0)
      return deny (admission->origin, error, "mask_denied", CLONE_AGAIN,
                   "from before column \"%s\" of %s.%s was masked", column, schema, table);
  }
  return TRUE;
}

static gboolean
check_guess (const Admission *admission, const Sandbox *sandbox, GError **error)
{
  g_autoptr (HwConnection) connection = begin_reading_project (admission, error);
  g_autoptr (HwJson) masks = connection != NULL ? hw_masks_list (connection, NULL, error) : NULL;
  g_autoptr (HwConnection) copy = NULL;

  if (masks == NULL)
    return FALSE;
  copy = sandbox_connect (sandbox, admission->job->cancellable, error);
  if (copy == NULL)
    return FALSE;
  hw_connection_set_timeouts (copy, STATEMENT_MILLISECONDS, 0);
  for (guint i = 0; i < hw_json_length (masks); i++)
    if (!check_masked_table (admission, copy, hw_json_at (masks, i), error))
      return FALSE;
  return TRUE;
}

static gboolean
admit_for (const Job *job, Origin *origin, const HwProject *project, const Sandbox *sandbox,
           GError **error)
{
  const Admission admission = { job, origin, project };
  g_autofree char *masks = hw_project_record_masks (project);

  if (!check_status (&admission, error))
    return FALSE;
  if (origin->rowless)
    return TRUE;
  if (!origin->guessed)
    return check_contents (&admission, error);
  if (sandbox == NULL || !has_new_masks (&admission))
    return TRUE;
  if (!check_guess (&admission, sandbox, error))
    return FALSE;
  /* So what is made from it may be given values of its own in those columns. */
  hw_json_set_string (origin->projects, hw_project_get_id (project), masks);
  return TRUE;
}

gboolean
origin_admit (const Job *job, Origin *origin, const Sandbox *sandbox, GError **error)
{
  g_autoptr (GPtrArray) projects = reach_projects (job, origin, error);

  if (projects == NULL)
    return FALSE;
  for (guint i = 0; i < projects->len; i++)
    if (!admit_for (job, origin, projects->pdata[i], sandbox, error))
      return FALSE;
  return TRUE;
}
