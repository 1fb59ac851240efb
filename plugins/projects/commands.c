/* `howdah project`. Each command only calls the plugin's tools. */
#include "projects.h"

#include <glib/gi18n-lib.h>

static gboolean
make_project (HwCommand *command, const char *tool, const char *key, const char *value,
              GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_new_object ();
  g_autoptr (HwJson) result = NULL;
  const HwJson *project;

  hw_json_set_string (arguments, "name", hw_command_get_argument (command, 0));
  hw_json_set_string (arguments, key, value);
  result = hw_command_call (command, tool, NULL, arguments, HW_CONFIRM_IMPLIED, error);
  if (result == NULL)
    return FALSE;
  project = hw_json_get (result, "project");
  if (hw_json_has_string (project, "status", "failed")) {
    hw_fail (error, "PROJECT_PROVISIONING_FAILED", NULL,
             _ ("the project's database could not be made: %s"),
             hw_json_get_string (project, "status_reason"));
    hw_error_set_hint (
        error,
        _ ("Mend the cause, then run `howdah call retry_project_provisioning --project %s --yes`."),
        hw_json_get_string (project, "id"));
    return FALSE;
  }
  hw_command_print (command, result, hw_json_get_string (project, "id"));
  return TRUE;
}

static gboolean
create_project (HwCommand *command, GError **error)
{
  return make_project (command, "create_standard_project", "region",
                       hw_command_get_option (command, "profile"), error);
}

static gboolean
attach_project (HwCommand *command, GError **error)
{
  const char *url = hw_command_get_secret (command, "url-env", error);

  if (url == NULL)
    return FALSE;
  return make_project (command, "attach_project", "url", url, error);
}

static gboolean
list_projects (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) arguments = hw_json_new_object ();
  g_autoptr (HwJson) all = hw_json_new_object ();
  HwJson *projects = hw_json_set_array (all, "projects");

  for (gboolean more = TRUE; more;) {
    g_autoptr (HwJson) page =
        hw_command_call (command, "list_projects", NULL, arguments, HW_CONFIRM_ASK, error);
    const HwJson *items = hw_json_get (page, "projects");

    if (page == NULL)
      return FALSE;
    for (guint i = 0; i < hw_json_length (items); i++)
      hw_json_append (projects, hw_json_copy (hw_json_at (items, i)));
    more = hw_json_get_boolean (page, "has_more");
    hw_json_set_string (arguments, "cursor", hw_json_get_string (page, "next_cursor"));
    hw_json_set_boolean (all, "has_more", more);
    hw_json_set_string (all, "request_id", hw_json_get_string (page, "request_id"));
  }
  hw_command_print_table (
      command, all, projects,
      (const char *[]){ "id", "status", "project_mode", "region", "name", NULL });
  return TRUE;
}

static gboolean
call_action (HwCommand *command, const char *action, HwConfirm confirm, GError **error)
{
  g_autoptr (HwJson) result =
      hw_command_call (command, action, hw_command_get_argument (command, 0), NULL, confirm, error);
  const HwJson *left = hw_json_get (result, "left_on_source");

  if (result == NULL)
    return FALSE;
  if (left != NULL)
    hw_command_remark (command, "%s\n%s\n", hw_json_get_string (left, "message"),
                       hw_json_get_string (left, "fix"));
  hw_command_print (command, result, hw_json_get_string (result, "url"));
  return TRUE;
}

static gboolean
print_url (HwCommand *command, GError **error)
{
  return call_action (command, "get_project_url", HW_CONFIRM_IMPLIED, error);
}

static gboolean
pause_project (HwCommand *command, GError **error)
{
  return call_action (command, "pause_project", HW_CONFIRM_IMPLIED, error);
}

static gboolean
restore_project (HwCommand *command, GError **error)
{
  return call_action (command, "restore_project", HW_CONFIRM_IMPLIED, error);
}

static gboolean
delete_project (HwCommand *command, GError **error)
{
  return call_action (command, "delete_project", HW_CONFIRM_ASK, error);
}

void
projects_add_commands (HwPlugin *plugin)
{
  const HwOption create_options[] = { { "profile", "NAME", _ ("The server to make it on") },
                                      { 0 } };
  const HwOption attach_options[] = {
    { "url-env", "VAR", _ ("The variable that holds the database's URL") }, { 0 }
  };

  hw_plugin_add_command (plugin, "project create", "NAME",
                         _ ("Make a project with a new database, and print its id"), create_options,
                         create_project);
  hw_plugin_add_command (plugin, "project attach", "NAME",
                         _ ("Make a project of an existing database, and print its id"),
                         attach_options, attach_project);
  hw_plugin_add_command (plugin, "project list", "", _ ("List the projects"), NULL, list_projects);
  hw_plugin_add_command (plugin, "project url", "ID",
                         _ ("Print the database's URL, with its password"), NULL, print_url);
  hw_plugin_add_command (plugin, "project pause", "ID", _ ("Keep tools away from a project's data"),
                         NULL, pause_project);
  hw_plugin_add_command (plugin, "project restore", "ID", _ ("Make a paused project ready again"),
                         NULL, restore_project);
  hw_plugin_add_command (plugin, "project delete", "ID",
                         _ ("Delete a project, and its database unless that was attached"), NULL,
                         delete_project);
}
