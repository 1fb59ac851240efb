/* Loads the enabled plugins, each whole or not at all. */
#include "loader/registry.h"
#include "loader/loader.h"
#include "loader/offer.h"
#include "loader/uri.h"
#include "private/mask-private.h"
#include "private/resource-private.h"
#include "private/sql-plugin-private.h"
#include "wire/address.h"

#include <glib/gi18n-lib.h>

HwRegistry *
hw_registry_new (HwHost *host, const HwConfig *config)
{
  HwRegistry *registry = g_new0 (HwRegistry, 1);

  registry->host = host;
  registry->config = config;
  registry->plugins = g_ptr_array_new ();
  registry->tools = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_tool_free);
  registry->prompts = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_tool_free);
  registry->resources = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_tool_free);
  registry->tools_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  registry->claims = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return registry;
}

void
hw_registry_free (HwRegistry *registry)
{
  for (guint i = registry->plugins->len; i > 0; i--) {
    HwPlugin *plugin = g_ptr_array_index (registry->plugins, i - 1);

    if (plugin->descriptor.shutdown != NULL)
      plugin->descriptor.shutdown (plugin);
  }
  g_hash_table_unref (registry->claims);
  g_hash_table_unref (registry->tools_by_name);
  g_ptr_array_unref (registry->resources);
  g_ptr_array_unref (registry->prompts);
  g_ptr_array_unref (registry->tools);
  /* The last first, since a plugin may use the interfaces of those that were loaded before it. */
  while (registry->plugins->len > 0)
    hw_plugin_free (g_ptr_array_steal_index (registry->plugins, registry->plugins->len - 1));
  g_ptr_array_unref (registry->plugins);
  g_clear_pointer (&registry->declarations, hw_declarations_free);
  g_free (registry);
}

static gboolean
claim (HwRegistry *registry, HwPlugin *plugin, const char *kind, const char *name, GError **error)
{
  g_autofree char *key = g_strdup_printf ("%s \"%s\"", kind, name);
  const HwPlugin *holder = g_hash_table_lookup (registry->claims, key);

  if (holder != NULL)
    return hw_fail (error, HW_CODE_INTERNAL, _ ("Rename one of the two, or enable only one."),
                    _ ("duplicate name: %s is already registered by %s"), key, holder->path);
  g_hash_table_insert (registry->claims, g_steal_pointer (&key), plugin);
  return TRUE;
}

static gboolean
claim_registrations (HwRegistry *registry, HwPlugin *plugin, GError **error)
{
  for (guint i = 0; i < plugin->interfaces->len; i++)
    if (!claim (registry, plugin, "interface",
                g_array_index (plugin->interfaces, HwInterface, i).name, error))
      return FALSE;
  for (guint i = 0; i < plugin->commands->len; i++)
    if (!claim (registry, plugin, "command",
                g_array_index (plugin->commands, HwCommandEntry, i).name, error))
      return FALSE;
  for (guint i = 0; i < plugin->routes->len; i++) {
    const HwRoute *route = &g_array_index (plugin->routes, HwRoute, i);
    g_autofree char *name = g_strjoin (" ", route->method, route->path, NULL);

    if (hw_address_is_reserved_path (route->path))
      return hw_fail (error, HW_CODE_INTERNAL, _ ("Choose another path."),
                      _ ("the route %s is the host's own"), route->path);
    if (!claim (registry, plugin, "route", name, error))
      return FALSE;
  }
  if (plugin->front_page == NULL)
    return TRUE;
  registry->front_page = plugin->front_page;
  return claim (registry, plugin, "route", "/", error);
}

/* A client that probes a server by calling its first tool should meet a harmless one. */
static int
compare_effects (gconstpointer first, gconstpointer second)
{
  return (int) (*(HwTool *const *) first)->effect - (int) (*(HwTool *const *) second)->effect;
}

