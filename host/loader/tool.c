/* Reads a tool's manifest. */
#include "loader/tool.h"
#include "loader/schemas.h"
#include "private/resource-private.h"

#include <glib/gi18n-lib.h>

static HwRole
infer_role (const HwTool *tool)
{
  if (tool->operator_action || g_strcmp0 (tool->confirmation, "external_financial") == 0)
    return HW_ROLE_ADMIN;
  for (guint i = 0; i < hw_json_length (tool->scopes); i++)
    if (!g_str_has_suffix (hw_json_string_at (tool->scopes, i), ":read"))
      return HW_ROLE_DEVELOPER;
  return tool->effect == HW_EFFECT_READ ? HW_ROLE_VIEWER : HW_ROLE_DEVELOPER;
}

static void
read_fields (HwTool *tool)
{
  const HwJson *manifest = tool->manifest;

  tool->name = hw_json_get_string (manifest, "name");
  tool->operator_action = hw_json_has_string (manifest, "kind", "operator_action");
  tool->effect = hw_json_has_string (manifest, "effect", "read")    ? HW_EFFECT_READ
                 : hw_json_has_string (manifest, "effect", "write") ? HW_EFFECT_WRITE
                                                                    : HW_EFFECT_VALIDATION;
  tool->target = hw_json_has_string (manifest, "target", "project")      ? HW_TARGET_PROJECT
                 : hw_json_has_string (manifest, "target", "connection") ? HW_TARGET_CONNECTION
                                                                         : HW_TARGET_MULTI_PROJECT;
  tool->confirmation = hw_json_has_string (manifest, "confirmation", "none")
                           ? NULL
                           : hw_json_get_string (manifest, "confirmation");
  tool->scopes = hw_json_get (manifest, "scopes");
  tool->any_scopes = hw_json_get (manifest, "anyScopes");
  tool->project_modes = hw_json_get (manifest, "projectModes");
  tool->project_states = hw_json_get (manifest, "projectStates");
  tool->aliases = hw_json_get (manifest, "aliases");
  tool->lenient = hw_json_has_string (manifest, "arguments", "lenient");
  tool->own_rendering = hw_json_has_string (manifest, "rendering", "own");
  tool->gives_content = hw_json_has_string (manifest, "rendering", "content");
  tool->host_keeps_keys =
      hw_json_has_string (hw_json_get (manifest, "idempotency"), "keeper", "host");
  tool->sql_file = hw_json_get_string (manifest, "sql");
  if (!hw_role_parse (hw_json_get_string (manifest, "role"), &tool->role))
    tool->role = infer_role (tool);
}

static gboolean
find_function (const HwTool *tool, const char *name, HwHandlerFunc *func, GError **error)
{
  for (const HwHandler *handler = tool->plugin->descriptor.handlers;
       name != NULL && handler != NULL && handler->name != NULL; handler++)
    if (strcmp (handler->name, name) == 0)
      *func = handler->func;
  return name == NULL || *func != NULL
         || hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("the descriptor has no handler \"%s\""),
                     name);
}

static gboolean
find_handler (HwTool *tool, GError **error)
{
  const char *name = hw_json_get_string (tool->manifest, "handler");
  const char *text_file = hw_json_get_string (tool->manifest, "text");

  if (text_file != NULL) {
    g_autofree char *folder = g_strconcat (tool->plugin->resource_root, "/prompts", NULL);

    tool->text = hw_resource_get_text (tool->plugin->resource, folder, text_file);
    if (tool->text == NULL)
      return hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("there is no file prompts/%s"), text_file);
    return name == NULL
           || hw_fail (error, HW_CODE_INTERNAL, NULL,
                       _ ("\"text\" is for a prompt that has no handler"));
  }
  if (tool->sql_file != NULL) {
    if (name != NULL || tool->effect != HW_EFFECT_READ || tool->target != HW_TARGET_PROJECT
        || tool->gives_content)
      return hw_fail (error, HW_CODE_INTERNAL, NULL,
                      _ ("\"sql\" is for a tool that reads a project and has no handler"));
    if (g_hash_table_lookup (tool->plugin->sql, tool->sql_file) == NULL)
      return hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("there is no file sql/%s"), tool->sql_file);
    return TRUE;
  }
  return find_function (tool, name ?: tool->name, &tool->handler, error);
}

static gboolean
find_optional_handlers (HwTool *tool, GError **error)
{
  const HwJson *manifest = tool->manifest;

  return find_function (tool, hw_json_get_string (manifest, "check"), &tool->check, error)
         && find_function (tool, hw_json_get_string (manifest, "replayCheck"), &tool->replay_check,
                           error)
         && find_function (tool, hw_json_get_string (manifest, "choices"), &tool->choices, error);
}

