/* The same offer fills the page and is held against the form, so only what was offered can be
 * chosen. The member's role is not part of it: that is read anew for every request. */
#include "oauth/consent.h"
#include "oauth/clients.h"
#include "oauth/page.h"
#include "oauth/redirects.h"
#include "pipeline/audit.h"
#include "store/store.h"

#define ID_LENGTH 11
#define CODE_LENGTH 52
#define MAX_TOOLS_NAMED 4

static const char *
get_member_id (const HwAuthorization *authorization)
{
  return hw_json_get_string (authorization->member, "id");
}

static gboolean
has_feature (const HwAuthorization *authorization, const char *feature)
{
  return authorization->url.features == NULL
         || g_strv_contains ((const char *const *) authorization->url.features, feature);
}

/* The tools that the URL leaves, of one plugin or with one scope; NULL if there is none. */
static char *
name_tools (const HwVisit *visit, const HwAuthorization *authorization, const HwPlugin *plugin,
            const char *scope)
{
  const GPtrArray *tools = visit->server->registry->tools;
  GString *names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < tools->len; i++) {
    const HwTool *tool = tools->pdata[i];

    if (!tool->operator_action && has_feature (authorization, hw_plugin_get_name (tool->plugin))
        && !(authorization->url.read_only && tool->effect == HW_EFFECT_WRITE)
        && (tool->plugin == plugin || (scope != NULL && hw_tool_uses_scope (tool, scope)))
        && ++count <= MAX_TOOLS_NAMED)
      g_string_append_printf (names, "%s%s", count > 1 ? ", " : "", tool->name);
  }
  if (count > MAX_TOOLS_NAMED)
    g_string_append_printf (names, " and %u more", count - MAX_TOOLS_NAMED);
  return g_string_free (names, count == 0);
}

static void
add_choice (HwJson *choices, const char *id, const char *tools, gboolean ticked)
{
  HwJson *choice = hw_json_append (choices, hw_json_new_object ());

  hw_json_set_string (choice, "id", id);
  hw_json_set_string (choice, "tools", tools);
  hw_json_set_boolean (choice, "ticked", ticked);
}

/* Scopes that mean nothing here, such as offline_access, are passed over. */
static void
offer_scopes (const HwVisit *visit, const HwAuthorization *authorization, HwJson *choices)
{
  const HwJson *scopes = visit->oauth->scopes;
  g_auto (GStrv) asked = hw_split_list (authorization->scope ?: "");
  gboolean named_any = FALSE;

  for (GStrv scope = asked; *scope != NULL; scope++)
    named_any = named_any || g_str_has_prefix (*scope, "mcp:") || hw_json_contains (scopes, *scope);
  for (guint i = 0; i < hw_json_length (scopes); i++) {
    const char *scope = hw_json_string_at (scopes, i);
    g_autofree char *tools = name_tools (visit, authorization, NULL, scope);

    if (tools != NULL)
      add_choice (choices, scope, tools,
                  !named_any || g_strv_contains ((const char *const *) asked, scope));
  }
}

/* {projects, features, scopes}, each an array of objects that have an id. */
static HwJson *
make_offer (const HwVisit *visit, const HwAuthorization *authorization, GError **error)
{
  const GPtrArray *plugins = visit->server->registry->plugins;
  g_autoptr (HwJson) projects = hw_store_list (
      visit->server->store, hw_server_sql ("list-member-projects.sql"),
      HW_PARAMETERS (get_member_id (authorization), authorization->url.project_id), error);
  HwJson *offer, *features;

  if (projects == NULL)
    return NULL;
  if (authorization->url.project_id != NULL && hw_json_length (projects) == 0) {
    hw_fail (error, "invalid_target",
             "Correct project_id in the client's URL, or ask the operator for access.",
             "there is no such project");
    return NULL;
  }
  offer = hw_json_new_object ();
  hw_json_set (offer, "projects", g_steal_pointer (&projects));
  features = hw_json_set_array (offer, "features");
  for (guint i = 0; i < plugins->len; i++) {
    const char *name = hw_plugin_get_name (plugins->pdata[i]);
    g_autofree char *tools = name_tools (visit, authorization, plugins->pdata[i], NULL);

    if (has_feature (authorization, name))
      add_choice (features, name, tools, TRUE);
  }
  offer_scopes (visit, authorization, hw_json_set_array (offer, "scopes"));
  return offer;
}

