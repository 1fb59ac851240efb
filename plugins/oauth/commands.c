#include "commands.h"
#include "installations.h"
#include "sessions.h"
#include "store.h"

#include <glib/gi18n-lib.h>
#include <howdah/rights.h>

#define MEMBER_ID_LENGTH 11

static const OAuth *
get_oauth (HwCommand *command)
{
  return hw_plugin_get_data (hw_command_get_plugin (command));
}

static char *
dup_caller_id (HwCommand *command)
{
  g_autoptr (HwJson) caller = hw_command_describe_caller (command);

  return g_strdup (hw_json_get_string (caller, "id"));
}

/* So that the first `howdah login` of a home has someone to sign in. */
static gboolean
ensure_first_member (const OAuth *oauth, GError **error)
{
  g_autofree char *id = hw_random_text ("m", MEMBER_ID_LENGTH);
  g_autofree char *subject = g_strconcat (id, " role=owner projects=all", NULL);
  g_autoptr (HwJson) added =
      store_insert (oauth, "add-first-member.sql", HW_PARAMETERS (id), error);

  if (added == NULL)
    return FALSE;
  if (hw_json_length (added) > 0)
    hw_host_audit (oauth->host, &(HwAuditRecord){ .action = "member add", .subject = subject });
  return TRUE;
}

/* The local user is the owner, so with no name that is who is meant. */
static HwJson *
find_member (const OAuth *oauth, const char *name, GError **error)
{
  g_autoptr (HwJson) rows = store_read (oauth, "find-members.sql", HW_PARAMETERS (name), error);
  guint count = hw_json_length (rows);

  if (rows == NULL)
    return NULL;
  if (name != NULL && count == 0) {
    hw_fail (error, "MEMBER_NOT_FOUND",
             _ ("`howdah member list` shows them, and `howdah member add` adds one."),
             _ ("no member has that name or id"));
    return NULL;
  }
  if (name == NULL && count != 1) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Name the member; `howdah member list` shows them."),
             count == 0 ? _ ("no member is an owner") : _ ("several members are owners"));
    return NULL;
  }
  return hw_json_copy (hw_json_at (rows, 0));
}

static gboolean
log_in (HwCommand *command, GError **error)
{
  const OAuth *oauth = get_oauth (command);
  const char *name = hw_command_get_argument (command, 0);
  g_autofree char *caller_id = dup_caller_id (command);
  g_autofree char *base = hw_host_dup_url (oauth->host, error);
  g_autoptr (HwJson) member = NULL;
  g_autoptr (HwJson) link = NULL;

  if (base == NULL)
    return FALSE;
  if (name == NULL && !ensure_first_member (oauth, error))
    return FALSE;
  member = find_member (oauth, name, error);
  if (member == NULL)
    return FALSE;
  link = sessions_make_link (oauth, base, hw_json_get_string (member, "id"), caller_id, error);
  if (link == NULL)
    return FALSE;
  hw_command_remark (
      command, _ ("Open this link within %d minutes to sign in as %s (%s). It works once.\n"),
      LINK_MINUTES, hw_json_get_string (member, "name"), hw_json_get_string (member, "role"));
  hw_json_set (link, "member", g_steal_pointer (&member));
  hw_command_print (command, link, hw_json_get_string (link, "url"));
  return TRUE;
}

static gboolean
log_out (HwCommand *command, GError **error)
{
  const OAuth *oauth = get_oauth (command);
  g_autoptr (HwJson) member = find_member (oauth, hw_command_get_argument (command, 0), error);

  if (member == NULL)
    return FALSE;
  if (!sessions_end_all (oauth, hw_json_get_string (member, "id"), error))
    return FALSE;
  hw_command_print (command, member, NULL);
  return TRUE;
}

static gboolean
list_installations (HwCommand *command, GError **error)
{
  HwJson *installations =
      store_read (get_oauth (command), "list-installations.sql", HW_NO_PARAMETERS, error);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (installations == NULL)
    return FALSE;
  hw_json_set (result, "installations", installations);
  hw_command_print_table (command, result, installations,
                          (const char *[]){ "id", "client", "member", "status", "read_only",
                                            "all_projects", "projects", "features", NULL });
  return TRUE;
}

static gboolean
revoke_installation (HwCommand *command, GError **error)
{
  const OAuth *oauth = get_oauth (command);
  const HwRightsInterface *rights = hw_host_get_interface (oauth->host, HW_RIGHTS_INTERFACE, 1);
  const char *id = hw_command_get_argument (command, 0);
  g_autofree char *caller_id = dup_caller_id (command);
  g_autoptr (HwJson) result = hw_json_new_object ();

  if (!installation_revoke (oauth, id, caller_id, NULL, error))
    return FALSE;
  rights->forget_cached (oauth->host, TRUE);
  hw_json_set_string (result, "id", id);
  hw_json_set_string (result, "status", "revoked");
  hw_command_print (command, result, NULL);
  return TRUE;
}

/* A link gives someone a role, so it is the owner's to make. */
static const struct {
  const char *name;
  const char *arguments;
  const char *summary;
  HwCommandFunc func;
  HwRole role;
} commands[] = {
  { "login", "[MEMBER]", N_ ("Print a one-time link that signs a browser in"), log_in,
    HW_ROLE_OWNER },
  { "logout", "[MEMBER]", N_ ("Sign a member out of every browser"), log_out, HW_ROLE_OWNER },
  { "installation list", "", N_ ("List what members have allowed OAuth clients"),
    list_installations, HW_ROLE_ADMIN },
  { "installation revoke", "ID", N_ ("Revoke an installation"), revoke_installation,
    HW_ROLE_ADMIN },
};

void
add_commands (HwPlugin *plugin)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    hw_plugin_add_command (plugin, commands[i].name, commands[i].arguments, _ (commands[i].summary),
                           NULL, commands[i].func);
    hw_plugin_share_command (plugin, commands[i].name, commands[i].role);
  }
}
