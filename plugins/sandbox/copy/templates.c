/* The tools for templates. */
#include "copy.h"
#include "tools.h"

#include <glib/gstdio.h>

#define PRIVACY_WARNING                                                                            \
  "A template holds all of its sandbox's rows, unencrypted. Keep personal and production data "    \
  "out of it."

static void
add_handle (Job *job, const char *type, const char *name)
{
  HwJson *handle = job_add_handle (job, type);

  hw_json_set_string (handle, "profile", job->profile->name);
  hw_json_set_string (handle, "templateName", name);
}

static gboolean
dump_as (Job *job, const char *url, const char *path, GError **error)
{
  guint major = profile_get_major (job->profile);
  g_autofree char *bindir = url != NULL ? choose_bindir (job->state, major, major, error) : NULL;
  const Transfer transfer = { job, bindir, path, deadline_after (MAX_TIMEOUT_SECONDS),
                              .failure_code = CODE_OTHER };
  g_autoptr (HwProgram) program = bindir != NULL ? new_dump (&transfer, url, error) : NULL;

  return program != NULL && run_program (&transfer, program, error);
}

/* Row security that is forced on the owner hides rows from it, which pg_dump refuses to pass over.
 */
static gboolean
dump_sandbox (Job *job, const Sandbox *sandbox, const char *path, GError **error)
{
  g_autofree char *url = sandbox_dup_url (sandbox, FALSE, error), *admin_url = NULL;

  if (dump_as (job, url, path, error))
    return TRUE;
  if (strstr ((*error)->message, "row-level security") == NULL)
    return FALSE;
  g_clear_error (error);
  admin_url = profile_dup_guarded_url (sandbox->profile, sandbox->database, error);
  return dump_as (job, admin_url, path, error);
}

static void
describe_template (const Job *job, const Sandbox *sandbox, gint64 bytes, HwJson *metadata)
{
  hw_json_carry (metadata, job->arguments, "templateName");
  hw_json_set_string (metadata, "profile", job->profile->name);
  hw_json_set_string (metadata, "sourceSandboxId", sandbox->id);
  hw_json_set_string (metadata, "sourceDatabaseName", sandbox->database);
  hw_json_set_now (metadata, "createdAt");
  hw_json_set_nullable (metadata, "createdBy", hw_json_get_string (job->arguments, "createdBy"));
  hw_json_set_nullable (metadata, "owner", hw_json_get_string (sandbox->record, "owner"));
  set_major (metadata, "postgresVersion", profile_get_major (job->profile));
  hw_json_set_integer (metadata, "sizeBytes", bytes);
  hw_json_set_nullable (metadata, "notes", hw_json_get_string (job->arguments, "notes"));
  hw_json_set_string (metadata, "privacyWarning", PRIVACY_WARNING);
  origin_show (sandbox->origin, metadata);
}

/* A template of that name stays whole until the new dump is. */
static gboolean
save_template (Job *job, const Sandbox *sandbox, const TemplateFiles *files, GError **error)
{
  g_autoptr (TemporaryFile) file = temporary_file_new (job->state, files->folder, error);
  g_autoptr (HwJson) kept = NULL;
  HwJson *metadata;
  GStatBuf status;

  if (file == NULL || !dump_sandbox (job, sandbox, file->path, error))
    return FALSE;
  metadata = hw_json_set_object (job->result, "metadata");
  describe_template (job, sandbox, g_stat (file->path, &status) == 0 ? status.st_size : 0,
                     metadata);
  kept = hw_json_copy (metadata);
  hw_json_set (kept, "origin", origin_write (sandbox->origin));
  return template_files_replace (files, job->state, file->path, kept, error);
}

gboolean
create_template_from_sandbox (Job *job, GError **error)
{
  const char *name = job_get_artifact_name (job, "templateName", error);
  g_autoptr (Sandbox) sandbox = name != NULL ? find_sandbox (job, error) : NULL;
  g_auto (TemplateFiles) files = { 0 };
  g_autoptr (GError) failure = NULL;

  if (sandbox == NULL || !template_files_locate (&files, job, job->profile, name, error))
    return FALSE;
  if (!save_template (job, sandbox, &files, error))
    return FALSE;
  warn_of_gaps (job, sandbox->origin->gaps);
  job_warn (job, PRIVACY_WARNING);
  if (!ensure_template_database (job, files.dump, &failure))
    job_warn (job, "It was saved, but a trial restore failed: %s", failure->message);
  add_handle (job, "template", name);
  return job_succeed (job, "Saved the template %s.", name);
}

static gboolean
admit_template (const Job *job, const TemplateFiles *files, Origin *origin, const Sandbox *sandbox,
                GError **error)
{
  if (origin_admit (job, origin, sandbox, error))
    return TRUE;
  g_prefix_error (error, "the template %s cannot be used: ", files->name);
  return FALSE;
}

