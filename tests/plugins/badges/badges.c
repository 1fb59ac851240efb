/* A test plugin that signs people in its own way. A badge is "MEMBER.EXPIRY", and is believed. */
#include <howdah/howdah.h>
#include <howdah/sign-in.h>

static gboolean
start (G_GNUC_UNUSED const HwSignInInterface *self, G_GNUC_UNUSED const HwSignInServer *server,
       G_GNUC_UNUSED GError **error)
{
  return TRUE;
}

static const HwSignInRoute *
find_route (G_GNUC_UNUSED const HwSignInInterface *self, const char *path)
{
  static const HwSignInRoute route = { "GET", "badges" };

  return strcmp (path, "/badges") == 0 ? &route : NULL;
}

static char *
dup_challenge (G_GNUC_UNUSED const HwSignInInterface *self, const char *base_url,
               G_GNUC_UNUSED const char *query, G_GNUC_UNUSED const char *scopes)
{
  return g_strdup_printf ("desk=\"%s/badges\"", base_url);
}

static gboolean
serve (G_GNUC_UNUSED const HwSignInInterface *self, G_GNUC_UNUSED const HwSignInRoute *route,
       HwRequest *request, G_GNUC_UNUSED GError **error)
{
  g_autofree char *text = g_strjoin (" ", hw_plugin_get_name (hw_request_get_plugin (request)),
                                     hw_request_get_query (request),
                                     hw_request_get_header (request, "Authorization"), NULL);

  hw_request_respond (request, 200, "text/plain", text, -1);
  return TRUE;
}

static gboolean
identify_browser (G_GNUC_UNUSED const HwSignInInterface *self, HwRequest *request,
                  HwIdentity *identity, G_GNUC_UNUSED GError **error)
{
  identity->member_id = g_strdup (hw_request_get_header (request, "Badge"));
  identity->session = g_strdup (identity->member_id);
  return TRUE;
}

static gboolean
sign_out (G_GNUC_UNUSED const HwSignInInterface *self, const char *session,
          G_GNUC_UNUSED GError **error)
{
  g_message ("badge %s was handed in", session);
  return TRUE;
}

static gboolean
identify_token (G_GNUC_UNUSED const HwSignInInterface *self, const char *token,
                HwIdentity *identity, G_GNUC_UNUSED GError **error)
{
  const char *dot = strchr (token, '.');

  if (dot == NULL)
    return TRUE;
  identity->member_id = g_strndup (token, (gsize) (dot - token));
  identity->expires_at = g_ascii_strtoll (dot + 1, NULL, 10);
  return TRUE;
}

static const HwSignInInterface interface = {
  .browser_hint = "Wear your badge.",
  .client_hint = "Fetch a badge.",
  .start = start,
  .find_route = find_route,
  .dup_challenge = dup_challenge,
  .serve = serve,
  .identify_browser = identify_browser,
  .sign_out = sign_out,
  .identify_token = identify_token,
};

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_add_interface (plugin, HW_SIGN_IN_INTERFACE, 1, &interface);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "badges", .init = init)
