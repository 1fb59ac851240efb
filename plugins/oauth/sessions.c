/* Sessions are read from the store on every page, so a change to a member holds at once. */
#include "sessions.h"
#include "store.h"

#define SECRET_LENGTH 52

void
member_free (Member *member)
{
  g_free (member->id);
  g_free (member->name);
  g_free (member->role);
  g_free (member->form_token);
  g_free (member);
}

static Member *
member_new (const HwJson *row, const char *secret)
{
  g_autofree char *seed = g_strconcat ("form ", secret, NULL);
  Member *member = g_new (Member, 1);

  member->id = g_strdup (hw_json_get_string (row, "id"));
  member->name = g_strdup (hw_json_get_string (row, "name"));
  member->role = g_strdup (hw_json_get_string (row, "role"));
  member->form_token = hw_hash_text (seed);
  return member;
}

HwJson *
member_to_json (const Member *member)
{
  HwJson *values = hw_json_new_object ();

  hw_json_set_string (values, "name", member->name);
  hw_json_set_string (values, "role", member->role);
  hw_json_set_string (values, "form_token", member->form_token);
  return values;
}

HwJson *
sessions_make_link (const OAuth *oauth, const char *base, const char *member_id,
                    const char *maker_id, GError **error)
{
  g_autofree char *secret = hw_random_text ("", SECRET_LENGTH);
  g_autofree char *hash = hw_hash_text (secret);
  g_autofree char *url = g_strconcat (base, SIGN_IN_PATH "?code=", secret, NULL);
  g_autoptr (HwJson) rows =
      store_insert (oauth, "add-sign-in-link.sql",
                    HW_PARAMETERS (hash, member_id, G_STRINGIFY (LINK_MINUTES), maker_id), error);
  HwJson *link;

  if (rows == NULL)
    return NULL;
  hw_host_audit (oauth->host, &(HwAuditRecord){ .action = "login", .subject = member_id });
  link = hw_json_copy (hw_json_at (rows, 0));
  hw_json_set_string (link, "url", url);
  return link;
}

gboolean
sessions_find (const OAuth *oauth, SecretKind kind, const char *secret, Member **member,
               GError **error)
{
  g_autofree char *hash = NULL;
  g_autoptr (HwJson) rows = NULL;

  *member = NULL;
  if (secret == NULL)
    return TRUE;
  hash = hw_hash_text (secret);
  rows = store_read (oauth, "find-sign-in.sql",
                     HW_PARAMETERS (hash, kind == SECRET_LINK ? "link" : "session"), error);
  if (rows == NULL)
    return FALSE;
  if (hw_json_length (rows) > 0)
    *member = member_new (hw_json_at (rows, 0), secret);
  return TRUE;
}

gboolean
sessions_open (const OAuth *oauth, const char *link, char **session, GError **error)
{
  g_autofree char *secret = hw_random_text ("", SECRET_LENGTH);
  g_autofree char *link_hash = hw_hash_text (link);
  g_autofree char *hash = hw_hash_text (secret);
  g_autoptr (HwJson) rows =
      store_change (oauth, "open-session.sql",
                    HW_PARAMETERS (link_hash, hash, G_STRINGIFY (SESSION_SECONDS)), error);
  const char *member_id = hw_json_get_string (hw_json_at (rows, 0), "member_id");

  *session = NULL;
  if (rows == NULL)
    return FALSE;
  if (member_id == NULL)
    return TRUE;
  hw_host_audit (oauth->host, &(HwAuditRecord){ .action = "sign in", .caller = member_id });
  *session = g_steal_pointer (&secret);
  return TRUE;
}

gboolean
sessions_end (const OAuth *oauth, const char *session, GError **error)
{
  g_autofree char *hash = hw_hash_text (session);
  g_autoptr (HwJson) rows = store_change (oauth, "end-session.sql", HW_PARAMETERS (hash), error);
  const char *member_id = hw_json_get_string (hw_json_at (rows, 0), "member_id");

  if (rows == NULL)
    return FALSE;
  if (member_id != NULL)
    hw_host_audit (oauth->host, &(HwAuditRecord){ .action = "sign out", .caller = member_id });
  return TRUE;
}

gboolean
sessions_end_all (const OAuth *oauth, const char *member_id, GError **error)
{
  g_autoptr (HwJson) rows =
      store_change (oauth, "end-member-sessions.sql", HW_PARAMETERS (member_id), error);

  if (rows == NULL)
    return FALSE;
  hw_host_audit (oauth->host, &(HwAuditRecord){ .action = "logout", .subject = member_id });
  return TRUE;
}