gboolean
hw_consent_ask (HwVisit *visit, const HwAuthorization *authorization, GError **error)
{
  HwJson *values = make_offer (visit, authorization, error);
  g_autofree char *parameters = hw_parameters_spell (&authorization->url);
  g_autoptr (GUri) document = hw_clients_is_document_url (authorization->client_id)
                                  ? hw_redirects_parse (authorization->client_id)
                                  : NULL;

  if (values == NULL)
    return FALSE;
  hw_json_set (values, "member", hw_json_copy (authorization->member));
  hw_json_set_string (values, "client", hw_json_get_string (authorization->client, "client_name"));
  hw_json_set_string (values, "publisher", document != NULL ? g_uri_get_host (document) : NULL);
  hw_json_set (values, "destination", hw_redirects_describe (authorization->redirect_uri));
  hw_json_set_string (values, "request", visit->raw_query);
  hw_json_set_string (values, "parameters", *parameters != '\0' ? parameters : NULL);
  hw_json_set_boolean (values, "fixed_project", authorization->url.project_id != NULL);
  hw_json_set_boolean (values, "read_only", authorization->url.read_only);
  hw_json_set_boolean (values, "leaves_site", TRUE);
  hw_page_show (visit, SOUP_STATUS_OK, "consent.html", values);
  return TRUE;
}

/* The ids that were offered under @name and came back ticked, separated by spaces. */
static char *
join_chosen (const HwVisit *visit, const HwJson *offer, const char *name)
{
  g_autofree char *field = g_strconcat (name, "[]", NULL);
  g_autoptr (HwJson) chosen = hw_json_new_array ();
  const HwJson *choices = hw_json_get (offer, name);

  for (guint i = 0; i < hw_json_length (choices); i++)
    if (hw_fields_have (visit->form, field, hw_json_get_string (hw_json_at (choices, i), "id")))
      hw_json_append (chosen, hw_json_copy (hw_json_get (hw_json_at (choices, i), "id")));
  return hw_store_join (chosen);
}

char *
hw_consent_record (HwVisit *visit, const HwAuthorization *authorization, GError **error)
{
  const HwConnectionParameters *url = &authorization->url;
  g_autoptr (HwJson) offer = make_offer (visit, authorization, error);
  g_autofree char *id = hw_random_text ("i", ID_LENGTH), *code = hw_random_text ("", CODE_LENGTH);
  g_autofree char *code_hash = hw_hash_text (code), *parameters = hw_parameters_spell (url);
  g_autofree char *action = g_strconcat ("consent ", id, NULL);
  g_autofree char *features = join_chosen (visit, offer, "features");
  g_autofree char *scopes = join_chosen (visit, offer, "scopes");
  g_autofree char *projects = url->project_id != NULL ? g_strdup (url->project_id)
                              : hw_fields_have (visit->form, "reach", "all")
                                  ? NULL
                                  : join_chosen (visit, offer, "projects");
  gboolean read_only = url->read_only || hw_fields_get (visit->form, "read_only") != NULL;
  g_autoptr (HwResult) result = NULL;

  if (offer == NULL)
    return NULL;
  if (*features == '\0') {
    hw_fail (error, "invalid_request", "Go back and tick at least one.", "no feature was chosen");
    return NULL;
  }
  /* A resource with no query may be all that the client has, or all that it passes on. */
  result =
      hw_store_write (visit->server->store, NULL, hw_server_sql ("add-installation.sql"),
                      HW_PARAMETERS (id, get_member_id (authorization), authorization->client_id,
                                     hw_json_get_string (authorization->client, "client_name"),
                                     *parameters != '\0' ? parameters : NULL, projects, features,
                                     scopes, read_only ? "t" : "f", code_hash,
                                     authorization->code_challenge, authorization->redirect_uri),
                      error);
  if (result == NULL)
    return NULL;
  hw_audit_note (visit->server, get_member_id (authorization), action, url->project_id, "succeeded",
                 NULL);
  return g_steal_pointer (&code);
}

void
hw_consent_decline (HwVisit *visit, const HwAuthorization *authorization, GError **refusal)
{
  hw_audit_note (visit->server, get_member_id (authorization), "consent", NULL, "denied", NULL);
  hw_fail (refusal, "access_denied", NULL, "the person declined");
}
