#include "urls.h"

#define MAX_URL_LENGTH 512

char *
url_escape_loosely (const char *text)
{
  return g_uri_escape_string (text, "%:/?[]@" G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS, FALSE);
}

GUri *
url_parse_strictly (const char *text)
{
  g_autofree char *escaped = url_escape_loosely (text ?: "");
  g_autoptr (GUri) uri = NULL;
  const char *host;

  if (g_strcmp0 (text, escaped) != 0 || strlen (escaped) > MAX_URL_LENGTH)
    return NULL;
  uri = g_uri_parse (escaped, G_URI_FLAGS_ENCODED, NULL);
  if (uri == NULL || g_uri_get_userinfo (uri) != NULL)
    return NULL;
  /* An escaped host would be shown decoded, and could pass for another. */
  host = g_uri_get_host (uri);
  if (host != NULL && (*host == '\0' || strstr (escaped, host) == NULL))
    return NULL;
  return g_steal_pointer (&uri);
}

static gboolean
has_scheme (GUri *uri, const char *scheme)
{
  return uri != NULL && strcmp (g_uri_get_scheme (uri), scheme) == 0;
}

char *
url_dup_origin (const char *url)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, NULL);
  g_autofree char *host = NULL;
  int port;

  if (uri == NULL)
    return NULL;
  host = g_ascii_strdown (g_uri_get_host (uri) ?: "", -1);
  port = g_uri_get_port (uri);
  if (port == (has_scheme (uri, "https") ? 443 : 80))
    port = -1;
  return g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, host, port, "", NULL, NULL);
}

static gboolean
has_loopback_host (GUri *uri)
{
  const char *host = g_uri_get_host (uri) ?: "";

  return g_ascii_strcasecmp (host, "localhost") == 0 || strcmp (host, "127.0.0.1") == 0
         || strcmp (host, "::1") == 0;
}

gboolean
url_is_same_server (GUri *first, GUri *second)
{
  if (!has_scheme (first, g_uri_get_scheme (second))
      || g_uri_get_port (first) != g_uri_get_port (second))
    return FALSE;
  return g_ascii_strcasecmp (g_uri_get_host (first) ?: "", g_uri_get_host (second) ?: "") == 0
         || (has_loopback_host (first) && has_loopback_host (second));
}

static gboolean
is_http_on_loopback (GUri *uri)
{
  return has_scheme (uri, "http") && has_loopback_host (uri);
}

gboolean
redirect_is_usable (const char *text, char *const *schemes)
{
  g_autoptr (GUri) uri = url_parse_strictly (text);

  if (uri == NULL)
    return FALSE;
  if (has_scheme (uri, "http"))
    return has_loopback_host (uri);
  if (has_scheme (uri, "https"))
    return g_uri_get_host (uri) != NULL;
  return g_strv_contains ((const char *const *) schemes, g_uri_get_scheme (uri));
}

gboolean
redirect_matches (const char *registered, const char *asked)
{
  g_autoptr (GUri) first = url_parse_strictly (registered);
  g_autoptr (GUri) second = url_parse_strictly (asked);

  if (strcmp (registered, asked) == 0)
    return TRUE;
  return is_http_on_loopback (first) && is_http_on_loopback (second)
         && strcmp (g_uri_get_host (first), g_uri_get_host (second)) == 0
         && strcmp (g_uri_get_path (first), g_uri_get_path (second)) == 0
         && g_strcmp0 (g_uri_get_query (first), g_uri_get_query (second)) == 0;
}
