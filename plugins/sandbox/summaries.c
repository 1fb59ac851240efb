#include "summaries.h"
#include "copy/copy.h"
#include "repo/repo.h"
#include "schema/schema.h"

#define MAX_SHOWN_SQL 1000

/* Words such as `the sandbox NAME (a copy of the project "shop")`. */
static char *
name_sandbox (const Job *job, const Sandbox *sandbox)
{
  const char *id = origin_get_project_id (sandbox->origin);
  g_autoptr (HwProject) project = id != NULL ? hw_call_find_project (job->call, id, NULL) : NULL;

  if (project == NULL)
    return g_strdup_printf ("the sandbox %s", sandbox->database);
  return g_strdup_printf ("the sandbox %s (a copy of the project \"%s\")", sandbox->database,
                          hw_project_get_name (project));
}

static char *
find_and_name (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox (job, error);

  return sandbox != NULL ? name_sandbox (job, sandbox) : NULL;
}

static void
summarize_lifetime (const Job *job)
{
  const HwJson *given = hw_json_get (job->arguments, "ttlMinutes");
  const HwJson *usual = hw_json_get (job->profile->settings, "defaultTtlMinutes");
  g_autofree char *minutes =
      hw_format_count (hw_json_as_integer (given ?: usual, 0), "minute", "minutes");

  hw_call_summarize (job->call, "It is deleted after %s.", minutes);
}

static gboolean
summarize_extensions (const Job *job, GError **error)
{
  g_autoptr (HwJson) extensions = read_wanted_extensions (job, error);
  g_autofree char *names = join_names (extensions);

  if (hw_json_length (extensions) > 0)
    hw_call_summarize (job->call, "It gets the extensions %s.", names);
  return extensions != NULL;
}

gboolean
summarize_ensure_postgres (Job *job, GError **error)
{
  Profile *profile = find_managed_profile (job, error);
  gboolean installing =
      job->caller == NULL && hw_json_get_boolean (job->arguments, "installMissing");

  if (profile == NULL)
    return FALSE;
  hw_call_summarize (job->call,
                     "Start the PostgreSQL server of the profile \"%s\" on this machine, and make "
                     "it if it is not there.",
                     profile->name);
  if (installing && !is_version_installed (job->state, profile_get_major (profile)))
    hw_call_summarize (job->call, "Its programs are missing, so download and install them first.");
  return TRUE;
}

gboolean
summarize_create_database (Job *job, GError **error)
{
  if (resolve_profile (job, error) == NULL)
    return FALSE;
  hw_call_summarize (job->call, "Make an empty sandbox database on the profile \"%s\".",
                     job->profile->name);
  summarize_lifetime (job);
  return summarize_extensions (job, error);
}

/* Nothing connects to a host that an agent has named before a person has agreed. */
static gboolean
summarize_external_source (const Job *job, const char *what, const char *url, GError **error)
{
  g_autoptr (HwJson) parts = hw_url_describe (url, error);

  if (parts == NULL)
    return FALSE;
  hw_call_summarize (job->call, "Copy %s of the database \"%s\" at %s, port %s, into a new sandbox.",
                     what, hw_json_get_string (parts, "dbname") ?: hw_json_get_string (parts, "user") ?: "",
                     hw_json_get_string (parts, "hostaddr") ?: hw_json_get_string (parts, "host") ?: "no host",
                     hw_json_get_string (parts, "port") ?: "5432");
  if (hw_json_get_boolean (job->arguments, "acceptPartial"))
    hw_call_summarize (job->call, "What its role cannot read is left out.");
  return TRUE;
}

static gboolean
summarize_project_source (Job *job, const char *what, GError **error)
{
  g_autoptr (HwJson) preview = preview_clone (job, (CloneOptions){ 0 }, error);
  g_autoptr (HwProject) project = NULL;
  g_autofree char *size = NULL;
  const char *caveat = hw_json_get_string (preview, "caveat");

  if (preview == NULL)
    return FALSE;
  project = hw_call_find_project (job->call, job_get_text (job, "sourceProjectId"), error);
  if (project == NULL)
    return FALSE;
  size = g_format_size ((guint64) hw_json_get_integer (preview, "size_bytes"));
  hw_call_summarize (job->call, "Copy %s of the project \"%s\", which has %s, into a new sandbox.",
                     what, hw_project_get_name (project), size);
  if (caveat != NULL) {
    hw_call_summarize (job->call, "The copy will be partial. %s", caveat);
    hw_call_pin (job->call, "%s", caveat);
  }
  return TRUE;
}

