/* Turns a code or a refresh token into new tokens. Each works once: if one comes back, two parties
 * have held it, and since we cannot tell which is the thief, the installation is revoked.
 *
 * But a client's parallel calls each refresh for themselves, with the old token or already with the
 * new one, and it keeps whichever answer comes last. So for a short grace both tokens give the new
 * one, and no order of requests or answers leaves the client with a token that is spent. */
#include "grants.h"
#include "clients.h"
#include "installations.h"
#include "metadata.h"
#include "store.h"

#include <sodium.h>

/* These let secret scanners recognise a token. */
#define ACCESS_PREFIX "howdah_access_"
#define REFRESH_PREFIX "howdah_refresh_"
#define SECRET_LENGTH 40
/* A refresh token is its prefix, its family's secret, and a secret of its own. */
#define FAMILY_LENGTH (sizeof REFRESH_PREFIX - 1 + SECRET_LENGTH)
#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define SEND_A_FORM "Send a form, as application/x-www-form-urlencoded."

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
static Installation *
find_own_installation (Request *request, const char *code, const char *token, GError **error)
{
  g_autofree char *client_id = client_authenticate (request, error);
  g_autofree char *code_hash = code != NULL ? hw_hash_text (code) : NULL;
  g_autofree char *family_hash = token != NULL ? hash_family (token) : NULL;
  g_autofree char *access_hash =
      token != NULL && !g_str_has_prefix (token, REFRESH_PREFIX) ? hw_hash_text (token) : NULL;
  g_autoptr (Installation) found = NULL;

  if (client_id == NULL)
    return NULL;
  if (!installation_find (request->oauth, code_hash, family_hash, access_hash, &found, error))
    return NULL;
  if (found == NULL || strcmp (found->client_id, client_id) != 0) {
    refuse_grant (error, "the code or token is not one of this client's");
    return NULL;
  }
  return g_steal_pointer (&found);
}

static gboolean
check_installation (const Request *request, const Installation *installation, GError **error)
{
  const char *approved = installation->parameters;
  g_auto (HwMcpQuery) asked = { 0 };

  if (installation->revoked)
    return refuse_grant (error, "the installation has been revoked");
  if (installation->expired)
    return refuse_grant (error, "the code or token has expired");
  if (!metadata_read_resource (request, fields_get (request->form, "resource"), &asked, error))
    return FALSE;
  /* Told so, a client whose URL has changed asks the person again. */
  if (*asked.canonical != '\0' && approved != NULL && strcmp (approved, asked.canonical) != 0)
    return refuse_grant (error, "the resource is not the URL that was approved");
  return TRUE;
}

static gboolean
check_proof (const Request *request, const Installation *installation, GError **error)
{
  const char *verifier = fields_get (request->form, "code_verifier") ?: "";
  const char *redirect_uri = fields_get (request->form, "redirect_uri");
  char challenge[sodium_base64_ENCODED_LEN (crypto_hash_sha256_BYTES, BASE64)];
  guchar hash[crypto_hash_sha256_BYTES];

  crypto_hash_sha256 (hash, (const guchar *) verifier, strlen (verifier));
  sodium_bin2base64 (challenge, sizeof challenge, hash, sizeof hash, BASE64);
  if (!g_regex_match_simple ("^[A-Za-z0-9._~-]{43,128}\\z", verifier, 0, 0))
    return refuse_grant (error, "code_verifier must be 43 to 128 unreserved characters");
  if (strcmp (challenge, installation->code_challenge) != 0)
    return refuse_grant (error, "code_verifier does not match the challenge");
  if (redirect_uri != NULL && strcmp (redirect_uri, installation->redirect_uri) != 0)
    return refuse_grant (error, "redirect_uri is not the one that the code was sent to");
  return TRUE;
}

/* The successor follows from @used, so that within the grace a repeat gets the same one. */
static char *
make_refresh_token (const OAuth *oauth, const char *used, GError **error)
{
  g_autofree char *signature = NULL;

  if (used == NULL)
    return hw_random_text (REFRESH_PREFIX, 2 * SECRET_LENGTH);
  signature = hw_host_sign (oauth->host, HW_SIGNING_KEY_TOKENS, used, error);
  if (signature == NULL)
    return NULL;
  return g_strdup_printf ("%.*s%.*s", (int) FAMILY_LENGTH, used, SECRET_LENGTH, signature);
}

static guint
get_access_lifetime (const Settings *settings)
{
  return MIN (settings->access_token_lifetime, settings->refresh_token_lifetime);
}

