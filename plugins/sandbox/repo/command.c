/* Runs a repository's command against a sandbox. */
#include "origin/origin.h"
#include "repo.h"

#define DEFAULT_SECONDS 120
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
/* Far more than is shown, since filters come before the cut. */
#define KEPT_BYTES ((gsize) 256 * 1024)

static const char *const libpq_variables[][2] = {
  { "PGHOST", "host" },       { "PGPORT", "port" },       { "PGUSER", "user" },
  { "PGDATABASE", "dbname" }, { "PGSSLMODE", "sslmode" }, { "PGSSLROOTCERT", "sslrootcert" },
  { "PGSSLCERT", "sslcert" }, { "PGSSLKEY", "sslkey" },
};

static void
set_environment (HwProgram *program, const Job *job, const Repository *repository, const char *url,
                 const char *password)
{
  const HwJson *aliases = hw_json_get (job->arguments, "databaseUrlEnvNames");
  g_autoptr (HwJson) parts = hw_url_describe (url, NULL);

  hw_program_set_variable (program, "PATH", g_getenv ("PATH") ?: DEFAULT_PATH);
  hw_program_set_variable (
      program, "HOME", repository->account != NULL ? repository->account->home : g_get_home_dir ());
  hw_program_set_variable (program, "DATABASE_URL", url);
  hw_program_set_variable (program, "PGSANDBOX_DATABASE_URL", url);
  hw_program_set_variable (
      program, hw_json_get_string (repository->settings, "databaseUrlEnv") ?: "DATABASE_URL", url);
  for (guint i = 0; i < hw_json_length (aliases); i++)
    hw_program_set_variable (program, hw_json_string_at (aliases, i), url);
  hw_program_set_variable (program, "PGPORT", "5432");
  hw_program_set_variable (program, "PGPASSWORD", password);
  for (gsize i = 0; i < G_N_ELEMENTS (libpq_variables); i++)
    hw_program_set_variable (program, libpq_variables[i][0],
                             hw_json_get_string (parts, libpq_variables[i][1]));
}

static HwProgram *
new_command (const Job *job, const Repository *repository, const HwJson *command)
{
  HwProgram *program = hw_program_new (hw_json_string_at (command, 0));

  for (guint i = 1; i < hw_json_length (command); i++)
    hw_program_add (program, hw_json_string_at (command, i), NULL);
  hw_program_set_folder (program, repository->path);
  hw_program_set_input (program, hw_json_get_string (job->arguments, "stdin"));
  hw_program_keep (program, KEPT_BYTES, hw_json_get (job->arguments, "tailLines") != NULL);
  if (repository->account != NULL)
    hw_program_set_account (program, repository->account->user, repository->account->group);
  return program;
}

gboolean
run_command (Job *job, const Repository *repository, const Sandbox *sandbox, const HwJson *command,
             const char *failure_code, GError **error)
{
  gboolean container = g_strcmp0 (job_get_text (job, "connectionMode"), "localContainer") == 0;
  g_autofree char *url = sandbox_dup_url (sandbox, container, error);
  g_autofree char *password = url != NULL ? sandbox_dup_password (sandbox, error) : NULL;
  g_autoptr (HwProgram) program = new_command (job, repository, command);
  gint64 seconds = job_get_seconds (job, DEFAULT_SECONDS), began = g_get_monotonic_time ();
  int status;

  if (password == NULL || !note_handing_out (job, sandbox, error))
    return FALSE;
  set_environment (program, job, repository, url, password);
  if (!hw_program_run (program, deadline_after (seconds), job->cancellable, error)) {
    if (!g_cancellable_is_cancelled (job->cancellable))
      hw_error_set_code (error, failure_code);
    return FALSE;
  }
  status = hw_program_get_status (program);
  sandbox_identify (sandbox, job->result);
  hw_json_set_copy (job->result, "command", command);
  hw_json_set_integer (job->result, "elapsedMs",
                       (g_get_monotonic_time () - began) / G_TIME_SPAN_MILLISECOND);
  hw_json_set (job->result, "exitCode",
               status >= 0 ? hw_json_new_integer (status) : hw_json_new_null ());
  hw_json_set_boolean (job->result, "timedOut", hw_program_has_timed_out (program));
  show_output (job, program, (const char *const[]){ url, password, NULL });

  if (hw_program_has_timed_out (program))
    return hw_fail (error, "command_timeout",
                    "Raise timeoutSeconds, up to 600, or make sure that it asks no question.",
                    "the command was killed after %s second(s)", HW_DIGITS (seconds));
  if (status < 0)
    return hw_fail (error, failure_code, "Read its stderr in the result.",
                    "the command was killed by a signal");
  if (status != 0)
    return hw_fail (error, failure_code, "Read its stderr in the result.",
                    "the command exited with status %d", status);
  return TRUE;
}
