/* Members' records. A token or an installation never copies its member's rights: it reads them. */
#include "store/members.h"
#include "pipeline/audit.h"
#include "store/directory.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

#define ID_LENGTH 11
#define NAME_PATTERN "^(?!\\s)\\P{C}{1,80}(?<!\\s)\\z"
#define EMAIL_PATTERN "^[^@\\s\\p{C}]{1,64}@[^@\\s\\p{C}]{1,255}\\z"

HwJson *
hw_members_list (HwServer *server, GError **error)
{
  return hw_store_list (server->store, hw_server_sql ("list-members.sql"), HW_PARAMETERS (NULL),
                        error);
}

HwJson *
hw_members_find (HwServer *server, const char *id_or_name, GError **error)
{
  g_autoptr (HwJson) found = hw_store_list (server->store, hw_server_sql ("list-members.sql"),
                                            HW_PARAMETERS (id_or_name), error);

  if (hw_json_length (found) > 0)
    return hw_json_copy (hw_json_at (found, 0));
  if (found != NULL)
    hw_fail (error, "MEMBER_NOT_FOUND",
             _ ("`howdah member list` shows them, and `howdah member add` adds one."),
             _ ("no member has that name or id"));
  return NULL;
}

static gboolean
is_email (const char *text)
{
  return g_regex_match_simple (EMAIL_PATTERN, text, 0, 0);
}

static gboolean
check_email (const char *email, GError **error)
{
  return email == NULL || *email == '\0' || is_email (email)
         || hw_fail (error, HW_CODE_VALIDATION,
                     _ ("Write it as name@example.com, or leave it out."),
                     _ ("that is not an email address"));
}

/* The trail says what the member may do from now on. */
static HwJson *
note_rights (HwServer *server, const char *command, const char *id, GError **error)
{
  HwJson *member = hw_members_find (server, id, error);
  const HwJson *listed = hw_json_get (member, "projects");
  g_autofree char *projects = listed != NULL ? hw_store_join (listed) : g_strdup ("all");
  g_autofree char *subject = member != NULL ? g_strdup_printf ("%s role=%s projects=%s", id,
                                                               hw_json_get_string (member, "role"),
                                                               g_strdelimit (projects, " ", ','))
                                            : NULL;

  hw_audit_note_command (server, command, NULL, subject ?: id);
  return member;
}

HwJson *
hw_members_add (HwServer *server, const char *name, const HwMemberRights *rights, GError **error)
{
  g_autofree char *id = hw_random_text ("m", ID_LENGTH);
  const char *email = rights->email != NULL ? rights->email : is_email (name) ? name : NULL;
  g_autoptr (HwResult) result = NULL;

  if (!g_regex_match_simple (NAME_PATTERN, name, 0, 0)) {
    hw_fail (error, HW_CODE_VALIDATION, _ ("Choose another name."),
             _ ("a member's name is 1 to 80 characters on one line, with no space around them"));
    return NULL;
  }
  if (!check_email (email, error)
      || (result = hw_store_write (
              server->store, NULL,
              "INSERT INTO howdah.members (id, name, email, role, projects) VALUES"
              " ($1, $2, nullif ($3, ''), $4, string_to_array ($5, ' ')) ON CONFLICT DO NOTHING",
              HW_PARAMETERS (id, name, email, rights->role, rights->projects), error))
             == NULL)
    return NULL;
  if (hw_result_count_affected (result) > 0)
    return note_rights (server, "member add", id, error);
  hw_fail (error, "MEMBER_NAME_CONFLICT",
           _ ("Choose another name, or change that member with `howdah member set`."),
           _ ("a member of that name exists"));
  return NULL;
}

HwJson *
hw_members_change (HwServer *server, const char *id, const HwMemberRights *rights, GError **error)
{
  g_autoptr (HwResult) result =
      check_email (rights->email, error)
          ? hw_store_write (server->store, NULL, hw_server_sql ("change-member.sql"),
                            HW_PARAMETERS (id, rights->email, rights->role, rights->projects,
                                           rights->all_projects ? "t" : "f"),
                            error)
          : NULL;

  hw_directory_forget (server->directory);
  return result != NULL ? note_rights (server, "member set", id, error) : NULL;
}

gboolean
hw_members_remove (HwServer *server, const char *id, GError **error)
{
  g_autoptr (HwResult) result =
      hw_store_write (server->store, NULL,
                      "UPDATE howdah.members SET removed_at = coalesce (removed_at, now ())"
                      " WHERE id = $1",
                      HW_PARAMETERS (id), error);

  hw_directory_forget (server->directory);
  if (result != NULL)
    hw_audit_note_command (server, "member remove", NULL, id);
  return result != NULL;
}
