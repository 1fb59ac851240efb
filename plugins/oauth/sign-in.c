#include "sign-in.h"
#include "cookies.h"
#include "page.h"

#include <sodium.h>

/* No GET changes anything but by a link's own secret, so the account's cookie can be Lax. */
static void
set_cookies (Request *request, const char *session)
{
  const char *front_page = request->oauth->server->front_page;

  cookie_set (COOKIE_ACCOUNT, request->http, ACCOUNT_PATH, session);
  if (front_page != NULL)
    cookie_set (COOKIE_FRONT_PAGE, request->http, front_page, session);
}

static const char *
get_landing_path (const Request *request)
{
  return request->oauth->server->front_page ?: ACCOUNT_PATH;
}

static void
redirect_to_path (Request *request, const char *path)
{
  g_autofree char *url = g_strconcat (request->base, path, NULL);

  request_redirect (request, url);
}

static gboolean
has_form_token (const Request *request, const char *token)
{
  const char *sent = fields_get (request->form, "form_token") ?: "";

  return strlen (sent) == strlen (token) && sodium_memcmp (sent, token, strlen (token)) == 0;
}

gboolean
sign_in_identify (Request *request, Member **member, GError **error)
{
  g_autofree char *session = cookie_dup_session (COOKIE_ACCOUNT, request->http);

  if (!sessions_find (request->oauth, SECRET_SESSION, session, member, error))
    return FALSE;
  if (*member != NULL && request->posted && !has_form_token (request, (*member)->form_token))
    return hw_fail (error, "access_denied", "Go back, reload the page, and try again.",
                    "the form does not belong to this browser's session");
  return TRUE;
}

static void
show_prompt (Request *request, Status status, const char *next)
{
  g_autoptr (HwJson) values = hw_json_new_object ();

  hw_json_set_string (values, "next", next);
  hw_json_set_boolean (values, "refused", status == STATUS_FORBIDDEN);
  page_show (request, status, "sign-in.html", values);
}

void
sign_in_prompt (Request *request)
{
  g_autofree char *next = g_strconcat (
      request->endpoint->path, *request->raw_query != '\0' ? "?" : "", request->raw_query, NULL);

  show_prompt (request, STATUS_OK, next);
}

/* A chat program that previews the link must not use it up, nor another site sign someone in. */
static gboolean
was_opened_by_hand (const Request *request)
{
  return request_has_header (request, "Sec-Fetch-Site", "none")
         && request_has_header (request, "Sec-Fetch-Mode", "navigate")
         && request_has_header (request, "Sec-Purpose", NULL);
}

static gboolean
confirm_link (Request *request, const char *link, GError **error)
{
  g_autoptr (Member) member = NULL;
  g_autoptr (HwJson) values = NULL;

  if (!sessions_find (request->oauth, SECRET_LINK, link, &member, error))
    return FALSE;
  if (member == NULL) {
    show_prompt (request, STATUS_FORBIDDEN, get_landing_path (request));
    return TRUE;
  }
  values = member_to_json (member);
  hw_json_set_string (values, "code", link);
  page_show (request, STATUS_OK, "link.html", values);
  return TRUE;
}

/* People paste the whole link. */
static char *
dup_link_secret (const Request *request)
{
  const char *given = fields_get (request->posted ? request->form : request->query, "code") ?: "";
  const char *equals = strrchr (given, '=');

  return g_strstrip (g_strdup (equals != NULL ? equals + 1 : given));
}

gboolean
serve_sign_in (Request *request, GError **error)
{
  const char *asked = fields_get (request->form, "next");
  /* After the base, a path cannot name another site. */
  const char *next = asked != NULL && *asked == '/' ? asked : get_landing_path (request);
  g_autofree char *link = dup_link_secret (request);
  g_autofree char *session = NULL;

  if (*link == '\0') {
    redirect_to_path (request, next);
    return TRUE;
  }
  if (!request->posted && !was_opened_by_hand (request))
    return confirm_link (request, link, error);
  if (!sessions_open (request->oauth, link, &session, error))
    return FALSE;
  if (session == NULL) {
    show_prompt (request, STATUS_FORBIDDEN, next);
    return TRUE;
  }
  set_cookies (request, session);
  redirect_to_path (request, next);
  return TRUE;
}

gboolean
serve_sign_out (Request *request, GError **error)
{
  g_autofree char *session = cookie_dup_session (COOKIE_ACCOUNT, request->http);
  g_autoptr (Member) member = NULL;

  if (!sign_in_identify (request, &member, error))
    return FALSE;
  if (member != NULL && !sessions_end (request->oauth, session, error))
    return FALSE;
  set_cookies (request, NULL);
  redirect_to_path (request, ACCOUNT_PATH);
  return TRUE;
}

gboolean
serve_account (Request *request, GError **error)
{
  g_autoptr (Member) member = NULL;
  g_autoptr (HwJson) values = NULL;

  if (!sign_in_identify (request, &member, error))
    return FALSE;
  if (member == NULL) {
    sign_in_prompt (request);
    return TRUE;
  }
  values = member_to_json (member);
  page_show (request, STATUS_OK, "account.html", values);
  return TRUE;
}
