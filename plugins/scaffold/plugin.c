/* `howdah plugin new`, which writes a plugin to start from, and `howdah plugin check`. */
#include "scaffold-resources.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <howdah/howdah.h>
#include <howdah/inventory.h>
#include <howdah/sql-plugin.h>

#define RESOURCE_ROOT "/org/howdah/plugins/scaffold"
/* Short enough for a tool's name to begin with it. */
#define NAME_PATTERN "^[a-z][a-z0-9_-]{0,29}\\z"

typedef struct {
  const char *folder;
  const char *files[7];
} Template;

static const Template c_template = {
  "template",
  { "README.md", "meson.build", "plugin.c", "resources.xml", "test.sh", "tools/greet.json", NULL },
};
static const Template sql_template = {
  "sql-template",
  { "README.md", "add_note.sql", "find.sql", "manifest.conf", NULL },
};

static gboolean
write_file (const char *name, const char *template_folder, const char *file, GError **error)
{
  g_autofree char *source = g_strdup_printf (RESOURCE_ROOT "/%s/%s.in", template_folder, file);
  g_autoptr (GBytes) template = g_resource_lookup_data (scaffold_get_resource (), source, 0, error);
  g_autofree char *symbol = g_strdelimit (g_strdup (name), "-", '_');
  /* Such a file names its tool, and no two plugins may have a tool of one name. */
  g_autofree char *path = g_str_has_suffix (file, ".sql")
                              ? g_strdup_printf ("%s/%s_%s", name, symbol, file)
                              : g_build_filename (name, file, NULL);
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
  gboolean in_sql = hw_command_get_option (command, "sql") != NULL;
  const Template *template = in_sql ? &sql_template : &c_template;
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
  for (const char *const *file = template->files; *file != NULL; file++)
    if (!write_file (name, template->folder, *file, error))
      return FALSE;
  if (in_sql)
    hw_command_remark (
        command, _ ("Next: export HOWDAH_PLUGIN_PATH=\"$PWD\", and read %s/README.md\n"), name);
  else
    hw_command_remark (command, _ ("Next: cd %s && meson setup build && meson test -C build\n"),
                       name);
  hw_json_set_string (result, "folder", folder);
  hw_command_print (command, result, folder);
  return TRUE;
}

static HwProject *
find_project (HwCommand *command, GError **error)
{
  g_autofree char *given = hw_command_dup_project (command, error);
  g_autofree char *id = NULL;

  if (given == NULL)
    return NULL;
  id = hw_command_resolve_project (command, given, error);
  if (id == NULL)
    return NULL;
  return hw_host_find_project (hw_plugin_get_host (hw_command_get_plugin (command)), id,
                               hw_command_get_cancellable (command), error);
}

/* Sets *project, which must outlive the connection, unless the command gives a URL. */
static HwConnection *
connect_database (HwCommand *command, HwProject **project, GError **error)
{
  GCancellable *cancellable = hw_command_get_cancellable (command);
  const char *url;

  if (hw_command_get_option (command, "database-url-env") == NULL) {
    *project = find_project (command, error);
    return *project != NULL ? hw_project_connect (*project, cancellable, error) : NULL;
  }
  if (hw_command_get_option (command, "project") != NULL) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one of them out."),
             _ ("--project and --database-url-env each choose the project"));
    return NULL;
  }
  url = hw_command_get_secret (command, "database-url-env", error);
  return url != NULL ? hw_connection_open (url, cancellable, error) : NULL;
}

/* A folder can be right in itself, and yet not be the one that has its name. */
static void
remark_unless_served (HwCommand *command, const char *given)
{
  HwHost *host = hw_plugin_get_host (hw_command_get_plugin (command));
  const HwInventoryInterface *inventory = hw_host_get_interface (host, HW_INVENTORY_INTERFACE, 1);
  g_autofree char *folder = g_canonicalize_filename (given, NULL);
  g_autofree char *name = g_path_get_basename (folder), *parent = g_path_get_dirname (folder);
  g_autofree char *served = inventory->dup_plugin_path (host, name);
  g_autofree char *prefix = g_strconcat (folder, "/", NULL);

  if (served == NULL)
    hw_command_remark (command,
                       _ ("It is not served: for that, %s must be on HOWDAH_PLUGIN_PATH, and the "
                          "folder's name of a-z, 0-9, _ and -.\n"),
                       parent);
  else if (!g_str_has_prefix (served, prefix))
    hw_command_remark (command, _ ("The plugin that is served by the name %s is %s.\n"), name,
                       served);
}

static gboolean
check_plugin (HwCommand *command, GError **error)
{
  static const char *const columns[] = { "tool", "effect", "statements", "unchecked", NULL };
  const char *folder = hw_command_get_argument (command, 0);
  g_autoptr (HwProject) project = NULL;
  g_autoptr (HwConnection) connection = connect_database (command, &project, error);
  g_autoptr (HwJson) result = hw_json_new_object ();
  HwJson *tools;

  if (connection == NULL)
    return FALSE;
  tools = hw_sql_plugin_check (folder, connection, error);
  if (tools == NULL)
    return FALSE;
  hw_json_set (result, "tools", tools);
  hw_command_print_table (command, result, tools, columns);
  remark_unless_served (command, folder);
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  const HwOption new_options[] = {
    { "sql", NULL, _ ("Write it in SQL files, which need no compiler") },
    { NULL, NULL, NULL },
  };
  const HwOption check_options[] = {
    { "project", "ID", _ ("The project, by id or name") },
    { "database-url-env", "VAR", _ ("Use the database whose URL is in this variable") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (plugin, "plugin new", "NAME",
                         _ ("Write a plugin to start from, in a new folder"), new_options,
                         create_plugin);
  hw_plugin_add_command (plugin, "plugin check", "FOLDER",
                         _ ("Check a plugin's SQL files against a database, and run none"),
                         check_options, check_plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "scaffold", .summary = "A new plugin to start from",
                  .get_resource = scaffold_get_resource, .init = init)
