/* Each is held against a list. That they agree with each other proves nothing: under DNS
 * rebinding they do. */
#include "doors/http/origin.h"
#include "wire/address.h"

static gboolean
has_name (const char *authority, const char *name)
{
  gsize length = strlen (name);
  const char *rest = authority + length;

  return g_ascii_strncasecmp (authority, name, length) == 0
         && (*rest == '\0' || (*rest == ':' && rest[1 + strspn (rest + 1, G_CSET_DIGITS)] == '\0'));
}

static gboolean
is_loopback (const char *authority)
{
  return has_name (authority, "127.0.0.1") || has_name (authority, "localhost")
         || has_name (authority, "[::1]");
}

static gboolean
allows_host (const HwHttpServer *http, const char *host)
{
  for (GStrv name = http->pipeline->config->allowed_hosts; *name != NULL; name++)
    if (has_name (host, *name))
      return TRUE;
  return is_loopback (host) || has_name (host, http->host) || has_name (host, http->name);
}

/* The origin of the server's own pages: its public one, or an allowed name at its own port. */
static gboolean
is_own_origin (const HwHttpServer *http, const char *origin)
{
  g_autoptr (GUri) uri = g_uri_parse (origin, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);

  return strcmp (origin, http->origin) == 0
         || (uri != NULL && g_uri_get_host (uri) != NULL && g_uri_get_port (uri) == http->port
             && strcmp (g_uri_get_scheme (uri), hw_address_get_scheme (http->pipeline->config)) == 0
             && allows_host (http, strstr (origin, "//") + 2));
}

static gboolean
is_local_origin (const char *origin)
{
  return (g_str_has_prefix (origin, "http://") || g_str_has_prefix (origin, "https://"))
         && is_loopback (strstr (origin, "//") + 2);
}

/* Only a configured origin may read answers in a browser. A page on another local port may not. */
static gboolean
share_with (HwHttpExchange *exchange, const char *origin)
{
  hw_exchange_set_header (exchange, "Access-Control-Allow-Origin", origin);
  hw_exchange_set_header (exchange, "Access-Control-Expose-Headers",
                          "Mcp-Session-Id, WWW-Authenticate");
  hw_exchange_set_header (exchange, "Vary", "Origin");
  if (!hw_exchange_has_method (exchange, "OPTIONS"))
    return TRUE;
  hw_exchange_set_header (exchange, "Access-Control-Allow-Methods", "GET, POST, DELETE");
  hw_exchange_set_header (
      exchange, "Access-Control-Allow-Headers",
      "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id");
  hw_exchange_respond (exchange, SOUP_STATUS_NO_CONTENT, NULL);
  return FALSE;
}

gboolean
hw_origin_admit (HwHttpExchange *exchange)
{
  const char *host = hw_exchange_get_header (exchange, "Host");
  const char *origin = hw_exchange_get_header (exchange, "Origin");

  if (host == NULL || !allows_host (exchange->http, host)) {
    hw_exchange_refuse (exchange, SOUP_STATUS_FORBIDDEN,
                        "The operator can add the name to allowed_hosts under [server].",
                        "the Host header names a host that is not allowed");
    return FALSE;
  }
  if (origin != NULL
      && g_strv_contains ((const char *const *) exchange->http->pipeline->config->allowed_origins,
                          origin))
    return share_with (exchange, origin);
  if (origin == NULL || is_local_origin (origin) || is_own_origin (exchange->http, origin))
    return TRUE;
  hw_exchange_refuse (exchange, SOUP_STATUS_FORBIDDEN,
                      "The operator can add it to allowed_origins under [server].",
                      "the Origin header names an origin that is not allowed");
  return FALSE;
}
