/* A loaded plugin, and what it registers. The host checks the registrations once init returns. */
#include "private/extension-private.h"
#include "private/resource-private.h"

#include <errno.h>

static void
clear_command (gpointer data)
{
  g_free ((gpointer) ((HwCommandEntry *) data)->options);
}

static void
clear_task (gpointer data)
{
  const HwTask *task = data;

  if (task->destroy != NULL)
    task->destroy (task->data);
}

static void
index_sql (HwPlugin *plugin)
{
  g_autofree char *folder = g_strconcat (plugin->resource_root, "/sql", NULL);
  g_auto (GStrv) files = hw_resource_list (plugin->resource, folder);

  for (GStrv file = files; *file != NULL; file++)
    g_hash_table_insert (plugin->sql, g_strdup (*file),
                         (gpointer) hw_resource_get_text (plugin->resource, folder, *file));
}

HwPlugin *
hw_plugin_new (HwHost *host, const char *path, const HwPluginDescriptor *descriptor)
{
  HwPlugin *plugin = g_new0 (HwPlugin, 1);

  /* An older plugin's descriptor is shorter; what it lacks stays NULL. */
  memcpy (&plugin->descriptor, descriptor, MIN (descriptor->size, sizeof *descriptor));
  plugin->host = host;
  plugin->path = g_strdup (path);
  plugin->resource =
      plugin->descriptor.get_resource != NULL ? plugin->descriptor.get_resource () : NULL;
  plugin->resource_root = g_strconcat ("/org/howdah/plugins/", descriptor->name, NULL);
  plugin->sql = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  plugin->settings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  plugin->interfaces = g_array_new (FALSE, FALSE, sizeof (HwInterface));
  plugin->services = g_array_new (FALSE, FALSE, sizeof (HwService));
  plugin->tasks = g_array_new (FALSE, FALSE, sizeof (HwTask));
  g_array_set_clear_func (plugin->tasks, clear_task);
  plugin->routes = g_array_new (FALSE, FALSE, sizeof (HwRoute));
  plugin->commands = g_array_new (FALSE, FALSE, sizeof (HwCommandEntry));
  g_array_set_clear_func (plugin->commands, clear_command);
  plugin->command_roles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  plugin->operation_kinds = g_ptr_array_new_with_free_func (g_free);
  index_sql (plugin);
  return plugin;
}

void
hw_plugin_free (HwPlugin *plugin)
{
  g_array_unref (plugin->tasks);
  if (plugin->destroy_data != NULL)
    plugin->destroy_data (plugin->data);
  g_ptr_array_unref (plugin->operation_kinds);
  g_hash_table_unref (plugin->command_roles);
  g_array_unref (plugin->commands);
  g_array_unref (plugin->routes);
  g_array_unref (plugin->services);
  g_array_unref (plugin->interfaces);
  hw_json_free (plugin->withheld_tools);
  g_hash_table_unref (plugin->settings);
  g_hash_table_unref (plugin->sql);
  g_free (plugin->resource_root);
  g_free (plugin->path);
  g_free (plugin);
}

HwHost *
hw_plugin_get_host (HwPlugin *plugin)
{
  return plugin->host;
}

const char *
hw_plugin_get_name (HwPlugin *plugin)
{
  return plugin->descriptor.name;
}

const char *
hw_plugin_get_setting (HwPlugin *plugin, const char *key)
{
  return g_hash_table_lookup (plugin->settings, key);
}

char *
hw_plugin_dup_state_folder (HwPlugin *plugin, GError **error)
{
  g_autofree char *name = g_build_filename (HW_PLUGIN_STATE_FOLDER, plugin->descriptor.name, NULL);
  g_autofree char *path = plugin->host->services->prepare_state_file (plugin->host, name, error);

  if (path == NULL || g_mkdir_with_parents (path, 0700) == 0)
    return g_steal_pointer (&path);
  hw_fail (error, HW_CODE_UNAVAILABLE, "The operator must make the state folder writable.",
           "cannot create a folder for the feature %s: %s", plugin->descriptor.name,
           g_strerror (errno));
  return NULL;
}

const char *
hw_plugin_get_sql (HwPlugin *plugin, const char *file)
{
  const char *sql = g_hash_table_lookup (plugin->sql, file);

  if (sql == NULL)
    g_critical ("%s has no uncompressed resource sql/%s", plugin->path, file);
  return sql != NULL ? sql : "";
}

void
hw_plugin_set_data (HwPlugin *plugin, gpointer data, GDestroyNotify destroy)
{
  g_return_if_fail (plugin->registering && plugin->data == NULL);

  plugin->data = data;
  plugin->destroy_data = destroy;
}