static gboolean
add_manifest (HwRegistry *registry, HwPlugin *plugin, HwListing listing, const char *file,
              GPtrArray *added, GError **error)
{
  HwTool *tool = listing == HW_LISTING_TOOLS ? hw_tool_load (plugin, file, error)
                                             : hw_offer_load (plugin, listing, file, error);

  if (tool == NULL) {
    g_prefix_error (error, "%s/%s: ", hw_listing_get_name (listing), file);
    hw_error_set_hint (error, "%s",
                       _ ("Correct the manifest and rebuild the plugin; the manual's plugin page "
                          "has the format."));
    return FALSE;
  }
  g_ptr_array_add (added, tool);
  if (listing == HW_LISTING_RESOURCES)
    return claim (registry, plugin, "resource", hw_offer_get_uri (tool), error);
  return claim (registry, plugin, listing == HW_LISTING_TOOLS ? "tool" : "prompt", tool->name,
                error);
}

static gboolean
add_sql_tools (HwRegistry *registry, HwPlugin *plugin, GPtrArray *added, GError **error)
{
  g_autoptr (HwJson) manifests = hw_sql_plugin_describe_tools (plugin);

  for (guint i = 0; i < hw_json_length (manifests); i++) {
    HwTool *tool =
        hw_tool_new (plugin, HW_LISTING_TOOLS, hw_json_copy (hw_json_at (manifests, i)), error);

    if (tool != NULL)
      g_ptr_array_add (added, tool);
    if (tool == NULL || !claim (registry, plugin, "tool", tool->name, error))
      return hw_sql_locate_error (error, hw_json_key_at (manifests, i), 1);
  }
  return TRUE;
}

static gboolean
add_listing (HwRegistry *registry, HwPlugin *plugin, HwListing listing, guint *count,
             GError **error)
{
  g_autofree char *folder =
      g_strconcat (plugin->resource_root, "/", hw_listing_get_name (listing), NULL);
  g_auto (GStrv) files = hw_resource_list (plugin->resource, folder);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_tool_free);

  for (GStrv file = files; *file != NULL; file++)
    if ((listing == HW_LISTING_TOOLS || g_str_has_suffix (*file, ".json"))
        && !add_manifest (registry, plugin, listing, *file, added, error))
      return FALSE;
  if (listing == HW_LISTING_TOOLS && !add_sql_tools (registry, plugin, added, error))
    return FALSE;
  g_ptr_array_sort (added, compare_effects);
  for (guint i = 0; listing == HW_LISTING_TOOLS && i < added->len; i++)
    g_hash_table_insert (registry->tools_by_name, (gpointer) ((HwTool *) added->pdata[i])->name,
                         added->pdata[i]);
  *count += added->len;
  g_ptr_array_extend_and_steal (hw_registry_get_listing (registry, listing),
                                g_steal_pointer (&added));
  return TRUE;
}

static gboolean
add_manifests (HwRegistry *registry, HwPlugin *plugin, GError **error)
{
  guint count = 0;

  for (HwListing listing = HW_LISTING_TOOLS; listing <= HW_LISTING_RESOURCES; listing++)
    if (!add_listing (registry, plugin, listing, &count, error))
      return FALSE;
  return count > 0 || plugin->descriptor.handlers == NULL
         || hw_fail (error, HW_CODE_INTERNAL, _ ("Check the prefix in its gresource.xml."),
                     _ ("it has handlers, but no manifest under %s/tools"), plugin->resource_root);
}

