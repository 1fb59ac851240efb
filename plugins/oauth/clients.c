/* A registration is kept nowhere but in the client's id, which is its metadata and our signature.
 * So strangers can register without end and fill nothing, and an id works on every host that has
 * the key, for good. */
#include "clients.h"
#include "documents.h"
#include "urls.h"

#include <sodium.h>

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define SIGNATURE_LENGTH 32
#define NONCE_LENGTH 16
#define MAX_ID_LENGTH 2000
#define MAX_NAME_LENGTH 80
#define BASIC "Basic "
#define REGISTER_AGAIN "Remove this server from the client and add it again."

/* The items of the array that is packed into an id. A nonce follows them. */
enum {
  PACKED_NAME,
  PACKED_REDIRECT_URIS,
  PACKED_HAS_SECRET,
};

gboolean
client_id_is_url (const char *client_id)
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
  g_strstrip (plain->str);
  if (*plain->str == '\0')
    g_string_assign (plain, "Unnamed client");
  return g_string_free (plain, FALSE);
}

void
client_free (Client *client)
{
  g_free (client->name);
  g_strfreev (client->redirect_uris);
  g_free (client);
}

/* An address that we would never use is dropped, and the client keeps its others. */
static Client *
client_new (const OAuth *oauth, const char *name, const HwJson *redirect_uris, GError **error)
{
  guint count = hw_json_kind (redirect_uris) == HW_JSON_ARRAY ? hw_json_length (redirect_uris) : 0;
  g_autoptr (GStrvBuilder) usable = g_strv_builder_new ();
  g_autoptr (Client) client = g_new0 (Client, 1);

  for (guint i = 0; i < count; i++)
    if (redirect_is_usable (hw_json_string_at (redirect_uris, i), oauth->settings.redirect_schemes))
      g_strv_builder_add (usable, hw_json_string_at (redirect_uris, i));
  client->name = dup_plain_name (name ?: "");
  client->redirect_uris = g_strv_builder_end (usable);
  if (client->redirect_uris[0] != NULL)
    return g_steal_pointer (&client);
  hw_fail (
      error, "invalid_redirect_uri",
      "The operator can allow an application's own scheme with redirect_schemes under [oauth].",
      "the client's redirect_uris has no https address and no http address on loopback");
  return NULL;
}

static Client *
client_new_from_metadata (const OAuth *oauth, const HwJson *metadata, GError **error)
{
  return client_new (oauth, hw_json_get_string (metadata, "client_name"),
                     hw_json_get (metadata, "redirect_uris"), error);
}

static HwJson *
list_redirect_uris (const Client *client)
{
  HwJson *list = hw_json_new_array ();

  for (GStrv uri = client->redirect_uris; *uri != NULL; uri++)
    hw_json_append_string (list, *uri);
  return list;
}

/* @use keeps these signatures apart from each other and from those of tokens. */
static char *
sign (const OAuth *oauth, const char *use, const char *text, GError **error)
{
  g_autofree char *message = g_strjoin (" ", use, text, NULL);
  g_autofree char *signature = hw_host_sign (oauth->host, HW_SIGNING_KEY_TOKENS, message, error);

  return g_strndup (signature, SIGNATURE_LENGTH);
}

static gboolean
starts_with_signature (const char *text, const char *signature)
{
  return text != NULL && strnlen (text, SIGNATURE_LENGTH) == SIGNATURE_LENGTH
         && sodium_memcmp (signature, text, SIGNATURE_LENGTH) == 0;
}

static char *
pack (const OAuth *oauth, const Client *client, gboolean has_secret, GError **error)
{
  g_autoptr (HwJson) packed = hw_json_new_array ();
  g_autofree char *nonce = hw_random_text ("", NONCE_LENGTH);
  g_autofree char *text = NULL;
  g_autofree char *signature = NULL;
  char encoded[MAX_ID_LENGTH - SIGNATURE_LENGTH];

  hw_json_append_string (packed, client->name);
  hw_json_append (packed, list_redirect_uris (client));
  hw_json_append (packed, hw_json_new_boolean (has_secret));
  hw_json_append_string (packed, nonce);
  text = hw_json_to_string (packed, HW_JSON_COMPACT);
  if (sodium_base64_encoded_len (strlen (text), BASE64) > sizeof encoded) {
    hw_fail (error, "invalid_client_metadata", "Register fewer or shorter ones.",
             "the redirect_uris are too long together");
    return NULL;
  }
  sodium_bin2base64 (encoded, sizeof encoded, (const guchar *) text, strlen (text), BASE64);
  signature = sign (oauth, "client", encoded, error);
  if (signature == NULL)
    return NULL;
  return g_strconcat (signature, encoded, NULL);
}

