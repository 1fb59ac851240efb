/* `howdah plugins`: what is loaded and what else could be. It needs no database. */
#include "doors/cli/cli.h"
#include "loader/loader.h"
#include "loader/registry.h"
#include "private/operation-private.h"

static void
add_name (HwJson *description, const char *key, const char *name)
{
  hw_json_append_string (hw_json_ensure_array (description, key), name);
}

static void
describe_tools (HwJson *description, const HwRegistry *registry, const HwPlugin *plugin)
{
  for (guint i = 0; i < registry->tools->len; i++) {
    const HwTool *tool = registry->tools->pdata[i];
    g_autofree char *hidden = NULL;

    if (tool->plugin != plugin)
      continue;
    if (tool->missing_interface != NULL)
      hidden =
          g_strdup_printf (_ ("%s (needs the interface %s)"), tool->name, tool->missing_interface);
    add_name (description,
              hidden != NULL          ? "hidden_tools"
              : tool->operator_action ? "operator_actions"
                                      : "tools",
              hidden ?: tool->name);
  }
}

static void
describe_loaded (HwJson *description, const HwRegistry *registry, const HwPlugin *plugin)
{
  hw_json_set_string (description, "summary", plugin->descriptor.summary);
  describe_tools (description, registry, plugin);
  for (guint i = 0; i < plugin->interfaces->len; i++)
    add_name (description, "interfaces", g_array_index (plugin->interfaces, HwInterface, i).name);
  for (guint i = 0; i < plugin->services->len; i++)
    add_name (description, "services", g_array_index (plugin->services, HwService, i).name);
  for (guint i = 0; i < plugin->tasks->len; i++)
    add_name (description, "tasks", g_array_index (plugin->tasks, HwTask, i).name);
  for (guint i = 0; i < plugin->operation_kinds->len; i++)
    add_name (description, "operation_kinds",
              ((const HwOperationKind *) plugin->operation_kinds->pdata[i])->name);
  for (guint i = 0; i < plugin->routes->len; i++)
    add_name (description, "routes", g_array_index (plugin->routes, HwRoute, i).path);
  for (guint i = 0; i < plugin->commands->len; i++)
    add_name (description, "commands", g_array_index (plugin->commands, HwCommandEntry, i).name);
}

static void
append_text (GString *text, const HwJson *description)
{
  g_string_append_printf (
      text, "%s%s: %s\n  %s", text->len > 0 ? "\n" : "", hw_json_get_string (description, "name"),
      hw_json_get_boolean (description, "loaded") || hw_json_get (description, "summary") != NULL
          ? hw_json_get_string (description, "summary") ?: ""
          : _ ("not enabled"),
      hw_json_get_string (description, "file"));
  for (guint i = 0; i < hw_json_length (description); i++) {
    const HwJson *names = hw_json_at (description, i);

    if (hw_json_length (names) > 0)
      g_string_append_printf (text, "\n  %s", hw_json_key_at (description, i));
    for (guint j = 0; j < hw_json_length (names); j++)
      g_string_append_printf (text, "%c %s", j == 0 ? ':' : ',', hw_json_string_at (names, j));
  }
}

static gboolean
list_plugins (HwCommand *command, G_GNUC_UNUSED GError **error)
{
  const HwRegistry *registry = HW_RUN (command)->pipeline->registry;
  g_auto (GStrv) names = hw_loader_list_available ();
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (GString) text = g_string_new (NULL);
  HwJson *plugins = hw_json_set_array (result, "plugins");

  for (GStrv name = names; *name != NULL; name++) {
    HwJson *description = hw_json_append (plugins, hw_json_new_object ());
    const HwPlugin *plugin = hw_registry_find_plugin (registry, *name);
    g_autofree char *path = hw_loader_find (*name);

    hw_json_set_string (description, "name", *name);
    hw_json_set_string (description, "file", path);
    /* It says what `features` has chosen. A support plugin comes and goes with the command. */
    hw_json_set_boolean (description, "loaded", hw_registry_has_feature (registry, *name));
    if (hw_declarations_is_support (registry->declarations, *name))
      hw_json_set_boolean (description, "support", TRUE);
    if (plugin != NULL)
      describe_loaded (description, registry, plugin);
    append_text (text, description);
  }
  hw_command_print (command, result, text->str);
  return TRUE;
}

const HwCommandEntry hw_plugin_commands[] = {
  { "plugins", "", N_ ("List the plugins and what they offer"), NULL, list_plugins },
  { 0 },
};
