/* Compact mode. A call through it is unwrapped before the pipeline, and from there on is the very
 * call that would have been made without it: same checks, same digest, same audit record. */
#include "doors/mcp/compact.h"
#include "compact-resources.h"
#include "doors/mcp/definitions.h"
#include "doors/mcp/intent.h"
#include "doors/mcp/revision.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"

enum {
  FIND,
  DESCRIBE,
  CALL_READ,
  CALL_WRITE,
  N_TOOLS
};

static const char *const names[N_TOOLS] = { "find_tools", "describe_tool", "call_read_tool",
                                            "call_write_tool" };

const char hw_compact_instructions[] =
    "Any tool named in a result or a prompt is reached through these: find_tools finds it, "
    "describe_tool gives its arguments, and call_read_tool or call_write_tool calls it. ";

struct HwCompact {
  HwPlugin *plugin;
  HwTool *tools[N_TOOLS];
};

static const char *
get_caller_name (const HwTool *tool)
{
  return names[tool->effect == HW_EFFECT_WRITE ? CALL_WRITE : CALL_READ];
}

static GPtrArray *
list_visible (HwCall *call, GError **error)
{
  const HwMcp *mcp = hw_plugin_get_data (call->plugin);

  return hw_catalog_list (mcp->pipeline, call->view, HW_LISTING_TOOLS, call->cancellable, error);
}

static gboolean
find_tools (HwCall *call, GError **error)
{
  const char *query = hw_call_get_string (call, "query") ?: "";
  g_autoptr (GPtrArray) tools = list_visible (call, error);
  HwJson *found = hw_json_set_array (call->result, "tools");

  if (tools == NULL)
    return FALSE;
  if (*query != '\0')
    hw_intent_select (tools, query, (guint) hw_call_get_integer (call, "limit"));
  for (guint i = 0; i < tools->len; i++) {
    const HwTool *tool = tools->pdata[i];
    HwJson *entry = hw_json_append (found, hw_json_new_object ());
    const char *summary = *query != '\0' ? "description" : "title";

    hw_json_set_string (entry, "name", tool->name);
    hw_json_set_string (entry, summary, hw_json_get_string (tool->manifest, summary));
    hw_json_set_string (entry, "call_with", get_caller_name (tool));
  }
  if (tools->len == 0)
    hw_json_set_string (call->result, "hint", "Try other words, or no query for every tool.");
  return TRUE;
}

static gboolean
fail_unknown (const HwMcp *mcp, const char *name, GError **error)
{
  g_autofree char *hint = hw_catalog_dup_loading_hint (mcp->pipeline->registry, name);

  hw_catalog_deny (error, "that tool", "unknown_tool", hint ?: "Take a name from find_tools.",
                   "this connection has none of that name", "");
  hw_error_set_detail (error, "field", hw_json_new_string ("name"));
  return FALSE;
}

static gboolean
describe_tool (HwCall *call, GError **error)
{
  g_autoptr (GPtrArray) tools = list_visible (call, error);

  for (guint i = 0; tools != NULL && i < tools->len; i++) {
    const HwTool *tool = tools->pdata[i];
    g_autoptr (HwJson) definition = NULL;

    if (strcmp (tool->name, hw_call_get_string (call, "name")) != 0)
      continue;
    definition = hw_tool_define (tool, call->view->project_id != NULL, HW_REVISION_MODERN);
    hw_json_merge (call->result, definition);
    hw_json_set_string (call->result, "call_with", get_caller_name (tool));
    return TRUE;
  }
  return tools != NULL
         && fail_unknown (hw_plugin_get_data (call->plugin), hw_call_get_string (call, "name"),
                          error);
}

static gboolean
stand_in (HwCall *call, GError **error)
{
  return hw_fail (error, HW_CODE_INTERNAL, NULL, "%s was not unwrapped", call->tool_name);
}

static HwCompact *
new_compact (HwMcp *mcp)
{
  static const HwHandler handlers[] = { { "find_tools", find_tools },
                                        { "describe_tool", describe_tool },
                                        { "stand_in", stand_in },
                                        { NULL, NULL } };
  /* No plugin's file can have this name. */
  static const HwPluginDescriptor descriptor = { HW_PLUGIN_ABI, .name = "(compact)",
                                                 .get_resource = compact_get_resource,
                                                 .handlers = handlers };
  HwCompact *compact = g_new (HwCompact, 1);

  compact->plugin = hw_plugin_new (mcp->pipeline->registry->host, descriptor.name, &descriptor);
  compact->plugin->data = mcp;
  for (int i = 0; i < N_TOOLS; i++) {
    g_autofree char *file = g_strconcat (names[i], ".json", NULL);

    compact->tools[i] = hw_tool_load (compact->plugin, file, NULL);
    compact->tools[i]->built_in = TRUE;
  }
  /* A schema lies deeper than the contract lets a result. */
  compact->tools[DESCRIBE]->trusted_result = TRUE;
  for (guint i = 0; i < mcp->pipeline->registry->tools->len; i++) {
    const HwTool *tool = mcp->pipeline->registry->tools->pdata[i];
    HwJson *manifest =
        compact->tools[tool->effect == HW_EFFECT_WRITE ? CALL_WRITE : CALL_READ]->manifest;

    if (!tool->operator_action
        && hw_json_get_boolean (hw_json_get (tool->manifest, "annotations"), "openWorldHint"))
      hw_json_set_boolean (hw_json_ensure_object (manifest, "annotations"), "openWorldHint", TRUE);
  }
  return compact;
}

