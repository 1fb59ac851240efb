/* `howdah setup` and `howdah postgres`. */
#include "app/daemon.h"
#include "doors/cli/cli.h"
#include "doors/http/http.h"
#include "loader/registry.h"
#include "pipeline/audit.h"
#include "postgres/managed.h"
#include "postgres/profile.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/store.h"
#include "wire/address.h"

#include <howdah/clients.h>

#define FIRST_PROJECT "default"

static const HwClientsInterface *
find_clients (HwRun *run)
{
  return hw_host_get_interface (&run->server->host, HW_CLIENTS_INTERFACE, 1);
}

HwJson *
hw_run_configure_client (HwRun *run, const char *url, gboolean with_token, GError **error)
{
  const HwClientsInterface *clients = find_clients (run);

  if (clients == NULL) {
    hw_fail (error, "FEATURE_UNKNOWN", _ ("Take it out of [server] without in howdah.conf."),
             _ ("this needs the plugin \"%s\""), "clients");
    return NULL;
  }
  return clients->configure (clients, url, with_token, error);
}

static gboolean
ensure_programs (HwServer *server, GError **error)
{
  g_autoptr (HwCluster) cluster = hw_cluster_read (server, HW_CLUSTER_MAIN, error);
  g_autoptr (HwJson) installation =
      cluster != NULL ? hw_installation_ensure (server, cluster->major, error) : NULL;

  return installation != NULL;
}

static void
run_installers (HwRun *run)
{
  const GPtrArray *plugins = run->server->registry->plugins;

  for (guint i = 0; i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];
    g_autoptr (GError) failure = NULL;

    if (plugin->install != NULL && !plugin->install (plugin, run->stop, &failure))
      g_message ("%s. %s", failure->message, hw_error_get_hint (failure) ?: "");
  }
}

static HwProject *
ensure_first_project (HwRun *run, GError **error)
{
  HwServer *server = run->server;
  g_autofree char *id = hw_projects_resolve (server, FIRST_PROJECT, NULL);
  g_autoptr (HwProject) project = NULL;

  if (id == NULL) {
    project =
        hw_projects_create (&server->host, NULL, FIRST_PROJECT, "standard", NULL, run->stop, error);
    if (project != NULL)
      hw_audit_note_command (server, "setup", project->id, NULL);
    return g_steal_pointer (&project);
  }
  project = hw_directory_find_project (server->directory, id, HW_LOOKUP_CURRENT, run->stop, error);
  if (project != NULL && project->state == HW_PROJECT_FAILED)
    return hw_projects_provision (&server->host, project, run->stop, error);
  return g_steal_pointer (&project);
}

static gboolean
setup (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  const HwConfig *config = run->server->config;
  gboolean managed =
      hw_profile_is_managed (config->profile) || hw_profile_is_managed (config->store_profile);
  g_autofree char *url = hw_http_dup_configured_url (config);
  g_autoptr (HwProject) project = NULL;
  g_autoptr (HwJson) result = NULL;
  g_autofree char *text = NULL;

  if (!hw_address_check_config (config, error)
      || (managed
          && (!ensure_programs (run->server, error)
              || !hw_managed_start (run->server, HW_CLUSTER_MAIN, error)))
      || (project = ensure_first_project (run, error)) == NULL)
    return FALSE;
  if (project->state == HW_PROJECT_FAILED)
    return hw_fail (
        error, "PROJECT_PROVISIONING_FAILED", _ ("Mend the cause, then run `howdah setup` again."),
        _ ("the project \"%s\" could not be made: %s"), FIRST_PROJECT, project->status_reason);
  run_installers (run);
  g_message (_ ("the project \"%s\" has the id %s"), FIRST_PROJECT, project->id);
  if (hw_command_get_option (command, "no-client-config") != NULL || find_clients (run) == NULL)
    return TRUE;

  if ((result = hw_run_configure_client (run, url, TRUE, error)) == NULL)
    return FALSE;
  text = hw_json_to_string (result, HW_JSON_PRETTY);
  hw_json_set_string (result, "project_id", project->id);
  g_printerr ("%s\n",
              _ ("Run `howdah serve`, and paste this into your MCP client's configuration:"));
  hw_command_print (command, result, text);
  return TRUE;
}

static gboolean
postgres_status (HwCommand *command, GError **error)
{
  g_autoptr (HwCluster) cluster =
      hw_cluster_read (HW_RUN (command)->server, HW_CLUSTER_MAIN, error);
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (HwInstallation) installation = NULL;
  g_autofree char *data = NULL, *log = NULL, *text = NULL;
  pid_t process, daemon = hw_daemon_find_process (HW_RUN (command)->server->home);

  if (cluster == NULL)
    return FALSE;
  process = hw_managed_find_process (cluster);
  hw_json_set_string (result, "status",
                      process != 0          ? "running"
                      : cluster->major != 0 ? "stopped"
                                            : "absent");
  if (daemon > 0)
    hw_json_set_integer (result, "daemon_pid", daemon);
  if (cluster->major == 0) {
    hw_command_print (command, result, _ ("absent: `howdah setup` makes it"));
    return TRUE;
  }
  data = g_build_filename (cluster->folder, HW_CLUSTER_DATA, NULL);
  log = g_build_filename (cluster->folder, HW_CLUSTER_LOG, NULL);
  hw_json_set_integer (result, "version", cluster->major);
  hw_json_set_integer (result, "port", cluster->port);
  if (process != 0)
    hw_json_set_integer (result, "pid", process);
  hw_json_set_string (result, "data_directory", data);
  hw_json_set_string (result, "log", log);
  if ((installation = hw_installation_find (HW_RUN (command)->server, cluster->major, NULL))
      != NULL)
    hw_json_set_string (result, "bindir", installation->bindir);
  text = g_strdup_printf (_ ("%s: PostgreSQL %u on 127.0.0.1:%u\ndata: %s\nlog: %s"),
                          process != 0 ? _ ("running") : _ ("stopped"), cluster->major,
                          cluster->port, data, log);
  if (daemon > 0) {
    g_autofree char *server_lines = text;

    text = g_strdup_printf (_ ("%s\ndaemon: process %d"), server_lines, daemon);
  }
  hw_command_print (command, result, text);
  return TRUE;
}

static gboolean
postgres_start (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (GError) failure = NULL;

  if (!hw_managed_start (run->server, HW_CLUSTER_MAIN, error))
    return FALSE;
  /* Opening the store starts the daemon for work that the home has no record of yet. */
  store = hw_store_connect (run->server->store, run->stop, &failure);
  if (store == NULL)
    g_warning (_ ("the store cannot be opened: %s"), failure->message);
  return postgres_status (command, error);
}

static gboolean
postgres_stop (HwCommand *command, GError **error)
{
  return hw_managed_stop (HW_RUN (command)->server, error) && postgres_status (command, error);
}

static const HwOption setup_options[] = {
  { "no-client-config", NULL, N_ ("Make and print no token") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_setup_commands[] = {
  { "setup", "", N_ ("Install and start PostgreSQL, and make a project and a token"), setup_options,
    setup },
  { "postgres start", "", N_ ("Start the managed PostgreSQL"), NULL, postgres_start },
  { "postgres stop", "", N_ ("Stop it"), NULL, postgres_stop },
  { "postgres status", "", N_ ("Say whether it runs, and where"), NULL, postgres_status },
  { 0 },
};
