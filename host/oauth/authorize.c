/* Checks what a client asks for, and sends the browser back to it with a code or a refusal.
 *
 * Until someone is signed in, nothing is fetched and nobody is redirected: anyone can make up a
 * client, and would otherwise have both done at will. */
#include "oauth/authorize.h"
#include "oauth/clients.h"
#include "oauth/consent.h"
#include "oauth/metadata.h"
#include "oauth/redirects.h"
#include "oauth/sign-in.h"

#define START_AGAIN "Start again from the client."

static void
clear_authorization (HwAuthorization *authorization)
{
  hw_json_free (authorization->member);
  hw_json_free (authorization->client);
  hw_parameters_clear (&authorization->url);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwAuthorization, clear_authorization)

static gboolean
check_client (HwVisit *visit, HwAuthorization *authorization, GError **error)
{
  const char *asked = hw_fields_get (visit->query, "redirect_uri");
  const HwJson *registered;

  if ((authorization->client_id = hw_fields_get (visit->query, "client_id")) == NULL)
    return hw_fail (error, "invalid_request", START_AGAIN, "client_id is missing");
  if (authorization->member == NULL && hw_clients_is_document_url (authorization->client_id))
    return TRUE;
  if ((authorization->client = hw_clients_find (visit, authorization->client_id, error)) == NULL)
    return FALSE;

  registered = hw_json_get (authorization->client, "redirect_uris");
  if (asked == NULL && hw_json_length (registered) == 1)
    asked = hw_json_string_at (registered, 0);
  for (guint i = 0; asked != NULL && i < hw_json_length (registered); i++)
    if (hw_redirects_match (hw_json_string_at (registered, i), asked))
      authorization->redirect_uri = asked;
  return authorization->redirect_uri != NULL
         || hw_fail (error, "invalid_request",
                     "An application's own scheme works only if the operator lists it in "
                     "redirect_schemes under [oauth].",
                     "redirect_uri is not one that the client has registered");
}

static gboolean
check_request (HwVisit *visit, HwAuthorization *authorization, GError **error)
{
  const char *type = hw_fields_get (visit->query, "response_type");

  authorization->code_challenge = hw_fields_get (visit->query, "code_challenge") ?: "";
  authorization->scope = hw_fields_get (visit->query, "scope");
  if (g_strcmp0 (type, "code") != 0)
    return hw_fail (error, type != NULL ? "unsupported_response_type" : "invalid_request",
                    START_AGAIN, "response_type must be code");
  if (!hw_fields_have (visit->query, "code_challenge_method", "S256")
      || !g_regex_match_simple ("^[A-Za-z0-9_-]{43}\\z", authorization->code_challenge, 0, 0))
    return hw_fail (error, "invalid_request", "Use a client that supports PKCE.",
                    "a code_challenge with the code_challenge_method S256 is required");
  return hw_metadata_read_resource (visit, hw_fields_get (visit->query, "resource"),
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
return_to_client (HwVisit *visit, const HwAuthorization *authorization, const char *code,
                  const GError *refusal)
{
  g_autoptr (GString) url = g_string_new (authorization->redirect_uri);

  add_parameter (url, "code", code);
  add_parameter (url, "error", refusal != NULL ? hw_error_get_code (refusal) : NULL);
  add_parameter (url, "error_description", refusal != NULL ? refusal->message : NULL);
  add_parameter (url, "state", hw_fields_get (visit->query, "state"));
  add_parameter (url, "iss", visit->base);
  hw_visit_redirect (visit, url->str);
}

gboolean
hw_authorize (HwVisit *visit, GError **error)
{
  g_auto (HwAuthorization) authorization = { 0 };
  g_autoptr (GError) refusal = NULL;
  g_autofree char *code = NULL;

  if (!hw_sign_in_identify (visit, &authorization.member, error)
      || !check_client (visit, &authorization, error))
    return FALSE;
  if (authorization.member == NULL) {
    if (!check_request (visit, &authorization, error))
      return FALSE;
    hw_sign_in_ask (visit);
    return TRUE;
  }

  if (check_request (visit, &authorization, &refusal)) {
    if (!visit->posted)
      return hw_consent_ask (visit, &authorization, error);
    if (!hw_fields_have (visit->form, "decision", "allow"))
      hw_consent_decline (visit, &authorization, &refusal);
    else if ((code = hw_consent_record (visit, &authorization, error)) == NULL)
      return FALSE;
  }
  return_to_client (visit, &authorization, code, refusal);
  return TRUE;
}