Origin *
open_template (Job *job, TemplateFiles *files, HwJson **metadata, GError **error)
{
  g_autoptr (Origin) origin = NULL;

  if (!template_files_locate_named (files, job, error))
    return NULL;
  if (!g_file_test (files->dump, G_FILE_TEST_IS_REGULAR)) {
    hw_fail (error, "template_not_found", "list_templates shows a profile's templates.",
             "profile \"%s\" has no template %s", job->profile->name, files->name);
    return NULL;
  }
  *metadata = template_files_read_metadata (files);
  origin = template_files_read_origin (files, job, *metadata, error);
  if (origin == NULL || !admit_template (job, files, origin, NULL, error))
    return NULL;
  return g_steal_pointer (&origin);
}

/* Were it saved anew meanwhile, the rows might be of another origin than the one that was read. */
static gboolean
check_unchanged (const TemplateFiles *files, const HwJson *metadata, GError **error)
{
  g_autoptr (HwJson) current = template_files_read_metadata (files);

  if (current == metadata || hw_json_equal (current, metadata))
    return TRUE;
  return hw_fail (error, "template_restore_failed", "Call again.",
                  "the template was replaced or deleted meanwhile");
}

gboolean
create_sandbox_from_template (Job *job, GError **error)
{
  g_auto (TemplateFiles) files = { 0 };
  g_autoptr (HwJson) metadata = NULL, shown = hw_json_new_object ();
  g_autoptr (Origin) origin = open_template (job, &files, &metadata, error);
  g_autoptr (Sandbox) sandbox =
      origin != NULL ? sandbox_begin (job, job->profile, NULL, error) : NULL;

  if (sandbox == NULL || !copy_template_database (job, sandbox, files.dump, error))
    return FALSE;
  if (!check_unchanged (&files, metadata, error))
    return FALSE;
  if (origin->guessed && !admit_template (job, &files, origin, sandbox, error))
    return FALSE;
  origin->diverted &= !names_profile (job);
  sandbox_set_origin (sandbox, origin);
  if (!sandbox_show_new (sandbox, shown, error) || !sandbox_finish (sandbox, NULL, error))
    return FALSE;
  warn_of_gaps (job, origin->gaps);
  hw_json_merge (job->result, shown);
  hw_json_set_string (job->result, "templateName", files.name);
  add_handle (job, "template", files.name);
  return job_succeed (job, "Created the sandbox %s from the template %s.", sandbox->database,
                      files.name);
}

static gboolean
list_template (Job *job, const char *name, GError **error)
{
  g_auto (TemplateFiles) files = { 0 };
  g_autoptr (HwJson) metadata = NULL;
  g_autoptr (Origin) origin = NULL;
  gboolean reached;

  if (!template_files_locate (&files, job, find_template_profile (job, name), name, error))
    return FALSE;
  if (!g_file_test (files.metadata, G_FILE_TEST_EXISTS))
    return TRUE;
  metadata = template_files_read_metadata (&files);
  if (metadata == NULL) {
    job_warn (job, "The description of the template %s cannot be read; save or delete it.", name);
    return TRUE;
  }
  origin = template_files_read_origin (&files, job, metadata, error);
  if (origin == NULL || !origin_is_reached (job, origin, &reached, error))
    return FALSE;
  hw_json_free (hw_json_steal (metadata, "origin"));
  if (reached)
    hw_json_append (job->result, g_steal_pointer (&metadata));
  return TRUE;
}

gboolean
list_templates (Job *job, GError **error)
{
  g_autoptr (HwJson) names =
      resolve_profile (job, error) != NULL ? list_template_names (job, error) : NULL;

  if (names == NULL)
    return FALSE;
  hw_json_free (job->result);
  job->result = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!list_template (job, hw_json_string_at (names, i), error))
      return FALSE;
  add_handle (job, "template-list", NULL);
  return job_succeed (job, "Listed %u template(s).", hw_json_length (job->result));
}

gboolean
delete_template (Job *job, GError **error)
{
  g_auto (TemplateFiles) files = { 0 };
  g_autoptr (GError) failure = NULL;
  gboolean deleted;

  if (!template_files_locate_named (&files, job, error)
      || !template_files_delete (&files, &deleted, error))
    return FALSE;
  if (!retire_template_databases (job, files.dump, NULL, &failure))
    job_warn (job, "Its copy on the server stays until it expires: %s", failure->message);
  hw_json_set_string (job->result, "templateName", files.name);
  hw_json_set_boolean (job->result, "deleted", deleted);
  add_handle (job, "template", files.name);
  return job_succeed (job, deleted ? "Deleted the template %s." : "There was no template %s.",
                      files.name);
}
