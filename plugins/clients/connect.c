/* `howdah connect`: a configuration in the dialect of an MCP client. */
#include "clients.h"

#include <howdah/sign-in.h>

#define MCP_PATH "/mcp"

static HwHost *
get_host (HwCommand *command)
{
  return hw_plugin_get_host (hw_command_get_plugin (command));
}

static gboolean
has_option (HwCommand *command, const char *name)
{
  return hw_command_get_option (command, name) != NULL;
}

static void
add_argument (HwJson *arguments, const char *option, const char *value)
{
  hw_json_append_string (arguments, option);
  if (value != NULL)
    hw_json_append_string (arguments, value);
}

/* @value is one path, or a list of them if the variable's name ends in _PATH. */
static char *
make_absolute (const char *variable, const char *value)
{
  g_auto (GStrv) paths = g_strsplit (value, ":", g_str_has_suffix (variable, "_PATH") ? -1 : 1);

  for (GStrv path = paths; *path != NULL; path++) {
    g_autofree char *given = *path;

    *path = *given != '\0' ? g_canonicalize_filename (given, NULL) : g_strdup ("");
  }
  return g_strjoinv (":", paths);
}

/* A client starts its servers with a bare environment, and in a folder of its own choosing. */
static HwJson *
describe_environment (void)
{
  static const char *const names[] = { "HOWDAH_HOME",     "HOWDAH_CACHE",  "HOWDAH_PLUGIN_PATH",
                                       "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME" };
  HwJson *environment = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *value = make_absolute (names[i], g_getenv (names[i]) ?: "");

    if (*value != '\0')
      hw_json_set_string (environment, names[i], value);
  }
  return environment;
}

static gboolean
describe_stdio (HwCommand *command, const char *project_id, HwJson *entry, GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  HwJson *arguments;

  if (program == NULL)
    return FALSE;
  if (has_option (command, "oauth") || has_option (command, "role"))
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("Leave it out; --read-only and --project still apply."),
        _ ("--oauth and --role are for HTTP, and this client is to start Howdah itself"));
  hw_json_set_string (entry, "command", program);
  arguments = hw_json_set_array (entry, "args");
  add_argument (arguments, "stdio", NULL);
  if (project_id != NULL)
    add_argument (arguments, "--project", project_id);
  if (has_option (command, "read-only"))
    add_argument (arguments, "--read-only", NULL);
  if (has_option (command, "features"))
    add_argument (arguments, "--features", hw_command_get_option (command, "features"));
  if (has_option (command, "compact"))
    add_argument (arguments, "--compact", NULL);
  hw_json_set (entry, "env", describe_environment ());
  return TRUE;
}

static char *
dup_url (HwCommand *command, const char *project_id, GError **error)
{
  const char *features = hw_command_get_option (command, "features");
  g_autofree char *base = hw_host_dup_url (get_host (command), error);
  g_autoptr (GString) query = g_string_new (NULL);

  if (base == NULL)
    return NULL;
  if (project_id != NULL)
    g_string_append_printf (query, "&project_id=%s", project_id);
  if (has_option (command, "read-only"))
    g_string_append (query, "&read_only=true");
  if (features != NULL) {
    g_string_append (query, "&features=");
    g_string_append_uri_escaped (query, features, ",", FALSE);
  }
  if (has_option (command, "compact"))
    g_string_append (query, "&compact=true");
  if (query->len > 0)
    query->str[0] = '?';
  return g_strconcat (base, MCP_PATH, query->str, NULL);
}

/* The token has the URL's limits too, since an agent can often edit its client's configuration. */
static gboolean
add_token (HwCommand *command, const Dialect *dialect, const char *project_id, HwJson *entry,
           GError **error)
{
  const HwAdminInterface *admin = require_admin (hw_command_get_plugin (command), error);
  const char *role = hw_command_get_option (command, "role") ?: "developer";
  g_autoptr (HwJson) token = NULL;

  if (admin == NULL)
    return FALSE;
  token = admin->create_token (admin, dialect->name, role, project_id,
                               has_option (command, "read-only"), error);
  if (token == NULL)
    return FALSE;
  dialect_set_token (dialect, entry, hw_json_get_string (token, "token"));
  hw_command_remark (command, _ ("This holds a new token; `howdah token revoke %s` ends it.\n"),
                     hw_json_get_string (token, "id"));
  return TRUE;
}

