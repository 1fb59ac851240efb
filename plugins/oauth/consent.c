/* The same offer fills the page and is held against the form, so only what was offered can be
 * chosen. The member's role is not part of it: that is read anew for every request. */
#include "consent.h"
#include "page.h"
#include "store.h"
#include "urls.h"

#define ID_LENGTH 11
#define CODE_LENGTH 52
#define MAX_TOOLS_NAMED 4

static gboolean
has_feature (const HwMcpQuery *url, const char *feature)
{
  return url->features == NULL || g_strv_contains ((const char *const *) url->features, feature);
}

static gboolean
has_tool (const HwMcpQuery *url, const HwSignInTool *tool)
{
  return has_feature (url, tool->feature) && !(url->read_only && tool->writes);
}

/* The tools that the URL leaves, of one feature or with one scope; NULL if there is none. */
static char *
name_tools (const HwSignInServer *server, const HwMcpQuery *url, const char *feature,
            const char *scope)
{
  GString *names = g_string_new (NULL);
  guint count = 0;

  for (const HwSignInTool *tool = server->tools; tool->name != NULL; tool++) {
    gboolean is_meant = feature != NULL ? strcmp (tool->feature, feature) == 0
                                        : hw_json_contains (tool->scopes, scope);

    if (!is_meant || !has_tool (url, tool))
      continue;
    if (count < MAX_TOOLS_NAMED)
      g_string_append_printf (names, "%s%s", count > 0 ? ", " : "", tool->name);
    count++;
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

static void
offer_features (const HwSignInServer *server, const Authorization *authorization, HwJson *choices)
{
  for (guint i = 0; i < hw_json_length (server->features); i++) {
    const char *feature = hw_json_string_at (server->features, i);
    g_autofree char *tools = name_tools (server, &authorization->url, feature, NULL);

    if (has_feature (&authorization->url, feature))
      add_choice (choices, feature, tools, TRUE);
  }
}

/* Scopes that mean nothing here, such as offline_access, are passed over. */
static void
offer_scopes (const HwSignInServer *server, const Authorization *authorization, HwJson *choices)
{
  g_auto (GStrv) asked = g_strsplit_set (authorization->scope ?: "", ",; \t", -1);
  gboolean named_any = FALSE;

  for (GStrv scope = asked; *scope != NULL; scope++)
    if (g_str_has_prefix (*scope, "mcp:") || hw_json_contains (server->scopes, *scope))
      named_any = TRUE;
  for (guint i = 0; i < hw_json_length (server->scopes); i++) {
    const char *scope = hw_json_string_at (server->scopes, i);
    g_autofree char *tools = name_tools (server, &authorization->url, NULL, scope);

    if (tools != NULL)
      add_choice (choices, scope, tools,
                  !named_any || g_strv_contains ((const char *const *) asked, scope));
  }
}

/* {projects, features, scopes}, each an array of objects that have an id. */
static HwJson *
make_offer (const OAuth *oauth, const Authorization *authorization, GError **error)
{
  const char *project_id = authorization->url.project_id;
  g_autoptr (HwJson) projects =
      store_read (oauth, "list-member-projects.sql",
                  HW_PARAMETERS (authorization->member->id, project_id), error);
  HwJson *offer;

  if (projects == NULL)
    return NULL;
  if (project_id != NULL && hw_json_length (projects) == 0) {
    hw_fail (error, "invalid_target",
             "Correct project_id in the client's URL, or ask the operator for access.",
             "there is no such project");
    return NULL;
  }
  offer = hw_json_new_object ();
  hw_json_set (offer, "projects", g_steal_pointer (&projects));
  offer_features (oauth->server, authorization, hw_json_set_array (offer, "features"));
  offer_scopes (oauth->server, authorization, hw_json_set_array (offer, "scopes"));
  return offer;
}

static HwJson *
describe_destination (const char *redirect_uri)
{
  g_autoptr (GUri) uri = url_parse_strictly (redirect_uri);
  g_autofree char *place = g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL,
                                       g_uri_get_host (uri), g_uri_get_port (uri), "", NULL, NULL);
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "place", place);
  hw_json_set_boolean (description, "local", strcmp (g_uri_get_scheme (uri), "https") != 0);
  return description;
}

/* NULL if the URL has no query that matters. */
static const char *
get_url_parameters (const Authorization *authorization)
{
  return *authorization->url.canonical != '\0' ? authorization->url.canonical : NULL;
}

