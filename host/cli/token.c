/* `howdah token`. */
#include "cli/cli.h"
#include "store/projects.h"
#include "store/store.h"
#include "store/tokens.h"

static gboolean
create (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *scope_list = hw_command_get_option (command, "scopes");
  const char *project = hw_command_get_option (command, "project");
  g_auto (GStrv) scopes = scope_list != NULL ? hw_split_list (scope_list) : NULL;
  g_autofree char *project_id = NULL;
  g_autoptr (HwJson) created = NULL;
  HwTokenRights rights = {
    .name = hw_command_get_option (command, "name"),
    .scopes = (const char *const *) scopes,
    .read_only = hw_command_get_option (command, "read-only") != NULL,
  };

  if (!hw_role_parse (hw_command_get_option (command, "role"), &rights.role))
    return hw_fail (error, HW_CODE_VALIDATION,
                    _("A developer can read and write rows; a viewer only reads."),
                       _("--role must be owner, admin, developer or viewer"));
  if (project != NULL
      && (rights.project_id = project_id = hw_projects_resolve (server, project, error)) == NULL)
    return FALSE;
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
                                            "read_only", "scopes", NULL });
  return TRUE;
}

static gboolean
revoke_token (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!hw_tokens_revoke (HW_RUN (command)->server, hw_command_get_argument (command, 0), error))
    return FALSE;
  hw_json_set_string (result, "id", hw_command_get_argument (command, 0));
  hw_json_set_string (result, "status", "revoked");
  hw_command_print (command, result, NULL);
  return TRUE;
}

static const HwOption create_options[] = {
  { "role", "ROLE", N_("owner, admin, developer or viewer") },
    { "scopes", "A,B", N_("Only these scopes, such as rows:read") },
      { "project", "ID", N_("Only this project, by id or name") },
        { "read-only", NULL, N_("No tool that writes") },
          { "name", "NAME", N_("What to call it in lists") }, { NULL, NULL, NULL },
        };

const HwCommandEntry hw_token_commands[] = {
  { "token create", "",
    N_("Make a bearer token, and print it this once"), create_options, create },
    { "token list", "", N_("List the tokens"), NULL, list },
      { "token revoke", "ID", N_("Revoke a token"), NULL, revoke_token }, { 0 },
    };
