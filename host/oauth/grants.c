/* Turns a code or a refresh token into new tokens. Each works once: if one comes back, two parties
 * have held it, and since we cannot tell which is the thief, the installation is revoked.
 *
 * But a client's parallel calls each refresh for themselves, with the old token or already with the
 * new one, and it keeps whichever answer comes last. So for a short grace both tokens give the new
 * one, and no order of requests or answers leaves the client with a token that is spent. */
#include "oauth/grants.h"
#include "oauth/clients.h"
#include "oauth/metadata.h"
#include "store/installations.h"
#include "store/store.h"

#include <sodium.h>

/* These let secret scanners recognise a token. */
#define ACCESS_PREFIX "howdah_access_"
#define REFRESH_PREFIX "howdah_refresh_"
#define SECRET_LENGTH 40
/* A refresh token is its prefix, its family's secret, and a secret of its own. */
#define FAMILY_LENGTH (sizeof REFRESH_PREFIX - 1 + SECRET_LENGTH)
#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING

static gboolean
refuse_grant (GError **error, const char *cause)
{
  return hw_fail (error, "invalid_grant", "Authorize again.", "%s", cause);
}

static char *
hash_family (const char *refresh_token)
{
  g_autofree char *family = g_strndup (refresh_token, FAMILY_LENGTH);

  return hw_hash_text (family);
}

/* Finds it by a code or by a token, of which one is NULL. Another client's counts as unknown. */
static HwJson *
find_installation (HwVisit *visit, const char *code, const char *token, GError **error)
{
  g_autofree char *client_id = hw_clients_authenticate (visit, error);
  g_autofree char *hash = hw_hash_text (code ?: token);
  g_autofree char *family_hash = token != NULL ? hash_family (token) : NULL;
  g_autoptr (HwJson) found =
      client_id != NULL ? hw_store_list (
          visit->server->store, hw_server_sql ("find-installation.sql"),
          HW_PARAMETERS (code != NULL ? hash : NULL, family_hash,
                         token != NULL && !g_str_has_prefix (token, REFRESH_PREFIX) ? hash : NULL),
          error)
                        : NULL;

  if (found == NULL)
    return NULL;
  if (hw_json_has_string (hw_json_at (found, 0), "client_id", client_id))
    return hw_json_copy (hw_json_at (found, 0));
  refuse_grant (error, "the code or token is not one of this client's");
  return NULL;
}

static gboolean
check_installation (const HwVisit *visit, const HwJson *installation, GError **error)
{
  const char *approved = hw_json_get_string (installation, "parameters");
  g_auto (HwConnectionParameters) asked = { 0 };
  g_autofree char *spelling = NULL;

  if (hw_json_get_boolean (installation, "revoked"))
    return refuse_grant (error, "the installation has been revoked");
  if (hw_json_get_boolean (installation, "expired"))
    return refuse_grant (error, "the code or token has expired");
  if (!hw_metadata_read_resource (visit, hw_fields_get (visit->form, "resource"), &asked, error))
    return FALSE;
  spelling = hw_parameters_spell (&asked);
  /* Told so, a client whose URL has changed asks the person again. */
  return *spelling == '\0' || approved == NULL || strcmp (approved, spelling) == 0
         || refuse_grant (error, "the resource is not the URL that was approved");
}

static gboolean
check_proof (const HwVisit *visit, const HwJson *installation, GError **error)
{
  const char *verifier = hw_fields_get (visit->form, "code_verifier") ?: "";
  const char *redirect_uri = hw_fields_get (visit->form, "redirect_uri");
  char challenge[sodium_base64_ENCODED_LEN (crypto_hash_sha256_BYTES, BASE64)];
  guchar hash[crypto_hash_sha256_BYTES];

  crypto_hash_sha256 (hash, (const guchar *) verifier, strlen (verifier));
  sodium_bin2base64 (challenge, sizeof challenge, hash, sizeof hash, BASE64);
  if (!g_regex_match_simple ("^[A-Za-z0-9._~-]{43,128}\\z", verifier, 0, 0))
    return refuse_grant (error, "code_verifier must be 43 to 128 unreserved characters");
  if (strcmp (challenge, hw_json_get_string (installation, "code_challenge")) != 0)
    return refuse_grant (error, "code_verifier does not match the challenge");
  return redirect_uri == NULL
         || strcmp (redirect_uri, hw_json_get_string (installation, "redirect_uri")) == 0
         || refuse_grant (error, "redirect_uri is not the one that the code was sent to");
}

/* The successor follows from @used, so that within the grace a repeat gets the same one. */
static char *
make_refresh_token (const HwVisit *visit, const char *used, GError **error)
{
  g_autofree char *signature = NULL;

  if (used == NULL)
    return hw_random_text (REFRESH_PREFIX, 2 * SECRET_LENGTH);
  signature = hw_secrets_sign (visit->server->secrets, HW_KEY_TOKENS, used, error);
  return signature != NULL
             ? g_strdup_printf ("%.*s%.*s", (int) FAMILY_LENGTH, used, SECRET_LENGTH, signature)
             : NULL;
}

