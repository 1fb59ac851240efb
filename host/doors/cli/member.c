/* `howdah member`. */
#include "doors/cli/cli.h"
#include "store/directory.h"
#include "store/members.h"
#include "store/projects.h"
#include "store/store.h"

gboolean
hw_check_role_option (const char *role, GError **error)
{
  HwRole parsed;

  return hw_role_parse (role, &parsed)
         || hw_fail (error, HW_CODE_VALIDATION,
                     _ ("A developer can read and write rows; a viewer only reads."),
                     _ ("--role must be owner, admin, developer or viewer"));
}

/* Only commas separate, since a project's name may hold spaces. */
static char *
resolve_projects (HwServer *server, const char *list, GError **error)
{
  g_auto (GStrv) names = g_strsplit (list, ",", -1);
  g_autoptr (HwJson) ids = hw_json_new_array ();

  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *id = hw_projects_resolve (server, g_strstrip (*name), error);

    if (id == NULL) {
      g_prefix_error (error, "\"%s\": ", *name);
      return NULL;
    }
    if (!hw_json_contains (ids, id))
      hw_json_append_string (ids, id);
  }
  return hw_store_join (ids);
}

/* *projects is what rights->projects points to. */
static gboolean
read_rights (HwCommand *command, HwMemberRights *rights, char **projects, GError **error)
{
  const char *list = hw_command_get_option (command, "projects");

  *rights = (HwMemberRights){
    .email = hw_command_get_option (command, "email"),
    .role = hw_command_get_option (command, "role"),
    .all_projects = hw_command_get_option (command, "all-projects") != NULL,
  };
  if (list != NULL && rights->all_projects)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one of them out."),
                    _ ("--projects and --all-projects each choose the projects"));
  if (rights->role != NULL && !hw_check_role_option (rights->role, error))
    return FALSE;
  return list == NULL
         || (rights->projects = *projects =
                 resolve_projects (HW_RUN (command)->server, list, error))
                != NULL;
}

static gboolean
add (HwCommand *command, GError **error)
{
  g_autofree char *projects = NULL;
  g_autoptr (HwJson) member = NULL;
  HwMemberRights rights;

  if (!read_rights (command, &rights, &projects, error)
      || !hw_check_role_option (rights.role, error)
      || (member = hw_members_add (HW_RUN (command)->server, hw_command_get_argument (command, 0),
                                   &rights, error))
             == NULL)
    return FALSE;
  hw_command_print (command, member, hw_json_get_string (member, "id"));
  return TRUE;
}

static gboolean
list (HwCommand *command, GError **error)
{
  HwJson *members = hw_members_list (HW_RUN (command)->server, error);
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
set (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  g_autoptr (HwJson) before = hw_members_find (server, hw_command_get_argument (command, 0), error);
  g_autoptr (HwJson) member = NULL;
  g_autofree char *projects = NULL;
  HwMemberRights rights;

  if (before == NULL || !read_rights (command, &rights, &projects, error))
    return FALSE;
  if (rights.email == NULL && rights.role == NULL && projects == NULL && !rights.all_projects)
    return hw_fail (error, HW_CODE_VALIDATION,
                    _ ("Give --role, --projects, --all-projects or --email."),
                    _ ("there is nothing to change"));
  if ((member = hw_members_change (server, hw_json_get_string (before, "id"), &rights, error))
      == NULL)
    return FALSE;
  hw_directory_outwait_caches ();
  hw_command_print (command, member, NULL);
  return TRUE;
}

static gboolean
remove_member (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  g_autoptr (HwJson) member = hw_members_find (server, hw_command_get_argument (command, 0), error);

  if (member == NULL || !hw_members_remove (server, hw_json_get_string (member, "id"), error))
    return FALSE;
  hw_directory_outwait_caches ();
  hw_json_set_string (member, "status", "removed");
  hw_command_print (command, member, NULL);
  return TRUE;
}

static const HwOption rights_options[] = {
  { "role", "ROLE", N_ ("owner, admin, developer or viewer") },
  { "projects", "A,B", N_ ("Only these projects, by id or name") },
  { "all-projects", NULL, N_ ("Every project, now and later; a new member's default") },
  { "email", "ADDRESS", N_ ("What whoami reports; nothing is sent to it") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_member_commands[] = {
  { "member add", "NAME", N_ ("Add a person who may sign in and hold tokens"), rights_options,
    add },
  { "member list", "", N_ ("List the members"), NULL, list },
  { "member set", "NAME", N_ ("Change a member's role or projects"), rights_options, set },
  { "member remove", "NAME", N_ ("Remove a member, with their tokens and installations"), NULL,
    remove_member },
  { 0 },
};