HwCompact *
hw_compact_ensure (HwMcp *mcp)
{
  if (mcp->compact == NULL)
    mcp->compact = new_compact (mcp);
  return mcp->compact;
}

void
hw_compact_free (HwCompact *compact)
{
  for (int i = 0; i < N_TOOLS; i++)
    hw_tool_free (compact->tools[i]);
  hw_plugin_free (compact->plugin);
  g_free (compact);
}

void
hw_compact_stand_in (const HwCompact *compact, GPtrArray *visible)
{
  gboolean any_writes = FALSE;

  for (guint i = 0; i < visible->len; i++)
    any_writes |= ((const HwTool *) visible->pdata[i])->effect == HW_EFFECT_WRITE;
  g_ptr_array_set_size (visible, 0);
  for (int i = 0; i < (any_writes ? N_TOOLS : CALL_WRITE); i++)
    g_ptr_array_add (visible, compact->tools[i]);
}

/* A tool that the view may not call anyway gets the catalog's own answer, which is of more use. */
static void
refuse_meta_tool (HwMcp *mcp, const HwView *view, const HwTool *tool, GError **refusal)
{
  g_autofree char *hint = g_strdup_printf ("Call it through %s.", get_caller_name (tool));

  if (hw_catalog_allows (view, tool, NULL, refusal))
    hw_catalog_deny (refusal, tool->name, "compact_mode_denied", hint,
                     "this connection reaches it only through ", get_caller_name (tool));
  hw_audit_note_refusal (mcp->pipeline, mcp->scheduler, view->caller, tool->name, *refusal);
}

/* Agents often put the host's own arguments beside the tool's rather than among them. */
static HwJson *
unwrap (HwJson *outer, HwJson *strays)
{
  HwJson *inner = hw_json_steal (outer, "arguments") ?: hw_json_new_object ();

  for (guint i = 0; i < hw_json_length (strays); i++)
    if (hw_json_kind (hw_json_get (inner, hw_json_key_at (strays, i))) == HW_JSON_NULL)
      hw_json_set (inner, hw_json_key_at (strays, i), hw_json_copy (hw_json_at (strays, i)));
  return inner;
}

static const HwTool *
resolve_call (const HwTool *meta_tool, const HwView *view, HwJson **arguments, GError **refusal)
{
  HwMcp *mcp = hw_plugin_get_data (meta_tool->plugin);
  g_autoptr (HwJson) outer = g_steal_pointer (arguments), strays = hw_json_new_object ();
  const HwTool *tool;

  for (const char *const *key = (const char *const[]){ "project_id", "confirmation", NULL };
       *key != NULL; key++)
    if (hw_json_kind (hw_json_get (outer, *key)) != HW_JSON_NULL)
      hw_json_set (strays, *key, hw_json_steal (outer, *key));
    else
      hw_json_free (hw_json_steal (outer, *key));
  if (!hw_schema_apply (meta_tool->input, outer, HW_SCHEMA_STRICT, refusal))
    return meta_tool;
  tool = hw_registry_find_tool (mcp->pipeline->registry, hw_json_get_string (outer, "name"));
  if (tool != NULL
      && (tool->operator_action || strcmp (get_caller_name (tool), meta_tool->name) != 0))
    refuse_meta_tool (mcp, view, tool, refusal);
  if (tool == NULL || tool->operator_action) {
    g_clear_error (refusal);
    fail_unknown (mcp, hw_json_get_string (outer, "name"), refusal);
    return meta_tool;
  }
  *arguments = unwrap (outer, strays);
  return tool;
}

const HwTool *
hw_compact_resolve (const HwCompact *compact, const HwView *view, const char *name,
                    HwJson **arguments, GError **refusal)
{
  HwMcp *mcp = hw_plugin_get_data (compact->plugin);
  const HwTool *tool;

  for (int i = 0; i < N_TOOLS; i++)
    if (strcmp (name, names[i]) == 0)
      return i < CALL_READ ? compact->tools[i]
                           : resolve_call (compact->tools[i], view, arguments, refusal);
  tool = hw_registry_find_tool (mcp->pipeline->registry, name);
  if (tool != NULL && !tool->operator_action)
    refuse_meta_tool (mcp, view, tool, refusal);
  return tool;
}
