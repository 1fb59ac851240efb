/* `howdah serve` and `howdah stdio`: the host library on a main loop of its own. */
#include "app/commands.h"
#include "base/source.h"
#include "doors/http/sign-in.h"
#include "doors/mcp/stdio.h"
#include "loader/registry.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdio.h>

static gboolean
request_stop (G_GNUC_UNUSED GCancellable *stop, gpointer server)
{
  hw_server_stop (server);
  return G_SOURCE_REMOVE;
}

void
hw_run_until_stopped (HwRun *run)
{
  HwServer *server = hw_run_get_server (run);
  GSource *stop = hw_source_start (g_cancellable_source_new (run->stop), server->context,
                                   G_SOURCE_FUNC (request_stop), server);

  while (!server->stopped)
    g_main_context_iteration (server->context, TRUE);
  hw_source_clear (&stop);
}

static gboolean
print_client_configuration (HwRun *run, const char *url, gboolean authenticate, GError **error)
{
  g_autoptr (HwJson) configuration = hw_run_configure_client (run, url, authenticate, error);
  g_autofree char *text = hw_json_to_string (configuration, HW_JSON_PRETTY);

  if (configuration == NULL)
    return FALSE;
  g_printerr ("%s\n", _ ("Paste this into your MCP client's configuration:"));
  puts (text);
  (void) fflush (stdout);
  return TRUE;
}

static gboolean
serve (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  HwServer *server = hw_run_get_server (run);
  gboolean authenticate = hw_command_get_option (command, "no-auth") == NULL;
  const char *url;

  if (!hw_server_start (server, g_main_context_default (), NULL, NULL, error))
    return FALSE;
  url = hw_server_listen (server, hw_command_get_option (command, "listen"), authenticate, error);
  if (url == NULL)
    return FALSE;
  if (hw_command_get_option (command, "print-client-config") != NULL
      && !print_client_configuration (run, url, authenticate, error))
    return FALSE;
  if (authenticate && !hw_store_exists (server->store))
    g_message ("%s", _ ("this home has no token yet; `howdah setup` makes one"));
  if (authenticate)
    g_message (_ ("serving %s"), url);
  else
    g_message (_ ("serving %s without authentication: every local user is the owner"), url);
  if (authenticate && server->registry->front_page != NULL
      && hw_sign_in_get_interface (server->registry) != NULL)
    g_message ("%s", _ ("`howdah login` prints a link that signs a browser in"));
  hw_run_until_stopped (run);
  return TRUE;
}

static gboolean
fix_project (HwCommand *command, HwView *view, GError **error)
{
  HwServer *server = hw_run_get_server (HW_RUN (command));
  const char *project = hw_command_get_option (command, "project");
  const char *url;

  if (hw_command_get_option (command, "database-url-env") == NULL) {
    if (project == NULL)
      return TRUE;
    view->project_id = hw_projects_resolve (server->store, project, error);
    return view->project_id != NULL;
  }
  if (project != NULL)
    return hw_fail (error, HW_CODE_VALIDATION, _ ("Leave one of them out."),
                    _ ("--project and --database-url-env each choose the project"));
  url = hw_command_get_secret (command, "database-url-env", error);
  if (url == NULL)
    return FALSE;
  view->project_id = g_strdup (hw_directory_add_unrecorded (server->directory, url, error));
  return view->project_id != NULL;
}

static gboolean
serve_stdio (HwCommand *command, GError **error)
{
  HwRun *run = HW_RUN (command);
  HwServer *server = hw_run_get_server (run);
  g_autoptr (HwView) view = hw_view_new (hw_caller_new_local ());
  /* The protocol keeps the real stdout to itself; whatever a plugin prints goes to the log. */
  int output = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

  dup2 (STDERR_FILENO, STDOUT_FILENO);
  view->read_only = hw_command_get_option (command, "read-only") != NULL;
  view->compact = hw_command_get_option (command, "compact") != NULL;
  if (!fix_project (command, view, error))
    return FALSE;
  server->host.read_only = view->read_only;
  server->host.only_project_id = g_strdup (view->project_id);
  if (!hw_server_start (server, g_main_context_default (), NULL, NULL, error))
    return FALSE;
  hw_server_serve_stdio (server, view, STDIN_FILENO, output);
  hw_run_until_stopped (run);
  return TRUE;
}

static const HwOption serve_options[] = {
  { "listen", "HOST:PORT", N_ ("The address; by default 127.0.0.1:8080") },
  { "no-auth", NULL, N_ ("Ask for no token; allowed only on loopback") },
  { "print-client-config", NULL,
    N_ ("Print a client configuration, with the token of `howdah setup`") },
  { NULL, NULL, NULL },
};

static const HwOption stdio_options[] = {
  { "project", "ID", N_ ("Fix the connection to a project, by id or name") },
  { "read-only", NULL, N_ ("Offer no tool that writes") },
  { "compact", NULL, N_ ("List four tools that reach all the others") },
  { "database-url-env", "VAR",
    N_ ("Serve the database whose URL is in this variable, with no set-up") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_serve_commands[] = {
  { "serve", "", N_ ("Serve MCP over HTTP"), serve_options, serve },
  { "stdio", "", N_ ("Serve MCP on standard input and output"), stdio_options, serve_stdio },
  { 0 },
};
