/* `howdah connect`: a configuration in the dialect of an MCP client. */
#include "doors/cli/cli.h"
#include "doors/http/http.h"
#include "doors/http/presence.h"
#include "store/directory.h"
#include "store/projects.h"
#include "store/tokens.h"

#define SERVER_NAME "howdah"

typedef struct {
  const char *name;
  const char *file;
  const char *servers_key;
  const char *url_key; /* NULL if its file takes only commands */
  const char *headers_key;
  gboolean typed;
  gboolean toml;
} Client;

static const Client clients[] = {
  { "claude-code", ".mcp.json", "mcpServers", "url", "headers", .typed = TRUE },
  { "claude-desktop", "claude_desktop_config.json", "mcpServers", .url_key = NULL },
  { "cursor", "~/.cursor/mcp.json", "mcpServers", "url", "headers", .typed = FALSE },
  { "vscode", ".vscode/mcp.json", "servers", "url", "headers", .typed = TRUE },
  { "codex", "~/.codex/config.toml", "mcp_servers", "url", "http_headers", .toml = TRUE },
  { "gemini-cli", "~/.gemini/settings.json", "mcpServers", "httpUrl", "headers", .typed = FALSE },
};

/* "VS Code", vs-code and vscode are one, and so are gemini and gemini-cli. */
static char *
dup_likeness (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_auto (GStrv) parts = g_regex_split_simple ("[-_ ]|cli$", lower, G_REGEX_RAW, 0);

  return g_strjoinv ("", parts);
}

static const Client *
find_client (const char *name, GError **error)
{
  g_autofree char *wanted = dup_likeness (name);
  g_autoptr (GString) known = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (clients); i++) {
    g_autofree char *likeness = dup_likeness (clients[i].name);

    if (strcmp (likeness, wanted) == 0)
      return &clients[i];
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", clients[i].name);
  }
  hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("the client \"%s\" is not known"), name);
  hw_error_set_hint (error, _ ("Choose one of: %s."), known->str);
  return NULL;
}

static gboolean
has (HwCommand *command, const char *option)
{
  return hw_command_get_option (command, option) != NULL;
}

static void
add_argument (HwJson *arguments, const char *option, const char *value)
{
  hw_json_append_string (arguments, option);
  if (value != NULL)
    hw_json_append_string (arguments, value);
}

/* A client starts its servers with a bare environment, and in a folder of its own choosing. */
static HwJson *
describe_environment (void)
{
  static const char *const names[] = { "HOWDAH_HOME",     "HOWDAH_CACHE",  "HOWDAH_PLUGIN_PATH",
                                       "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME" };
  HwJson *environment = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    const char *value = g_getenv (names[i]) ?: "";
    g_auto (GStrv) paths = g_strsplit (value, ":", g_str_has_suffix (names[i], "_PATH") ? -1 : 1);
    g_autofree char *absolute = NULL;

    for (GStrv path = paths; *path != NULL; path++) {
      g_autofree char *given = *path;

      *path = *given != '\0' ? g_canonicalize_filename (given, NULL) : g_strdup ("");
    }
    if (*(absolute = g_strjoinv (":", paths)) != '\0')
      hw_json_set_string (environment, names[i], absolute);
  }
  return environment;
}

static gboolean
describe_command (HwCommand *command, const char *project_id, HwJson *entry, GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  HwJson *arguments;

  if (program == NULL)
    return FALSE;
  if (has (command, "oauth") || has (command, "role"))
    return hw_fail (
        error, HW_CODE_VALIDATION, _ ("Leave it out; --read-only and --project still apply."),
        _ ("--oauth and --role are for HTTP, and this client is to start Howdah itself"));
  hw_json_set_string (entry, "command", program);
  add_argument (arguments = hw_json_set_array (entry, "args"), "stdio", NULL);
  if (project_id != NULL)
    add_argument (arguments, "--project", project_id);
  if (has (command, "read-only"))
    add_argument (arguments, "--read-only", NULL);
  if (has (command, "features"))
    add_argument (arguments, "--features", hw_command_get_option (command, "features"));
  if (has (command, "compact"))
    add_argument (arguments, "--compact", NULL);
  hw_json_set (entry, "env", describe_environment ());
  return TRUE;
}

static char *
dup_url (HwCommand *command, const char *project_id, GError **error)
{
  const char *features = hw_command_get_option (command, "features");
  g_autofree char *base = hw_presence_dup_client_base (HW_RUN (command)->server, error);
  g_autoptr (GString) query = g_string_new (NULL);

  if (project_id != NULL)
    g_string_append_printf (query, "&project_id=%s", project_id);
  if (has (command, "read-only"))
    g_string_append (query, "&read_only=true");
  if (features != NULL)
    g_string_append_uri_escaped (g_string_append (query, "&features="), features, ",", FALSE);
  if (has (command, "compact"))
    g_string_append (query, "&compact=true");
  if (query->len > 0)
    query->str[0] = '?';
  return base != NULL ? g_strconcat (base, HW_MCP_PATH, query->str, NULL) : NULL;
}