static guint
get_access_lifetime (const HwOAuth *oauth)
{
  return MIN (oauth->access_token_lifetime, oauth->refresh_token_lifetime);
}

/* @used is the refresh token that is being exchanged, or NULL for the code. Returns the one that
 * holds from now on: @refresh, or within the grace perhaps @used. */
static const char *
rotate (HwVisit *visit, const char *id, const char *used, const char *refresh, const char *access,
        GError **error)
{
  g_autofree char *used_hash = used != NULL ? hw_hash_text (used) : NULL;
  g_autofree char *refresh_hash = hw_hash_text (refresh), *family_hash = hash_family (refresh);
  g_autofree char *access_hash = hw_hash_text (access);
  g_autofree char *access_seconds = g_strdup_printf ("%u", get_access_lifetime (visit->oauth));
  g_autofree char *refresh_seconds = g_strdup_printf ("%u", visit->oauth->refresh_token_lifetime);
  g_autofree char *grace_seconds = g_strdup_printf ("%u", visit->oauth->refresh_grace);
  g_autoptr (HwJson) issued =
      hw_store_change (visit->server->store, hw_server_sql ("issue-tokens.sql"),
                       HW_PARAMETERS (id, used_hash, refresh_hash, family_hash, access_hash,
                                      access_seconds, refresh_seconds, grace_seconds),
                       error);

  if (issued == NULL)
    return NULL;
  if (hw_json_length (issued) > 0)
    return hw_json_has_string (hw_json_at (issued, 0), "refresh_hash", refresh_hash) ? refresh
                                                                                     : used;
  if (hw_installations_revoke (visit->server, id, id,
                               used != NULL ? "REFRESH_TOKEN_REUSED" : "CODE_REUSED", error))
    refuse_grant (error, "it was already used, so the installation has been revoked");
  return NULL;
}

gboolean
hw_grants_issue (HwVisit *visit, GError **error)
{
  gboolean by_code = hw_fields_have (visit->form, "grant_type", "authorization_code");
  const char *code = by_code ? hw_fields_get (visit->form, "code") : NULL;
  const char *used = by_code ? NULL : hw_fields_get (visit->form, "refresh_token");
  g_autofree char *access = hw_random_text (ACCESS_PREFIX, SECRET_LENGTH), *refresh = NULL;
  g_autoptr (HwJson) installation = NULL;
  const char *current;
  HwJson *tokens;

  if (!by_code && !hw_fields_have (visit->form, "grant_type", "refresh_token"))
    return hw_fail (error,
                    hw_fields_get (visit->form, "grant_type") != NULL ? "unsupported_grant_type"
                                                                      : "invalid_request",
                    "Send a form, as application/x-www-form-urlencoded.",
                    "grant_type must be authorization_code or refresh_token");
  if (code == NULL && used == NULL)
    return hw_fail (error, "invalid_request", NULL, "%s is missing",
                    by_code ? "code" : "refresh_token");
  if (used != NULL && !g_str_has_prefix (used, REFRESH_PREFIX))
    return refuse_grant (error, "that is not a refresh token");
  if ((installation = find_installation (visit, code, used, error)) == NULL
      || (by_code && !check_proof (visit, installation, error))
      || !check_installation (visit, installation, error)
      || (refresh = make_refresh_token (visit, used, error)) == NULL)
    return FALSE;
  current = rotate (visit, hw_json_get_string (installation, "id"), used, refresh, access, error);
  if (current == NULL)
    return FALSE;

  tokens = hw_json_new_object ();
  hw_json_set_string (tokens, "access_token", access);
  hw_json_set_string (tokens, "token_type", "Bearer");
  hw_json_set_integer (tokens, "expires_in", get_access_lifetime (visit->oauth));
  hw_json_set_string (tokens, "refresh_token", current);
  hw_json_set_string (tokens, "scope", hw_json_get_string (installation, "scope"));
  hw_visit_answer (visit, SOUP_STATUS_OK, tokens);
  return TRUE;
}

/* Either of its tokens ends the whole installation. An unknown one is no error. */
gboolean
hw_grants_revoke (HwVisit *visit, GError **error)
{
  const char *token = hw_fields_get (visit->form, "token");
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) installation =
      token != NULL ? find_installation (visit, NULL, token, &failure) : NULL;
  const char *id = hw_json_get_string (installation, "id");

  if (token == NULL)
    return hw_fail (error, "invalid_request", "Send a form, as application/x-www-form-urlencoded.",
                    "token is missing");
  if (id != NULL)
    return hw_json_get_boolean (installation, "revoked")
           || hw_installations_revoke (visit->server, id, id, NULL, error);
  if (hw_error_is (failure, "invalid_grant"))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
