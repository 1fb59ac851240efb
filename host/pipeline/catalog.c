/* What is visible: the intersection of features, mode, scopes, role, and the project's mode and
 * state. Which projects are within reach is the caller's own property. */
#include "pipeline/catalog.h"
#include "loader/defaults.h"
#include "private/error-private.h"
#include "store/directory.h"

#define HIDDEN_VARIANT "tool_not_available"

static gboolean
give_reason (GError **error, const char *reason)
{
  hw_error_set_detail (error, "reason", hw_json_new_string (reason));
  return FALSE;
}

gboolean
hw_catalog_deny (GError **error, const char *tool, const char *reason, const char *hint,
                 const char *cause, const char *subject)
{
  hw_fail (error, HW_CODE_VALIDATION, hint, "%s is not available: %s%s", tool, cause, subject);
  hw_error_set_variant (error, HIDDEN_VARIANT);
  return give_reason (error, reason);
}

gboolean
hw_error_is_hidden_tool (const GError *error)
{
  return g_strcmp0 (hw_error_get_variant (error), HIDDEN_VARIANT) == 0;
}

char *
hw_catalog_dup_loading_hint (const HwRegistry *registry, const char *name)
{
  g_autofree char *feature = hw_loader_dup_feature_of (name);

  if (feature == NULL || hw_registry_find_tool (registry, name) != NULL)
    return NULL;
  return g_strdup_printf ("It is not loaded; start Howdah with --also %s to get it.", feature);
}

static gboolean
has_feature (const HwView *view, const char *feature)
{
  return view->features == NULL || g_strv_contains ((const char *const *) view->features, feature);
}

gboolean
hw_catalog_require_scope (const HwView *view, const char *tool, const char *scope, GError **error)
{
  if (view->caller->scopes == NULL || hw_json_contains (view->caller->scopes, scope))
    return TRUE;
  hw_catalog_deny (error, tool, "scope_denied", "Ask the operator for a token with that scope.",
                   "the token lacks the scope ", scope);
  hw_error_set_detail (error, "required_scope", hw_json_new_string (scope));
  return FALSE;
}

static gboolean
has_scopes (const HwView *view, const HwTool *tool, GError **error)
{
  for (guint i = 0; i < hw_json_length (tool->scopes); i++)
    if (!hw_catalog_require_scope (view, tool->name, hw_json_string_at (tool->scopes, i), error))
      return FALSE;
  for (guint i = hw_json_length (tool->any_scopes); i > 0; i--)
    if (hw_catalog_require_scope (view, tool->name, hw_json_string_at (tool->any_scopes, i - 1),
                                  i == 1 ? error : NULL))
      return TRUE;
  return tool->any_scopes == NULL;
}

static gboolean
allows_connection (const HwView *view, const HwTool *tool, GError **error)
{
  const char *feature = hw_plugin_get_name (tool->plugin);

  if (tool->operator_action && !view->operator_actions)
    return hw_catalog_deny (error, tool->name, "role_permission_denied",
                            "An operator runs it with `howdah call`.", "it is an operator action",
                            "");
  if (!tool->built_in && !has_feature (view, feature))
    return hw_catalog_deny (error, tool->name, "feature_denied",
                            "Add the feature to the connection's `features`.",
                            "this connection leaves out the feature ", feature);
  if (view->remote && hw_json_get_boolean (tool->manifest, "local")
      && !tool->plugin->shares_local_tools)
    return hw_catalog_deny (error, tool->name, "transport_denied",
                            "Use `howdah stdio`, or have the operator allow it over HTTP.",
                            "it acts on the server's own machine", "");
  if (hw_json_get (tool->plugin->withheld_tools, tool->name) != NULL)
    return hw_catalog_deny (error, tool->name, "setting_denied",
                            hw_json_get_string (tool->plugin->withheld_tools, tool->name),
                            "it is turned off in the settings of ", feature);
  if (tool->missing_interface != NULL)
    return hw_catalog_deny (error, tool->name, "component_version_denied",
                            "The operator must enable the feature that offers it, or take its "
                            "plugin out of [server] without.",
                            "no loaded plugin offers a recent enough interface ",
                            tool->missing_interface);
  if (tool->target == HW_TARGET_MULTI_PROJECT && view->project_id != NULL)
    return hw_catalog_deny (error, tool->name, "targeting_mode_denied",
                            "Use a connection that is not fixed to a project.",
                            "this connection is fixed to one project", "");
  if (view->read_only && tool->effect == HW_EFFECT_WRITE)
    return hw_catalog_deny (error, tool->name, "read_only_denied",
                            "Use a connection and a token that are not read-only.",
                            "this connection is read-only", "");
  if (!has_scopes (view, tool, error))
    return FALSE;
  if (view->caller->role < tool->role)
    return hw_catalog_deny (error, tool->name, "role_permission_denied",
                            "Ask the operator for a token with that role.",
                            "it needs at least the role ", hw_role_get_name (tool->role));
  return TRUE;
}

