/* completion/complete, from what a prompt's or a resource's `choices` gives. */
#include "doors/mcp/methods.h"
#include "doors/mcp/modern.h"
#include "loader/offer.h"
#include "pipeline/catalog.h"
#include "store/projects.h"

#define MAX_VALUES 100
#define MAX_PROJECTS 10000

HwJson *
hw_completion_list_choices (const HwRpcRequest *request, const HwTool *offer, HwJson *arguments,
                            GError **error)
{
  g_autoptr (HwInvocation) invocation = hw_invocation_new (request->mcp->pipeline, request->view,
                                                           offer, arguments, request->cancellable);

  if (offer->choices == NULL
      || (offer->target == HW_TARGET_PROJECT && request->view->project_id == NULL
          && hw_json_get (arguments, "project_id") == NULL))
    return hw_json_new_array ();
  invocation->choosing = TRUE;
  hw_invocation_run (invocation);
  if (invocation->error == NULL)
    return hw_json_steal (invocation->result, "choices") ?: hw_json_new_array ();
  g_propagate_error (error, g_steal_pointer (&invocation->error));
  return NULL;
}

static const HwTool *
find_offer (const HwRpcRequest *request)
{
  const HwRegistry *registry = request->mcp->pipeline->registry;
  const HwJson *reference = hw_json_get (request->params, "ref");

  if (hw_json_has_string (reference, "type", "ref/prompt"))
    return hw_registry_find_prompt (registry, hw_json_get_string (reference, "name") ?: "");
  for (guint i = 0; i < registry->resources->len; i++)
    if (g_strcmp0 (hw_offer_get_uri (registry->resources->pdata[i]),
                   hw_json_get_string (reference, "uri"))
        == 0)
      return registry->resources->pdata[i];
  return NULL;
}

static void
add_project (HwJson *choices, const char *id)
{
  hw_json_set_string (
      hw_json_set_object (hw_json_append (choices, hw_json_new_object ()), "values"), "project_id",
      id);
}

static HwJson *
list_projects (const HwRpcRequest *request, GError **error)
{
  const HwView *view = request->view;
  g_autoptr (HwJson) choices = hw_json_new_array ();
  g_autoptr (GPtrArray) projects = NULL;

  if (view->project_id != NULL)
    add_project (choices, view->project_id);
  if (view->project_id != NULL || !hw_catalog_require_scope (view, "", "mcp:projects:read", NULL))
    return g_steal_pointer (&choices);
  projects = hw_projects_list (request->mcp->pipeline->directory, view, NULL, MAX_PROJECTS,
                               request->cancellable, error);
  if (projects == NULL)
    return NULL;
  for (guint i = 0; i < projects->len; i++)
    add_project (choices, hw_project_get_id (projects->pdata[i]));
  return g_steal_pointer (&choices);
}

/* The arguments that are settled: clients send those left blank too. */
static HwJson *
dup_context (const HwRpcRequest *request, const char *name)
{
  const HwJson *given = hw_json_get (hw_json_get (request->params, "context"), "arguments");
  HwJson *context = hw_json_new_object ();

  for (guint i = 0; hw_json_key_at (given, i) != NULL; i++)
    if (*(hw_json_string_at (given, i) ?: "") != '\0'
        && strcmp (hw_json_key_at (given, i), name) != 0)
      hw_json_set (context, hw_json_key_at (given, i), hw_json_copy (hw_json_at (given, i)));
  return context;
}

static gboolean
agrees (const HwJson *values, const HwJson *context)
{
  for (guint i = 0; i < hw_json_length (values); i++) {
    const HwJson *settled = hw_json_get (context, hw_json_key_at (values, i));

    if (settled != NULL && !hw_json_equal (settled, hw_json_at (values, i)))
      return FALSE;
  }
  return TRUE;
}

static HwJson *
select_values (const HwJson *choices, const HwJson *context, const char *name, const char *typed)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  HwJson *completion = hw_json_new_object ();
  HwJson *selected = hw_json_set_array (completion, "values");

  for (guint i = 0; i < hw_json_length (choices); i++) {
    const HwJson *values = hw_json_get (hw_json_at (choices, i), "values");
    const char *value = hw_json_get_string (values, name);

    if (value != NULL && g_ascii_strncasecmp (value, typed, strlen (typed)) == 0
        && agrees (values, context) && g_hash_table_add (seen, (gpointer) value)
        && hw_json_length (selected) < MAX_VALUES)
      hw_json_append_string (selected, value);
  }
  hw_json_set_integer (completion, "total", g_hash_table_size (seen));
  hw_json_set_boolean (completion, "hasMore", g_hash_table_size (seen) > MAX_VALUES);
  return completion;
}

static void
complete (gpointer data)
{
  HwRpcRequest *request = data;
  const char *name = hw_json_get_string (hw_json_get (request->params, "argument"), "name");
  const char *typed = hw_json_get_string (hw_json_get (request->params, "argument"), "value");
  g_autoptr (HwJson) context = dup_context (request, name);
  g_autoptr (HwJson) arguments = hw_json_copy (context), choices = NULL;
  g_autoptr (GError) error = NULL;
  HwJson *result;

  hw_json_set_string (arguments, name, typed);
  choices = strcmp (name, "project_id") == 0
                ? list_projects (request, &error)
                : hw_completion_list_choices (request, find_offer (request),
                                              g_steal_pointer (&arguments), &error);
  if (choices == NULL) {
    request->text = hw_rpc_request_render_error (request, error);
    return;
  }
  result = hw_json_new_object ();
  hw_json_set (result, "completion", select_values (choices, context, name, typed));
  request->text = hw_rpc_request_render (request, HW_RESULT_COMPLETE, result);
}

void
hw_method_complete (HwRpcRequest *request, const HwPeer *peer)
{
  const HwJson *argument = hw_json_get (request->params, "argument");
  const HwTool *offer = find_offer (request);
  g_autoptr (GError) error = NULL;

  hw_rpc_request_detach (request, peer);
  if (offer == NULL)
    hw_rpc_request_refuse (request, "params.ref must name a listed prompt or resource template");
  else if (hw_json_get_string (argument, "name") == NULL
           || hw_json_get_string (argument, "value") == NULL)
    hw_rpc_request_refuse (request, "params.argument must have a name and a value, as strings");
  else if (!hw_catalog_allows (peer->view, offer, NULL, &error)
           || !hw_rpc_request_count (request, "completion/complete", &error))
    hw_rpc_request_fail (request, error);
  else
    hw_rpc_request_submit (request, peer->view->project_id ?: "completion", complete, NULL);
}
