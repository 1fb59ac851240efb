/* Writes and reads the sessions' cookies. */
#include "oauth/cookies.h"
#include "oauth/sessions.h"

static gboolean
is_secure (const char *base)
{
  return g_str_has_prefix (base, "https:");
}

/* The prefix makes a browser refuse the cookie from a sibling domain or over plain HTTP. */
static char *
dup_opening (HwCookie cookie, const char *base)
{
  return g_strconcat (is_secure (base) ? "__Host-" : "",
                      cookie == HW_COOKIE_ACCOUNT ? "howdah_session=" : "howdah_person=", NULL);
}

/* On loopback every port gets a cookie, so its path keeps it from clients' callbacks. */
char *
hw_cookie_format (HwCookie cookie, const char *base, const char *path, const char *session)
{
  const char *prefix = strchr (strstr (base, "//") + 2, '/') ?: "";
  g_autofree char *opening = dup_opening (cookie, base);
  g_autofree char *place =
      is_secure (base) ? g_strdup ("Path=/; Secure") : g_strconcat ("Path=", prefix, path, NULL);

  return g_strdup_printf ("%s%s; %s; Max-Age=%d; HttpOnly; SameSite=%s", opening, session ?: "",
                          place, session != NULL ? HW_SESSION_SECONDS : 0,
                          cookie == HW_COOKIE_ACCOUNT ? "Lax" : "Strict");
}

char *
hw_cookie_dup (HwCookie cookie, const char *base, const char *header)
{
  g_auto (GStrv) pairs = g_strsplit_set (header ?: "", ";, ", -1);
  g_autofree char *opening = dup_opening (cookie, base);

  for (GStrv pair = pairs; *pair != NULL; pair++)
    if (g_str_has_prefix (*pair, opening))
      return g_strdup (*pair + strlen (opening));
  return NULL;
}
