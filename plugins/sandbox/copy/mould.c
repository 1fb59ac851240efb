/* Moulds. The dump is the template, and a mould only its cache: it is made like a sandbox, is
 * tracked and expires like one, and is made again when it is gone or the file has changed.
 *
 * REASSIGN OWNED also hands over databases. So a mould belongs to the administrator, and only the
 * things in it to its role, which cannot log in. */
#include "copy.h"

gboolean
retire_moulds (Job *job, const char *path, const char *kept_stamp, GError **error)
{
  g_autoptr (HwJson) failures = hw_json_new_array ();
  g_autoptr (HwConnection) ledger = NULL;
  g_autoptr (HwResult) retired = NULL;

  if (!ledger_open_existing (job->profile, job->cancellable, &ledger, error))
    return FALSE;
  if (ledger == NULL)
    return TRUE;
  retired =
      hw_connection_write (ledger, hw_plugin_get_sql (job->state->plugin, "retire-moulds.sql"),
                           HW_PARAMETERS (job->profile->name, path, kept_stamp), error);
  /* One that is being copied, or that fails, stays for the next cleanup. */
  return retired != NULL
         && (hw_result_count_affected (retired) == 0
             || remove_leftovers (job, job->profile, failures, error));
}

static gboolean
close_mould (const Sandbox *mould, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) inside = sandbox_connect (mould, cancellable, error), ledger = NULL;
  g_autoptr (HwResult) admin = NULL;

  if (inside == NULL || !hw_connection_execute_alone (inside, error, "ANALYZE"))
    return FALSE;
  g_clear_pointer (&inside, hw_connection_release);
  ledger = ledger_open (mould->profile, cancellable, error);
  if (ledger == NULL)
    return FALSE;
  /* Some hosted servers crash on CURRENT_USER in the place of a role's name. */
  admin = hw_connection_query (ledger, "SELECT current_user", HW_NO_PARAMETERS, error);
  return admin != NULL && hw_connection_begin (ledger, HW_ACCESS_WRITE, error)
         && hw_connection_execute (ledger, error, "ALTER ROLE %I NOLOGIN", mould->role)
         && hw_connection_execute (ledger, error, "ALTER DATABASE %I OWNER TO %I", mould->database,
                                   hw_result_get_text_at (admin, 0, 0))
         && hw_connection_execute (ledger, error, "ALTER DATABASE %I ALLOW_CONNECTIONS false",
                                   mould->database)
         && hw_connection_commit (ledger, error);
}

static gboolean
make_mould (Job *job, const char *path, const char *stamp, GError **error)
{
  guint version = read_dump_version (path, error);
  g_autofree char *bindir =
      version != 0 ? choose_bindir (job->state, version, profile_get_major (job->profile), error)
                   : NULL;
  g_autoptr (Sandbox) mould =
      bindir != NULL ? sandbox_begin (job, job->profile, path, error) : NULL;
  const Transfer transfer = { job, bindir, path, deadline_after (MAX_TIMEOUT_SECONDS),
                              .failure_code = "template_restore_failed" };

  return mould != NULL && sandbox_make_database (mould, NULL, job->cancellable, error)
         && restore_dump (&transfer, mould, &(RestorePlan){ 0 }, error)
         && close_mould (mould, job->cancellable, error) && sandbox_finish (mould, stamp, error)
         && retire_moulds (job, path, stamp, error);
}

/* Returns the mould's row, which stays locked while @pin's transaction lasts. */
static HwResult *
pin_mould (Job *job, HwConnection *pin, const char *path, GError **error)
{
  g_autofree char *stamp = dup_stamp (path, error);

  if (stamp == NULL || !hw_connection_begin (pin, HW_ACCESS_READ, error)
      || !hw_connection_execute (pin, error, "SET LOCAL idle_in_transaction_session_timeout = 0"))
    return NULL;
  for (gboolean made = FALSE;; made = TRUE) {
    g_autoptr (HwResult) row =
        hw_connection_query (pin, hw_plugin_get_sql (job->state->plugin, "pin-mould.sql"),
                             HW_PARAMETERS (job->profile->name, path, stamp), error);

    if (row == NULL || hw_result_count_rows (row) > 0)
      return g_steal_pointer (&row);
    if (made ? !hw_fail (error, "template_restore_failed", "Call again.",
                         "the template was replaced or deleted meanwhile")
             : !make_mould (job, path, stamp, error))
      return NULL;
  }
}

gboolean
ensure_mould (Job *job, const char *path, GError **error)
{
  g_autoptr (HwConnection) pin = ledger_open (job->profile, job->cancellable, error);
  g_autoptr (HwResult) mould = pin != NULL ? pin_mould (job, pin, path, error) : NULL;

  return mould != NULL;
}

static gboolean
hand_over (const Job *job, const Sandbox *sandbox, const char *former_role, GError **error)
{
  g_autoptr (HwConnection) inside =
      profile_enter (sandbox->profile, sandbox->database, job->cancellable, error);
  g_autoptr (HwResult) policies = NULL;

  if (inside == NULL || !hw_connection_begin (inside, HW_ACCESS_WRITE, error)
      || !hw_connection_execute (inside, error, "REASSIGN OWNED BY %I TO %I", former_role,
                                 sandbox->role)
      || (policies = hw_connection_query (
              inside, hw_plugin_get_sql (job->state->plugin, "list-policies.sql"),
              HW_PARAMETERS (former_role, sandbox->role), error))
             == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (policies); i++)
    if (!hw_connection_execute (inside, error, "%S", hw_result_get_text_at (policies, i, 0)))
      return FALSE;
  return hw_connection_commit (inside, error);
}

gboolean
cast_from_mould (Job *job, Sandbox *sandbox, const char *path, GError **error)
{
  g_autoptr (HwConnection) pin = ledger_open (job->profile, job->cancellable, error);
  g_autoptr (HwResult) mould = pin != NULL ? pin_mould (job, pin, path, error) : NULL;

  return mould != NULL
         && sandbox_make_database (sandbox, hw_result_get_text (mould, 0, "database_name"),
                                   job->cancellable, error)
         && hand_over (job, sandbox, hw_result_get_text (mould, 0, "role_name"), error);
}
