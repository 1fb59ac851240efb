/* A template database holds a template's dump, restored, so that CREATE DATABASE can copy it. The
 * dump is the template, and this only its cache: it is made like a sandbox, is tracked and expires
 * like one, and is made again when it is gone or the file has changed.
 *
 * REASSIGN OWNED also hands over databases. So a template database belongs to the administrator,
 * and only the things in it to its role, which cannot log in. */
#include "copy.h"

gboolean
retire_template_databases (Job *job, const char *path, const char *kept_stamp, GError **error)
{
  g_autoptr (HwJson) failures = hw_json_new_array ();
  g_autoptr (HwConnection) control = NULL;
  g_autoptr (HwResult) retired = NULL;

  if (!control_database_open_existing (job->profile, job->cancellable, &control, error))
    return FALSE;
  if (control == NULL)
    return TRUE;
  retired = hw_connection_write (
      control, hw_plugin_get_sql (job->state->plugin, "retire-template-databases.sql"),
      HW_PARAMETERS (job->profile->name, path, kept_stamp), error);
  if (retired == NULL)
    return FALSE;
  if (hw_result_count_affected (retired) == 0)
    return TRUE;
  /* One that is being copied, or that fails, stays for the next cleanup. */
  return remove_leftovers (job, job->profile, failures, error);
}

static gboolean
close_template_database (const Sandbox *template, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) inside = sandbox_connect (template, cancellable, error), control = NULL;
  g_autoptr (HwResult) admin = NULL;

  if (inside == NULL || !hw_connection_execute_alone (inside, error, "ANALYZE"))
    return FALSE;
  g_clear_pointer (&inside, hw_connection_release);
  control = control_database_open (template->profile, cancellable, error);
  if (control == NULL)
    return FALSE;
  /* Some hosted servers crash on CURRENT_USER in the place of a role's name. */
  admin = hw_connection_query (control, "SELECT current_user", HW_NO_PARAMETERS, error);
  if (admin == NULL || !hw_connection_begin (control, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER ROLE %I NOLOGIN", template->role))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER DATABASE %I OWNER TO %I", template->database,
                              hw_result_get_text_at (admin, 0, 0)))
    return FALSE;
  if (!hw_connection_execute (control, error, "ALTER DATABASE %I ALLOW_CONNECTIONS false",
                              template->database))
    return FALSE;
  return hw_connection_commit (control, error);
}

static gboolean
make_template_database (Job *job, const char *path, const char *stamp, GError **error)
{
  guint version = read_dump_version (path, error);
  g_autofree char *bindir = NULL;
  g_autoptr (Sandbox) template = NULL;
  Transfer transfer;

  if (version == 0)
    return FALSE;
  bindir = choose_bindir (job->state, version, profile_get_major (job->profile), error);
  if (bindir == NULL)
    return FALSE;
  template = sandbox_begin (job, job->profile, path, error);
  if (template == NULL)
    return FALSE;
  transfer = (Transfer){ job, bindir, path, deadline_after (MAX_TIMEOUT_SECONDS),
                         .failure_code = "template_restore_failed" };
  if (!sandbox_make_database (template, NULL, job->cancellable, error))
    return FALSE;
  if (!restore_dump (&transfer, template, &(RestorePlan){ 0 }, error))
    return FALSE;
  if (!close_template_database (template, job->cancellable, error))
    return FALSE;
  if (!sandbox_finish (template, stamp, error))
    return FALSE;
  return retire_template_databases (job, path, stamp, error);
}

/* Returns the template database's row, which stays locked while @pin's transaction lasts. */
static HwResult *
pin_template_database (Job *job, HwConnection *pin, const char *path, GError **error)
{
  const char *sql = hw_plugin_get_sql (job->state->plugin, "pin-template-database.sql");
  g_autofree char *stamp = dup_stamp (path, error);
  g_autoptr (HwResult) row = NULL;

  if (stamp == NULL || !hw_connection_begin (pin, HW_ACCESS_READ, error))
    return NULL;
  if (!hw_connection_execute (pin, error, "SET LOCAL idle_in_transaction_session_timeout = 0"))
    return NULL;
  row = hw_connection_query (pin, sql, HW_PARAMETERS (job->profile->name, path, stamp), error);
  if (row == NULL || hw_result_count_rows (row) > 0)
    return g_steal_pointer (&row);

  if (!make_template_database (job, path, stamp, error))
    return NULL;
  hw_result_free (row);
  row = hw_connection_query (pin, sql, HW_PARAMETERS (job->profile->name, path, stamp), error);
  if (row == NULL || hw_result_count_rows (row) > 0)
    return g_steal_pointer (&row);
  hw_fail (error, "template_restore_failed", "Call again.",
           "the template was replaced or deleted meanwhile");
  return NULL;
}

gboolean
ensure_template_database (Job *job, const char *path, GError **error)
{
  g_autoptr (HwConnection) pin = control_database_open (job->profile, job->cancellable, error);
  g_autoptr (HwResult) template =
      pin != NULL ? pin_template_database (job, pin, path, error) : NULL;

  return template != NULL;
}

static gboolean
reassign_objects (const Job *job, const Sandbox *sandbox, const char *former_role, GError **error)
{
  g_autoptr (HwConnection) inside =
      profile_enter (sandbox->profile, sandbox->database, job->cancellable, error);
  g_autoptr (HwResult) policies = NULL;

  if (inside == NULL || !hw_connection_begin (inside, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (inside, error, "REASSIGN OWNED BY %I TO %I", former_role,
                              sandbox->role))
    return FALSE;
  policies =
      hw_connection_query (inside, hw_plugin_get_sql (job->state->plugin, "list-policies.sql"),
                           HW_PARAMETERS (former_role, sandbox->role), error);
  if (policies == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (policies); i++)
    if (!hw_connection_execute (inside, error, "%S", hw_result_get_text_at (policies, i, 0)))
      return FALSE;
  return hw_connection_commit (inside, error);
}

gboolean
copy_template_database (Job *job, Sandbox *sandbox, const char *path, GError **error)
{
  g_autoptr (HwConnection) pin = control_database_open (job->profile, job->cancellable, error);
  g_autoptr (HwResult) template = NULL;

  if (pin == NULL)
    return FALSE;
  template = pin_template_database (job, pin, path, error);
  if (template == NULL)
    return FALSE;
  if (!sandbox_make_database (sandbox, hw_result_get_text (template, 0, "database_name"),
                              job->cancellable, error))
    return FALSE;
  return reassign_objects (job, sandbox, hw_result_get_text (template, 0, "role_name"), error);
}
