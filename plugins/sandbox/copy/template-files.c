/* The files of templates. */
#include "copy.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <sys/file.h>

void
template_files_clear (TemplateFiles *files)
{
  g_free (files->folder);
  g_free (files->dump);
  g_free (files->metadata);
}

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
  state = hw_plugin_dup_state_folder (job->state->plugin, error);
  return state != NULL ? g_strdup_printf ("%s/caller-%s", state, caller) : NULL;
}

static char *
dup_folder (const Job *job, const Profile *profile, GError **error)
{
  g_autofree char *root = dup_root (job, error);
  g_autoptr (GRegex) unusual = g_regex_new ("[^A-Za-z0-9._-]|^\\.(?=\\.?$)", 0, 0, NULL);
  g_autofree char *name = g_regex_replace_literal (unusual, profile->name, -1, 0, "_", 0, NULL);

  return root != NULL ? g_build_filename (root, "templates", name, NULL) : NULL;
}

gboolean
template_files_locate (TemplateFiles *files, const Job *job, const Profile *profile,
                       const char *name, GError **error)
{
  files->folder = dup_folder (job, profile, error);
  if (files->folder == NULL)
    return FALSE;
  files->name = name;
  files->dump = g_strdup_printf ("%s/%s.dump", files->folder, name);
  files->metadata = g_strdup_printf ("%s/%s.json", files->folder, name);
  return TRUE;
}

HwJson *
template_files_read_metadata (const TemplateFiles *files)
{
  g_autofree char *text = NULL;
  g_autoptr (HwJson) metadata = NULL;

  if (!g_file_get_contents (files->metadata, &text, NULL, NULL))
    return NULL;
  metadata = hw_json_parse (text, -1, NULL);
  return hw_json_kind (metadata) == HW_JSON_OBJECT ? g_steal_pointer (&metadata) : NULL;
}

/* In microseconds, or 0 if there is no dump. */
static gint64
read_saving_time (const TemplateFiles *files)
{
  GStatBuf status;

  if (g_stat (files->dump, &status) != 0)
    return 0;
  return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static gboolean
is_diverted (const TemplateFiles *files)
{
  g_autoptr (HwJson) metadata = template_files_read_metadata (files);

  return hw_json_get_boolean (hw_json_get (metadata, "origin"), "diverted");
}

Profile *
find_template_profile (const Job *job, const char *name)
{
  Profile *found = job->profile;
  gint64 newest = 0;

  for (guint i = 0; !names_profile (job) && i < job->state->profiles->len; i++) {
    Profile *profile = job->state->profiles->pdata[i];
    g_auto (TemplateFiles) files = { 0 };
    gint64 saved =
        template_files_locate (&files, job, profile, name, NULL) ? read_saving_time (&files) : 0;

    if (saved > newest && (profile == job->profile || is_diverted (&files))) {
      found = profile;
      newest = saved;
    }
  }
  return found;
}

gboolean
template_files_locate_named (TemplateFiles *files, Job *job, GError **error)
{
  const char *name = job_get_artifact_name (job, "templateName", error);

  if (name == NULL || resolve_profile (job, error) == NULL)
    return FALSE;
  job->profile = find_template_profile (job, name);
  return template_files_locate (files, job, job->profile, name, error);
}

static void
add_names (HwJson *names, const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  if (entries == NULL)
    return;
  for (const char *entry = g_dir_read_name (entries); entry != NULL;
       entry = g_dir_read_name (entries)) {
    g_autofree char *name = g_str_has_suffix (entry, ".json")
                                ? g_strndup (entry, strlen (entry) - strlen (".json"))
                                : NULL;

    if (name != NULL && is_artifact_name (name))
      hw_json_append_string (names, name);
  }
}

HwJson *
list_template_names (const Job *job, GError **error)
{
  g_autoptr (HwJson) names = hw_json_new_array ();

  for (guint i = 0; i < job->state->profiles->len; i++) {
    const Profile *profile = job->state->profiles->pdata[i];
    g_autofree char *folder = NULL;

    if (profile != job->profile && names_profile (job))
      continue;
    folder = dup_folder (job, profile, error);
    if (folder == NULL)
      return NULL;
    add_names (names, folder);
  }
  return sort_names (names);
}

Origin *
template_files_read_origin (const TemplateFiles *files, const Job *job, const HwJson *metadata,
                            GError **error)
{
  const char *stated = hw_json_get_string (metadata, "createdAt");
  g_autoptr (GDateTime) time = stated != NULL ? g_date_time_new_from_iso8601 (stated, NULL) : NULL;
  g_autofree char *made_at = NULL;

  /* A file's own time moves when it is copied, so it is only the second choice. */
  if (time == NULL)
    time = g_date_time_new_from_unix_utc (read_saving_time (files) / G_USEC_PER_SEC + 1);
  made_at = g_date_time_format_iso8601 (time);
  return origin_read (job, hw_json_get (metadata, "origin"), job->caller, made_at, error);
}

static gboolean
fail_file (const char *path, GError **error)
{
  return hw_fail (error, CODE_OTHER, "Check its folder's permissions.", "cannot change %s: %s",
                  path, g_strerror (errno));
}

/* The old description goes first, so that even after a crash no dump has another's origin. */
static gboolean
swap_files (const TemplateFiles *files, const char *path, const char *description, GError **error)
{
  if (g_unlink (files->metadata) != 0 && errno != ENOENT)
    return fail_file (files->metadata, error);
  if (g_rename (path, files->dump) != 0)
    return fail_file (files->dump, error);
  if (g_rename (description, files->metadata) != 0)
    return fail_file (files->metadata, error);
  return TRUE;
}

gboolean
template_files_replace (const TemplateFiles *files, const State *state, const char *path,
                        const HwJson *metadata, GError **error)
{
  g_autofree char *text = hw_json_to_string (metadata, HW_JSON_PRETTY);
  g_autoptr (TemporaryFile) description = temporary_file_new (state, files->folder, error);
  gboolean replaced;
  int folder;

  if (description == NULL
      || !g_file_set_contents_full (description->path, text, -1, G_FILE_SET_CONTENTS_DURABLE, 0600,
                                    error))
    return FALSE;
  folder = open (files->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return fail_file (files->folder, error);
  /* Two calls that save under one name take turns, where the file system has locks. */
  (void) flock (folder, LOCK_EX);
  replaced = swap_files (files, path, description->path, error);
  (void) flock (folder, LOCK_UN);
  close (folder);
  return replaced;
}

gboolean
template_files_delete (const TemplateFiles *files, gboolean *deleted, GError **error)
{
  const char *const paths[] = { files->dump, files->metadata };

  *deleted = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    if (g_unlink (paths[i]) == 0)
      *deleted = TRUE;
    else if (errno != ENOENT)
      return fail_file (paths[i], error);
  return TRUE;
}

char *
dup_stamp (const char *path, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) == 0)
    return g_strdup_printf ("%jd %jd.%09ld", (intmax_t) status.st_size,
                            (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  hw_fail (error, "template_not_found", "Save the template again.", "the template's dump is gone");
  return NULL;
}
