/* Templates, as PGSandbox keeps them: NAME.dump and NAME.json in a folder for each profile. */
#include "copy.h"
#include "tools.h"

#include <errno.h>
#include <glib/gstdio.h>

#define PRIVACY_WARNING                                                                            \
  "A template holds all of its sandbox's rows, unencrypted. Keep personal and production data "    \
  "out of it."

typedef struct {
  const char *name;
  char *folder, *dump, *metadata;
} Files;

static void
clear_files (Files *files)
{
  g_free (files->folder);
  g_free (files->dump);
  g_free (files->metadata);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Files, clear_files)

/* Each caller that comes over HTTP has templates of its own. */
static char *
dup_root (const Job *job, GError **error)
{
  const char *chosen = g_getenv ("PGSANDBOX_HOME") ?: "";
  g_autofree char *state = NULL, *caller = NULL;

  if (job->caller == NULL)
    return *chosen != '\0' ? g_canonicalize_filename (chosen, NULL)
                           : g_build_filename (g_get_home_dir (), ".pgsandbox", NULL);
  caller = g_uri_escape_string (job->caller, NULL, FALSE);
  return (state = hw_plugin_dup_state_folder (job->state->plugin, error)) != NULL
             ? g_strdup_printf ("%s/caller-%s", state, caller)
             : NULL;
}

static char *
dup_folder (const Job *job, GError **error)
{
  g_autofree char *root = dup_root (job, error);
  g_autoptr (GRegex) unusual = g_regex_new ("[^A-Za-z0-9._-]|^\\.(?=\\.?$)", 0, 0, NULL);
  g_autofree char *profile =
      g_regex_replace_literal (unusual, job->profile->name, -1, 0, "_", 0, NULL);

  return root != NULL ? g_build_filename (root, "templates", profile, NULL) : NULL;
}

static gboolean
locate_files (Files *files, const Job *job, const char *name, GError **error)
{
  if ((files->folder = dup_folder (job, error)) == NULL)
    return FALSE;
  files->name = name;
  files->dump = g_strdup_printf ("%s/%s.dump", files->folder, name);
  files->metadata = g_strdup_printf ("%s/%s.json", files->folder, name);
  return TRUE;
}

static gboolean
locate_named (Files *files, Job *job, GError **error)
{
  const char *name = job_get_artifact_name (job, "templateName", error);

  return name != NULL && resolve_profile (job, error) != NULL
         && locate_files (files, job, name, error);
}

static void
add_handle (Job *job, const char *type, const char *name)
{
  HwJson *handle = job_add_handle (job, type);

  hw_json_set_string (handle, "profile", job->profile->name);
  hw_json_set_string (handle, "templateName", name);
}

static gboolean
fail_file (const char *path, GError **error)
{
  return hw_fail (error, CODE_OTHER, "Check its folder's permissions.", "cannot change %s: %s",
                  path, g_strerror (errno));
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
}

gboolean
create_template_from_sandbox (Job *job, GError **error)
{
  const char *name = job_get_artifact_name (job, "templateName", error);
  g_autoptr (Sandbox) sandbox = name != NULL ? find_sandbox (job, error) : NULL;
  g_auto (Files) files = { 0 };
  g_autoptr (Draft) draft = NULL;
  g_autoptr (GError) failure = NULL;
  g_autofree char *text = NULL;
  GStatBuf status;

  /* A template of that name stays whole until the new dump is. */
  if (sandbox == NULL || !locate_files (&files, job, name, error)
      || (draft = draft_new (job->state, files.folder, error)) == NULL
      || !dump_sandbox (job, sandbox, draft->path, error))
    return FALSE;
  if (g_stat (draft->path, &status) != 0 || g_rename (draft->path, files.dump) != 0)
    return fail_file (files.dump, error);
  describe_template (job, sandbox, status.st_size, hw_json_set_object (job->result, "metadata"));
  text = hw_json_to_string (hw_json_get (job->result, "metadata"), HW_JSON_PRETTY);
  if (!g_file_set_contents_full (files.metadata, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 error))
    return FALSE;
  job_warn (job, PRIVACY_WARNING);
  if (!ensure_mould (job, files.dump, &failure))
    job_warn (job, "It was saved, but a trial restore failed: %s", failure->message);
  add_handle (job, "template", name);
  return job_succeed (job, "Saved the template %s.", name);
}

