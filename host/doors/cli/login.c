/* `howdah login` and `howdah logout`. */
#include "doors/cli/cli.h"
#include "doors/http/presence.h"
#include "oauth/sessions.h"
#include "store/members.h"

#define FIRST_MEMBER "owner"

/* The local user is the owner, so with no name that is who is meant. */
static HwJson *
choose_member (HwCommand *command, gboolean may_add, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *name = hw_command_get_argument (command, 0);
  g_autoptr (HwJson) members = name == NULL ? hw_members_list (server, error) : NULL;
  const HwJson *owner = NULL;
  guint owners = 0;

  if (members == NULL)
    return name != NULL ? hw_members_find (server, name, error) : NULL;
  if (hw_json_length (members) == 0 && may_add)
    return hw_members_add (server, FIRST_MEMBER, &(HwMemberRights){ .role = "owner" }, error);
  for (guint i = 0; i < hw_json_length (members); i++)
    if (hw_json_has_string (hw_json_at (members, i), "role", "owner")) {
      owner = hw_json_at (members, i);
      owners++;
    }
  if (owners == 1)
    return hw_json_copy (owner);
  hw_fail (error, HW_CODE_VALIDATION, _ ("Name the member; `howdah member list` shows them."),
           owners == 0 ? _ ("no member is an owner") : _ ("several members are owners"));
  return NULL;
}

static gboolean
log_in (HwCommand *command, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  g_autofree char *base = hw_presence_dup_client_base (server, error);
  g_autoptr (HwJson) member = NULL, link = NULL;

  if (base == NULL)
    return FALSE;
  member = choose_member (command, TRUE, error);
  if (member == NULL)
    return FALSE;
  link = hw_sessions_make_link (server, base, hw_json_get_string (member, "id"),
                                HW_RUN (command)->view->caller->id, error);
  if (link == NULL)
    return FALSE;
  hw_run_remark (
      command, _ ("Open this link within %d minutes to sign in as %s (%s). It works once.\n"),
      HW_LINK_MINUTES, hw_json_get_string (member, "name"), hw_json_get_string (member, "role"));
  hw_json_set (link, "member", g_steal_pointer (&member));
  hw_command_print (command, link, hw_json_get_string (link, "url"));
  return TRUE;
}

static gboolean
log_out (HwCommand *command, GError **error)
{
  g_autoptr (HwJson) member = choose_member (command, FALSE, error);

  if (member == NULL
      || !hw_sessions_end_all (HW_RUN (command)->server, hw_json_get_string (member, "id"), error))
    return FALSE;
  hw_command_print (command, member, NULL);
  return TRUE;
}

const HwCommandEntry hw_login_commands[] = {
  { "login", "[MEMBER]", N_ ("Print a one-time link that signs a browser in"), NULL, log_in },
  { "logout", "[MEMBER]", N_ ("Sign a member out of every browser"), NULL, log_out },
  { 0 },
};
