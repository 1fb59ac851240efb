/* The tools for one sandbox's life. */
#include "tools.h"
#include "origin/origin.h"

gboolean
create_database (Job *job, GError **error)
{
  g_autoptr (HwJson) extensions = NULL;
  g_autoptr (Sandbox) sandbox = NULL;

  if (resolve_profile (job, error) == NULL)
    return FALSE;
  extensions = read_wanted_extensions (job, error);
  if (extensions == NULL)
    return FALSE;
  sandbox = sandbox_begin (job, job->profile, NULL, error);
  if (sandbox == NULL || !sandbox_make_database (sandbox, NULL, job->cancellable, error))
    return FALSE;
  if (!install_extensions (sandbox, extensions, job->cancellable, error))
    return FALSE;
  if (!sandbox_show_new (sandbox, job->result, error))
    return FALSE;
  if (!sandbox_finish (sandbox, NULL, error))
    return FALSE;
  hw_json_set_copy (job->result, "installedExtensions", extensions);
  return job_succeed (job, "Created the sandbox %s.", sandbox->database);
}

gboolean
delete_database (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox_to_delete (job, error);

  if (sandbox == NULL || !remove_sandbox (sandbox->profile, sandbox->id, TRUE, NULL, error))
    return FALSE;
  if (!hw_json_get_boolean (sandbox->record, "has_database"))
    job_warn (job, "Its database was gone already; any other of that name was left alone.");
  if (!hw_json_get_boolean (sandbox->record, "has_role"))
    job_warn (job, "Its role was gone already; any other of that name was left alone.");
  sandbox_identify (sandbox, job->result);
  hw_json_set_boolean (job->result, "deleted", TRUE);
  return job_succeed (job, "Deleted the sandbox %s.", sandbox->database);
}

gboolean
get_connection_string (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);
  gboolean with_password = hw_json_get_boolean (job->arguments, "includeCredentials");

  if (sandbox == NULL)
    return FALSE;
  if (with_password && !note_handing_out (job, sandbox, error))
    return FALSE;
  hw_json_carry (job->result, sandbox->record, "databaseId databaseName expiresAt");
  if (!sandbox_show_urls (sandbox, with_password, job->result, error))
    return FALSE;
  return job_succeed (job, with_password
                               ? "The URL has the password: keep it out of files and logs."
                               : "The password is hidden; includeCredentials shows it.");
}