gboolean
summarize_clone_database (Job *job, GError **error)
{
  const char *url = job_get_text (job, "sourceDatabaseUrl");
  const char *what =
      hw_json_get_boolean (job->arguments, "schemaOnly") ? "the schema" : "the schema and the rows";
  const HwJson *excluded = hw_json_get (job->arguments, "excludeTables");
  g_autofree char *excluded_names = join_first_names (excluded, MAX_NAMED);
  gboolean is_external = url != NULL && job_get_text (job, "sourceProjectId") == NULL;

  if (resolve_profile (job, error) == NULL)
    return FALSE;
  if (is_external ? !summarize_external_source (job, what, url, error)
                  : !summarize_project_source (job, what, error))
    return FALSE;
  if (hw_json_length (excluded) > 0)
    hw_call_summarize (job->call, "It leaves out the tables %s.", excluded_names);
  hw_call_summarize (job->call, "It goes on the profile \"%s\"%s.", job->profile->name,
                     names_profile (job) ? "" : ", or another that has the source's version");
  summarize_lifetime (job);
  return summarize_extensions (job, error);
}

/* The caller may be unable to look into it, so this tells nothing of what it holds. */
gboolean
summarize_delete_database (Job *job, GError **error)
{
  g_autoptr (Sandbox) sandbox = find_sandbox_to_delete (job, error);

  if (sandbox == NULL)
    return FALSE;
  hw_call_summarize (job->call,
                     "Delete the sandbox %s on the profile \"%s\" for good, with all its tables, "
                     "rows and schema snapshots, and its role %s.",
                     sandbox->database, sandbox->profile->name, sandbox->role);
  return TRUE;
}

gboolean
summarize_get_connection_string (Job *job, GError **error)
{
  g_autofree char *sandbox = find_and_name (job, error);

  if (sandbox == NULL)
    return FALSE;
  if (hw_json_get_boolean (job->arguments, "includeCredentials"))
    hw_call_summarize (job->call,
                       "Show the URL of %s with its password, which lets anyone read and change "
                       "all of it.",
                       sandbox);
  else
    hw_call_summarize (job->call, "Show the URL of %s without its password.", sandbox);
  return TRUE;
}

gboolean
summarize_cleanup_expired (Job *job, GError **error)
{
  g_autoptr (HwJson) expired = list_expired (job, error);
  g_autofree char *count =
      hw_format_count (hw_json_length (expired), "expired sandbox", "expired sandboxes");
  g_autofree char *first = join_first_names (expired, MAX_NAMED), *all = join_names (expired);

  if (expired == NULL)
    return FALSE;
  if (hw_json_get_boolean (job->arguments, "dryRun")) {
    hw_call_summarize (job->call, "List %s, and delete nothing.", count);
    return TRUE;
  }
  hw_call_summarize (job->call, "Delete %s for good%s%s.", count,
                     hw_json_length (expired) > 0 ? ": " : "",
                     hw_json_length (expired) > 0 ? first : "");
  hw_call_summarize (job->call, "Also remove what calls that were cut off have left.");
  hw_call_pin (job->call, "%s", all);
  return TRUE;
}

gboolean
summarize_run_sql (Job *job, GError **error)
{
  const char *sql = hw_json_get_string (job->arguments, "sql");
  glong length = g_utf8_strlen (sql, -1);
  g_autofree char *sandbox = find_and_name (job, error);
  g_autoptr (HwJson) statements = hw_script_split (sql);
  g_autofree char *count =
      hw_format_count (hw_json_length (statements), "SQL statement", "SQL statements");
  g_autofree char *shown = g_utf8_substring (sql, 0, MIN (length, MAX_SHOWN_SQL));

  if (sandbox == NULL)
    return FALSE;
  hw_call_summarize (job->call, "Run %s in %s, %s.", count, sandbox,
                     hw_json_get_boolean (job->arguments, "readonly")
                         ? "only to read"
                         : "where anything may be changed or dropped");
  hw_call_summarize (job->call, "%s: %s",
                     length > MAX_SHOWN_SQL ? "The arguments have it all; it begins" : "It is",
                     shown);
  return TRUE;
}

/* Returns the sandbox's name in words. @saved_at gets NULL if it has no such snapshot. */
static char *
find_snapshot (Job *job, char **saved_at, GError **error)
{
  const char *name = job_get_artifact_name (job, "snapshotName", error);
  g_autoptr (Sandbox) sandbox = name != NULL ? find_sandbox (job, error) : NULL;

  if (sandbox == NULL || !find_snapshot_time (job, sandbox, name, saved_at, error))
    return NULL;
  hw_call_pin (job->call, "%s", *saved_at ?: "none");
  return name_sandbox (job, sandbox);
}

gboolean
summarize_create_schema_snapshot (Job *job, GError **error)
{
  g_autofree char *saved_at = NULL, *sandbox = find_snapshot (job, &saved_at, error);

  if (sandbox == NULL)
    return FALSE;
  hw_call_summarize (job->call, "Save the schema of %s as the snapshot %s.", sandbox,
                     job_get_text (job, "snapshotName"));
  if (saved_at != NULL)
    hw_call_summarize (job->call, "It replaces the snapshot of that name from %s.", saved_at);
  return TRUE;
}

gboolean
summarize_delete_schema_snapshot (Job *job, GError **error)
{
  const char *name = job_get_text (job, "snapshotName");
  g_autofree char *saved_at = NULL, *sandbox = find_snapshot (job, &saved_at, error);

  if (sandbox == NULL)
    return FALSE;
  if (saved_at != NULL)
    hw_call_summarize (job->call, "Delete the schema snapshot %s, from %s, of %s.", name, saved_at,
                       sandbox);
  else
    hw_call_summarize (job->call, "Delete nothing: %s has no schema snapshot %s.", sandbox, name);
  return TRUE;
}

