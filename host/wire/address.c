/* Where the server listens, and the URL by which its clients know it. */
#include "wire/address.h"

#include <glib/gi18n-lib.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._"

GSocketAddress *
hw_address_parse (const char *text, char **host, GError **error)
{
  const char *colon = strrchr (text, ':');
  g_autoptr (GInetAddress) ip = NULL;
  g_autofree char *bare = NULL;
  guint64 port;

  if (colon != NULL && g_ascii_string_to_unsigned (colon + 1, 10, 0, G_MAXUINT16, &port, NULL)) {
    *host = g_strndup (text, (gsize) (colon - text));
    bare = **host == '[' && g_str_has_suffix (*host, "]")
               ? g_strndup (*host + 1, strlen (*host) - 2)
               : g_strdup (*host);
    ip = g_inet_address_new_from_string (g_ascii_strcasecmp (bare, "localhost") == 0 ? "127.0.0.1"
                                                                                     : bare);
    if (ip != NULL && (g_inet_address_get_family (ip) == G_SOCKET_FAMILY_IPV6) == (**host == '['))
      return g_inet_socket_address_new (ip, (guint16) port);
  }
  hw_fail (error, HW_CODE_VALIDATION,
           _ ("Give an IP address and a port, such as 127.0.0.1:8080 or [::1]:8080."),
           _ ("cannot listen on \"%s\""), text);
  return NULL;
}

char *
hw_address_dup_origin (GUri *uri)
{
  const char *scheme = g_uri_get_scheme (uri);
  g_autofree char *host = g_ascii_strdown (g_uri_get_host (uri) ?: "", -1);
  int port = g_uri_get_port (uri);

  return g_uri_join (G_URI_FLAGS_ENCODED, scheme, NULL, host,
                     port == (strcmp (scheme, "https") == 0 ? 443 : 80) ? -1 : port, "", NULL,
                     NULL);
}

static gboolean
is_made_of (const char *text, const char *characters)
{
  return text != NULL && text[strspn (text, characters)] == '\0';
}

/* It goes into headers and cookies as it is, hence the narrow choice of characters. */
static gboolean
is_plain_web_url (GUri *uri)
{
  return g_strv_contains ((const char *[]){ "http", "https", NULL }, g_uri_get_scheme (uri))
         && is_made_of (g_uri_get_host (uri), NAME_CHARACTERS ":") && *g_uri_get_host (uri) != '\0'
         && g_uri_get_port (uri) != 0 && is_made_of (g_uri_get_path (uri), NAME_CHARACTERS "~/")
         && g_uri_get_userinfo (uri) == NULL && g_uri_get_query (uri) == NULL
         && g_uri_get_fragment (uri) == NULL;
}

char *
hw_address_dup_public_base (const HwConfig *config)
{
  g_autoptr (GUri) uri = config->public_url != NULL
                             ? g_uri_parse (config->public_url, G_URI_FLAGS_ENCODED, NULL)
                             : NULL;
  g_autofree char *origin = NULL, *path = NULL;

  if (uri == NULL || !is_plain_web_url (uri))
    return NULL;
  origin = hw_address_dup_origin (uri);
  path = g_strdup (g_uri_get_path (uri));
  while (g_str_has_suffix (path, "/"))
    *strrchr (path, '/') = '\0';
  /* The operator may have written either the site or the endpoint. */
  if (g_str_has_suffix (path, HW_MCP_PATH))
    *strrchr (path, '/') = '\0';
  return g_strconcat (origin, path, NULL);
}

gboolean
hw_address_check_config (const HwConfig *config, GError **error)
{
  g_autofree char *base = hw_address_dup_public_base (config);

  if (config->public_url != NULL && base == NULL)
    hw_fail (
        error, HW_CODE_VALIDATION,
        _ ("Give the URL as clients see it, such as https://howdah.example."),
        _ ("[server] public_url must be an http or https URL with no user, query or fragment"));
  else if ((config->tls_certificate == NULL) != (config->tls_key == NULL))
    hw_fail (error, HW_CODE_VALIDATION, _ ("Set both; they may name the same file."),
             _ ("[server] has only one of tls_certificate and tls_key"));
  else
    return TRUE;
  return hw_configuration_blame (config->source, error);
}

static GInetAddress *
get_ip (GSocketAddress *address)
{
  return g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address));
}

gboolean
hw_address_check_exposure (const HwConfig *config, GSocketAddress *address, gboolean authenticate,
                           GError **error)
{
  g_autofree char *ip = g_inet_address_to_string (get_ip (address));
  g_autofree char *public = hw_address_dup_public_base (config);

  if (!authenticate && !g_inet_address_get_is_loopback (get_ip (address)))
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Listen on 127.0.0.1, or leave out --no-auth."),
                    _ ("--no-auth is allowed only on a loopback address, and %s is not one"), ip);
  if (!authenticate && public != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave out --no-auth, or remove public_url."),
                    _ ("--no-auth would make everyone who reaches %s the owner"), public);
  return g_inet_address_get_is_loopback (get_ip (address)) || config->tls_certificate != NULL
         || (public != NULL && g_str_has_prefix (public, "https:")) || config->allow_plain_http
         || hw_fail (error, HW_CODE_VALIDATION,
                     _ ("Under [server], set tls_certificate and tls_key, or the https public_url "
                        "of a proxy, or else allow_plain_http=true."),
                     _ ("on %s, tokens and rows would cross the network unencrypted"), ip);
}

const char *
hw_address_get_scheme (const HwConfig *config)
{
  return config->tls_certificate != NULL ? "https" : "http";
}

/* Beyond loopback, clients come by a name, and nobody can connect to "every address". */
static const char *
choose_host (const HwConfig *config, GInetAddress *ip, const char *written)
{
  if (!g_inet_address_get_is_loopback (ip) && config->allowed_hosts[0] != NULL)
    return config->allowed_hosts[0];
  if (!g_inet_address_get_is_any (ip))
    return written;
  return g_inet_address_get_family (ip) == G_SOCKET_FAMILY_IPV6 ? "[::1]" : "127.0.0.1";
}

char *
hw_address_dup_base (const HwConfig *config, const char *listen)
{
  g_autofree char *written = NULL;
  g_autoptr (GSocketAddress) address = hw_address_parse (listen, &written, NULL);
  char *public = hw_address_dup_public_base (config);
  const char *host;

  if (public != NULL)
    return public;
  if (address == NULL)
    return g_strconcat (hw_address_get_scheme (config), "://", listen, NULL);
  host = choose_host (config, get_ip (address), written);
  /* An allowed host may come with a port of its own. */
  return g_strconcat (hw_address_get_scheme (config), "://", host,
                      strchr (strchr (host, ']') ?: host, ':') == NULL ? strrchr (listen, ':') : "",
                      NULL);
}

char *
hw_address_dup_mcp_url (const HwConfig *config)
{
  g_autofree char *base = hw_address_dup_base (config, config->listen);

  return g_strconcat (base, HW_MCP_PATH, NULL);
}

gboolean
hw_address_is_reserved_path (const char *path)
{
  static const char *const paths[] = { HW_MCP_PATH,       HW_MCP_PATH "/",       HW_HEALTH_PATH,
                                       HW_READINESS_PATH, HW_COMPATIBILITY_PATH, NULL };

  return g_strv_contains (paths, path);
}
