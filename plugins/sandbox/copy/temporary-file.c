/* Temporary files. A dump may be large and private, so they are not in the system's folder. */
#include "copy.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define PREFIX ".howdah-"
#define SUFFIX ".draft"
/* No call works on one for this long. */
#define MAX_AGE_SECONDS (3 * MAX_TIMEOUT_SECONDS)

/* A folder of templates is the user's too, so there only those with @prefix are ours. */
static void
clear_folder (const char *folder, const char *prefix)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  if (entries == NULL)
    return;
  for (const char *name = g_dir_read_name (entries); name != NULL;
       name = g_dir_read_name (entries)) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    if (!g_str_has_prefix (name, prefix) || !g_str_has_suffix (name, SUFFIX))
      continue;
    if (g_stat (path, &status) == 0 && time (NULL) - status.st_mtime > MAX_AGE_SECONDS)
      g_unlink (path);
  }
}

void
remove_old_temporary_files (const State *state)
{
  g_autofree char *folder = hw_plugin_dup_state_folder (state->plugin, NULL);

  if (folder != NULL)
    clear_folder (folder, "");
}

TemporaryFile *
temporary_file_new (const State *state, const char *folder, GError **error)
{
  g_autofree char *place =
      folder != NULL ? g_strdup (folder) : hw_plugin_dup_state_folder (state->plugin, error);
  g_autofree char *path = NULL;
  TemporaryFile *file;
  int descriptor = -1;

  if (place == NULL)
    return NULL;
  clear_folder (place, PREFIX);
  path = g_build_filename (place, PREFIX "XXXXXX" SUFFIX, NULL);
  if (g_mkdir_with_parents (place, 0700) == 0)
    descriptor = g_mkstemp_full (path, O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    hw_fail (error, CODE_OTHER, "Check the folder's permissions, and the free space.",
             "cannot make a file in %s: %s", place, g_strerror (errno));
    return NULL;
  }
  close (descriptor);
  file = g_new (TemporaryFile, 1);
  file->path = g_steal_pointer (&path);
  return file;
}

void
temporary_file_free (TemporaryFile *file)
{
  g_unlink (file->path);
  g_free (file->path);
  g_free (file);
}