static HwJson *
refuse_unregistered (GError **error)
{
  hw_fail (error, "invalid_client", REGISTER_AGAIN,
           "the client is not registered with this server");
  return NULL;
}

static HwJson *
unpack (const OAuth *oauth, const char *client_id, GError **error)
{
  const char *encoded = client_id + strnlen (client_id, SIGNATURE_LENGTH);
  g_autofree char *signature = sign (oauth, "client", encoded, error);
  char text[MAX_ID_LENGTH];
  gsize length;
  int status;

  if (signature == NULL)
    return NULL;
  if (!starts_with_signature (client_id, signature))
    return refuse_unregistered (error);
  status = sodium_base642bin ((guchar *) text, sizeof text, encoded, strlen (encoded), NULL,
                              &length, NULL, BASE64);
  if (status != 0)
    return refuse_unregistered (error);
  return hw_json_parse (text, (gssize) length, error);
}

static gboolean
check_document (const HwJson *document, const char *url, GError **error)
{
  const char *method = hw_json_get_string (document, "token_endpoint_auth_method") ?: "none";
  const HwJson *methods = hw_json_get (document, "token_endpoint_auth_methods_supported");
  const char *hint = "Its maker must correct the document.";

  if (!hw_json_has_string (document, "client_id", url))
    return hw_fail (error, "invalid_client", hint, "the client's document has another client_id");
  if (hw_json_get_string (document, "client_name") == NULL)
    return hw_fail (error, "invalid_client", hint, "the client's document has no client_name");
  if (strcmp (method, "none") != 0 && !hw_json_contains (methods, "none"))
    return hw_fail (error, "invalid_client", "Let the client register instead.",
                    "the client's document does not allow the token_endpoint_auth_method none");
  return TRUE;
}

static Client *
find_by_document (Request *request, const char *url, GError **error)
{
  g_autoptr (HwJson) document =
      documents_get (request->oauth, url, hw_request_get_cancellable (request->http), error);

  if (document == NULL)
    return NULL;
  if (!check_document (document, url, error))
    return NULL;
  return client_new_from_metadata (request->oauth, document, error);
}

Client *
client_find (Request *request, const char *client_id, GError **error)
{
  g_autoptr (HwJson) packed = NULL;

  if (client_id_is_url (client_id))
    return find_by_document (request, client_id, error);
  packed = unpack (request->oauth, client_id, error);
  if (packed == NULL)
    return NULL;
  return client_new (request->oauth, hw_json_string_at (packed, PACKED_NAME),
                     hw_json_at (packed, PACKED_REDIRECT_URIS), error);
}

/* "ID:SECRET" from the Authorization header, or NULL. */
static char *
dup_basic_credentials (const Request *request)
{
  const char *header = hw_request_get_header (request->http, "Authorization") ?: "";
  g_autofree guchar *decoded = NULL;
  gsize length;

  if (g_ascii_strncasecmp (header, BASIC, strlen (BASIC)) != 0)
    return NULL;
  decoded = g_base64_decode (header + strlen (BASIC), &length);
  return g_strndup ((const char *) decoded, length);
}

/* The id and the secret, of which either may be NULL. */
static void
read_credentials (const Request *request, char **id, char **secret)
{
  g_autofree char *pair = dup_basic_credentials (request);
  const char *colon = pair != NULL ? strrchr (pair, ':') : NULL;

  if (colon != NULL) {
    *id = g_uri_unescape_segment (pair, colon, NULL);
    *secret = g_strdup (colon + 1);
  } else {
    *id = g_strdup (fields_get (request->form, "client_id"));
    *secret = g_strdup (fields_get (request->form, "client_secret"));
  }
}

