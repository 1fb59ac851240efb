/* Discovery. The connection's query rides along from the challenge to the resource's metadata, and
 * from there into `resource`, so that the consent page knows the URL that it approves. */
#include "metadata.h"
#include "urls.h"

/* The MCP path with @query. One that is not sound is dropped: it may hold a misplaced token. */
static char *
dup_mcp_target (const HwSignInServer *server, const char *query)
{
  g_auto (HwMcpQuery) parsed = { 0 };
  g_autofree char *escaped = url_escape_loosely (query ?: "");

  if (*escaped == '\0' || !server->parse_query (server, query, &parsed, NULL))
    return g_strdup (server->mcp_path);
  return g_strconcat (server->mcp_path, "?", escaped, NULL);
}

/* All scopes are asked for at first, since clients are bad at coming back for more. */
char *
metadata_dup_challenge (const OAuth *oauth, const char *base, const char *query, const char *scopes)
{
  g_autofree char *target = dup_mcp_target (oauth->server, query);
  g_autofree char *all = hw_json_join (oauth->server->scopes, " ");
  const char *wanted = scopes ?: all;
  GString *challenge = g_string_new (NULL);

  g_string_printf (challenge, "resource_metadata=\"%s" RESOURCE_METADATA_PATH "%s\"", base, target);
  if (*wanted != '\0')
    g_string_append_printf (challenge, ", scope=\"%s\"", wanted);
  return g_string_free (challenge, FALSE);
}

static GUri *
parse (const char *url)
{
  return g_uri_parse (url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
}

static gboolean
is_our_resource (GUri *ours, GUri *given)
{
  const char *path = g_uri_get_path (given);
  /* Some clients add a slash, and some name only the site. */
  g_autofree char *trimmed = g_strndup (path, strlen (path) - g_str_has_suffix (path, "/"));

  return url_is_same_server (ours, given) && g_uri_get_userinfo (given) == NULL
         && g_uri_get_fragment (given) == NULL
         && (*trimmed == '\0' || strcmp (trimmed, g_uri_get_path (ours)) == 0);
}

gboolean
metadata_read_resource (const Request *request, const char *resource, HwMcpQuery *query,
                        GError **error)
{
  const HwSignInServer *server = request->oauth->server;
  g_autofree char *url = g_strconcat (request->base, server->mcp_path, NULL);
  g_autoptr (GUri) ours = parse (url);
  g_autoptr (GUri) given = parse (resource ?: url);

  if (ours == NULL || given == NULL || !is_our_resource (ours, given))
    return hw_fail (error, "invalid_target", "Give the client that URL.",
                    "the resource is not this server, whose URL is %s", url);
  if (server->parse_query (server, g_uri_get_query (given), query, error))
    return TRUE;
  hw_error_set_code (error, "invalid_target");
  return FALSE;
}

/* A browser keeps the cookies of localhost apart from those of 127.0.0.1, so a client that came by
 * either is sent to the one at which `howdah login` signs people in. */
static const char *
choose_issuer (const Request *request)
{
  const char *usual = request->oauth->server->base_url;
  g_autoptr (GUri) first = parse (usual);
  g_autoptr (GUri) second = parse (request->base);

  if (!g_str_has_prefix (usual, "http:") || first == NULL || second == NULL)
    return request->base;
  return url_is_same_server (first, second) ? usual : request->base;
}

static void
set_words (HwJson *object, const char *key, const char *words)
{
  g_auto (GStrv) list = g_strsplit (words, " ", -1);
  HwJson *array = hw_json_set_array (object, key);

  for (GStrv word = list; *word != NULL; word++)
    hw_json_append_string (array, *word);
}

static void
set_url (HwJson *object, const char *key, const Request *request, const char *path)
{
  g_autofree char *url = g_strconcat (request->base, path, NULL);

  hw_json_set_string (object, key, url);
}

gboolean
serve_resource_metadata (Request *request, G_GNUC_UNUSED GError **error)
{
  const HwSignInServer *server = request->oauth->server;
  g_autofree char *target = dup_mcp_target (server, request->raw_query);
  g_autoptr (HwJson) metadata = hw_json_new_object ();

  set_url (metadata, "resource", request, target);
  hw_json_set_string (metadata, "resource_name", "Howdah");
  hw_json_append_string (hw_json_set_array (metadata, "authorization_servers"),
                         choose_issuer (request));
  hw_json_set_copy (metadata, "scopes_supported", server->scopes);
  set_words (metadata, "bearer_methods_supported", "header");
  request_respond_json (request, STATUS_OK, metadata);
  return TRUE;
}

gboolean
serve_server_metadata (Request *request, G_GNUC_UNUSED GError **error)
{
  static const char methods[] = "none client_secret_basic client_secret_post";
  g_autoptr (HwJson) metadata = hw_json_new_object ();

  set_url (metadata, "issuer", request, "");
  set_url (metadata, "authorization_endpoint", request, AUTHORIZE_PATH);
  set_url (metadata, "token_endpoint", request, TOKEN_PATH);
  set_url (metadata, "revocation_endpoint", request, REVOKE_PATH);
  if (request->oauth->settings.dynamic_registration)
    set_url (metadata, "registration_endpoint", request, REGISTER_PATH);
  hw_json_set_copy (metadata, "scopes_supported", request->oauth->server->scopes);
  set_words (metadata, "response_types_supported", "code");
  set_words (metadata, "response_modes_supported", "query");
  set_words (metadata, "grant_types_supported", "authorization_code refresh_token");
  set_words (metadata, "code_challenge_methods_supported", "S256");
  set_words (metadata, "token_endpoint_auth_methods_supported", methods);
  set_words (metadata, "revocation_endpoint_auth_methods_supported", methods);
  hw_json_set_boolean (metadata, "authorization_response_iss_parameter_supported", TRUE);
  hw_json_set_boolean (metadata, "client_id_metadata_document_supported", TRUE);
  request_respond_json (request, STATUS_OK, metadata);
  return TRUE;
}
