/* `howdah login` and `howdah logout`. */
#include "doors/cli/cli.h"
#include "doors/http/presence.h"
#include "oauth/sessions.h"
#include "pipeline/audit.h"
#include "store/store.h"

#define FIRST_MEMBER "owner"

#define COLUMNS "id, name, email, role, projects IS NULL AS all_projects, projects, created_at"

/* The local user is the owner, so with no name that is who is meant. */
static HwJson *
choose_member (HwCommand *command, gboolean may_add, GError **error)
{
  HwServer *server = HW_RUN (command)->server;
  const char *name = hw_command_get_argument (command, 0);
  g_autofree char *id = hw_random_text ("m", 11);
  g_autofree char *subject = g_strconcat (id, " role=owner projects=all", NULL);
  g_autoptr (HwJson) found = NULL;

  if (name == NULL && may_add) {
    g_autoptr (HwResult) added =
        hw_store_write (server->store, NULL,
                        "INSERT INTO howdah.members (id, name, role) SELECT $1, $2, 'owner' "
                        "WHERE NOT EXISTS (SELECT FROM howdah.members WHERE removed_at IS NULL)",
                        HW_PARAMETERS (id, FIRST_MEMBER), error);

    if (added == NULL)
      return NULL;
    if (hw_result_count_affected (added) > 0)
      hw_audit_note_command (server, "member add", NULL, subject);
  }
  found = hw_store_list (
      server->store,
      "SELECT " COLUMNS " FROM howdah.members WHERE removed_at IS NULL "
      "AND coalesce (id = $1 OR lower (name) = lower ($1), role = 'owner') ORDER BY id = $1 DESC",
      HW_PARAMETERS (name), error);
  if (found == NULL)
    return NULL;
  if (hw_json_length (found) == 1 || (name != NULL && hw_json_length (found) > 0))
    return hw_json_copy (hw_json_at (found, 0));
  if (name != NULL)
    hw_fail (error, "MEMBER_NOT_FOUND",
             _ ("`howdah member list` shows them, and `howdah member add` adds one."),
             _ ("no member has that name or id"));
  else
    hw_fail (error, HW_CODE_VALIDATION, _ ("Name the member; `howdah member list` shows them."),
             hw_json_length (found) == 0 ? _ ("no member is an owner")
                                         : _ ("several members are owners"));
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
  hw_command_remark (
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