/* Pins the dump, and returns its size in words, or NULL if there is none. */
static char *
pin_template (const Job *job, const TemplateFiles *files)
{
  g_autofree char *stamp = dup_stamp (files->dump, NULL);

  hw_call_pin (job->call, "%s %s", files->dump, stamp ?: "none");
  return stamp != NULL ? g_format_size (g_ascii_strtoull (stamp, NULL, 10)) : NULL;
}

gboolean
summarize_create_template (Job *job, GError **error)
{
  const char *name = job_get_artifact_name (job, "templateName", error);
  g_autofree char *sandbox = name != NULL ? find_and_name (job, error) : NULL, *size = NULL;
  g_auto (TemplateFiles) files = { 0 };

  if (sandbox == NULL || !template_files_locate (&files, job, job->profile, name, error))
    return FALSE;
  hw_call_summarize (job->call,
                     "Save %s with all its rows, unencrypted, as the template %s, which stays "
                     "until it is deleted.",
                     sandbox, name);
  size = pin_template (job, &files);
  if (size != NULL)
    hw_call_summarize (job->call, "The template that has this name, of %s, is lost.", size);
  return TRUE;
}

gboolean
summarize_create_from_template (Job *job, GError **error)
{
  g_auto (TemplateFiles) files = { 0 };
  g_autoptr (HwJson) metadata = NULL;
  g_autoptr (Origin) origin = open_template (job, &files, &metadata, error);
  g_autofree char *size = NULL;

  if (origin == NULL)
    return FALSE;
  size = pin_template (job, &files);
  hw_call_summarize (job->call, "Make a sandbox on the profile \"%s\" from the template %s, of %s.",
                     job->profile->name, files.name, size ?: "no size");
  summarize_lifetime (job);
  return TRUE;
}

gboolean
summarize_delete_template (Job *job, GError **error)
{
  g_auto (TemplateFiles) files = { 0 };
  g_autofree char *size = NULL;

  if (!template_files_locate_named (&files, job, error))
    return FALSE;
  size = pin_template (job, &files);
  if (size != NULL)
    hw_call_summarize (job->call,
                       "Delete the template %s of the profile \"%s\", of %s, for good. Sandboxes "
                       "that were made from it stay.",
                       files.name, job->profile->name, size);
  else
    hw_call_summarize (job->call,
                       "The profile \"%s\" has no template %s; delete any description of one.",
                       job->profile->name, files.name);
  return TRUE;
}

static void
summarize_recorded_command (const Job *job, const char *key, const char *purpose)
{
  const HwJson *command = hw_json_get (job->arguments, key);
  g_autofree char *words = command != NULL ? hw_json_to_string (command, HW_JSON_COMPACT) : NULL;

  if (words != NULL)
    hw_call_summarize (job->call, "Record %s as its command for %s.", words, purpose);
}

gboolean
summarize_prepare_for_repo (Job *job, GError **error)
{
  g_auto (Repository) repository = { 0 };

  if (!repository_open (&repository, job, error))
    return FALSE;
  hw_call_summarize (job->call, "Write " PROJECT_FILE " in the repository %s, and run nothing.",
                     repository.path);
  hw_call_pin (job->call, "%s", repository.path);
  summarize_recorded_command (job, "migrationCommand", "migrations");
  summarize_recorded_command (job, "seedCommand", "seeding");
  return TRUE;
}

/* The command may come from the repository's file, which can change before the approval. */
static gboolean
summarize_command (Job *job, const CommandKind *kind, gboolean may_create, GError **error)
{
  g_auto (Repository) repository = { 0 };
  const HwJson *command = choose_command (job, &repository, kind, error);
  g_autofree char *words = NULL, *sandbox = NULL;

  if (command == NULL)
    return FALSE;
  sandbox = may_create && !names_sandbox (job) ? g_strdup ("a new, empty sandbox")
                                               : find_and_name (job, error);
  if (sandbox == NULL)
    return FALSE;
  words = hw_json_to_string (command, HW_JSON_COMPACT);
  hw_call_summarize (job->call,
                     "Run the command %s in %s, with the password of %s. It can do all that %s can "
                     "on this machine.",
                     words, repository.path, sandbox,
                     repository.account != NULL ? "the account for repositories"
                                                : "the user who started Howdah");
  hw_call_pin (job->call, "%s %s", repository.path, words);
  return TRUE;
}

gboolean
summarize_run_repo_command (Job *job, GError **error)
{
  return summarize_command (job, &migration_command, FALSE, error);
}

gboolean
summarize_seed_database (Job *job, GError **error)
{
  return summarize_command (job, &seed_command, FALSE, error);
}

gboolean
summarize_validate_schema_change (Job *job, GError **error)
{
  return summarize_command (job, &migration_command, TRUE, error);
}
