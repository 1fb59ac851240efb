/* Sessions are read from the store on every page, so a change to a member holds at once. */
#include "oauth/sessions.h"
#include "pipeline/audit.h"
#include "store/store.h"

#include <sodium.h>

#define SECRET_LENGTH 52

HwJson *
hw_sessions_make_link (HwServer *server, const char *base, const char *member_id,
                       const char *maker_id, GError **error)
{
  g_autofree char *secret = hw_random_text ("", SECRET_LENGTH);
  g_autofree char *hash = hw_hash_text (secret);
  g_autofree char *url = g_strconcat (base, HW_SIGN_IN_PATH "?code=", secret, NULL);
  g_autoptr (HwResult) result = hw_store_write (
      server->store, NULL, hw_server_sql ("add-sign-in-link.sql"),
      HW_PARAMETERS (hash, member_id, G_STRINGIFY (HW_LINK_MINUTES), maker_id), error);
  HwJson *link;

  if (result == NULL)
    return NULL;
  hw_audit_note_command (server, "login", NULL, member_id);
  link = hw_result_get_object (result, 0);
  hw_json_set_string (link, "url", url);
  return link;
}

gboolean
hw_sessions_find (HwServer *server, HwSignInKind kind, const char *secret, HwJson **member,
                  GError **error)
{
  g_autofree char *hash = hw_hash_text (secret);
  g_autoptr (HwJson) found =
      hw_store_list (server->store, hw_server_sql ("find-sign-in.sql"),
                     HW_PARAMETERS (hash, kind == HW_SIGN_IN_LINK ? "link" : "session"), error);

  *member = hw_json_length (found) > 0 ? hw_json_copy (hw_json_at (found, 0)) : NULL;
  return found != NULL;
}

gboolean
hw_sessions_open (HwServer *server, const char *link, char **session, GError **error)
{
  g_autofree char *secret = hw_random_text ("", SECRET_LENGTH);
  g_autofree char *link_hash = hw_hash_text (link), *hash = hw_hash_text (secret);
  g_autoptr (HwJson) opened =
      hw_store_change (server->store, hw_server_sql ("open-session.sql"),
                       HW_PARAMETERS (link_hash, hash, G_STRINGIFY (HW_SESSION_SECONDS)), error);
  const char *member_id = hw_json_get_string (hw_json_at (opened, 0), "member_id");

  *session = member_id != NULL ? g_steal_pointer (&secret) : NULL;
  if (member_id != NULL)
    hw_audit_note (server, member_id, "sign in", NULL, "succeeded", NULL);
  return opened != NULL;
}

char *
hw_sessions_dup_token (const char *session)
{
  g_autofree char *seed = g_strconcat ("form ", session, NULL);

  return hw_hash_text (seed);
}

gboolean
hw_sessions_check_token (const char *session, const char *sent)
{
  g_autofree char *token = hw_sessions_dup_token (session);

  return sent != NULL && strlen (sent) == strlen (token)
         && sodium_memcmp (sent, token, strlen (token)) == 0;
}

gboolean
hw_sessions_end (HwServer *server, const char *session, GError **error)
{
  g_autofree char *hash = hw_hash_text (session);
  g_autoptr (HwJson) ended = hw_store_change (
      server->store, "DELETE FROM howdah.sign_ins WHERE hash = $1 RETURNING member_id",
      HW_PARAMETERS (hash), error);

  if (hw_json_length (ended) > 0)
    hw_audit_note (server, hw_json_get_string (hw_json_at (ended, 0), "member_id"), "sign out",
                   NULL, "succeeded", NULL);
  return ended != NULL;
}

gboolean
hw_sessions_end_all (HwServer *server, const char *member_id, GError **error)
{
  g_autoptr (HwResult) result =
      hw_store_write (server->store, NULL, "DELETE FROM howdah.sign_ins WHERE member_id = $1",
                      HW_PARAMETERS (member_id), error);

  if (result != NULL)
    hw_audit_note_command (server, "logout", NULL, member_id);
  return result != NULL;
}