static gboolean
check_consistency (const HwTool *tool, GError **error)
{
  const HwJson *properties =
      hw_json_get (hw_json_get (tool->manifest, "inputSchema"), "properties");

  if (tool->effect != HW_EFFECT_WRITE && (tool->confirmation != NULL || tool->host_keeps_keys))
    return hw_fail (error, HW_CODE_INTERNAL, NULL,
                    _ ("only a tool that writes can be confirmed or have its keys kept"));
  if (tool->gives_content != (tool->output == NULL))
    return hw_fail (
        error, HW_CODE_INTERNAL, NULL,
        _ ("\"outputSchema\" is required, unless \"rendering\" is \"content\", which has none"));
  if (tool->own_rendering && tool->plugin->render == NULL)
    return hw_fail (error, HW_CODE_INTERNAL, NULL,
                    _ ("\"rendering\" is \"own\", but the plugin has set no renderer"));
  if ((tool->target == HW_TARGET_PROJECT && hw_json_get (properties, "project_id") != NULL)
      || (tool->confirmation != NULL && hw_json_get (properties, "confirmation") != NULL))
    return hw_fail (error, HW_CODE_INTERNAL, NULL,
                    _ ("the host adds project_id and confirmation itself"));
  for (guint i = 0; i < hw_json_length (tool->aliases); i++)
    if (hw_json_get (properties, hw_json_string_at (tool->aliases, i)) == NULL)
      return hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("the alias \"%s\" leads to no argument"),
                      hw_json_key_at (tool->aliases, i));
  return TRUE;
}

/* Compiling first proves the shape that the later steps take for granted. */
static gboolean
check_schema (HwTool *tool, HwJson *schema, GError **error)
{
  g_autoptr (HwSchema) compiled = NULL;

  if (!hw_schemas_inline_fragments (tool->plugin, schema, error))
    return FALSE;
  compiled = hw_schema_new (schema, error);
  if (compiled == NULL)
    return FALSE;
  return hw_json_has_string (schema, "type", "object")
         || hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("its type must be \"object\""));
}

static gboolean
compile_input (HwTool *tool, GError **error)
{
  HwJson *schema = hw_json_edit (tool->manifest, "inputSchema");
  const HwJson *idempotency = hw_json_get (tool->manifest, "idempotency");

  if (!check_schema (tool, schema, error))
    return FALSE;
  if (hw_json_get (schema, "properties") == NULL)
    hw_json_set_object (schema, "properties");
  if (idempotency != NULL)
    hw_schemas_add_property (schema, "idempotency_key",
                             hw_json_has_string (idempotency, "key", "required"));
  if (!hw_schemas_make_portable (schema, error))
    return FALSE;
  tool->listed_input = hw_schemas_copy_for_listing (schema, tool->lenient);
  tool->input = hw_schema_new (schema, error);
  return tool->input != NULL;
}

static gboolean
compile_output (HwTool *tool, GError **error)
{
  HwJson *schema = hw_json_edit (tool->manifest, "outputSchema");

  if (schema == NULL)
    return TRUE;
  if (!check_schema (tool, schema, error))
    return FALSE;
  if (!tool->own_rendering)
    hw_schemas_add_property (schema, "request_id", FALSE);
  tool->output = hw_schema_new (schema, error);
  return tool->output != NULL;
}

HwTool *
hw_tool_new (HwPlugin *plugin, HwListing listing, HwJson *manifest, GError **error)
{
  g_autoptr (HwTool) tool = g_new (HwTool, 1);

  *tool = (HwTool){ .plugin = plugin, .manifest = manifest, .listing = listing };
  read_fields (tool);
  if (!compile_input (tool, error))
    g_prefix_error (error, "inputSchema: ");
  else if (!compile_output (tool, error))
    g_prefix_error (error, "outputSchema: ");
  else if (check_consistency (tool, error) && find_handler (tool, error)
           && find_optional_handlers (tool, error))
    return g_steal_pointer (&tool);
  return NULL;
}

HwJson *
hw_tool_read_manifest (HwPlugin *plugin, const char *folder, const char *file,
                       const HwSchema *schema, GError **error)
{
  g_autofree char *path = g_strconcat (plugin->resource_root, "/", folder, NULL);
  const char *text = hw_resource_get_text (plugin->resource, path, file);
  g_autoptr (HwJson) manifest = NULL;

  if (text == NULL) {
    hw_fail (error, HW_CODE_INTERNAL, NULL, _ ("it must be a file, stored uncompressed"));
    return NULL;
  }
  manifest = hw_json_parse (text, -1, error);
  if (manifest == NULL || !hw_schema_apply (schema, manifest, HW_SCHEMA_STRICT, error))
    return NULL;
  return g_steal_pointer (&manifest);
}

HwTool *
hw_tool_load (HwPlugin *plugin, const char *file, GError **error)
{
  HwJson *manifest = hw_tool_read_manifest (
      plugin, "tools", file, hw_schemas_get_manifest_schema (HW_LISTING_TOOLS), error);

  return manifest != NULL ? hw_tool_new (plugin, HW_LISTING_TOOLS, manifest, error) : NULL;
}

void
hw_tool_free (HwTool *tool)
{
  hw_schema_free (tool->input);
  hw_schema_free (tool->output);
  hw_json_free (tool->listed_input);
  hw_json_free (tool->manifest);
  g_free (tool);
}
