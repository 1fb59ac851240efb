/* `howdah member`. */
#include "admin.h"

#include <howdah/rights.h>

static void
clear_rights (MemberRights *rights)
{
  g_free (rights->projects);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MemberRights, clear_rights)

/* Only commas separate, since a project's name may hold spaces. */
static char *
resolve_projects (HwPlugin *plugin, const char *list, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_auto (GStrv) names = g_strsplit (list, ",", -1);
  g_autoptr (HwJson) ids = hw_json_new_array ();

  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *id = rights->resolve_project (host, g_strstrip (*name), error);

    if (id == NULL) {
      g_prefix_error (error, "\"%s\": ", *name);
      return NULL;
    }
    if (!hw_json_contains (ids, id))
      hw_json_append_string (ids, id);
  }
  return hw_json_join (ids, " ");
}

static gboolean
read_rights (HwCommand *command, MemberRights *rights, GError **error)
{
  const char *list = hw_command_get_option (command, "projects");

  rights->email = hw_command_get_option (command, "email");
  rights->role = hw_command_get_option (command, "role");
  rights->all_projects = hw_command_get_option (command, "all-projects") != NULL;
  if (list != NULL && rights->all_projects)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one of them out."),
                    _ ("--projects and --all-projects each choose the projects"));
  if (rights->role != NULL && !check_role (rights->role, error))
    return FALSE;
  if (list == NULL)
    return TRUE;
  rights->projects = resolve_projects (hw_command_get_plugin (command), list, error);
  return rights->projects != NULL;
}

static gboolean
add_member (HwCommand *command, GError **error)
{
  g_auto (MemberRights) rights = { 0 };
  g_autoptr (HwJson) member = NULL;

  if (!read_rights (command, &rights, error))
    return FALSE;
  if (!check_role (rights.role, error))
    return FALSE;
  member = members_add (hw_command_get_plugin (command), hw_command_get_argument (command, 0),
                        &rights, error);
  if (member == NULL)
    return FALSE;
  hw_command_print (command, member, hw_json_get_string (member, "id"));
  return TRUE;
}

static gboolean
list_members (HwCommand *command, GError **error)
{
  HwJson *members = members_list (hw_command_get_plugin (command), error);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (members == NULL)
    return FALSE;
  hw_json_set (result, "members", members);
  hw_command_print_table (
      command, result, members,
      (const char *[]){ "id", "name", "role", "email", "all_projects", "projects", NULL });
  return TRUE;
}

static gboolean
change_member (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  g_autoptr (HwJson) before = members_find (plugin, hw_command_get_argument (command, 0), error);
  g_auto (MemberRights) rights = { 0 };
  g_autoptr (HwJson) member = NULL;

  if (before == NULL)
    return FALSE;
  if (!read_rights (command, &rights, error))
    return FALSE;
  if (rights.email == NULL && rights.role == NULL && rights.projects == NULL
      && !rights.all_projects)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Give --role, --projects, --all-projects or --email."),
                    _ ("there is nothing to change"));
  member = members_change (plugin, hw_json_get_string (before, "id"), &rights, error);
  if (member == NULL)
    return FALSE;
  hw_command_print (command, member, NULL);
  return TRUE;
}

static gboolean
remove_member (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  g_autoptr (HwJson) member = members_find (plugin, hw_command_get_argument (command, 0), error);

  if (member == NULL)
    return FALSE;
  if (!members_remove (plugin, hw_json_get_string (member, "id"), error))
    return FALSE;
  hw_json_set_string (member, "status", "removed");
  hw_command_print (command, member, NULL);
  return TRUE;
}

void
add_member_commands (HwPlugin *plugin)
{
  const HwOption options[] = {
    { "role", "ROLE", _ ("owner, admin, developer or viewer") },
    { "projects", "A,B", _ ("Only these projects, by id or name") },
    { "all-projects", NULL, _ ("Every project, now and later; a new member's default") },
    { "email", "ADDRESS", _ ("What whoami reports; nothing is sent to it") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (plugin, "member add", "NAME",
                         _ ("Add a person who may sign in and hold tokens"), options, add_member);
  hw_plugin_add_command (plugin, "member list", "", _ ("List the members"), NULL, list_members);
  hw_plugin_add_command (plugin, "member set", "NAME", _ ("Change a member's role or projects"),
                         options, change_member);
  hw_plugin_add_command (plugin, "member remove", "NAME",
                         _ ("Remove a member, with their tokens and installations"), NULL,
                         remove_member);

  /* Whatever can give someone a role is the owner's. */
  hw_plugin_share_command (plugin, "member add", HW_ROLE_OWNER);
  hw_plugin_share_command (plugin, "member list", HW_ROLE_ADMIN);
  hw_plugin_share_command (plugin, "member set", HW_ROLE_OWNER);
  hw_plugin_share_command (plugin, "member remove", HW_ROLE_OWNER);
}