static gboolean
check_credentials (const OAuth *oauth, const char *id, const char *secret, GError **error)
{
  g_autoptr (HwJson) packed = NULL;
  g_autofree char *expected = NULL;

  if (id == NULL)
    return hw_fail (error, "invalid_request", "Send a form, as application/x-www-form-urlencoded.",
                    "client_id is missing");
  if (client_id_is_url (id))
    return TRUE;
  packed = unpack (oauth, id, error);
  if (packed == NULL)
    return FALSE;
  if (!hw_json_as_boolean (hw_json_at (packed, PACKED_HAS_SECRET)))
    return TRUE;
  expected = sign (oauth, "client secret", id, error);
  if (expected == NULL)
    return FALSE;
  if (!starts_with_signature (secret, expected) || secret[SIGNATURE_LENGTH] != '\0')
    return hw_fail (error, "invalid_client", REGISTER_AGAIN,
                    "the client's secret is missing or wrong");
  return TRUE;
}

char *
client_authenticate (Request *request, GError **error)
{
  g_autofree char *id = NULL;
  g_autofree char *secret = NULL;

  read_credentials (request, &id, &secret);
  if (!check_credentials (request->oauth, id, secret, error))
    return NULL;
  return g_steal_pointer (&id);
}

/* A client with no @secret has the method "none", whatever it asked for. */
static void
respond_registered (Request *request, const Client *client, const char *id, const char *secret,
                    const char *method)
{
  g_autoptr (HwJson) answer = hw_json_new_object ();
  HwJson *grants;

  hw_json_set (answer, "redirect_uris", list_redirect_uris (client));
  hw_json_set_string (answer, "client_name", client->name);
  hw_json_set_string (answer, "client_id", id);
  hw_json_set_integer (answer, "client_id_issued_at", g_get_real_time () / G_USEC_PER_SEC);
  if (secret != NULL) {
    hw_json_set_string (answer, "client_secret", secret);
    hw_json_set_integer (answer, "client_secret_expires_at", 0);
  }
  hw_json_set_string (answer, "token_endpoint_auth_method", secret != NULL ? method : "none");
  grants = hw_json_set_array (answer, "grant_types");
  hw_json_append_string (grants, "authorization_code");
  hw_json_append_string (grants, "refresh_token");
  hw_json_append_string (hw_json_set_array (answer, "response_types"), "code");
  request_respond_json (request, STATUS_CREATED, answer);
}

static gboolean
register_client (Request *request, const Client *client, const char *method, GError **error)
{
  gboolean has_secret =
      strcmp (method, "client_secret_basic") == 0 || strcmp (method, "client_secret_post") == 0;
  g_autofree char *id = pack (request->oauth, client, has_secret, error);
  g_autofree char *secret = NULL;

  if (id == NULL)
    return FALSE;
  if (has_secret) {
    secret = sign (request->oauth, "client secret", id, error);
    if (secret == NULL)
      return FALSE;
  }
  respond_registered (request, client, id, secret, method);
  return TRUE;
}

gboolean
serve_registration (Request *request, GError **error)
{
  gsize size;
  const char *body = g_bytes_get_data (hw_request_get_body (request->http), &size);
  g_autoptr (HwJson) metadata = hw_json_parse (body ?: "", (gssize) size, NULL);
  const char *method = hw_json_get_string (metadata, "token_endpoint_auth_method") ?: "none";
  g_autoptr (Client) client = NULL;

  if (!request->oauth->settings.dynamic_registration)
    return hw_fail (error, "access_denied", "Use a client ID metadata document, or a bearer token.",
                    "the operator has turned dynamic registration off");
  if (hw_json_kind (metadata) != HW_JSON_OBJECT || !hw_json_check_bounds (metadata, NULL))
    return hw_fail (error, "invalid_client_metadata", "Send client_name and redirect_uris.",
                    "the body is not a JSON object of plain values");
  client = client_new_from_metadata (request->oauth, metadata, error);
  if (client == NULL)
    return FALSE;
  return register_client (request, client, method, error);
}