static gboolean
suits_state (const HwTool *tool, const HwProject *project)
{
  if (tool->project_states != NULL)
    return hw_json_contains (tool->project_states, "any")
           || hw_json_contains (tool->project_states, hw_project_get_status (project));
  return project->state == HW_PROJECT_READY
         || (project->state == HW_PROJECT_READ_ONLY && tool->effect != HW_EFFECT_WRITE);
}

static gboolean
allows_project (const HwTool *tool, const HwProject *project, GError **error)
{
  gboolean failed = project->state == HW_PROJECT_FAILED,
           read_only = project->state == HW_PROJECT_READ_ONLY;

  if (tool->project_modes != NULL
      && !hw_json_contains (tool->project_modes, hw_project_mode_get_name (project->mode))) {
    hw_catalog_deny (error, tool->name, "project_mode_denied",
                     "Use a tool that is listed for this project's mode.", "the project's mode is ",
                     hw_project_mode_get_name (project->mode));
    if (project->mode == HW_PROJECT_SYNCED)
      hw_error_set_code (error, "SYNCED_PROJECT_SURFACE_UNAVAILABLE");
    return FALSE;
  }
  if (suits_state (tool, project))
    return TRUE;
  hw_fail (error,
           failed      ? "PROJECT_PROVISIONING_FAILED"
           : read_only ? "STORAGE_READ_ONLY"
                       : "PROJECT_NOT_READY",
           "The project's status gives the reason, and what can be done.",
           "%s is not available while the project's status is %s", tool->name,
           hw_project_get_status (project));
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

GPtrArray *
hw_catalog_list (HwPipeline *pipeline, const HwView *view, HwListing listing,
                 GCancellable *cancellable, GError **error)
{
  const GPtrArray *all = hw_registry_get_listing (pipeline->registry, listing);
  g_autoptr (HwProject) project = NULL;
  GPtrArray *visible;

  if (view->project_id != NULL) {
    project = hw_directory_find_project (pipeline->directory, view->project_id, HW_LOOKUP_RECENT,
                                         cancellable, error);
    if (project == NULL)
      return NULL;
  }
  visible = g_ptr_array_new ();
  for (guint i = 0; i < all->len; i++)
    if (hw_catalog_allows (view, all->pdata[i], project, NULL))
      g_ptr_array_add (visible, all->pdata[i]);
  return visible;
}

/* The scopes that are of use: those of the tools that the view may call. */
static void
add_scopes (HwJson *scopes, const HwRegistry *registry, const HwView *view)
{
  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];

    if (hw_catalog_allows (view, tool, NULL, NULL)) {
      hw_scopes_add (scopes, tool->scopes);
      hw_scopes_add (scopes, tool->any_scopes);
    }
  }
}

HwJson *
hw_catalog_describe_view (const HwRegistry *registry, const HwView *view)
{
  HwJson *description = hw_json_new_object ();
  g_autoptr (HwJson) loaded = hw_registry_list_features (registry);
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
  for (guint i = 0; i < hw_json_length (loaded); i++)
    if (has_feature (view, hw_json_string_at (loaded, i)))
      hw_json_append_string (features, hw_json_string_at (loaded, i));
  if (view->caller->scopes != NULL)
    hw_json_set (description, "scopes", hw_json_copy (view->caller->scopes));
  else
    add_scopes (hw_json_set_array (description, "scopes"), registry, view);
  return description;
}
