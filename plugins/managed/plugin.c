/* The plugin, and the interface that howdah/managed.h describes. */
#include "binaries.h"
#include "control.h"
#include "managed-resources.h"

#define DEFAULT_REPLICATION_WORKERS 16

static gboolean
describe (const HwManagedInterface *self, guint slot, HwManagedServer *server, GError **error)
{
  g_autoptr (Cluster) cluster = cluster_read (MANAGED (self), slot, error);
  g_autofree char *data = NULL;

  if (cluster == NULL)
    return FALSE;
  if (cluster->folder != NULL)
    data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  *server = (HwManagedServer){
    .state = cluster_get_state (cluster),
    .major = cluster->major,
    .port = cluster->port,
    .data_folder = g_intern_string (data),
    .state_file = g_intern_string (cluster->state_file),
  };
  return TRUE;
}

static char *
dup_url (const HwManagedInterface *self, guint slot, GError **error)
{
  g_autoptr (Cluster) cluster = cluster_read (MANAGED (self), slot, error);

  if (cluster == NULL)
    return NULL;
  return cluster_dup_url (cluster, error);
}

static gboolean
start (const HwManagedInterface *self, guint slot, gint64 stops_since, GError **error)
{
  return server_start (MANAGED (self), slot, stops_since, error);
}

static void
add_binaries_folder (const HwManagedInterface *self, const char *folder)
{
  g_ptr_array_add (MANAGED (self)->added_folders, g_strdup (folder));
}

static GArray *
list_binaries (const HwManagedInterface *self)
{
  return binaries_list (MANAGED (self));
}

static gboolean
find_binaries (const HwManagedInterface *self, guint major, HwBinaries *binaries, GError **error)
{
  return binaries_find (MANAGED (self), major, binaries, error);
}

static gboolean
install_binaries (const HwManagedInterface *self, guint major, HwBinaries *binaries,
                  GCancellable *cancellable, GError **error)
{
  return binaries_install (MANAGED (self), major, binaries, cancellable, error);
}

static HwFileLock *
lock (const HwManagedInterface *self, GError **error)
{
  return lock_clusters (MANAGED (self), error);
}

static gboolean
adopt (const HwManagedInterface *self, guint slot, guint port, HwManagedFillFunc fill,
       gpointer data, GError **error)
{
  g_autoptr (Cluster) cluster = cluster_read (MANAGED (self), slot, error);

  if (cluster == NULL)
    return FALSE;
  g_return_val_if_fail (cluster->major == 0, FALSE);

  cluster->port = port;
  return cluster_create_with (cluster, fill, data, error);
}

static const HwManagedInterface interface = {
  .describe = describe,
  .dup_url = dup_url,
  .start = start,
  .supervise = supervise,
  .check_health = check_health,
  .get_advice = binaries_get_advice,
  .add_binaries_folder = add_binaries_folder,
  .list_binaries = list_binaries,
  .find_binaries = find_binaries,
  .install_binaries = install_binaries,
  .lock = lock,
  .adopt = adopt,
};

/* The group is the host's, which has checked the value. Returns NULL for an empty one too. */
static char *
dup_setting (HwHost *host, const char *key)
{
  g_autofree char *value =
      hw_configuration_dup_value (hw_host_get_configuration (host), "postgres", key);

  return value != NULL && *value != '\0' ? g_steal_pointer (&value) : NULL;
}

static void
free_managed (gpointer data)
{
  Managed *managed = data;

  g_ptr_array_unref (managed->added_folders);
  g_free (managed->bindir);
  g_free (managed);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  g_autofree char *workers = dup_setting (host, "replication_workers");
  Managed *managed = g_new0 (Managed, 1);

  managed->interface = interface;
  managed->host = host;
  managed->bindir = dup_setting (host, "bindir");
  managed->replication_workers =
      workers != NULL ? (guint) g_ascii_strtoull (workers, NULL, 10) : DEFAULT_REPLICATION_WORKERS;
  managed->added_folders = g_ptr_array_new_with_free_func (g_free);
  hw_plugin_set_data (plugin, managed, free_managed);
  hw_plugin_add_interface (plugin, HW_MANAGED_INTERFACE, 1, &managed->interface);
  add_commands (plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "managed", .summary = "The PostgreSQL servers that Howdah runs itself",
                  .get_resource = managed_get_resource, .init = init)
