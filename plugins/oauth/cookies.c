#include "cookies.h"
#include "sessions.h"

static gboolean
is_secure (HwRequest *request)
{
  return g_str_has_prefix (hw_request_get_base_url (request), "https:");
}

/* The prefix makes a browser refuse the cookie from a sibling domain or over plain HTTP. */
static char *
dup_name (Cookie cookie, HwRequest *request)
{
  return g_strconcat (is_secure (request) ? "__Host-" : "",
                      cookie == COOKIE_ACCOUNT ? "howdah_session" : "howdah_person", NULL);
}

/* On loopback every port gets a cookie, so its path keeps it from clients' callbacks. */
static char *
dup_scope (HwRequest *request, const char *path)
{
  const char *authority = strstr (hw_request_get_base_url (request), "//") + 2;

  if (is_secure (request))
    return g_strdup ("Path=/; Secure");
  return g_strconcat ("Path=", strchr (authority, '/') ?: "", path, NULL);
}

void
cookie_set (Cookie cookie, HwRequest *request, const char *path, const char *session)
{
  g_autofree char *name = dup_name (cookie, request);
  g_autofree char *scope = dup_scope (request, path);
  g_autofree char *header = g_strdup_printf (
      "%s=%s; %s; Max-Age=%d; HttpOnly; SameSite=%s", name, session ?: "", scope,
      session != NULL ? SESSION_SECONDS : 0, cookie == COOKIE_ACCOUNT ? "Lax" : "Strict");

  hw_request_add_header (request, "Set-Cookie", header);
}

char *
cookie_dup_session (Cookie cookie, HwRequest *request)
{
  g_auto (GStrv) pairs =
      g_strsplit_set (hw_request_get_header (request, "Cookie") ?: "", ";, ", -1);
  g_autofree char *name = dup_name (cookie, request);
  gsize length = strlen (name);

  for (GStrv pair = pairs; *pair != NULL; pair++)
    if (g_str_has_prefix (*pair, name) && (*pair)[length] == '=')
      return g_strdup (*pair + length + 1);
  return NULL;
}
