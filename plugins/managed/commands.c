/* `howdah postgres`. */
#include "binaries.h"
#include "control.h"
#include "postmaster.h"

#include <howdah/daemon.h>

static const Managed *
get_managed (HwCommand *command)
{
  return hw_plugin_get_data (hw_command_get_plugin (command));
}

/* Fills in @result, and returns the same in words. */
static char *
show_cluster (const Cluster *cluster, pid_t process, HwJson *result)
{
  g_autofree char *data = g_build_filename (cluster->folder, CLUSTER_DATA, NULL);
  g_autofree char *log = g_build_filename (cluster->folder, CLUSTER_LOG, NULL);
  HwBinaries binaries;

  hw_json_set_integer (result, "version", cluster->major);
  hw_json_set_integer (result, "port", cluster->port);
  if (process != 0)
    hw_json_set_integer (result, "pid", process);
  hw_json_set_string (result, "data_directory", data);
  hw_json_set_string (result, "log", log);
  if (binaries_find (cluster->managed, cluster->major, &binaries, NULL))
    hw_json_set_string (result, "bindir", binaries.folder);
  return g_strdup_printf (_ ("%s: PostgreSQL %u on 127.0.0.1:%u\ndata: %s\nlog: %s"),
                          process != 0 ? _ ("running") : _ ("stopped"), cluster->major,
                          cluster->port, data, log);
}

static gboolean
run_status (HwCommand *command, GError **error)
{
  const Managed *managed = get_managed (command);
  const HwDaemonInterface *control = hw_host_get_interface (managed->host, HW_DAEMON_INTERFACE, 1);
  g_autoptr (Cluster) cluster = cluster_read (managed, HW_MANAGED_MAIN_SLOT, error);
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autofree char *text = NULL;
  pid_t daemon = control->find_process (managed->host);
  pid_t process;

  if (cluster == NULL)
    return FALSE;
  process = postmaster_find (cluster);
  if (cluster->major == 0)
    hw_json_set_string (result, "status", "absent");
  else
    hw_json_set_string (result, "status", process != 0 ? "running" : "stopped");
  if (daemon > 0)
    hw_json_set_integer (result, "daemon_pid", daemon);
  if (cluster->major == 0) {
    hw_command_print (command, result, _ ("absent: `howdah setup` makes it"));
    return TRUE;
  }
  text = show_cluster (cluster, process, result);
  if (daemon > 0) {
    g_autofree char *server_lines = text;

    text = g_strdup_printf (_ ("%s\ndaemon: process %d"), server_lines, daemon);
  }
  hw_command_print (command, result, text);
  return TRUE;
}

static gboolean
run_start (HwCommand *command, GError **error)
{
  HwHost *host = get_managed (command)->host;
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (GError) failure = NULL;

  /* By way of the host, which then starts its daemon too. */
  if (!hw_host_wake_profile (host, HW_MANAGED_PROFILE, error))
    return FALSE;
  /* Opening the store starts the daemon for work that the home has no record of yet. */
  store = hw_host_connect_store (host, hw_command_get_cancellable (command), &failure);
  if (store == NULL)
    g_warning (_ ("the store cannot be opened: %s"), failure->message);
  return run_status (command, error);
}

static gboolean
run_stop (HwCommand *command, GError **error)
{
  const Managed *managed = get_managed (command);
  const HwDaemonInterface *control = hw_host_get_interface (managed->host, HW_DAEMON_INTERFACE, 1);

  /* First, while it can still hand its operations back. */
  control->stop (managed->host);
  if (!stop_servers (managed, error))
    return FALSE;
  /* A host that serves may have started another meanwhile. */
  control->stop (managed->host);
  return run_status (command, error);
}

void
add_commands (HwPlugin *plugin)
{
  hw_plugin_add_command (plugin, "postgres start", "", _ ("Start the managed PostgreSQL"), NULL,
                         run_start);
  hw_plugin_add_command (plugin, "postgres stop", "", _ ("Stop it"), NULL, run_stop);
  hw_plugin_add_command (plugin, "postgres status", "", _ ("Say whether it runs, and where"), NULL,
                         run_status);
}
