#include "backup-resources.h"
#include "backup.h"

static gboolean
run (HwCommand *command, gboolean (*func) (const Backup *, GError **), GError **error)
{
  HwHost *host = hw_plugin_get_host (hw_command_get_plugin (command));
  g_autofree char *folder = g_canonicalize_filename (hw_command_get_argument (command, 0), NULL);
  const Backup backup = {
    .command = command,
    .cancellable = hw_command_get_cancellable (command),
    .host = host,
    .managed = hw_host_get_interface (host, HW_MANAGED_INTERFACE, 1),
    .state_folder = hw_host_get_folder (host, HW_FOLDER_STATE),
    .config_file = hw_configuration_get_path (hw_host_get_configuration (host)),
    .folder = folder,
  };

  return func (&backup, error);
}

static gboolean
run_backup (HwCommand *command, GError **error)
{
  return run (command, make_backup, error);
}

static gboolean
run_restore (HwCommand *command, GError **error)
{
  return run (command, restore_backup, error);
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  hw_plugin_add_command (plugin, "backup", "FOLDER",
                         _ ("Copy the whole home into a new folder, while it goes on serving"),
                         NULL, run_backup);
  hw_plugin_add_command (plugin, "restore", "FOLDER", _ ("Fill an empty home from a backup"), NULL,
                         run_restore);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "backup", .summary = "Copies of a whole home, and restoring them",
                  .get_resource = backup_get_resource, .init = init)
