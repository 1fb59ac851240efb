/* The pages on which a person signs in and out. */
#include "oauth/sign-in.h"
#include "loader/registry.h"
#include "oauth/cookies.h"
#include "oauth/page.h"

/* No GET changes anything but by a link's own secret, so the account's cookie can be Lax. */
static void
set_cookies (HwVisit *visit, const char *session)
{
  const char *front_page = visit->server->registry->front_page;
  g_autofree char *account =
      hw_cookie_format (HW_COOKIE_ACCOUNT, visit->base, HW_ACCOUNT_PATH, session);

  hw_exchange_set_header (visit->exchange, "Set-Cookie", account);
  if (front_page != NULL) {
    g_autofree char *front =
        hw_cookie_format (HW_COOKIE_FRONT_PAGE, visit->base, front_page, session);

    hw_exchange_set_header (visit->exchange, "Set-Cookie", front);
  }
}

static char *
dup_session (const HwVisit *visit)
{
  return hw_cookie_dup (HW_COOKIE_ACCOUNT, visit->base,
                        hw_exchange_get_header (visit->exchange, "Cookie"));
}

static const char *
get_landing (const HwVisit *visit)
{
  return visit->server->registry->front_page ?: HW_ACCOUNT_PATH;
}

gboolean
hw_sign_in_identify (HwVisit *visit, HwJson **member, GError **error)
{
  g_autofree char *session = dup_session (visit);
  g_autofree char *token = hw_sessions_dup_token (session);

  *member = NULL;
  if (session != NULL
      && !hw_sessions_find (visit->server, HW_SIGN_IN_SESSION, session, member, error))
    return FALSE;
  if (*member == NULL)
    return TRUE;
  hw_json_set_string (*member, "form_token", token);
  return !visit->posted
         || hw_sessions_check_token (session, hw_fields_get (visit->form, "form_token"))
         || hw_fail (error, "access_denied", "Go back, reload the page, and try again.",
                     "the form does not belong to this browser's session");
}

static void
ask (HwVisit *visit, const char *next, gboolean refused)
{
  HwJson *values = hw_json_new_object ();

  hw_json_set_string (values, "next", next);
  hw_json_set_boolean (values, "refused", refused);
  hw_page_show (visit, refused ? SOUP_STATUS_FORBIDDEN : SOUP_STATUS_OK, "sign-in.html", values);
}

void
hw_sign_in_ask (HwVisit *visit)
{
  g_autofree char *next = g_strconcat (visit->endpoint->path, *visit->raw_query != '\0' ? "?" : "",
                                       visit->raw_query, NULL);

  ask (visit, next, FALSE);
}

/* A chat program that previews the link must not use it up, nor another site sign someone in. */
static gboolean
was_opened_by_hand (const HwVisit *visit)
{
  return hw_visit_has_header (visit, "Sec-Fetch-Site", "none")
         && hw_visit_has_header (visit, "Sec-Fetch-Mode", "navigate")
         && hw_visit_has_header (visit, "Sec-Purpose", NULL);
}

static gboolean
offer_link (HwVisit *visit, const char *link, GError **error)
{
  HwJson *member;

  if (!hw_sessions_find (visit->server, HW_SIGN_IN_LINK, link, &member, error))
    return FALSE;
  if (member == NULL) {
    ask (visit, get_landing (visit), TRUE);
    return TRUE;
  }
  hw_json_set_string (member, "code", link);
  hw_page_show (visit, SOUP_STATUS_OK, "link.html", member);
  return TRUE;
}

gboolean
hw_sign_in (HwVisit *visit, GError **error)
{
  const char *given = hw_fields_get (visit->posted ? visit->form : visit->query, "code") ?: "";
  const char *asked = hw_fields_get (visit->form, "next");
  /* After the base, a path cannot name another site. */
  const char *next = asked != NULL && *asked == '/' ? asked : get_landing (visit);
  /* People paste the whole link. */
  g_autofree char *link = g_strdup (strchr (given, '=') != NULL ? strrchr (given, '=') + 1 : given);
  g_autofree char *url = g_strconcat (visit->base, next, NULL);
  g_autofree char *session = NULL;

  if (*g_strstrip (link) == '\0') {
    hw_visit_redirect (visit, url);
    return TRUE;
  }
  if (!visit->posted && !was_opened_by_hand (visit))
    return offer_link (visit, link, error);
  if (!hw_sessions_open (visit->server, link, &session, error))
    return FALSE;
  if (session == NULL) {
    ask (visit, next, TRUE);
    return TRUE;
  }
  set_cookies (visit, session);
  hw_visit_redirect (visit, url);
  return TRUE;
}

gboolean
hw_sign_out (HwVisit *visit, GError **error)
{
  g_autofree char *session = dup_session (visit);
  g_autofree char *url = g_strconcat (visit->base, HW_ACCOUNT_PATH, NULL);
  g_autoptr (HwJson) member = NULL;

  if (!hw_sign_in_identify (visit, &member, error)
      || (member != NULL && !hw_sessions_end (visit->server, session, error)))
    return FALSE;
  set_cookies (visit, NULL);
  hw_visit_redirect (visit, url);
  return TRUE;
}

gboolean
hw_sign_in_show_account (HwVisit *visit, GError **error)
{
  g_autoptr (HwJson) member = NULL;

  if (!hw_sign_in_identify (visit, &member, error))
    return FALSE;
  if (member != NULL)
    hw_page_show (visit, SOUP_STATUS_OK, "account.html", g_steal_pointer (&member));
  else
    hw_sign_in_ask (visit);
  return TRUE;
}
