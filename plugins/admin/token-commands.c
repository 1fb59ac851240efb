/* `howdah token`. */
#include "admin.h"

#include <howdah/rights.h>

/* Nobody answers for a service's token, so its name has to say what it is for. */
static gboolean
check_service (const char *name, const char *holder, GError **error)
{
  if (holder != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave out --service or --member."),
                    _ ("a service token belongs to no member"));
  if (name == NULL || name[strspn (name, " \t")] == '\0')
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Name it after the service that will use it."),
                    _ ("a service token needs a name"));
  return TRUE;
}

static gboolean
check_rights (const TokenRights *rights, const char *holder, GError **error)
{
  if (rights->service && !check_service (rights->name, holder, error))
    return FALSE;
  /* A member's token may do without a role, and then follows theirs. */
  if (holder != NULL && rights->role == NULL)
    return TRUE;
  return check_role (rights->role, error);
}

/* @member is NULL for a token that belongs to nobody. */
static char *
resolve_project (HwPlugin *plugin, const char *project, const HwJson *member, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);
  g_autofree char *id = rights->resolve_project (host, project, error);
  const HwJson *reach = hw_json_get (member, "projects");

  if (id == NULL)
    return NULL;
  if (reach != NULL && !hw_json_contains (reach, id)) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Give it to them first, with `howdah member set`."),
             _ ("the member has no access to that project"));
    return NULL;
  }
  return g_steal_pointer (&id);
}

static gboolean
create_token (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  const char *project = hw_command_get_option (command, "project");
  const char *holder = hw_command_get_option (command, "member");
  g_autoptr (HwJson) maker = hw_command_describe_caller (command);
  g_autoptr (HwJson) member = NULL, created = NULL;
  g_autofree char *project_id = NULL;
  TokenRights rights = {
    .name = hw_command_get_option (command, "name"),
    .role = hw_command_get_option (command, "role"),
    .scopes = hw_command_get_option (command, "scopes"),
    .read_only = hw_command_get_option (command, "read-only") != NULL,
    .maker_id = hw_json_get_string (maker, "id"),
    .service = hw_command_get_option (command, "service") != NULL,
  };

  if (!check_rights (&rights, holder, error))
    return FALSE;
  if (holder != NULL) {
    member = members_find (plugin, holder, error);
    if (member == NULL)
      return FALSE;
    rights.member_id = hw_json_get_string (member, "id");
    rights.name = rights.name ?: hw_json_get_string (member, "name");
  }
  if (project != NULL) {
    project_id = resolve_project (plugin, project, member, error);
    if (project_id == NULL)
      return FALSE;
    rights.project_id = project_id;
  }
  created = tokens_create (plugin, &rights, error);
  if (created == NULL)
    return FALSE;
  hw_command_print (command, created, hw_json_get_string (created, "token"));
  return TRUE;
}

static gboolean
list_tokens (HwCommand *command, GError **error)
{
  HwPlugin *plugin = hw_command_get_plugin (command);
  HwJson *tokens =
      store_list (plugin, hw_plugin_get_sql (plugin, "list-tokens.sql"), HW_NO_PARAMETERS, error);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (tokens == NULL)
    return FALSE;
  hw_json_set (result, "tokens", tokens);
  hw_command_print_table (command, result, tokens,
                          (const char *[]){ "id", "name", "role", "status", "project_id",
                                            "read_only", "scopes", "member", "made_by", "service",
                                            NULL });
  return TRUE;
}

static gboolean
revoke_token (HwCommand *command, GError **error)
{
  const char *id = hw_command_get_argument (command, 0);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!tokens_revoke (hw_command_get_plugin (command), id, error))
    return FALSE;
  hw_json_set_string (result, "id", id);
  hw_json_set_string (result, "status", "revoked");
  hw_command_print (command, result, NULL);
  return TRUE;
}

void
add_token_commands (HwPlugin *plugin)
{
  const HwOption options[] = {
    { "role", "ROLE", _ ("owner, admin, developer or viewer") },
    { "member", "NAME", _ ("Never more than this member may do at the time") },
    { "scopes", "A,B", _ ("Only these scopes, such as rows:read") },
    { "project", "ID", _ ("Only this project, by id or name") },
    { "read-only", NULL, _ ("No tool that writes") },
    { "name", "NAME", _ ("What to call it in lists") },
    { "service", NULL, _ ("It outlasts the member who makes it; needs --name") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (plugin, "token create", "",
                         _ ("Make a bearer token, and print it this once"), options, create_token);
  hw_plugin_add_command (plugin, "token list", "", _ ("List the tokens"), NULL, list_tokens);
  hw_plugin_add_command (plugin, "token revoke", "ID", _ ("Revoke a token"), NULL, revoke_token);

  hw_plugin_share_command (plugin, "token create", HW_ROLE_OWNER);
  hw_plugin_share_command (plugin, "token list", HW_ROLE_ADMIN);
  hw_plugin_share_command (plugin, "token revoke", HW_ROLE_OWNER);
}
