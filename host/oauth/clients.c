/* A registration is kept nowhere but in the client's id, which is its metadata and our signature.
 * So strangers can register without end and fill nothing, and an id works on every host that has
 * the key, for good. */
#include "oauth/clients.h"
#include "oauth/documents.h"
#include "oauth/redirects.h"

#include <sodium.h>

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define SIGNATURE_LENGTH 32
#define MAX_ID_LENGTH 2000
#define MAX_NAME_LENGTH 80
#define BASIC "Basic "
#define REGISTER_AGAIN "Remove this server from the client and add it again."

gboolean
hw_clients_is_document_url (const char *client_id)
{
  return g_str_has_prefix (client_id, "https://");
}

/* One short line, without the characters that hide or reorder text. */
static char *
dup_plain_name (const char *name)
{
  GString *plain = g_string_new (NULL);

  for (guint count = 0; *name != '\0' && count < MAX_NAME_LENGTH; name = g_utf8_next_char (name)) {
    gunichar character = g_utf8_get_char (name);

    if (g_unichar_isprint (character) || g_unichar_isspace (character)) {
      g_string_append_unichar (plain, g_unichar_isspace (character) ? ' ' : character);
      count++;
    }
  }
  if (*g_strstrip (plain->str) == '\0')
    g_string_assign (plain, "Unnamed client");
  return g_string_free (plain, FALSE);
}

/* An address that we would never use does not sink the client's others. */
static HwJson *
read_metadata (const HwOAuth *oauth, const HwJson *metadata, GError **error)
{
  const HwJson *listed = hw_json_get (metadata, "redirect_uris");
  g_autofree char *name = dup_plain_name (hw_json_get_string (metadata, "client_name") ?: "");
  g_autoptr (HwJson) client = hw_json_new_object ();
  HwJson *usable = hw_json_set_array (client, "redirect_uris");

  hw_json_set_string (client, "client_name", name);
  for (guint i = 0; hw_json_kind (listed) == HW_JSON_ARRAY && i < hw_json_length (listed); i++)
    if (hw_redirects_is_usable (oauth, hw_json_string_at (listed, i)))
      hw_json_append (usable, hw_json_copy (hw_json_at (listed, i)));
  if (hw_json_length (usable) > 0)
    return g_steal_pointer (&client);
  hw_fail (
      error, "invalid_redirect_uri",
      "The operator can allow an application's own scheme with redirect_schemes under [oauth].",
      "the client's redirect_uris has no https address and no http address on loopback");
  return NULL;
}

/* @use keeps these signatures apart from each other and from those of tokens. */
static char *
sign (const HwVisit *visit, const char *use, const char *text, GError **error)
{
  g_autofree char *message = g_strjoin (" ", use, text, NULL);
  g_autofree char *signature =
      hw_secrets_sign (visit->server->secrets, HW_KEY_TOKENS, message, error);

  return g_strndup (signature, SIGNATURE_LENGTH);
}

static gboolean
is_signature (const char *expected, const char *given)
{
  return given != NULL && strnlen (given, SIGNATURE_LENGTH) == SIGNATURE_LENGTH
         && sodium_memcmp (expected, given, SIGNATURE_LENGTH) == 0;
}

/* What is packed is [name, redirect addresses, whether it has a secret, a nonce]. */
static char *
pack (const HwVisit *visit, const HwJson *client, gboolean has_secret, GError **error)
{
  g_autoptr (HwJson) packed = hw_json_new_array ();
  g_autofree char *nonce = hw_random_text ("", 16);
  g_autofree char *text = NULL, *encoded = NULL, *signature = NULL;
  gsize size;

  hw_json_append (packed, hw_json_copy (hw_json_get (client, "client_name")));
  hw_json_append (packed, hw_json_copy (hw_json_get (client, "redirect_uris")));
  hw_json_append (packed, hw_json_new_boolean (has_secret));
  hw_json_append_string (packed, nonce);
  text = hw_json_to_string (packed, HW_JSON_COMPACT);
  if ((size = sodium_base64_encoded_len (strlen (text), BASE64)) + SIGNATURE_LENGTH
      > MAX_ID_LENGTH) {
    hw_fail (error, "invalid_client_metadata", "Register fewer or shorter ones.",
             "the redirect_uris are too long together");
    return NULL;
  }
  encoded = sodium_bin2base64 (g_malloc (size), size, (const guchar *) text, strlen (text), BASE64);
  signature = sign (visit, "client", encoded, error);
  return signature != NULL ? g_strconcat (signature, encoded, NULL) : NULL;
}

static HwJson *
unpack (const HwVisit *visit, const char *client_id, GError **error)
{
  const char *encoded = client_id + strnlen (client_id, SIGNATURE_LENGTH);
  g_autofree char *signature = sign (visit, "client", encoded, error);
  char text[MAX_ID_LENGTH];
  gsize length;

  if (signature == NULL)
    return NULL;
  if (is_signature (signature, client_id)
      && sodium_base642bin ((guchar *) text, sizeof text, encoded, strlen (encoded), NULL, &length,
                            NULL, BASE64)
             == 0)
    return hw_json_parse (text, (gssize) length, error);
  hw_fail (error, "invalid_client", REGISTER_AGAIN,
           "the client is not registered with this server");
  return NULL;
}

