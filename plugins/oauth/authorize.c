/* Checks what a client asks for, and sends the browser back to it with a code or a refusal.
 *
 * Until someone is signed in, nothing is fetched and nobody is redirected: anyone can make up a
 * client, and would otherwise have both done at will. */
#include "authorize.h"
#include "consent.h"
#include "metadata.h"
#include "sign-in.h"
#include "urls.h"

#define START_AGAIN "Start again from the client."

static void
clear_authorization (Authorization *authorization)
{
  g_clear_pointer (&authorization->member, member_free);
  g_clear_pointer (&authorization->client, client_free);
  hw_mcp_query_clear (&authorization->url);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Authorization, clear_authorization)

/* NULL if the client has not registered @asked. */
static const char *
choose_redirect_uri (const Client *client, const char *asked)
{
  if (asked == NULL)
    return g_strv_length (client->redirect_uris) == 1 ? client->redirect_uris[0] : NULL;
  for (GStrv registered = client->redirect_uris; *registered != NULL; registered++)
    if (redirect_matches (*registered, asked))
      return asked;
  return NULL;
}

static gboolean
check_client (Request *request, Authorization *authorization, GError **error)
{
  authorization->client_id = fields_get (request->query, "client_id");
  if (authorization->client_id == NULL)
    return hw_fail (error, "invalid_request", START_AGAIN, "client_id is missing");
  if (authorization->member == NULL && client_id_is_url (authorization->client_id))
    return TRUE;
  authorization->client = client_find (request, authorization->client_id, error);
  if (authorization->client == NULL)
    return FALSE;
  authorization->redirect_uri =
      choose_redirect_uri (authorization->client, fields_get (request->query, "redirect_uri"));
  if (authorization->redirect_uri == NULL)
    return hw_fail (error, "invalid_request",
                    "An application's own scheme works only if the operator lists it in "
                    "redirect_schemes under [oauth].",
                    "redirect_uri is not one that the client has registered");
  return TRUE;
}

static gboolean
check_parameters (Request *request, Authorization *authorization, GError **error)
{
  const char *type = fields_get (request->query, "response_type");

  authorization->code_challenge = fields_get (request->query, "code_challenge") ?: "";
  authorization->scope = fields_get (request->query, "scope");
  if (g_strcmp0 (type, "code") != 0)
    return hw_fail (error, type != NULL ? "unsupported_response_type" : "invalid_request",
                    START_AGAIN, "response_type must be code");
  if (!fields_have (request->query, "code_challenge_method", "S256")
      || !g_regex_match_simple ("^[A-Za-z0-9_-]{43}\\z", authorization->code_challenge, 0, 0))
    return hw_fail (error, "invalid_request", "Use a client that supports PKCE.",
                    "a code_challenge with the code_challenge_method S256 is required");
  return metadata_read_resource (request, fields_get (request->query, "resource"),
                                 &authorization->url, error);
}

static void
add_parameter (GString *url, const char *name, const char *value)
{
  if (value == NULL)
    return;
  g_string_append_printf (url, "%c%s=", strchr (url->str, '?') != NULL ? '&' : '?', name);
  g_string_append_uri_escaped (url, value, NULL, FALSE);
}

static void
return_to_client (Request *request, const Authorization *authorization, const char *code,
                  const GError *refusal)
{
  g_autoptr (GString) url = g_string_new (authorization->redirect_uri);

  add_parameter (url, "code", code);
  if (refusal != NULL) {
    add_parameter (url, "error", hw_error_get_code (refusal));
    add_parameter (url, "error_description", refusal->message);
  }
  add_parameter (url, "state", fields_get (request->query, "state"));
  add_parameter (url, "iss", request->base);
  request_redirect (request, url->str);
}

static gboolean
apply_decision (Request *request, const Authorization *authorization, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  g_autofree char *code = NULL;

  if (fields_have (request->form, "decision", "allow")) {
    code = consent_grant (request, authorization, error);
    if (code == NULL)
      return FALSE;
  } else {
    consent_decline (request, authorization, &refusal);
  }
  return_to_client (request, authorization, code, refusal);
  return TRUE;
}

gboolean
serve_authorization (Request *request, GError **error)
{
  g_auto (Authorization) authorization = { 0 };
  g_autoptr (GError) refusal = NULL;

  if (!sign_in_identify (request, &authorization.member, error))
    return FALSE;
  if (!check_client (request, &authorization, error))
    return FALSE;
  if (authorization.member == NULL) {
    if (!check_parameters (request, &authorization, error))
      return FALSE;
    sign_in_prompt (request);
    return TRUE;
  }
  if (!check_parameters (request, &authorization, &refusal)) {
    return_to_client (request, &authorization, NULL, refusal);
    return TRUE;
  }
  if (request->posted)
    return apply_decision (request, &authorization, error);
  return consent_show (request, &authorization, error);
}
