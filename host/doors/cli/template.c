/* `howdah plugin new`: a folder with a plugin that builds, answers and has a test. */
#include "doors/cli/cli.h"
#include "host-resources.h"
#include "loader/loader.h"
#include "private/resource-private.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Short enough for a tool's name to begin with it. */
#define NAME_PATTERN "^[a-z][a-z0-9_-]{0,29}\\z"

static const char *const files[] = { "README.md",     "meson.build", "plugin.c",
                                     "resources.xml", "test.sh",     "tools/greet.json" };

static gboolean
write_file (const char *name, const char *file, GError **error)
{
  g_autofree char *source = g_strconcat (file, ".in", NULL);
  g_autoptr (GString) text = g_string_new (
      hw_resource_get_text (host_get_resource (), "/org/howdah/host/template", source));
  g_autofree char *symbol = g_strdelimit (g_strdup (name), "-", '_');
  g_autofree char *path = g_build_filename (name, file, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_string_replace (text, "@NAME@", name, 0);
  g_string_replace (text, "@SYMBOL@", symbol, 0);
  g_mkdir_with_parents (folder, 0777);
  return g_file_set_contents (path, text->str, -1, NULL)
         || hw_fail_file (error, _ ("cannot create %s"), path);
}

static gboolean
create (HwCommand *command, GError **error)
{
  const char *name = hw_command_get_argument (command, 0);
  g_autofree char *existing = hw_loader_find (name);
  g_autofree char *folder = g_canonicalize_filename (name, NULL);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!g_regex_match_simple (NAME_PATTERN, name, 0, 0))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
                    _ ("a plugin's name is a small letter, then up to 29 of a-z, 0-9, _ and -"));
  if (existing != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
                    _ ("there is already a plugin of that name: %s"), existing);
  if (g_mkdir (name, 0777) != 0)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Choose another name, or another folder to work in."),
                    _ ("cannot create %s: %s"), folder, g_strerror (errno));
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (!write_file (name, files[i], error))
      return FALSE;
  hw_run_remark (command, _ ("Next: cd %s && meson setup build && meson test -C build\n"), name);
  hw_json_set_string (result, "folder", folder);
  hw_command_print (command, result, folder);
  return TRUE;
}

const HwCommandEntry hw_template_commands[] = {
  { "plugin new", "NAME", N_ ("Write a plugin to start from, in a new folder"), NULL, create },
  { 0 },
};