static HwJson *
find_by_document (HwVisit *visit, const char *url, GError **error)
{
  g_autoptr (HwJson) document = hw_documents_get (
      visit->oauth, url, hw_client_get_cancellable (visit->exchange->client), error);
  const char *method = hw_json_get_string (document, "token_endpoint_auth_method") ?: "none";
  const char *hint = "Its maker must correct the document.";

  if (document == NULL)
    return NULL;
  if (!hw_json_has_string (document, "client_id", url))
    hw_fail (error, "invalid_client", hint, "the client's document has another client_id");
  else if (hw_json_get_string (document, "client_name") == NULL)
    hw_fail (error, "invalid_client", hint, "the client's document has no client_name");
  else if (strcmp (method, "none") != 0
           && !hw_json_contains (hw_json_get (document, "token_endpoint_auth_methods_supported"),
                                 "none"))
    hw_fail (error, "invalid_client", "Let the client register instead.",
             "the client's document does not allow the token_endpoint_auth_method none");
  else
    return read_metadata (visit->oauth, document, error);
  return NULL;
}

HwJson *
hw_clients_find (HwVisit *visit, const char *client_id, GError **error)
{
  g_autoptr (HwJson) packed = NULL, metadata = hw_json_new_object ();

  if (hw_clients_is_document_url (client_id))
    return find_by_document (visit, client_id, error);
  if ((packed = unpack (visit, client_id, error)) == NULL)
    return NULL;
  hw_json_set (metadata, "client_name", hw_json_copy (hw_json_at (packed, 0)));
  hw_json_set (metadata, "redirect_uris", hw_json_copy (hw_json_at (packed, 1)));
  return read_metadata (visit->oauth, metadata, error);
}

/* The id and the secret, of which either may be NULL. */
static void
read_credentials (const HwVisit *visit, char **id, char **secret)
{
  const char *header = hw_exchange_get_header (visit->exchange, "Authorization") ?: "";
  gsize length = 0;
  g_autofree guchar *decoded = g_ascii_strncasecmp (header, BASIC, strlen (BASIC)) == 0
                                   ? g_base64_decode (header + strlen (BASIC), &length)
                                   : NULL;
  g_autofree char *pair = g_strndup ((const char *) decoded, length);
  const char *colon = pair != NULL ? strrchr (pair, ':') : NULL;

  *id = colon != NULL ? g_uri_unescape_segment (pair, colon, NULL)
                      : g_strdup (hw_fields_get (visit->form, "client_id"));
  *secret = g_strdup (colon != NULL ? colon + 1 : hw_fields_get (visit->form, "client_secret"));
}

char *
hw_clients_authenticate (HwVisit *visit, GError **error)
{
  g_autofree char *id = NULL, *secret = NULL, *expected = NULL;
  g_autoptr (HwJson) packed = NULL;

  read_credentials (visit, &id, &secret);
  if (id == NULL) {
    hw_fail (error, "invalid_request", "Send a form, as application/x-www-form-urlencoded.",
             "client_id is missing");
    return NULL;
  }
  if (!hw_clients_is_document_url (id) && (packed = unpack (visit, id, error)) == NULL)
    return NULL;
  if (!hw_json_as_boolean (hw_json_at (packed, 2)))
    return g_steal_pointer (&id);
  if ((expected = sign (visit, "client secret", id, error)) == NULL)
    return NULL;
  if (is_signature (expected, secret) && secret[SIGNATURE_LENGTH] == '\0')
    return g_steal_pointer (&id);
  hw_fail (error, "invalid_client", REGISTER_AGAIN, "the client's secret is missing or wrong");
  return NULL;
}

static HwJson *
read_registration (const HwVisit *visit, GError **error)
{
  const GString *body = visit->exchange->request.body;
  g_autoptr (HwJson) metadata = hw_json_parse (body->str ?: "", (gssize) body->len, NULL);

  if (!visit->oauth->dynamic_registration)
    hw_fail (error, "access_denied", "Use a client ID metadata document, or a bearer token.",
             "the operator has turned dynamic registration off");
  else if (hw_json_kind (metadata) != HW_JSON_OBJECT || !hw_json_check_bounds (metadata, NULL))
    hw_fail (error, "invalid_client_metadata", "Send client_name and redirect_uris.",
             "the body is not a JSON object of plain values");
  else
    return g_steal_pointer (&metadata);
  return NULL;
}

gboolean
hw_clients_register (HwVisit *visit, GError **error)
{
  g_autoptr (HwJson) metadata = read_registration (visit, error);
  g_autoptr (HwJson) client =
      metadata != NULL ? read_metadata (visit->oauth, metadata, error) : NULL;
  const char *method = hw_json_get_string (metadata, "token_endpoint_auth_method") ?: "none";
  gboolean has_secret =
      strcmp (method, "client_secret_basic") == 0 || strcmp (method, "client_secret_post") == 0;
  g_autofree char *id = client != NULL ? pack (visit, client, has_secret, error) : NULL;
  g_autofree char *secret = NULL;
  HwJson *grants;

  if (id == NULL || (has_secret && (secret = sign (visit, "client secret", id, error)) == NULL))
    return FALSE;
  hw_json_set_string (client, "client_id", id);
  hw_json_set_integer (client, "client_id_issued_at", g_get_real_time () / G_USEC_PER_SEC);
  hw_json_set_string (client, "client_secret", secret);
  if (has_secret)
    hw_json_set_integer (client, "client_secret_expires_at", 0);
  hw_json_set_string (client, "token_endpoint_auth_method", has_secret ? method : "none");
  grants = hw_json_set_array (client, "grant_types");
  hw_json_append_string (grants, "authorization_code");
  hw_json_append_string (grants, "refresh_token");
  hw_json_append_string (hw_json_set_array (client, "response_types"), "code");
  hw_visit_answer (visit, SOUP_STATUS_CREATED, g_steal_pointer (&client));
  return TRUE;
}
