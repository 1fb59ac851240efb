/* `howdah token`. */
#include "doors/cli/cli.h"
#include "store/directory.h"
#include "store/members.h"
#include "store/projects.h"
#include "store/store.h"
#include "store/tokens.h"

static gboolean
check_reach (const HwJson *member, const char *project_id, GError **error)
{
  const HwJson *projects = hw_json_get (member, "projects");

  return projects == NULL || hw_json_contains (projects, project_id)
         || hw_fail (error, HW_CODE_VALIDATION,
                     _ ("Give it to them first, with `howdah member set`."),
                     _ ("the member has no access to that project"));
}

/* Nobody answers for a service's token, so its name has to say what it is for. */
static gboolean
check_service (const HwTokenRights *rights, const char *holder, GError **error)
{
  if (!rights->service)
    return TRUE;
  if (holder != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave out --service or --member."),
                    _ ("a service token belongs to no member"));
  if (rights->name == NULL || rights->name[strspn (rights->name, " \t")] == '\0')
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Name it after the service that will use it."),
                    _ ("a service token needs a name"));
  return TRUE;
}

static gboolean
create (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *scope_list = hw_command_get_option (command, "scopes");
  const char *project = hw_command_get_option (command, "project");
  const char *holder = hw_command_get_option (command, "member");
  g_auto (GStrv) scopes = scope_list != NULL ? hw_split_list (scope_list) : NULL;
  g_autofree char *project_id = NULL;
  g_autoptr (HwJson) member = NULL, created = NULL;
  HwTokenRights rights = {
    .name = hw_command_get_option (command, "name"),
    .role = hw_command_get_option (command, "role"),
    .scopes = (const char *const *) scopes,
    .read_only = hw_command_get_option (command, "read-only") != NULL,
    .maker_id = HW_RUN (command)->view->caller->member_id,
    .service = hw_command_get_option (command, "service") != NULL,
  };

  if (!check_service (&rights, holder, error))
    return FALSE;
  if (((holder == NULL || rights.role != NULL) && !hw_check_role_option (rights.role, error))
      || (holder != NULL && (member = hw_members_find (server, holder, error)) == NULL))
    return FALSE;
  if (project != NULL
      && ((project_id = hw_projects_resolve (server, project, error)) == NULL
          || !check_reach (member, project_id, error)))
    return FALSE;
  rights.project_id = project_id;
  rights.member_id = hw_json_get_string (member, "id");
  rights.name = rights.name ?: hw_json_get_string (member, "name");
  if ((created = hw_tokens_create (server, &rights, error)) == NULL)
    return FALSE;
  hw_command_print (command, created, hw_json_get_string (created, "token"));
  return TRUE;
}

static gboolean
list (HwCommand *command, GError **error)
{
  HwJson *tokens = hw_store_list (HW_RUN (command)->server->store,
                                  hw_server_sql ("list-tokens.sql"), HW_NO_PARAMETERS, error);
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
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!hw_tokens_revoke (HW_RUN (command)->server, hw_command_get_argument (command, 0), error))
    return FALSE;
  hw_directory_outwait_caches ();
  hw_json_set_string (result, "id", hw_command_get_argument (command, 0));
  hw_json_set_string (result, "status", "revoked");
  hw_command_print (command, result, NULL);
  return TRUE;
}

static const HwOption create_options[] = {
  { "role", "ROLE", N_ ("owner, admin, developer or viewer") },
  { "member", "NAME", N_ ("Never more than this member may do at the time") },
  { "scopes", "A,B", N_ ("Only these scopes, such as rows:read") },
  { "project", "ID", N_ ("Only this project, by id or name") },
  { "read-only", NULL, N_ ("No tool that writes") },
  { "name", "NAME", N_ ("What to call it in lists") },
  { "service", NULL, N_ ("It outlasts the member who makes it; needs --name") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_token_commands[] = {
  { "token create", "", N_ ("Make a bearer token, and print it this once"), create_options,
    create },
  { "token list", "", N_ ("List the tokens"), NULL, list },
  { "token revoke", "ID", N_ ("Revoke a token"), NULL, revoke_token },
  { 0 },
};
