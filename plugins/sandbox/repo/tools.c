/* The tools that work in a repository. */
#include "tools.h"
#include "origin/origin.h"
#include "repo.h"
#include "schema/schema.h"

const CommandKind migration_command = { "migrationCommand", "missing_schema_change_command" };
const CommandKind seed_command = { "seedCommand", "missing_seed_command" };

static gboolean
has_command (const Repository *repository, const char *key)
{
  return hw_json_kind (hw_json_get (repository->settings, key)) != HW_JSON_NULL;
}

static gboolean
update_settings (const Job *job, Repository *repository, guint major, GError **error)
{
  for (const char *const *key = (const char *const[]){ "migrationCommand", "seedCommand", NULL };
       *key != NULL; key++) {
    if (hw_json_get (job->arguments, *key) != NULL
        && !check_command (hw_json_get (job->arguments, *key), error))
      return FALSE;
    hw_json_carry (repository->settings, job->arguments, *key);
  }
  if (major != 0)
    set_major (repository->settings, "postgresVersion", major);
  if (hw_json_get_string (repository->settings, "databaseUrlEnv") == NULL)
    hw_json_set_string (repository->settings, "databaseUrlEnv", "DATABASE_URL");
  hw_json_set_now (repository->settings, "preparedAt");
  return repository_save_settings (repository, error);
}

gboolean
prepare_for_repo (Job *job, GError **error)
{
  g_auto (Repository) repository = { 0 };
  g_autoptr (Sandbox) sandbox = NULL;
  g_autofree char *url = NULL, *masked = NULL, *path = NULL;
  const char *source;
  guint major;

  if (!repository_open (&repository, job, error))
    return FALSE;
  if (names_sandbox (job)) {
    sandbox = find_sandbox (job, error);
    if (sandbox == NULL)
      return FALSE;
    url = sandbox_dup_url (sandbox, FALSE, error);
    if (url == NULL)
      return FALSE;
  }
  major = find_wanted_version (job, &repository, &source);
  if (!update_settings (job, &repository, major, error))
    return FALSE;
  path = g_build_filename (repository.path, PROJECT_FILE, NULL);
  masked = url != NULL ? dup_masked_url (url) : NULL;
  hw_json_set_string (job->result, "repoPath", repository.path);
  set_major (job->result, "postgresVersion", major);
  hw_json_set_nullable (job->result, "postgresVersionSource", source);
  hw_json_set_string (job->result, "configPath", path);
  hw_json_set_nullable (job->result, "sandboxTarget", masked);
  hw_json_set_boolean (job->result, "migrationCommandConfigured",
                       has_command (&repository, "migrationCommand"));
  hw_json_set_boolean (job->result, "seedCommandConfigured",
                       has_command (&repository, "seedCommand"));
  hw_json_set_nullable (job->result, "actionNeeded",
                        has_command (&repository, "migrationCommand")
                            ? NULL
                            : "Call again with migrationCommand, or give command to each run.");
  hw_json_carry (job_add_handle (job, "repo-config"), job->result, "repoPath configPath");
  return job_succeed (job, "Wrote " PROJECT_FILE ".");
}

const HwJson *
choose_command (const Job *job, Repository *repository, const CommandKind *kind, GError **error)
{
  const char *key = kind->key;
  const HwJson *command = hw_json_get (job->arguments, "command");
  const char *variable;

  if (!repository_open (repository, job, error))
    return NULL;
  if (command == NULL && !has_command (repository, key)) {
    hw_fail (error, kind->missing_code, "Give command, or record one with prepare_for_repo.",
             "the repository has no %s", key);
    return NULL;
  }
  command = command ?: hw_json_get (repository->settings, key);
  variable = hw_json_get_string (repository->settings, "databaseUrlEnv");
  if (!check_command (command, error))
    return NULL;
  if (variable != NULL && !check_variable_name (variable, error))
    return NULL;
  return command;
}

