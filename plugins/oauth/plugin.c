/* Offers the interface "sign-in", and leads each request to its endpoint. */
#include "authorize.h"
#include "clients.h"
#include "commands.h"
#include "cookies.h"
#include "documents.h"
#include "grants.h"
#include "metadata.h"
#include "oauth-resources.h"
#include "sign-in.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#define KEY(name) #name, G_STRUCT_OFFSET(Settings, name)

static const HwSettingSpec setting_specs[] = {
  { KEY (access_token_lifetime), HW_SETTING_NUMBER, "3600", 1, 86400 },
  { KEY (refresh_token_lifetime), HW_SETTING_NUMBER, "2592000", 1, 31536000 },
  { KEY (refresh_grace), HW_SETTING_NUMBER, "10", 0, 300 },
  { KEY (dynamic_registration), HW_SETTING_BOOLEAN, "true", 0, 0 },
  { KEY (redirect_schemes), HW_SETTING_LIST, "", 0, 0 },
  { KEY (private_hosts), HW_SETTING_LIST, "", 0, 0 },
  { KEY (ca_file), HW_SETTING_TEXT, NULL, 0, 0 },
  { 0 },
};

/* A page may wait for a client's document, which a refresh should not. So each has its queue. */
#define FOR_CLIENTS(methods) { methods, "OAuth" }, ANSWER_JSON
#define FOR_PEOPLE(methods) { methods, "sign-in pages" }, ANSWER_PAGE

/* A path that ends in a slash stands for all below it. */
static const Endpoint endpoints[] = {
  { FOR_CLIENTS ("GET"), RESOURCE_METADATA_PATH, serve_resource_metadata },
  { FOR_CLIENTS ("GET"), RESOURCE_METADATA_PATH "/", serve_resource_metadata },
  { FOR_CLIENTS ("GET"), SERVER_METADATA_PATH, serve_server_metadata },
  { FOR_CLIENTS ("GET"), SERVER_METADATA_PATH "/", serve_server_metadata },
  { FOR_CLIENTS ("POST"), REGISTER_PATH, serve_registration },
  { FOR_CLIENTS ("POST"), TOKEN_PATH, serve_token },
  { FOR_CLIENTS ("POST"), REVOKE_PATH, serve_revocation },
  { FOR_PEOPLE ("GET, POST"), AUTHORIZE_PATH, serve_authorization },
  { FOR_PEOPLE ("GET, POST"), SIGN_IN_PATH, serve_sign_in },
  { FOR_PEOPLE ("POST"), SIGN_OUT_PATH, serve_sign_out },
  { FOR_PEOPLE ("GET"), ACCOUNT_PATH, serve_account },
};

static OAuth *
get_oauth (const HwSignInInterface *interface)
{
  return (OAuth *) interface;
}

static gboolean
resolve_ca_file (Settings *settings, const HwConfiguration *configuration, GError **error)
{
  g_autofree char *written = g_steal_pointer (&settings->ca_file);
  g_autofree char *file = g_canonicalize_filename (hw_configuration_get_path (configuration), NULL);
  g_autofree char *folder = g_path_get_dirname (file);

  if (written == NULL)
    return TRUE;
  settings->ca_file = g_canonicalize_filename (written, folder);
  if (access (settings->ca_file, R_OK) == 0)
    return TRUE;
  hw_fail (error, HW_CODE_VALIDATION,
           _ ("Name a file that this user can read; a relative path starts beside howdah.conf."),
           _ ("%s: cannot read %s: %s"), "[oauth] ca_file", settings->ca_file, g_strerror (errno));
  return hw_configuration_blame (configuration, error);
}

/* The settings are read only now, so that a fault in them does not stop the commands. */
static gboolean
start (const HwSignInInterface *self, const HwSignInServer *server, GError **error)
{
  OAuth *oauth = get_oauth (self);
  const HwConfiguration *configuration = hw_host_get_configuration (oauth->host);

  oauth->server = server;
  hw_settings_clear (setting_specs, &oauth->settings);
  if (!hw_configuration_read_group (configuration, "oauth", setting_specs, &oauth->settings, error))
    return FALSE;
  return resolve_ca_file (&oauth->settings, configuration, error);
}

static gboolean
has_path (const Endpoint *endpoint, const char *path)
{
  if (g_str_has_suffix (endpoint->path, "/"))
    return g_str_has_prefix (path, endpoint->path);
  return strcmp (path, endpoint->path) == 0;
}

static const HwSignInRoute *
find_route (G_GNUC_UNUSED const HwSignInInterface *self, const char *path)
{
  for (gsize i = 0; i < G_N_ELEMENTS (endpoints); i++)
    if (has_path (&endpoints[i], path))
      return &endpoints[i].route;
  return NULL;
}

static char *
dup_challenge (const HwSignInInterface *self, const char *base_url, const char *query,
               const char *scopes)
{
  return metadata_dup_challenge (get_oauth (self), base_url, query, scopes);
}

static gboolean
serve (const HwSignInInterface *self, const HwSignInRoute *route, HwRequest *request,
       G_GNUC_UNUSED GError **error)
{
  request_serve (get_oauth (self), (const Endpoint *) route, request);
  return TRUE;
}

static gboolean
identify_browser (const HwSignInInterface *self, HwRequest *request, HwIdentity *identity,
                  GError **error)
{
  g_autoptr (Member) member = NULL;

  identity->session = cookie_dup_session (COOKIE_FRONT_PAGE, request);
  if (!sessions_find (get_oauth (self), SECRET_SESSION, identity->session, &member, error))
    return FALSE;
  if (member != NULL)
    identity->member_id = g_strdup (member->id);
  return TRUE;
}

static gboolean
sign_out (const HwSignInInterface *self, const char *session, GError **error)
{
  return sessions_end (get_oauth (self), session, error);
}

/* Our access tokens are in the store, where the host finds them beside its own. */
static const HwSignInInterface interface = {
  .browser_hint = "Open a link from `howdah login`.",
  .client_hint = "Sign in with OAuth, or send the header `Authorization: Bearer TOKEN`; `howdah "
                 "token create` makes a token.",
  .start = start,
  .find_route = find_route,
  .dup_challenge = dup_challenge,
  .serve = serve,
  .identify_browser = identify_browser,
  .sign_out = sign_out,
};

static void
free_oauth (gpointer data)
{
  OAuth *oauth = data;

  hw_settings_clear (setting_specs, &oauth->settings);
  document_cache_free (oauth->documents);
  g_free (oauth);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  OAuth *oauth = g_new0 (OAuth, 1);

  oauth->interface = interface;
  oauth->plugin = plugin;
  oauth->host = hw_plugin_get_host (plugin);
  oauth->documents = document_cache_new ();
  hw_plugin_set_data (plugin, oauth, free_oauth);
  hw_plugin_add_interface (plugin, HW_SIGN_IN_INTERFACE, 1, &oauth->interface);
  add_commands (plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "oauth", .summary = "Signing in, and the OAuth authorization server",
                  .get_resource = oauth_get_resource, .init = init)