/* The token has the URL's limits too, since an agent can often edit its client's configuration. */
static gboolean
describe_url (HwCommand *command, const Client *client, const char *project_id, HwJson *entry,
              GError **error)
{
  HwTokenRights rights = { .name = client->name,
                           .role = hw_command_get_option (command, "role") ?: "developer",
                           .project_id = project_id,
                           .read_only = has (command, "read-only") };
  g_autofree char *url = dup_url (command, project_id, error), *header = NULL;
  g_autoptr (HwJson) token = NULL;

  hw_json_set_string (entry, client->url_key, url);
  if (url == NULL || has (command, "oauth"))
    return url != NULL;
  if (!hw_check_role_option (rights.role, error)
      || (token = hw_tokens_create (HW_RUN (command)->server, &rights, error)) == NULL)
    return FALSE;
  header = g_strconcat ("Bearer ", hw_json_get_string (token, "token"), NULL);
  hw_json_set_string (hw_json_set_object (entry, client->headers_key), "Authorization", header);
  hw_run_remark (command, _ ("This holds a new token; `howdah token revoke %s` ends it.\n"),
                 hw_json_get_string (token, "id"));
  return TRUE;
}

/* TOML spells strings and arrays of them as JSON does. */
static void
write_toml_table (const char *name, const HwJson *table, GString *text)
{
  g_string_append_printf (text, "%s[%s]", text->len > 0 ? "\n\n" : "", name);
  for (guint i = 0; i < hw_json_length (table); i++) {
    const HwJson *value = hw_json_at (table, i);
    g_autofree char *inner = g_strconcat (name, ".", hw_json_key_at (table, i), NULL);

    if (hw_json_kind (value) == HW_JSON_OBJECT) {
      write_toml_table (inner, value, text);
    } else {
      g_string_append_printf (text, "\n%s = ", hw_json_key_at (table, i));
      hw_json_write (value, HW_JSON_COMPACT, text);
    }
  }
}

/* Anyone may ask how to connect, so from afar it makes no token and tells no path or name. */
static gboolean
check_asker (HwCommand *command, const Client *client, const char *project, GError **error)
{
  const HwView *view = HW_RUN (command)->view;

  if (!view->remote)
    return TRUE;
  if (client->url_key == NULL || has (command, "stdio") || !has (command, "oauth"))
    return hw_fail (error, HW_CODE_DENIED, _ ("Run it on the server's command line."),
                    _ ("from here, only a client that signs in with OAuth can be configured"));
  return project == NULL || hw_caller_reaches (view->caller, project) || hw_fail_no_project (error);
}

static gboolean
connect_client (HwCommand *command, GError **error)
{
  const Client *client = find_client (hw_command_get_argument (command, 0), error);
  const char *project = hw_command_get_option (command, "project");
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *project_id = NULL;
  gboolean over_http;
  HwJson *entry;

  if (client == NULL || !check_asker (command, client, project, error)
      || (project != NULL
          && (project_id = hw_projects_resolve (HW_RUN (command)->server, project, error)) == NULL))
    return FALSE;
  over_http = client->url_key != NULL && !has (command, "stdio");
  entry = hw_json_set_object (hw_json_set_object (result, client->servers_key), SERVER_NAME);
  if (client->typed)
    hw_json_set_string (entry, "type", over_http ? "http" : "stdio");
  if (!(over_http ? describe_url (command, client, project_id, entry, error)
                  : describe_command (command, project_id, entry, error)))
    return FALSE;
  if (client->toml)
    write_toml_table ("mcp_servers." SERVER_NAME, entry, text);
  else
    hw_json_write (result, HW_JSON_PRETTY, text);
  hw_run_remark (command,
                 over_http ? _ ("Keep `howdah serve` running, and add this to %s:\n")
                           : _ ("Add this to %s:\n"),
                 client->file);
  hw_command_print (command, result, text->str);
  return TRUE;
}

static const HwOption options[] = {
  { "project", "ID", N_ ("Fix the connection to a project, by id or name") },
  { "read-only", NULL, N_ ("Offer no tool that writes") },
  { "compact", NULL, N_ ("List four tools that reach all the others") },
  { "role", "ROLE", N_ ("The token's role, if not developer") },
  { "oauth", NULL, N_ ("Make no token: the client signs in through a browser") },
  { "stdio", NULL, N_ ("Have the client start Howdah itself") },
  { NULL, NULL, NULL },
};

const HwCommandEntry hw_connect_commands[] = {
  { "connect", "CLIENT",
    N_ ("Configure claude-code, claude-desktop, cursor, vscode, codex or gemini-cli"), options,
    connect_client },
  { 0 },
};
