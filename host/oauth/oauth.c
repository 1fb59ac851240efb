/* Reads [oauth], and leads each request to its endpoint. */
#include "oauth/oauth.h"
#include "loader/registry.h"
#include "oauth/authorize.h"
#include "oauth/clients.h"
#include "oauth/documents.h"
#include "oauth/grants.h"
#include "oauth/metadata.h"
#include "oauth/sign-in.h"
#include "wire/certificate.h"

#define KEY(name) NULL, #name, G_STRUCT_OFFSET (HwOAuth, name)

static const HwSetting settings[] = {
  { KEY (access_token_lifetime), HW_SETTING_NUMBER, "3600", 1, 86400 },
  { KEY (refresh_token_lifetime), HW_SETTING_NUMBER, "2592000", 1, 31536000 },
  { KEY (refresh_grace), HW_SETTING_NUMBER, "10", 0, 300 },
  { KEY (dynamic_registration), HW_SETTING_BOOLEAN, "true", 0, 0 },
  { KEY (redirect_schemes), HW_SETTING_LIST, "", 0, 0 },
  { KEY (private_hosts), HW_SETTING_LIST, "", 0, 0 },
  { KEY (ca_file), HW_SETTING_TEXT, NULL, 0, 0 },
};

/* A path that ends in a slash stands for all below it. */
static const HwEndpoint endpoints[] = {
  { HW_RESOURCE_METADATA_PATH, "GET", HW_ANSWER_JSON, hw_metadata_describe_resource },
  { HW_RESOURCE_METADATA_PATH "/", "GET", HW_ANSWER_JSON, hw_metadata_describe_resource },
  { HW_SERVER_METADATA_PATH, "GET", HW_ANSWER_JSON, hw_metadata_describe_server },
  { HW_SERVER_METADATA_PATH "/", "GET", HW_ANSWER_JSON, hw_metadata_describe_server },
  { HW_REGISTER_PATH, "POST", HW_ANSWER_JSON, hw_clients_register },
  { HW_TOKEN_PATH, "POST", HW_ANSWER_JSON, hw_grants_issue },
  { HW_REVOKE_PATH, "POST", HW_ANSWER_JSON, hw_grants_revoke },
  { HW_AUTHORIZE_PATH, "GET, POST", HW_ANSWER_PAGE, hw_authorize },
  { HW_SIGN_IN_PATH, "GET, POST", HW_ANSWER_PAGE, hw_sign_in },
  { HW_SIGN_OUT_PATH, "POST", HW_ANSWER_PAGE, hw_sign_out },
  { HW_ACCOUNT_PATH, "GET", HW_ANSWER_PAGE, hw_sign_in_show_account },
};

/* The contract's come in its order, which keeps each subject's together on the consent page. */
static HwJson *
list_scopes (const HwRegistry *registry)
{
  g_autoptr (HwJson) scopes = hw_json_new_array ();
  HwJson *ordered = hw_json_new_array ();

  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];

    if (!tool->operator_action) {
      hw_scopes_add (scopes, tool->scopes);
      hw_scopes_add (scopes, tool->any_scopes);
    }
  }
  for (const char *const *scope = hw_contract_scopes; *scope != NULL; scope++)
    if (hw_json_contains (scopes, *scope))
      hw_json_append_string (ordered, *scope);
  hw_scopes_add (ordered, scopes);
  return ordered;
}

static gboolean
locate_authorities (HwOAuth *oauth, const HwConfig *config, GError **error)
{
  g_autofree char *written = g_steal_pointer (&oauth->ca_file);

  return written == NULL
         || (oauth->ca_file = hw_certificate_locate (config, "[oauth] ca_file", written, error))
                != NULL
         || hw_config_blame (config, error);
}

HwOAuth *
hw_oauth_new (HwServer *server, GError **error)
{
  HwOAuth *oauth = g_new0 (HwOAuth, 1);

  oauth->scopes = list_scopes (server->registry);
  oauth->documents = hw_documents_new ();
  if (!hw_config_read_group (server->config, "oauth", settings, G_N_ELEMENTS (settings), oauth,
                             error)
      || !locate_authorities (oauth, server->config, error))
    g_clear_pointer (&oauth, hw_oauth_free);
  return oauth;
}

void
hw_oauth_free (HwOAuth *oauth)
{
  hw_config_clear_settings (settings, G_N_ELEMENTS (settings), oauth);
  hw_json_free (oauth->scopes);
  hw_documents_free (oauth->documents);
  g_free (oauth);
}

static const HwEndpoint *
find_endpoint (const char *path)
{
  for (gsize i = 0; i < G_N_ELEMENTS (endpoints); i++)
    if (g_str_has_suffix (endpoints[i].path, "/") ? g_str_has_prefix (path, endpoints[i].path)
                                                  : strcmp (path, endpoints[i].path) == 0)
      return &endpoints[i];
  return NULL;
}

gboolean
hw_oauth_has_path (const char *path)
{
  return find_endpoint (path) != NULL;
}

gboolean
hw_oauth_serve (HwHttpExchange *exchange, const char *path)
{
  const HwEndpoint *endpoint = exchange->http->authenticate ? find_endpoint (path) : NULL;

  if (endpoint != NULL)
    hw_visit_serve (exchange, endpoint);
  return endpoint != NULL;
}
