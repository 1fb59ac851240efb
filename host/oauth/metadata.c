/* Discovery. The connection's query rides along from the challenge to the resource's metadata, and
 * from there into `resource`, so that the consent page knows the URL that it approves. */
#include "oauth/metadata.h"
#include "doors/http/http.h"
#include "store/store.h"
#include "wire/address.h"

/* With its question mark. One that is not sound is dropped: it may hold a misplaced token. */
static char *
dup_connection_query (const HwHttpExchange *exchange)
{
  const char *query = g_uri_get_query (exchange->request.uri);
  g_auto (HwConnectionParameters) parameters = { 0 };
  g_autofree char *escaped = hw_escape_loosely (query ?: "");

  return *escaped != '\0'
                 && hw_parameters_parse (&parameters, exchange->http->server->registry, query, NULL)
             ? g_strconcat ("?", escaped, NULL)
             : g_strdup ("");
}

/* All scopes are asked for at first, since clients are bad at coming back for more. */
void
hw_oauth_challenge (HwHttpExchange *exchange, const char *problem, const char *scopes)
{
  g_autoptr (GString) header = g_string_new ("Bearer realm=\"howdah\"");
  g_autofree char *base = hw_exchange_dup_base (exchange);
  g_autofree char *query = dup_connection_query (exchange);
  g_autofree char *all = hw_store_join (exchange->http->oauth->scopes);

  if (problem != NULL)
    g_string_append_printf (header, ", error=\"%s\"", problem);
  if (hw_exchange_is_for_mcp (exchange))
    g_string_append_printf (header,
                            ", resource_metadata=\"%s" HW_RESOURCE_METADATA_PATH HW_MCP_PATH "%s\"",
                            base, query);
  if (hw_exchange_is_for_mcp (exchange) && *(scopes ?: all) != '\0')
    g_string_append_printf (header, ", scope=\"%s\"", scopes ?: all);
  hw_exchange_set_header (exchange, "WWW-Authenticate", header->str);
}

/* Whether both have one scheme and port, and either the same host or loopback's. */
static gboolean
is_same_server (GUri *first, GUri *second)
{
  const char *hosts[] = { g_uri_get_host (first) ?: "", g_uri_get_host (second) ?: "" };

  return strcmp (g_uri_get_scheme (first), g_uri_get_scheme (second)) == 0
         && g_uri_get_port (first) == g_uri_get_port (second)
         && (g_ascii_strcasecmp (hosts[0], hosts[1]) == 0
             || (hw_address_is_loopback_name (hosts[0]) && hw_address_is_loopback_name (hosts[1])));
}

static GUri *
parse (const char *url)
{
  return g_uri_parse (url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
}

gboolean
hw_metadata_read_resource (const HwVisit *visit, const char *resource,
                           HwConnectionParameters *parameters, GError **error)
{
  g_autofree char *url = g_strconcat (visit->base, HW_MCP_PATH, NULL);
  g_autoptr (GUri) ours = parse (url), given = parse (resource ?: url);
  const char *path = given != NULL ? g_uri_get_path (given) : "";
  /* Some clients add a slash, and some name only the site. */
  g_autofree char *trimmed = g_strndup (path, strlen (path) - g_str_has_suffix (path, "/"));

  if (ours == NULL || given == NULL || !is_same_server (ours, given)
      || g_uri_get_userinfo (given) != NULL || g_uri_get_fragment (given) != NULL
      || (*trimmed != '\0' && strcmp (trimmed, g_uri_get_path (ours)) != 0))
    return hw_fail (error, "invalid_target", "Give the client that URL.",
                    "the resource is not this server, whose URL is %s", url);
  if (hw_parameters_parse (parameters, visit->server->registry, g_uri_get_query (given), error))
    return TRUE;
  hw_error_set_code (error, "invalid_target");
  return FALSE;
}

/* A browser keeps the cookies of localhost apart from those of 127.0.0.1, so a client that came by
 * either is sent to the one at which `howdah login` signs people in. */
static const char *
choose_issuer (const HwVisit *visit)
{
  const char *usual = visit->exchange->http->base;
  g_autoptr (GUri) first = parse (usual), second = parse (visit->base);

  return g_str_has_prefix (usual, "http:") && first != NULL && second != NULL
                 && is_same_server (first, second)
             ? usual
             : visit->base;
}

static void
set_words (HwJson *object, const char *key, const char *words)
{
  g_auto (GStrv) list = hw_split_list (words);
  HwJson *array = hw_json_set_array (object, key);

  for (GStrv word = list; *word != NULL; word++)
    hw_json_append_string (array, *word);
}

static void
set_url (HwJson *object, const char *key, const HwVisit *visit, const char *path)
{
  g_autofree char *url = g_strconcat (visit->base, path, NULL);

  hw_json_set_string (object, key, url);
}

gboolean
hw_metadata_describe_resource (HwVisit *visit, G_GNUC_UNUSED GError **error)
{
  g_autofree char *query = dup_connection_query (visit->exchange);
  g_autofree char *path = g_strconcat (HW_MCP_PATH, query, NULL);
  HwJson *metadata = hw_json_new_object ();

  set_url (metadata, "resource", visit, path);
  hw_json_set_string (metadata, "resource_name", "Howdah");
  hw_json_append_string (hw_json_set_array (metadata, "authorization_servers"),
                         choose_issuer (visit));
  hw_json_set (metadata, "scopes_supported", hw_json_copy (visit->oauth->scopes));
  set_words (metadata, "bearer_methods_supported", "header");
  hw_visit_answer (visit, SOUP_STATUS_OK, metadata);
  return TRUE;
}

gboolean
hw_metadata_describe_server (HwVisit *visit, G_GNUC_UNUSED GError **error)
{
  static const char methods[] = "none client_secret_basic client_secret_post";
  HwJson *metadata = hw_json_new_object ();

  set_url (metadata, "issuer", visit, "");
  set_url (metadata, "authorization_endpoint", visit, HW_AUTHORIZE_PATH);
  set_url (metadata, "token_endpoint", visit, HW_TOKEN_PATH);
  set_url (metadata, "revocation_endpoint", visit, HW_REVOKE_PATH);
  if (visit->oauth->dynamic_registration)
    set_url (metadata, "registration_endpoint", visit, HW_REGISTER_PATH);
  hw_json_set (metadata, "scopes_supported", hw_json_copy (visit->oauth->scopes));
  set_words (metadata, "response_types_supported", "code");
  set_words (metadata, "response_modes_supported", "query");
  set_words (metadata, "grant_types_supported", "authorization_code refresh_token");
  set_words (metadata, "code_challenge_methods_supported", "S256");
  set_words (metadata, "token_endpoint_auth_methods_supported", methods);
  set_words (metadata, "revocation_endpoint_auth_methods_supported", methods);
  hw_json_set_boolean (metadata, "authorization_response_iss_parameter_supported", TRUE);
  hw_json_set_boolean (metadata, "client_id_metadata_document_supported", TRUE);
  hw_visit_answer (visit, SOUP_STATUS_OK, metadata);
  return TRUE;
}