gpointer
hw_plugin_get_data (HwPlugin *plugin)
{
  return plugin->data;
}

void
hw_plugin_set_renderer (HwPlugin *plugin, HwRenderFunc render)
{
  g_return_if_fail (plugin->registering);

  plugin->render = render;
}

void
hw_plugin_share_local_tools (HwPlugin *plugin)
{
  g_return_if_fail (plugin->registering);

  plugin->shares_local_tools = TRUE;
}

void
hw_plugin_withhold_tool (HwPlugin *plugin, const char *name, const char *hint)
{
  g_return_if_fail (plugin->registering && hint != NULL);

  if (plugin->withheld_tools == NULL)
    plugin->withheld_tools = hw_json_new_object ();
  hw_json_set_string (plugin->withheld_tools, name, hint);
}

void
hw_plugin_add_interface (HwPlugin *plugin, const char *name, guint version, gconstpointer table)
{
  HwInterface interface = { g_intern_string (name), version, table };

  g_return_if_fail (plugin->registering && name != NULL && table != NULL);

  g_array_append_val (plugin->interfaces, interface);
}

void
hw_plugin_add_service (HwPlugin *plugin, const char *name, HwServiceStartFunc start,
                       HwServiceStopFunc stop)
{
  HwService service = { g_intern_string (name), start, stop };

  g_return_if_fail (plugin->registering && name != NULL && start != NULL && stop != NULL);

  g_array_append_val (plugin->services, service);
}

void
hw_plugin_add_task_full (HwPlugin *plugin, const char *name, guint interval_milliseconds,
                         HwTaskDataFunc func, gpointer data, GDestroyNotify destroy)
{
  HwTask task = { g_intern_string (name), interval_milliseconds, func, data, destroy, FALSE };

  g_return_if_fail (plugin->registering && name != NULL && interval_milliseconds > 0
                    && func != NULL);

  g_array_append_val (plugin->tasks, task);
}

void
hw_plugin_add_task (HwPlugin *plugin, const char *name, guint interval_milliseconds,
                    HwTaskFunc func)
{
  hw_plugin_add_task_full (plugin, name, interval_milliseconds, (HwTaskDataFunc) func, plugin,
                           NULL);
}

void
hw_plugin_add_immediate_task (HwPlugin *plugin, const char *name, guint interval_milliseconds,
                              HwTaskFunc func)
{
  guint index = plugin->tasks->len;

  hw_plugin_add_task (plugin, name, interval_milliseconds, func);
  if (index < plugin->tasks->len)
    g_array_index (plugin->tasks, HwTask, index).immediate = TRUE;
}

void
hw_plugin_set_write_hook (HwPlugin *plugin, HwWriteHookFunc hook)
{
  g_return_if_fail (plugin->registering);

  plugin->write_hook = hook;
}

void
hw_plugin_set_daemon_check (HwPlugin *plugin, HwWorkCheckFunc check)
{
  g_return_if_fail (plugin->registering);

  plugin->check_work = check;
}

gboolean
hw_plugin_start_daemon (HwPlugin *plugin, GError **error)
{
  g_return_val_if_fail (plugin->check_work != NULL, FALSE);

  return plugin->host->services->start_daemon (plugin, error);
}

void
hw_plugin_set_installer (HwPlugin *plugin, HwTaskFunc install)
{
  g_return_if_fail (plugin->registering);

  plugin->install = install;
}

void
hw_plugin_add_route (HwPlugin *plugin, const char *method, const char *path, HwRouteAccess access,
                     HwRouteFunc func)
{
  HwRoute route = { g_intern_string (method), g_intern_string (path), access, func };

  g_return_if_fail (plugin->registering && method != NULL && path != NULL && *path == '/'
                    && func != NULL);

  g_array_append_val (plugin->routes, route);
}

void
hw_plugin_add_command (HwPlugin *plugin, const char *name, const char *arguments,
                       const char *summary, const HwOption *options, HwCommandFunc func)
{
  HwCommandEntry command = { g_intern_string (name), g_intern_string (arguments),
                             g_intern_string (summary), NULL, func };
  GArray *copies;

  g_return_if_fail (plugin->registering && name != NULL && arguments != NULL && summary != NULL
                    && func != NULL);

  copies = g_array_new (TRUE, TRUE, sizeof (HwOption));
  for (; options != NULL && options->name != NULL; options++) {
    HwOption copy = { g_intern_string (options->name), g_intern_string (options->placeholder),
                      g_intern_string (options->description) };

    g_array_append_val (copies, copy);
  }
  command.options = (HwOption *) (gpointer) g_array_free (copies, FALSE);
  g_array_append_val (plugin->commands, command);
}
