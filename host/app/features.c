/* Which features a process loads, and which of their tools it keeps. */
#include "app/features.h"
#include "loader/loader.h"

static gboolean
has_guest_defaults (const HwConfig *config, const HwFeatureChoice *choice)
{
  return choice->is_guest && choice->only == NULL && config->features == NULL;
}

/* Each entry is a whole feature, or one tool as FEATURE:TOOL. */
static GStrv
list_entries (const HwConfig *config, const HwFeatureChoice *choice)
{
  g_auto (GStrv) defaults = has_guest_defaults (config, choice)
                                ? hw_loader_list_guest_defaults ((const char *const *) choice->also)
                                : hw_loader_list_defaults (choice->serving);
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();

  g_strv_builder_addv (entries, (const char **) (choice->only ?: config->features ?: defaults));
  if (choice->also != NULL)
    g_strv_builder_addv (entries, (const char **) choice->also);
  return g_strv_builder_end (entries);
}

GStrv
hw_features_choose (const HwConfig *config, const HwFeatureChoice *choice)
{
  GStrv features = list_entries (config, choice);

  for (GStrv name = features; has_guest_defaults (config, choice) && *name != NULL; name++)
    (*name)[strcspn (*name, ":")] = '\0';
  return features;
}

static gboolean
is_chosen (const HwTool *tool, const char *const *entries)
{
  const char *feature = hw_plugin_get_name (tool->plugin);
  g_autofree char *entry = g_strconcat (feature, ":", tool->name, NULL);

  return tool->plugin->is_support || g_strv_contains (entries, feature)
         || g_strv_contains (entries, entry);
}

static gboolean
has_tools_of (const HwRegistry *registry, const HwTool *prompt)
{
  const HwJson *names = hw_json_get (prompt->manifest, "tools");

  for (guint i = 0; i < hw_json_length (names); i++)
    if (hw_registry_find_tool (registry, hw_json_string_at (names, i)) == NULL)
      return FALSE;
  return TRUE;
}

void
hw_features_narrow (HwRegistry *registry, const HwFeatureChoice *choice)
{
  g_auto (GStrv) entries = NULL;

  if (!has_guest_defaults (registry->config, choice))
    return;
  entries = list_entries (registry->config, choice);
  for (guint i = registry->tools->len; i-- > 0;) {
    const HwTool *tool = registry->tools->pdata[i];

    if (is_chosen (tool, (const char *const *) entries))
      continue;
    g_hash_table_remove (registry->tools_by_name, tool->name);
    g_ptr_array_remove_index (registry->tools, i);
  }
  for (guint i = registry->prompts->len; i-- > 0;)
    if (!has_tools_of (registry, registry->prompts->pdata[i]))
      g_ptr_array_remove_index (registry->prompts, i);
}
