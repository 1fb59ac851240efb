/* The addresses to which a browser may be sent with a code. */
#include "oauth/redirects.h"
#include "oauth/visit.h"
#include "wire/address.h"

#define MAX_URL_LENGTH 512

GUri *
hw_redirects_parse (const char *text)
{
  g_autofree char *escaped = hw_escape_loosely (text ?: "");
  g_autoptr (GUri) uri = g_strcmp0 (text, escaped) == 0 && strlen (escaped) <= MAX_URL_LENGTH
                             ? g_uri_parse (escaped, G_URI_FLAGS_ENCODED, NULL)
                             : NULL;

  /* An escaped host would be shown decoded, and could pass for another. */
  return uri != NULL && g_uri_get_userinfo (uri) == NULL
                 && g_strcmp0 (g_uri_get_host (uri), "") != 0
                 && (g_uri_get_host (uri) == NULL || strstr (escaped, g_uri_get_host (uri)) != NULL)
             ? g_steal_pointer (&uri)
             : NULL;
}

static gboolean
has_scheme (GUri *uri, const char *scheme)
{
  return uri != NULL && strcmp (g_uri_get_scheme (uri), scheme) == 0;
}

static gboolean
is_on_loopback (GUri *uri)
{
  return has_scheme (uri, "http") && hw_address_is_loopback_name (g_uri_get_host (uri) ?: "");
}

gboolean
hw_redirects_is_usable (const HwOAuth *oauth, const char *text)
{
  g_autoptr (GUri) uri = hw_redirects_parse (text);

  if (uri == NULL || has_scheme (uri, "http"))
    return is_on_loopback (uri);
  if (has_scheme (uri, "https"))
    return g_uri_get_host (uri) != NULL;
  return g_strv_contains ((const char *const *) oauth->redirect_schemes, g_uri_get_scheme (uri));
}

gboolean
hw_redirects_match (const char *registered, const char *asked)
{
  g_autoptr (GUri) first = hw_redirects_parse (registered), second = hw_redirects_parse (asked);

  return strcmp (registered, asked) == 0
         || (is_on_loopback (first) && is_on_loopback (second)
             && strcmp (g_uri_get_host (first), g_uri_get_host (second)) == 0
             && strcmp (g_uri_get_path (first), g_uri_get_path (second)) == 0
             && g_strcmp0 (g_uri_get_query (first), g_uri_get_query (second)) == 0);
}

HwJson *
hw_redirects_describe (const char *text)
{
  g_autoptr (GUri) uri = hw_redirects_parse (text);
  g_autofree char *place = g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL,
                                       g_uri_get_host (uri), g_uri_get_port (uri), "", NULL, NULL);
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "place", place);
  hw_json_set_boolean (description, "local", !has_scheme (uri, "https"));
  return description;
}