gboolean
consent_show (Request *request, const Authorization *authorization, GError **error)
{
  g_autoptr (HwJson) values = make_offer (request->oauth, authorization, error);

  if (values == NULL)
    return FALSE;
  if (client_id_is_url (authorization->client_id)) {
    g_autoptr (GUri) document = url_parse_strictly (authorization->client_id);

    hw_json_set_string (values, "publisher", g_uri_get_host (document));
  }
  hw_json_set (values, "member", member_to_json (authorization->member));
  hw_json_set_string (values, "client", authorization->client->name);
  hw_json_set (values, "destination", describe_destination (authorization->redirect_uri));
  hw_json_set_string (values, "request", request->raw_query);
  hw_json_set_string (values, "parameters", get_url_parameters (authorization));
  hw_json_set_boolean (values, "fixed_project", authorization->url.project_id != NULL);
  hw_json_set_boolean (values, "read_only", authorization->url.read_only);
  hw_json_set_boolean (values, "leaves_site", TRUE);
  page_show (request, STATUS_OK, "consent.html", values);
  return TRUE;
}

/* The ids that were offered under @name and came back ticked, separated by spaces. */
static char *
join_chosen (const Request *request, const HwJson *offer, const char *name)
{
  g_autofree char *field = g_strconcat (name, "[]", NULL);
  g_autoptr (HwJson) chosen = hw_json_new_array ();
  const HwJson *choices = hw_json_get (offer, name);

  for (guint i = 0; i < hw_json_length (choices); i++) {
    const char *id = hw_json_get_string (hw_json_at (choices, i), "id");

    if (fields_have (request->form, field, id))
      hw_json_append_string (chosen, id);
  }
  return hw_json_join (chosen, " ");
}

/* NULL stands for all of the member's. */
static char *
join_chosen_projects (const Request *request, const Authorization *authorization,
                      const HwJson *offer)
{
  if (authorization->url.project_id != NULL)
    return g_strdup (authorization->url.project_id);
  if (fields_have (request->form, "reach", "all"))
    return NULL;
  return join_chosen (request, offer, "projects");
}

static gboolean
add_installation (const Request *request, const Authorization *authorization, const HwJson *offer,
                  const char *code, GError **error)
{
  g_autofree char *id = hw_random_text ("i", ID_LENGTH);
  g_autofree char *code_hash = hw_hash_text (code);
  g_autofree char *projects = join_chosen_projects (request, authorization, offer);
  g_autofree char *features = join_chosen (request, offer, "features");
  g_autofree char *scopes = join_chosen (request, offer, "scopes");
  gboolean read_only =
      authorization->url.read_only || fields_get (request->form, "read_only") != NULL;
  g_autoptr (HwJson) rows = NULL;
  HwAuditRecord record = {
    .action = "consent",
    .subject = id,
    .caller = authorization->member->id,
    .project_id = authorization->url.project_id,
  };

  if (*features == '\0')
    return hw_fail (error, "invalid_request", "Go back and tick at least one.",
                    "no feature was chosen");
  /* A resource with no query may be all that the client has, or all that it passes on. So that
   * leaves the URL open, and the host fixes it at the first call. */
  rows =
      store_insert (request->oauth, "add-installation.sql",
                    HW_PARAMETERS (id, authorization->member->id, authorization->client_id,
                                   authorization->client->name, get_url_parameters (authorization),
                                   projects, features, scopes, read_only ? "t" : "f", code_hash,
                                   authorization->code_challenge, authorization->redirect_uri),
                    error);
  if (rows == NULL)
    return FALSE;
  hw_host_audit (request->oauth->host, &record);
  return TRUE;
}

char *
consent_grant (Request *request, const Authorization *authorization, GError **error)
{
  g_autoptr (HwJson) offer = make_offer (request->oauth, authorization, error);
  g_autofree char *code = hw_random_text ("", CODE_LENGTH);

  if (offer == NULL)
    return NULL;
  if (!add_installation (request, authorization, offer, code, error))
    return NULL;
  return g_steal_pointer (&code);
}

void
consent_decline (Request *request, const Authorization *authorization, GError **refusal)
{
  HwAuditRecord record = {
    .action = "consent",
    .caller = authorization->member->id,
    .outcome = "denied",
  };

  hw_host_audit (request->oauth->host, &record);
  hw_fail (refusal, "access_denied", NULL, "the person declined");
}
