/* Members' records. A token or an installation never copies its member's rights: it reads them. */
#include "admin.h"

#include <howdah/rights.h>

#define NAME_PATTERN "^(?!\\s)\\P{C}{1,80}(?<!\\s)\\z"
#define EMAIL_PATTERN "^[^@\\s\\p{C}]{1,64}@[^@\\s\\p{C}]{1,255}\\z"

gboolean
check_role (const char *role, GError **error)
{
  static const char *const roles[] = { "owner", "admin", "developer", "viewer", NULL };

  if (role != NULL && g_strv_contains (roles, role))
    return TRUE;
  return hw_fail (error, HW_CODE_VALIDATION,
                  _ ("A developer can read and write rows; a viewer only reads."),
                  _ ("--role must be owner, admin, developer or viewer"));
}

HwJson *
members_list (HwPlugin *plugin, GError **error)
{
  return store_list (plugin, hw_plugin_get_sql (plugin, "list-members.sql"), HW_PARAMETERS (NULL),
                     error);
}

HwJson *
members_find (HwPlugin *plugin, const char *id_or_name, GError **error)
{
  g_autoptr (HwJson) found = store_list (plugin, hw_plugin_get_sql (plugin, "list-members.sql"),
                                         HW_PARAMETERS (id_or_name), error);

  if (found == NULL)
    return NULL;
  if (hw_json_length (found) == 0) {
    hw_fail (error, "MEMBER_NOT_FOUND",
             _ ("`howdah member list` shows them, and `howdah member add` adds one."),
             _ ("no member has that name or id"));
    return NULL;
  }
  return hw_json_copy (hw_json_at (found, 0));
}

static gboolean
is_email (const char *text)
{
  return g_regex_match_simple (EMAIL_PATTERN, text, 0, 0);
}

static gboolean
check_email (const char *email, GError **error)
{
  if (email == NULL || *email == '\0' || is_email (email))
    return TRUE;
  return hw_fail (error, HW_CODE_VALIDATION, _ ("Write it as name@example.com, or leave it out."),
                  _ ("that is not an email address"));
}

static char *
describe_rights (const HwJson *member)
{
  const HwJson *listed = hw_json_get (member, "projects");
  g_autofree char *projects = listed != NULL ? hw_json_join (listed, ",") : g_strdup ("all");

  return g_strdup_printf ("%s role=%s projects=%s", hw_json_get_string (member, "id"),
                          hw_json_get_string (member, "role"), projects);
}

/* The trail says what the member may do from now on. Returns the member. */
static HwJson *
audit_rights (HwPlugin *plugin, const char *action, const char *id, GError **error)
{
  HwJson *member = members_find (plugin, id, error);
  g_autofree char *subject = member != NULL ? describe_rights (member) : g_strdup (id);

  hw_host_audit (hw_plugin_get_host (plugin),
                 &(HwAuditRecord){ .action = action, .subject = subject });
  return member;
}

HwJson *
members_add (HwPlugin *plugin, const char *name, const MemberRights *rights, GError **error)
{
  g_autofree char *id = hw_random_text ("m", ID_LENGTH);
  const char *email = rights->email == NULL && is_email (name) ? name : rights->email;
  g_autoptr (HwResult) added = NULL;

  if (!g_regex_match_simple (NAME_PATTERN, name, 0, 0)) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
             _ ("a member's name is 1 to 80 characters on one line, with no space around them"));
    return NULL;
  }
  if (!check_email (email, error))
    return NULL;
  added = hw_host_write_store (
      hw_plugin_get_host (plugin), NULL, hw_plugin_get_sql (plugin, "add-member.sql"),
      HW_PARAMETERS (id, name, email, rights->role, rights->projects), error);
  if (added == NULL)
    return NULL;
  if (hw_result_count_affected (added) == 0) {
    hw_fail (error, "MEMBER_NAME_CONFLICT",
             _ ("Choose another name, or change that member with `howdah member set`."),
             _ ("a member of that name exists"));
    return NULL;
  }
  return audit_rights (plugin, "member add", id, error);
}

static void
forget_rights (HwHost *host)
{
  const HwRightsInterface *rights = hw_host_get_interface (host, HW_RIGHTS_INTERFACE, 1);

  rights->forget_cached (host, TRUE);
}

HwJson *
members_change (HwPlugin *plugin, const char *id, const MemberRights *rights, GError **error)
{
  g_autoptr (HwResult) changed = NULL;

  if (!check_email (rights->email, error))
    return NULL;
  changed = hw_host_write_store (hw_plugin_get_host (plugin), NULL,
                                 hw_plugin_get_sql (plugin, "change-member.sql"),
                                 HW_PARAMETERS (id, rights->email, rights->role, rights->projects,
                                                rights->all_projects ? "t" : "f"),
                                 error);
  /* Also after a failure, which may be a commit whose answer was lost. */
  forget_rights (hw_plugin_get_host (plugin));
  if (changed == NULL)
    return NULL;
  return audit_rights (plugin, "member set", id, error);
}

gboolean
members_remove (HwPlugin *plugin, const char *id, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  g_autoptr (HwResult) removed = hw_host_write_store (
      host, NULL,
      "UPDATE howdah.members SET removed_at = coalesce (removed_at, now ()) WHERE id = $1",
      HW_PARAMETERS (id), error);

  forget_rights (host);
  if (removed == NULL)
    return FALSE;
  hw_host_audit (host, &(HwAuditRecord){ .action = "member remove", .subject = id });
  return TRUE;
}