static gboolean
run_in_named (Job *job, const Repository *repository, const HwJson *command, const char *handle,
              const char *failure_code, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);

  if (sandbox == NULL)
    return FALSE;
  hw_json_carry (job_add_handle (job, handle), sandbox->record, "profile databaseId");
  if (!run_command (job, repository, sandbox, command, failure_code, error))
    return FALSE;
  return job_succeed (job, "The command succeeded.");
}

gboolean
run_repo_command (Job *job, GError **error)
{
  g_auto (Repository) repository = { 0 };
  const HwJson *command = choose_command (job, &repository, &migration_command, error);

  job->changes_unknown =
      "run_repo_command does not look at the schema; validate_schema_change does.";
  if (command == NULL || !check_run_options (job, error))
    return FALSE;
  return run_in_named (job, &repository, command, "repo-command-run", "repo_command_failed", error);
}

gboolean
seed_database (Job *job, GError **error)
{
  g_auto (Repository) repository = { 0 };
  const HwJson *command = choose_command (job, &repository, &seed_command, error);

  if (command == NULL)
    return FALSE;
  return run_in_named (job, &repository, command, "seed-run", "seed_failed", error);
}

/* It is finished only if the command succeeds. */
static Sandbox *
begin_sandbox_for (Job *job, const Repository *repository, GError **error)
{
  const char *source;
  guint major =
      job_get_text (job, "profile") == NULL ? find_wanted_version (job, repository, &source) : 0;
  g_autofree char *version = major != 0 ? g_strdup (HW_DIGITS (major)) : NULL;
  g_autoptr (Sandbox) sandbox = NULL;

  if (choose_profile (job, job_get_text (job, "postgresVersion") ?: version, error) == NULL)
    return NULL;
  sandbox = sandbox_begin (job, job->profile, NULL, error);
  if (sandbox == NULL || !sandbox_make_database (sandbox, NULL, job->cancellable, error))
    return NULL;
  return g_steal_pointer (&sandbox);
}

static HwJson *
take_validation_digest (const Job *job, const Sandbox *sandbox, GError **error)
{
  HwJson *digest = take_digest (job, sandbox, error);

  if (digest == NULL && !g_cancellable_is_cancelled (job->cancellable))
    hw_error_set_code (error, "schema_change_validation_error");
  return digest;
}

gboolean
validate_schema_change (Job *job, GError **error)
{
  g_auto (Repository) repository = { 0 };
  const HwJson *command = choose_command (job, &repository, &migration_command, error);
  gboolean creating = !names_sandbox (job), succeeded;
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (HwJson) before = NULL, after = NULL;

  if (command == NULL)
    return FALSE;
  sandbox = creating ? begin_sandbox_for (job, &repository, error) : find_sandbox (job, error);
  if (sandbox == NULL)
    return FALSE;
  before = take_validation_digest (job, sandbox, error);
  if (before == NULL)
    return FALSE;
  warn_of_gaps (job, sandbox->origin->gaps);
  succeeded = run_command (job, &repository, sandbox, command, "repo_command_failed", error);
  if (hw_json_length (job->result) == 0)
    return FALSE;
  /* What a failed migration left behind is worth seeing too. */
  after = take_validation_digest (job, sandbox, succeeded ? error : NULL);
  hw_json_set_boolean (job->result, "createdSandbox", creating);
  origin_show (sandbox->origin, job->result);
  hw_json_set (job->result, "schemaDiff",
               after != NULL ? list_changed_objects (job, before, after) : hw_json_new_null ());
  hw_json_carry (job_add_handle (job, "schema-change-validation"), sandbox->record,
                 "profile databaseId");
  if (!succeeded || after == NULL) {
    if (creating)
      job_warn (job, "The sandbox that was made for it has been deleted.");
    return FALSE;
  }
  if (creating && !sandbox_finish (sandbox, NULL, error))
    return FALSE;
  return job_succeed (job, "The command succeeded; schemaDiff has what it changed.");
}
