/* `howdah plugin new`: a folder with a plugin that builds, answers and has a test. */
#include "scaffold-resources.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <howdah/howdah.h>
#include <howdah/inventory.h>

#define TEMPLATE_FOLDER "/org/howdah/plugins/scaffold/template/"
/* Short enough for a tool's name to begin with it. */
#define NAME_PATTERN "^[a-z][a-z0-9_-]{0,29}\\z"

static const char *const files[] = { "README.md",     "meson.build", "plugin.c",
                                     "resources.xml", "test.sh",     "tools/greet.json" };

static gboolean
write_file (const char *name, const char *file, GError **error)
{
  g_autofree char *source = g_strconcat (TEMPLATE_FOLDER, file, ".in", NULL);
  g_autoptr (GBytes) template = g_resource_lookup_data (scaffold_get_resource (), source, 0, error);
  g_autofree char *symbol = g_strdelimit (g_strdup (name), "-", '_');
  g_autofree char *path = g_build_filename (name, file, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GString) text = NULL;

  if (template == NULL)
    return FALSE;
  text = g_string_new (g_bytes_get_data (template, NULL));
  g_string_replace (text, "@NAME@", name, 0);
  g_string_replace (text, "@SYMBOL@", symbol, 0);
  if (g_mkdir_with_parents (folder, 0777) != 0)
    return hw_fail_file (error, _ ("cannot create %s"), folder);
  if (!g_file_set_contents (path, text->str, -1, NULL))
    return hw_fail_file (error, _ ("cannot create %s"), path);
  return TRUE;
}

static gboolean
check_name (HwHost *host, const char *name, GError **error)
{
  const HwInventoryInterface *inventory = hw_host_get_interface (host, HW_INVENTORY_INTERFACE, 1);
  g_autofree char *existing = inventory->dup_plugin_path (host, name);

  if (!g_regex_match_simple (NAME_PATTERN, name, 0, 0))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
                    _ ("a plugin's name is a small letter, then up to 29 of a-z, 0-9, _ and -"));
  if (existing != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
                    _ ("there is already a plugin of that name: %s"), existing);
  return TRUE;
}

static gboolean
create_plugin (HwCommand *command, GError **error)
{
  const char *name = hw_command_get_argument (command, 0);
  g_autofree char *folder = g_canonicalize_filename (name, NULL);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!check_name (hw_plugin_get_host (hw_command_get_plugin (command)), name, error))
    return FALSE;
  if (g_mkdir (name, 0777) != 0) {
    const char *cause = g_strerror (errno);

    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Choose another name, or another folder to work in."),
                    _ ("cannot create %s: %s"), folder, cause);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    if (!write_file (name, files[i], error))
      return FALSE;
  hw_command_remark (command, _ ("Next: cd %s && meson setup build && meson test -C build\n"),
                     name);
  hw_json_set_string (result, "folder", folder);
  hw_command_print (command, result, folder);
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_add_command (plugin, "plugin new", "NAME",
                         _ ("Write a plugin to start from, in a new folder"), NULL, create_plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "scaffold", .summary = "A new plugin to start from",
                  .get_resource = scaffold_get_resource, .init = init)
