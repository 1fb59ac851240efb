/* What is visible: the intersection of features, mode, scopes, role, and the project's mode and
 * state. Which projects are within reach is settled by the view's fixed project. */
#include "pipeline/catalog.h"
#include "store/directory.h"

static gboolean
give_reason (GError **error, const char *reason)
{
  hw_error_set_detail (error, "reason", hw_json_new_string (reason));
  return FALSE;
}

static gboolean
deny (GError **error, const HwTool *tool, const char *reason, const char *hint, const char *cause,
      const char *subject)
{
  hw_fail (error, HW_CODE_VALIDATION, hint, "%s is not available: %s%s", tool->name, cause,
           subject);
  hw_error_set_variant (error, "tool_not_available");
  return give_reason (error, reason);
}

static gboolean
has_feature (const HwView *view, const char *feature)
{
  return view->features == NULL || g_strv_contains ((const char *const *) view->features, feature);
}

static const char *
find_missing_scope (const HwCaller *caller, const HwTool *tool)
{
  for (guint i = 0; caller->scopes != NULL && i < hw_json_length (tool->scopes); i++)
    if (!hw_json_contains (caller->scopes, hw_json_as_string (hw_json_at (tool->scopes, i))))
      return hw_json_as_string (hw_json_at (tool->scopes, i));
  return NULL;
}

static gboolean
allows_connection (const HwView *view, const HwTool *tool, GError **error)
{
  const char *feature = hw_plugin_get_name (tool->plugin);
  const char *scope = find_missing_scope (view->caller, tool);

  if (tool->operator_action && !view->operator_actions)
    return deny (error, tool, "role_permission_denied", "An operator runs it with `howdah call`.",
                 "it is an operator action", "");
  if (!has_feature (view, feature))
    return deny (error, tool, "feature_denied", "Add the feature to the connection's `features`.",
                 "this connection leaves out the feature ", feature);
  if (tool->missing_interface != NULL)
    return deny (error, tool, "component_version_denied",
                 "The operator must enable the feature that offers it.",
                 "no loaded plugin offers a recent enough interface ", tool->missing_interface);
  if (tool->target == HW_TARGET_MULTI_PROJECT && view->project_id != NULL)
    return deny (error, tool, "targeting_mode_denied",
                 "Use a connection that is not fixed to a project.",
                 "this connection is fixed to one project", "");
  if (view->read_only && tool->effect == HW_EFFECT_WRITE)
    return deny (error, tool, "read_only_denied",
                 "Use a connection and a token that are not read-only.",
                 "this connection is read-only", "");
  if (scope != NULL)
    return deny (error, tool, "scope_denied", "Ask the operator for a token with that scope.",
                 "the token lacks the scope ", scope);
  if (view->caller->role < tool->role)
    return deny (error, tool, "role_permission_denied",
                 "Ask the operator for a token with that role.", "it needs at least the role ",
                 hw_role_get_name (tool->role));
  return TRUE;
}

static gboolean
suits_state (const HwTool *tool, const char *status)
{
  if (tool->project_states != NULL)
    return hw_json_contains (tool->project_states, "any")
           || hw_json_contains (tool->project_states, status);
  return strcmp (status, "ready") == 0
         || (strcmp (status, "read_only") == 0 && tool->effect != HW_EFFECT_WRITE);
}

static gboolean
allows_project (const HwTool *tool, const HwProject *project, GError **error)
{
  gboolean failed = strcmp (project->status, "failed") == 0,
           read_only = strcmp (project->status, "read_only") == 0;

  if (tool->project_modes != NULL && !hw_json_contains (tool->project_modes, project->mode)) {
    deny (error, tool, "project_mode_denied", "Use a tool that is listed for this project's mode.",
          "the project's mode is ", project->mode);
    if (strcmp (project->mode, "synced") == 0)
      hw_error_set_code (error, "SYNCED_PROJECT_SURFACE_UNAVAILABLE");
    return FALSE;
  }
  if (suits_state (tool, project->status))
    return TRUE;
  hw_fail (error,
           failed      ? "PROJECT_PROVISIONING_FAILED"
           : read_only ? "STORAGE_READ_ONLY"
                       : "PROJECT_NOT_READY",
           "The project's status gives the reason, and what can be done.",
           "%s is not available while the project's status is %s", tool->name, project->status);
  hw_error_set_retryable (error, failed || read_only);
  return give_reason (error, "project_state_denied");
}

gboolean
hw_catalog_allows (const HwView *view, const HwTool *tool, const HwProject *project, GError **error)
{
  return allows_connection (view, tool, error)
         && (project == NULL || tool->target != HW_TARGET_PROJECT
             || allows_project (tool, project, error));
}

HwJson *
hw_catalog_list (HwServer *server, const HwView *view, const char *revision,
                 GCancellable *cancellable, GError **error)
{
  const GPtrArray *tools = server->registry->tools;
  g_autoptr (HwProject) project = NULL;
  HwJson *definitions;

  if (view->project_id != NULL
      && (project = hw_directory_find_project (server->directory, view->project_id,
                                               HW_LOOKUP_RECENT, cancellable, error))
             == NULL)
    return NULL;
  definitions = hw_json_new_array ();
  for (guint i = 0; i < tools->len; i++)
    if (hw_catalog_allows (view, tools->pdata[i], project, NULL))
      hw_json_append (definitions, hw_tool_define (tools->pdata[i], project != NULL, revision));
  return definitions;
}

/* The scopes that are of use: those of the tools that the view may call. */
static void
add_scopes (HwJson *scopes, const HwRegistry *registry, const HwView *view)
{
  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];

    for (guint j = 0;
         j < hw_json_length (tool->scopes) && hw_catalog_allows (view, tool, NULL, NULL); j++)
      if (!hw_json_contains (scopes, hw_json_as_string (hw_json_at (tool->scopes, j))))
        hw_json_append (scopes, hw_json_copy (hw_json_at (tool->scopes, j)));
  }
}

HwJson *
hw_catalog_describe_view (const HwRegistry *registry, const HwView *view)
{
  HwJson *description = hw_json_new_object ();
  HwJson *features;

  hw_json_set_string (description, "id", view->caller->id);
  hw_json_set_string (description, "name", view->caller->name);
  hw_json_set_string (description, "email", view->caller->email);
  hw_json_set_string (description, "role", hw_role_get_name (view->caller->role));
  hw_json_set_string (description, "targeting_mode",
                      view->project_id != NULL ? "fixed_project" : "multi_project");
  hw_json_set_string (description, "project_id", view->project_id);
  hw_json_set_boolean (description, "read_only", view->read_only);
  features = hw_json_set_array (description, "features");
  for (guint i = 0; i < registry->plugins->len; i++)
    if (has_feature (view, hw_plugin_get_name (registry->plugins->pdata[i])))
      hw_json_append (features,
                      hw_json_new_string (hw_plugin_get_name (registry->plugins->pdata[i])));
  if (view->caller->scopes != NULL)
    hw_json_set (description, "scopes", hw_json_copy (view->caller->scopes));
  else
    add_scopes (hw_json_set_array (description, "scopes"), registry, view);
  return description;
}
