/* `howdah setup`. */
#include "app/commands.h"
#include "doors/http/http-server.h"
#include "loader/registry.h"
#include "pipeline/audit.h"
#include "postgres/profile.h"
#include "store/directory.h"
#include "store/projects.h"
#include "wire/address.h"

#include <howdah/clients.h>

#define FIRST_PROJECT "default"

static const HwClientsInterface *
find_clients (HwRun *run)
{
  return hw_host_get_interface (&hw_run_get_server (run)->host, HW_CLIENTS_INTERFACE, 1);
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
set_up_profiles (HwRun *run, GError **error)
{
  const HwServer *server = hw_run_get_server (run);
  const HwConfig *config = server->config;

  if (!hw_profile_set_up (server->profiles, config->profile, run->stop, error))
    return FALSE;
  if (strcmp (config->store_profile, config->profile) == 0)
    return TRUE;
  return hw_profile_set_up (server->profiles, config->store_profile, run->stop, error);
}

static void
run_installers (HwRun *run)
{
  const GPtrArray *plugins = hw_run_get_server (run)->registry->plugins;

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
  HwServer *server = hw_run_get_server (run);
  g_autofree char *id = hw_projects_resolve (server->store, FIRST_PROJECT, NULL);
  g_autoptr (HwProject) project = NULL;

  if (id == NULL) {
    project = hw_projects_create (server->directory, NULL, FIRST_PROJECT, "standard", NULL,
                                  run->stop, error);
    if (project != NULL)
      hw_audit_record (server->pipeline,
                       &(HwAuditRecord){ .action = "setup", .project_id = project->id });
    return g_steal_pointer (&project);
  }
  project = hw_directory_find_project (server->directory, id, HW_LOOKUP_CURRENT, run->stop, error);
  if (project != NULL && project->state == HW_PROJECT_FAILED)
    return hw_projects_provision (server->directory, project, run->stop, error);
  return g_steal_pointer (&project);
}

static gboolean
setup (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  const HwConfig *config = hw_run_get_server (run)->config;
  g_autofree char *url = hw_address_dup_mcp_url (config);
  g_autoptr (HwProject) project = NULL;
  g_autoptr (HwJson) result = NULL;
  g_autofree char *text = NULL;

  if (!hw_address_check_config (config, error))
    return FALSE;
  if (!set_up_profiles (run, error))
    return FALSE;
  project = ensure_first_project (run, error);
  if (project == NULL)
    return FALSE;
  if (project->state == HW_PROJECT_FAILED)
    return hw_fail (
        error, "PROJECT_PROVISIONING_FAILED", _ ("Mend the cause, then run `howdah setup` again."),
        _ ("the project \"%s\" could not be made: %s"), FIRST_PROJECT, project->status_reason);
  run_installers (run);
  g_message (_ ("the project \"%s\" has the id %s"), FIRST_PROJECT, project->id);
  if (hw_command_get_option (command, "no-client-config") != NULL || find_clients (run) == NULL)
    return TRUE;

  result = hw_run_configure_client (run, url, TRUE, error);
  if (result == NULL)
    return FALSE;
  text = hw_json_to_string (result, HW_JSON_PRETTY);
  hw_json_set_string (result, "project_id", project->id);
  g_printerr ("%s\n",
              _ ("Run `howdah serve`, and paste this into your MCP client's configuration:"));
  hw_command_print (command, result, text);
  return TRUE;
}

static const HwOption setup_options[] = {
  { "no-client-config", NULL, N_ ("Make and print no token") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_setup_commands[] = {
  { "setup", "", N_ ("Install and start PostgreSQL, and make a project and a token"), setup_options,
    setup },
  { 0 },
};