/* Returns the refresh token that holds from now on: @refresh, or within the grace perhaps @used. */
static const char *
rotate (const OAuth *oauth, const char *id, const char *used, const char *refresh,
        const char *access, GError **error)
{
  const Settings *settings = &oauth->settings;
  g_autofree char *used_hash = used != NULL ? hw_hash_text (used) : NULL;
  g_autofree char *refresh_hash = hw_hash_text (refresh);
  g_autofree char *family_hash = hash_family (refresh);
  g_autofree char *access_hash = hw_hash_text (access);
  g_autoptr (HwJson) rows =
      store_change (oauth, "issue-tokens.sql",
                    HW_PARAMETERS (id, used_hash, refresh_hash, family_hash, access_hash,
                                   HW_DIGITS (get_access_lifetime (settings)),
                                   HW_DIGITS (settings->refresh_token_lifetime),
                                   HW_DIGITS (settings->refresh_grace)),
                    error);
  const char *cause = used != NULL ? "REFRESH_TOKEN_REUSED" : "CODE_REUSED";

  if (rows == NULL)
    return NULL;
  if (hw_json_length (rows) > 0)
    return hw_json_has_string (hw_json_at (rows, 0), "refresh_hash", refresh_hash) ? refresh : used;
  if (installation_revoke (oauth, id, id, cause, error))
    refuse_grant (error, "it was already used, so the installation has been revoked");
  return NULL;
}

/* @used is the refresh token that is being exchanged, or NULL for the code. */
static gboolean
issue_tokens (Request *request, const Installation *installation, const char *used, GError **error)
{
  g_autofree char *access = hw_random_text (ACCESS_PREFIX, SECRET_LENGTH);
  g_autofree char *refresh = NULL;
  g_autoptr (HwJson) tokens = hw_json_new_object ();
  const char *current;

  if (!check_installation (request, installation, error))
    return FALSE;
  refresh = make_refresh_token (request->oauth, used, error);
  if (refresh == NULL)
    return FALSE;
  current = rotate (request->oauth, installation->id, used, refresh, access, error);
  if (current == NULL)
    return FALSE;

  hw_json_set_string (tokens, "access_token", access);
  hw_json_set_string (tokens, "token_type", "Bearer");
  hw_json_set_integer (tokens, "expires_in", get_access_lifetime (&request->oauth->settings));
  hw_json_set_string (tokens, "refresh_token", current);
  hw_json_set_string (tokens, "scope", installation->scope);
  request_respond_json (request, STATUS_OK, tokens);
  return TRUE;
}

static gboolean
redeem_code (Request *request, GError **error)
{
  const char *code = fields_get (request->form, "code");
  g_autoptr (Installation) installation = NULL;

  if (code == NULL)
    return hw_fail (error, "invalid_request", NULL, "code is missing");
  installation = find_own_installation (request, code, NULL, error);
  if (installation == NULL)
    return FALSE;
  if (!check_proof (request, installation, error))
    return FALSE;
  return issue_tokens (request, installation, NULL, error);
}

static gboolean
redeem_refresh_token (Request *request, GError **error)
{
  const char *used = fields_get (request->form, "refresh_token");
  g_autoptr (Installation) installation = NULL;

  if (used == NULL)
    return hw_fail (error, "invalid_request", NULL, "refresh_token is missing");
  if (!g_str_has_prefix (used, REFRESH_PREFIX))
    return refuse_grant (error, "that is not a refresh token");
  installation = find_own_installation (request, NULL, used, error);
  if (installation == NULL)
    return FALSE;
  return issue_tokens (request, installation, used, error);
}

gboolean
serve_token (Request *request, GError **error)
{
  const char *type = fields_get (request->form, "grant_type");

  if (g_strcmp0 (type, "authorization_code") == 0)
    return redeem_code (request, error);
  if (g_strcmp0 (type, "refresh_token") == 0)
    return redeem_refresh_token (request, error);
  return hw_fail (error, type != NULL ? "unsupported_grant_type" : "invalid_request", SEND_A_FORM,
                  "grant_type must be authorization_code or refresh_token");
}

/* Either of its tokens ends the whole installation. An unknown one is no error. */
gboolean
serve_revocation (Request *request, GError **error)
{
  const char *token = fields_get (request->form, "token");
  g_autoptr (GError) failure = NULL;
  g_autoptr (Installation) installation = NULL;

  if (token == NULL)
    return hw_fail (error, "invalid_request", SEND_A_FORM, "token is missing");
  installation = find_own_installation (request, NULL, token, &failure);
  if (installation == NULL && !hw_error_is (failure, "invalid_grant")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (installation != NULL && !installation->revoked) {
    if (!installation_revoke (request->oauth, installation->id, installation->id, NULL, error))
      return FALSE;
  }
  request_respond_empty (request, STATUS_OK);
  return TRUE;
}
