#include "doors/http/sign-in.h"
#include "doors/http/http-server.h"
#include "doors/http/parameters.h"
#include "loader/loader.h"

/* Every token in the store begins with this. */
#define OWN_TOKEN_PREFIX "howdah_"

struct HwSignIn {
  HwSignInServer server;
  const HwRegistry *registry;
  HwJson *features;
  HwJson *scopes;
  GArray *tools;
};

const HwSignInInterface *
hw_sign_in_get_interface (const HwRegistry *registry)
{
  return hw_registry_find_interface (registry, HW_SIGN_IN_INTERFACE, 1);
}

HwPlugin *
hw_sign_in_get_plugin (const HwRegistry *registry)
{
  for (guint i = 0; i < registry->plugins->len; i++) {
    HwPlugin *plugin = registry->plugins->pdata[i];

    for (guint j = 0; j < plugin->interfaces->len; j++)
      if (strcmp (g_array_index (plugin->interfaces, HwInterface, j).name, HW_SIGN_IN_INTERFACE)
          == 0)
        return plugin;
  }
  return NULL;
}

static gboolean
parse_query (const HwSignInServer *server, const char *text, HwMcpQuery *query, GError **error)
{
  const HwSignIn *sign_in = (const HwSignIn *) server;
  g_auto (HwConnectionParameters) parameters = { 0 };

  if (!hw_parameters_parse (&parameters, sign_in->registry, text, error))
    return FALSE;
  query->canonical = hw_parameters_spell (&parameters);
  query->project_id = g_steal_pointer (&parameters.project_id);
  query->read_only = parameters.read_only;
  query->features = g_steal_pointer (&parameters.features);
  return TRUE;
}

static void
clear_tool (gpointer tool)
{
  hw_json_free ((HwJson *) ((HwSignInTool *) tool)->scopes);
}

static GArray *
list_tools (const HwRegistry *registry)
{
  GArray *tools = g_array_new (TRUE, TRUE, sizeof (HwSignInTool));

  g_array_set_clear_func (tools, clear_tool);
  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];
    HwSignInTool entry = {
      .name = tool->name,
      .feature = hw_plugin_get_name (tool->plugin),
      .writes = tool->effect == HW_EFFECT_WRITE,
    };
    HwJson *scopes;

    if (tool->operator_action)
      continue;
    scopes = hw_json_new_array ();
    hw_scopes_add (scopes, tool->scopes);
    hw_scopes_add (scopes, tool->any_scopes);
    entry.scopes = scopes;
    g_array_append_val (tools, entry);
  }
  return tools;
}

/* The contract's come in its order, which keeps each subject's together on a consent page. */
static HwJson *
list_scopes (const GArray *tools)
{
  g_auto (GStrv) contract = hw_loader_list_contract_scopes ();
  g_autoptr (HwJson) used = hw_json_new_array ();
  HwJson *ordered = hw_json_new_array ();

  for (guint i = 0; i < tools->len; i++)
    hw_scopes_add (used, g_array_index (tools, HwSignInTool, i).scopes);
  for (GStrv scope = contract; *scope != NULL; scope++)
    if (hw_json_contains (used, *scope))
      hw_json_append_string (ordered, *scope);
  hw_scopes_add (ordered, used);
  return ordered;
}

HwSignIn *
hw_sign_in_new (const HwRegistry *registry, const char *base_url, GError **error)
{
  const HwSignInInterface *interface = hw_sign_in_get_interface (registry);
  HwSignIn *sign_in = g_new (HwSignIn, 1);

  sign_in->registry = registry;
  sign_in->features = hw_registry_list_features (registry);
  sign_in->tools = list_tools (registry);
  sign_in->scopes = list_scopes (sign_in->tools);
  sign_in->server = (HwSignInServer){
    .base_url = base_url,
    .mcp_path = HW_MCP_PATH,
    .front_page = registry->front_page,
    .features = sign_in->features,
    .scopes = sign_in->scopes,
    .tools = &g_array_index (sign_in->tools, HwSignInTool, 0),
    .parse_query = parse_query,
  };
  if (interface != NULL && !interface->start (interface, &sign_in->server, error))
    g_clear_pointer (&sign_in, hw_sign_in_free);
  return sign_in;
}

void
hw_sign_in_free (HwSignIn *sign_in)
{
  g_array_unref (sign_in->tools);
  hw_json_free (sign_in->scopes);
  hw_json_free (sign_in->features);
  g_free (sign_in);
}

static void
clear_identity (HwIdentity *identity)
{
  g_free (identity->member_id);
  g_free (identity->session);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwIdentity, clear_identity)

HwCaller *
hw_sign_in_find_browser_caller (const HwRegistry *registry, HwDirectory *directory,
                                HwRequest *request, char **session, GError **error)
{
  const HwSignInInterface *interface = hw_sign_in_get_interface (registry);
  g_auto (HwIdentity) identity = { 0 };

  if (interface == NULL) {
    hw_fail (error, HW_CODE_UNAVAILABLE, "The operator should check `without` under [server].",
             "nobody can sign in, because no plugin for that is loaded");
    hw_error_set_retryable (error, FALSE);
    return NULL;
  }
  if (!interface->identify_browser (interface, request, &identity, error))
    return NULL;
  /* Without a session, anyone could work out the request token. */
  if (identity.member_id == NULL || identity.session == NULL) {
    hw_fail (error, HW_CODE_SIGNED_OUT, interface->browser_hint, "this browser is not signed in");
    return NULL;
  }
  *session = g_steal_pointer (&identity.session);
  return hw_directory_find_member (directory, identity.member_id, "", HW_LOOKUP_CURRENT, error);
}

static HwCaller *
verify_token (const HwSignInInterface *interface, HwDirectory *directory, const char *token,
              HwLookup lookup, GError **error)
{
  g_auto (HwIdentity) identity = { 0 };

  if (lookup == HW_LOOKUP_CACHED) {
    hw_fail_would_block (error);
    return NULL;
  }
  if (!interface->identify_token (interface, token, &identity, error))
    return NULL;
  if (identity.member_id == NULL) {
    hw_fail_invalid_token (error);
    return NULL;
  }
  return hw_directory_find_member (directory, identity.member_id, HW_DIGITS (identity.expires_at),
                                   lookup, error);
}

HwCaller *
hw_sign_in_find_token_caller (const HwRegistry *registry, HwDirectory *directory, const char *token,
                              HwLookup lookup, GError **error)
{
  const HwSignInInterface *verifier =
      g_str_has_prefix (token, OWN_TOKEN_PREFIX) ? NULL : hw_sign_in_get_interface (registry);
  g_autofree char *hash = NULL;

  if (verifier != NULL && verifier->identify_token != NULL)
    return verify_token (verifier, directory, token, lookup, error);
  hash = hw_hash_text (token);
  return hw_directory_find_caller (directory, hash, lookup, NULL, error);
}

const char *
hw_sign_in_get_client_hint (const HwRegistry *registry)
{
  const HwSignInInterface *interface = hw_sign_in_get_interface (registry);

  if (interface != NULL)
    return interface->client_hint;
  return "Send the header `Authorization: Bearer TOKEN`; `howdah token create` makes a token.";
}