static gboolean
initialize (const HwConfig *config, HwPlugin *plugin, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (hw_configuration_get_key_file (config->source),
                                             plugin->descriptor.name, NULL, NULL);
  g_autoptr (GError) failure = NULL;
  gboolean ready;

  for (GStrv key = keys; key != NULL && *key != NULL; key++)
    g_hash_table_insert (
        plugin->settings, g_strdup (*key),
        hw_configuration_dup_value (config->source, plugin->descriptor.name, *key));
  plugin->registering = TRUE;
  ready = plugin->descriptor.init == NULL || plugin->descriptor.init (plugin, &failure);
  plugin->registering = FALSE;
  if (plugin->is_support && hw_error_is (failure, "CONFIGURATION_INVALID")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (!ready)
    return hw_fail (error, HW_CODE_INTERNAL, hw_error_get_hint (failure), _ ("its init failed: %s"),
                    failure != NULL ? failure->message : "?");
  return TRUE;
}

static gboolean
load_file (HwRegistry *registry, const char *name, const char *path, GError **error)
{
  g_autoptr (HwPlugin) opened = hw_loader_open (registry->host, name, path, error);
  HwPlugin *plugin = opened;

  if (plugin == NULL)
    return FALSE;
  plugin->is_support = hw_declarations_is_support (registry->declarations, name);
  if (!initialize (registry->config, plugin, error))
    return FALSE;
  g_ptr_array_add (registry->plugins, g_steal_pointer (&opened));
  return claim_registrations (registry, plugin, error) && add_manifests (registry, plugin, error);
}

static gboolean
load_plugin (HwRegistry *registry, const char *name, GError **error)
{
  g_autofree char *path = hw_loader_find (name);

  if (path == NULL) {
    g_auto (GStrv) available = hw_loader_list_available ();
    g_autofree char *listing = g_strjoinv (", ", available);

    return hw_fail (error, "FEATURE_UNKNOWN", _ ("HOWDAH_PLUGIN_PATH adds folders to look in."),
                    _ ("there is no plugin \"%s\"; the available ones are: %s"), name, listing);
  }
  if (hw_registry_find_plugin (registry, name) != NULL || load_file (registry, name, path, error))
    return TRUE;
  /* A fault of howdah.conf is not the plugin's. */
  if (error != NULL && hw_error_is (*error, "CONFIGURATION_INVALID"))
    return FALSE;
  if (error != NULL && hw_json_get (hw_error_get_details (*error), "line") == NULL)
    g_prefix_error (error, "%s: ", path);
  hw_error_set_code (error, "PLUGIN_INVALID");
  return FALSE;
}

static void
note_missing_interface (gpointer data, gpointer registry)
{
  HwTool *tool = data;
  const HwJson *needed = hw_json_get (tool->manifest, "interfaces");

  for (guint i = 0; i < hw_json_length (needed); i++)
    if (hw_registry_find_interface (registry, hw_json_key_at (needed, i),
                                    (guint) hw_json_as_integer (hw_json_at (needed, i), 1))
        == NULL)
      tool->missing_interface = hw_json_key_at (needed, i);
}

static gboolean
reaches_projects (const HwRegistry *registry)
{
  for (guint i = 0; i < registry->tools->len; i++)
    if (((const HwTool *) registry->tools->pdata[i])->target != HW_TARGET_CONNECTION)
      return TRUE;
  return FALSE;
}

static gboolean
is_held_by (G_GNUC_UNUSED gpointer name, gpointer holder, gpointer plugin)
{
  return holder == plugin;
}

/* Only a plugin in SQL can be taken back, since it has registered nothing but names. */
static gboolean
load_all (HwRegistry *registry, const char *const *names, gboolean skips_broken_sql, GError **error)
{
  for (const char *const *name = names; *name != NULL; name++) {
    g_autoptr (GError) failure = NULL;
    HwPlugin *plugin;

    if (load_plugin (registry, *name, &failure))
      continue;
    if (!skips_broken_sql || !hw_loader_is_sql_plugin (*name)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    g_message (_ ("the plugin %s is left out: %s. %s"), *name, failure->message,
               hw_error_get_hint (failure) ?: "");
    plugin = hw_registry_find_plugin (registry, *name);
    g_hash_table_foreach_remove (registry->claims, is_held_by, plugin);
    if (g_ptr_array_remove (registry->plugins, plugin))
      hw_plugin_free (plugin);
  }
  return TRUE;
}

/* The list grows meanwhile, so a companion may have its own. */
static gboolean
load_companions (HwRegistry *registry, GError **error)
{
  for (guint i = 0; i < registry->plugins->len; i++) {
    g_auto (GStrv) names = hw_declarations_list_companions (
        registry->declarations, registry->config, hw_plugin_get_name (registry->plugins->pdata[i]));

    if (!load_all (registry, (const char *const *) names, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_registry_load (HwRegistry *registry, const char *const *features, HwOccasion occasion,
                  GError **error)
{
  g_auto (GStrv) always = NULL, needed = NULL;

  registry->declarations = hw_declarations_read (error);
  if (registry->declarations == NULL
      || !hw_declarations_check_config (registry->declarations, registry->config, error))
    return FALSE;
  /* These come first, so that features can use their interfaces while they start. */
  always = hw_declarations_list_always (registry->declarations, registry->config);
  if (!load_all (registry, (const char *const *) always, FALSE, error))
    return FALSE;
  if (!load_all (registry, features, occasion.skips_broken_sql, error))
    return FALSE;
  if (*features == NULL)
    return hw_fail (error, "FEATURE_UNKNOWN",
                    _ ("Name at least one with --features or in howdah.conf."),
                    _ ("no feature is enabled"));
  occasion.reaches_projects = reaches_projects (registry);
  needed = hw_declarations_list_needed (registry->declarations, registry->config, &occasion);
  if (!load_all (registry, (const char *const *) needed, FALSE, error))
    return FALSE;
  if (!load_companions (registry, error))
    return FALSE;
  if (hw_host_get_masking (registry->host) == NULL)
    return hw_fail (
        error, "PLUGIN_INVALID",
        _ ("Look in HOWDAH_PLUGIN_PATH for a plugin that has taken the bundled one's place."),
        _ ("no plugin offers the interface \"masking\", and no mask would hold without it"));
  for (HwListing listing = HW_LISTING_TOOLS; listing <= HW_LISTING_RESOURCES; listing++)
    g_ptr_array_foreach (hw_registry_get_listing (registry, listing), note_missing_interface,
                         registry);
  return TRUE;
}

HwPlugin *
hw_registry_find_plugin (const HwRegistry *registry, const char *name)
{
  for (guint i = 0; i < registry->plugins->len; i++)
    if (strcmp (hw_plugin_get_name (registry->plugins->pdata[i]), name) == 0)
      return registry->plugins->pdata[i];
  return NULL;
}

const HwTool *
hw_registry_find_tool (const HwRegistry *registry, const char *name)
{
  return g_hash_table_lookup (registry->tools_by_name, name);
}

GPtrArray *
hw_registry_get_listing (const HwRegistry *registry, HwListing listing)
{
  return (GPtrArray *[]){ registry->tools, registry->prompts, registry->resources }[listing];
}

const HwTool *
hw_registry_find_prompt (const HwRegistry *registry, const char *name)
{
  for (guint i = 0; i < registry->prompts->len; i++)
    if (strcmp (((const HwTool *) registry->prompts->pdata[i])->name, name) == 0)
      return registry->prompts->pdata[i];
  return NULL;
}

const HwTool *
hw_registry_find_resource (const HwRegistry *registry, const char *uri, HwJson **values,
                           GError **error)
{
  for (guint i = 0; i < registry->resources->len; i++) {
    *values = hw_uri_match (hw_offer_get_uri (registry->resources->pdata[i]), uri);
    if (*values != NULL)
      return registry->resources->pdata[i];
  }
  hw_fail (error, HW_CODE_RESOURCE_NOT_FOUND, "List the resources and their templates.",
           "there is no such resource");
  return NULL;
}

gconstpointer
hw_registry_find_interface (const HwRegistry *registry, const char *name, guint version)
{
  for (guint i = 0; i < registry->plugins->len; i++) {
    const GArray *interfaces = ((HwPlugin *) registry->plugins->pdata[i])->interfaces;

    for (guint j = 0; j < interfaces->len; j++) {
      const HwInterface *interface = &g_array_index (interfaces, HwInterface, j);

      if (strcmp (interface->name, name) == 0 && interface->version >= version)
        return interface->table;
    }
  }
  return NULL;
}

gboolean
hw_registry_has_all_features (const HwRegistry *registry)
{
  g_auto (GStrv) defaults = hw_loader_list_defaults (FALSE);

  for (GStrv name = registry->config->features ?: defaults; *name != NULL; name++)
    if (hw_registry_find_plugin (registry, *name) == NULL)
      return FALSE;
  return TRUE;
}

HwJson *
hw_registry_list_features (const HwRegistry *registry)
{
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < registry->plugins->len; i++) {
    HwPlugin *plugin = registry->plugins->pdata[i];

    if (!plugin->is_support)
      hw_json_append_string (names, hw_plugin_get_name (plugin));
  }
  return names;
}

gboolean
hw_registry_has_feature (const HwRegistry *registry, const char *name)
{
  const HwPlugin *plugin = hw_registry_find_plugin (registry, name);

  return plugin != NULL && !plugin->is_support;
}
