/* `howdah migrations apply` and `howdah migrations list`. They are the operator's, and their files
 * are not held to the bounds of a call, so they use no tool. */
#include "ddl.h"
#include "folder.h"

#include <glib/gi18n-lib.h>

static DdlTarget *
open_target (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  GCancellable *cancellable = hw_command_get_cancellable (command);
  g_autofree char *given = NULL, *id = NULL;
  g_autoptr (HwProject) project = NULL;
  const char *url;

  if (hw_command_get_option (command, "database-url-env") == NULL) {
    given = hw_command_dup_project (command, error);
    id = given != NULL ? hw_command_resolve_project (command, given, error) : NULL;
    project = id != NULL
                  ? hw_host_read_project (hw_plugin_get_host (plugin), id, cancellable, error)
                  : NULL;
    return project != NULL ? ddl_target_open (plugin, project, NULL, cancellable, error) : NULL;
  }
  if (hw_command_get_option (command, "project") != NULL) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one of them out."),
             _ ("--project and --database-url-env each choose the project"));
    return NULL;
  }
  url = hw_command_get_secret (command, "database-url-env", error);
  return url != NULL ? ddl_target_open (plugin, NULL, url, cancellable, error) : NULL;
}

static gboolean
apply (HwCommand *command, GError **error)
{
  const char *folder = hw_command_get_argument (command, 0);
  g_autoptr (GPtrArray) files = ddl_folder_read (command, folder, error);
  g_autoptr (DdlTarget) target = files != NULL ? open_target (command, error) : NULL;

  if (target == NULL)
    return FALSE;
  if (files->len == 0)
    hw_command_remark (command, _ ("%s has no .sql file.\n"), folder);
  return ddl_folder_apply (command, target, files, error);
}

static HwJson *
describe_file (const DdlFile *file)
{
  static const char *const states[] = {
    [DDL_FILE_PENDING] = "pending", [DDL_FILE_INCOMPLETE] = "incomplete",
    [DDL_FILE_APPLIED] = "applied", [DDL_FILE_EDITED] = "edited",
    [DDL_FILE_RENAMED] = "renamed", [DDL_FILE_EMPTY] = "empty",
  };
  HwJson *item = file->entry != NULL ? ddl_entry_describe (file->entry) : hw_json_new_object ();

  if (file->entry == NULL)
    hw_json_set_string (item, "name", file->name);
  hw_json_set_string (item, "state", states[file->state]);
  hw_json_set_string (item, "file", file->path);
  return item;
}

static gboolean
list (HwCommand *command, GError **error)
{
  const char *folder = hw_command_get_argument (command, 0);
  const char *const keys[] = {
    "name", "state", "applied_at", "applied_by", folder != NULL ? "file" : NULL, NULL
  };
  g_autoptr (GPtrArray) files =
      folder != NULL ? ddl_folder_read (command, folder, error) : g_ptr_array_new ();
  g_autoptr (DdlTarget) target = files != NULL ? open_target (command, error) : NULL;
  g_autoptr (GPtrArray) ledger = target != NULL ? ddl_ledger_read (target, error) : NULL;
  g_autoptr (HwJson) result = hw_json_new_object ();
  HwJson *items = hw_json_set_array (result, "migrations");

  if (ledger == NULL)
    return FALSE;
  ddl_folder_compare (files, ledger);
  for (guint i = 0; i < ledger->len; i++)
    if (!ddl_folder_has (files, ledger->pdata[i]))
      hw_json_append (items, ddl_entry_describe (ledger->pdata[i]));
  for (guint i = 0; i < files->len; i++)
    hw_json_append (items, describe_file (files->pdata[i]));
  hw_command_print_table (command, result, items, keys);
  return TRUE;
}

gboolean
ddl_init (HwPlugin *plugin, GError **error)
{
  /* The first is only for `apply`. */
  const HwOption options[] = {
    { "baseline", "NAME", _ ("Record the files up to this one as applied, without running them") },
    { "project", "ID", _ ("The project, by id or name") },
    { "database-url-env", "VAR",
      _ ("Use the database whose URL is in this variable, with no set-up") },
    { NULL, NULL, NULL },
  };
  DdlSettings settings;

  hw_plugin_add_command (plugin, "migrations apply", "DIR",
                         _ ("Run the .sql files of a folder that have not run yet"), options,
                         apply);
  hw_plugin_add_command (plugin, "migrations list", "[DIR]",
                         _ ("List the migrations that have run, and those of a folder"),
                         options + 1, list);
  return ddl_settings_read (plugin, &settings, error);
}