gboolean
create_sandbox_from_template (Job *job, GError **error)
{
  g_auto (Files) files = { 0 };
  g_autoptr (Sandbox) sandbox = NULL;
  g_autoptr (HwJson) shown = hw_json_new_object ();

  if (!locate_named (&files, job, error))
    return FALSE;
  if (!g_file_test (files.dump, G_FILE_TEST_IS_REGULAR))
    return hw_fail (error, "template_not_found", "list_templates shows a profile's templates.",
                    "profile \"%s\" has no template %s", job->profile->name, files.name);
  if ((sandbox = sandbox_begin (job, job->profile, NULL, error)) == NULL
      || !cast_from_mould (job, sandbox, files.dump, error)
      || !sandbox_show_new (sandbox, shown, error) || !sandbox_finish (sandbox, NULL, error))
    return FALSE;
  hw_json_merge (job->result, shown);
  hw_json_set_string (job->result, "templateName", files.name);
  add_handle (job, "template", files.name);
  return job_succeed (job, "Created the sandbox %s from the template %s.", sandbox->database,
                      files.name);
}

static HwJson *
list_names (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (const char *entry; entries != NULL && (entry = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *name = g_str_has_suffix (entry, ".json")
                                ? g_strndup (entry, strlen (entry) - strlen (".json"))
                                : NULL;

    if (name != NULL && is_artifact_name (name))
      hw_json_append_string (names, name);
  }
  return sort_names (names);
}

gboolean
list_templates (Job *job, GError **error)
{
  g_autofree char *folder = resolve_profile (job, error) != NULL ? dup_folder (job, error) : NULL;
  g_autoptr (HwJson) names = folder != NULL ? list_names (folder) : NULL;

  if (names == NULL)
    return FALSE;
  hw_json_free (job->result);
  job->result = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (names); i++) {
    g_autofree char *path = g_strdup_printf ("%s/%s.json", folder, hw_json_string_at (names, i)),
                    *text = NULL;
    g_autoptr (HwJson) metadata =
        g_file_get_contents (path, &text, NULL, NULL) ? hw_json_parse (text, -1, NULL) : NULL;

    if (hw_json_kind (metadata) == HW_JSON_OBJECT)
      hw_json_append (job->result, g_steal_pointer (&metadata));
    else
      job_warn (job, "The description of the template %s cannot be read; save or delete it.",
                hw_json_string_at (names, i));
  }
  add_handle (job, "template-list", NULL);
  return job_succeed (job, "Listed %u template(s).", hw_json_length (job->result));
}

gboolean
delete_template (Job *job, GError **error)
{
  g_auto (Files) files = { 0 };
  g_autoptr (GError) failure = NULL;
  gboolean deleted = FALSE;

  if (!locate_named (&files, job, error))
    return FALSE;
  for (const char *const *path = (const char *const[]){ files.dump, files.metadata, NULL };
       *path != NULL; path++)
    if (g_unlink (*path) == 0)
      deleted = TRUE;
    else if (errno != ENOENT)
      return fail_file (*path, error);
  if (!retire_moulds (job, files.dump, NULL, &failure))
    job_warn (job, "Its copy on the server stays until it expires: %s", failure->message);
  hw_json_set_string (job->result, "templateName", files.name);
  hw_json_set_boolean (job->result, "deleted", deleted);
  add_handle (job, "template", files.name);
  return job_succeed (job, deleted ? "Deleted the template %s." : "There was no template %s.",
                      files.name);
}