static gboolean
describe_http (HwCommand *command, const Dialect *dialect, const char *project_id, HwJson *entry,
               GError **error)
{
  g_autofree char *url = dup_url (command, project_id, error);

  if (url == NULL)
    return FALSE;
  hw_json_set_string (entry, dialect->url_key, url);
  if (!has_option (command, "oauth"))
    return add_token (command, dialect, project_id, entry, error);
  if (hw_host_get_interface (hw_plugin_get_host (hw_command_get_plugin (command)),
                             HW_SIGN_IN_INTERFACE, 1)
      == NULL)
    return hw_fail (error, "FEATURE_UNKNOWN", _ ("Take it out of [server] without in howdah.conf."),
                    _ ("this needs the plugin \"%s\""), "oauth");
  return TRUE;
}

static gboolean
uses_http (HwCommand *command, const Dialect *dialect)
{
  return dialect->url_key != NULL && !has_option (command, "stdio");
}

/* Anyone may ask how to connect, so from afar it makes no token and tells no path. */
static gboolean
check_remote (HwCommand *command, const Dialect *dialect, GError **error)
{
  if (uses_http (command, dialect) && has_option (command, "oauth"))
    return TRUE;
  return hw_fail (error, "MCP_REQUEST_DENIED", _ ("Run it on the server's command line."),
                  _ ("from here, only a client that signs in with OAuth can be configured"));
}

static gboolean
connect_client (HwCommand *command, GError **error)
{
  const Dialect *dialect = dialect_find (hw_command_get_argument (command, 0), error);
  const char *project = hw_command_get_option (command, "project");
  g_autoptr (HwJson) configuration = hw_json_new_object ();
  g_autofree char *project_id = NULL, *text = NULL;
  HwJson *entry;

  if (dialect == NULL)
    return FALSE;
  if (hw_command_is_remote (command) && !check_remote (command, dialect, error))
    return FALSE;
  if (project != NULL) {
    project_id = hw_command_resolve_project (command, project, error);
    if (project_id == NULL)
      return FALSE;
  }
  entry = dialect_add_entry (dialect, configuration, uses_http (command, dialect));
  if (uses_http (command, dialect)) {
    if (!describe_http (command, dialect, project_id, entry, error))
      return FALSE;
    hw_command_remark (command, _ ("Keep `howdah serve` running, and add this to %s:\n"),
                       dialect->file);
  } else {
    if (!describe_stdio (command, project_id, entry, error))
      return FALSE;
    hw_command_remark (command, _ ("Add this to %s:\n"), dialect->file);
  }
  text = dialect_format (dialect, configuration);
  hw_command_print (command, configuration, text);
  return TRUE;
}

void
add_connect_command (HwPlugin *plugin)
{
  const HwOption options[] = {
    { "project", "ID", _ ("Fix the connection to a project, by id or name") },
    { "read-only", NULL, _ ("Offer no tool that writes") },
    { "compact", NULL, _ ("List four tools that reach all the others") },
    { "role", "ROLE", _ ("The token's role, if not developer") },
    { "oauth", NULL, _ ("Make no token: the client signs in through a browser") },
    { "stdio", NULL, _ ("Have the client start Howdah itself") },
    { NULL, NULL, NULL },
  };

  hw_plugin_add_command (
      plugin, "connect", "CLIENT",
      _ ("Configure claude-code, claude-desktop, cursor, vscode, codex or gemini-cli"), options,
      connect_client);
  hw_plugin_share_command (plugin, "connect", HW_ROLE_VIEWER);
}
