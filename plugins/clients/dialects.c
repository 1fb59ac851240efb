/* The MCP clients that Howdah knows, and the form of each one's configuration. */
#include "clients.h"

static const Dialect dialects[] = {
  { "claude-code", ".mcp.json", "mcpServers", "url", "headers", .typed = TRUE },
  { "claude-desktop", "claude_desktop_config.json", "mcpServers", .url_key = NULL },
  { "cursor", "~/.cursor/mcp.json", "mcpServers", "url", "headers", .typed = FALSE },
  { "vscode", ".vscode/mcp.json", "servers", "url", "headers", .typed = TRUE },
  { "codex", "~/.codex/config.toml", "mcp_servers", "url", "http_headers", .toml = TRUE },
  { "gemini-cli", "~/.gemini/settings.json", "mcpServers", "httpUrl", "headers", .typed = FALSE },
};

/* "VS Code", vs-code and vscode are one, and so are gemini and gemini-cli. */
static char *
normalize_name (const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_auto (GStrv) parts = g_regex_split_simple ("[-_ ]|cli$", lower, G_REGEX_RAW, 0);

  return g_strjoinv ("", parts);
}

const Dialect *
dialect_find (const char *name, GError **error)
{
  g_autofree char *wanted = normalize_name (name);
  g_autoptr (GString) known = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++) {
    g_autofree char *candidate = normalize_name (dialects[i].name);

    if (strcmp (candidate, wanted) == 0)
      return &dialects[i];
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", dialects[i].name);
  }
  hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("the client \"%s\" is not known"), name);
  hw_error_set_hint (error, _ ("Choose one of: %s."), known->str);
  return NULL;
}

const Dialect *
dialect_get_common (void)
{
  return &dialects[0];
}

HwJson *
dialect_add_entry (const Dialect *dialect, HwJson *configuration, gboolean over_http)
{
  HwJson *servers = hw_json_set_object (configuration, dialect->servers_key);
  HwJson *entry = hw_json_set_object (servers, SERVER_NAME);

  if (dialect->typed)
    hw_json_set_string (entry, "type", over_http ? "http" : "stdio");
  return entry;
}

void
dialect_set_token (const Dialect *dialect, HwJson *entry, const char *token)
{
  g_autofree char *header = g_strconcat ("Bearer ", token, NULL);

  hw_json_set_string (hw_json_set_object (entry, dialect->headers_key), "Authorization", header);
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

char *
dialect_format (const Dialect *dialect, const HwJson *configuration)
{
  const HwJson *servers = hw_json_get (configuration, dialect->servers_key);
  g_autofree char *name = g_strconcat (dialect->servers_key, "." SERVER_NAME, NULL);
  GString *text = g_string_new (NULL);

  if (dialect->toml)
    write_toml_table (name, hw_json_get (servers, SERVER_NAME), text);
  else
    hw_json_write (configuration, HW_JSON_PRETTY, text);
  return g_string_free (text, FALSE);
}
