/* The settings. Each is a key of [clusters], which its environment variable overrides. */
#include "clusters.h"

#include <glib/gi18n-lib.h>

#define CODE_INVALID "CONFIGURATION_INVALID"

static const struct {
  const char *key;
  HwJsonKind kind;
  const char *fallback;
} settings[] = {
  { "mode", HW_JSON_STRING, "read-only" },
  { "namespace", HW_JSON_STRING, NULL },
  { "context", HW_JSON_STRING, NULL },
  { "kubeconfig_path", HW_JSON_STRING, NULL },
  { "in_cluster", HW_JSON_BOOLEAN, "false" },
  { "service_account_folder", HW_JSON_STRING, "/var/run/secrets/kubernetes.io/serviceaccount" },
  { "namespace_allowlist", HW_JSON_ARRAY, NULL },
  { "cluster_allowlist", HW_JSON_ARRAY, NULL },
  { "context_allowlist", HW_JSON_ARRAY, NULL },
  { "protected_clusters", HW_JSON_ARRAY, NULL },
  { "allow_restore", HW_JSON_BOOLEAN, "false" },
  { "allow_upgrade", HW_JSON_BOOLEAN, "false" },
  { "allow_delete", HW_JSON_BOOLEAN, "false" },
  { "require_confirmation", HW_JSON_BOOLEAN, "true" },
  { "dry_run", HW_JSON_BOOLEAN, "false" },
  { "audit_log", HW_JSON_BOOLEAN, "true" },
  { "upgrade_image", HW_JSON_STRING,
    "percona/percona-distribution-postgresql-upgrade:18.4-17.10-16.14-15.18-14.23-1" },
};

static const char *const modes[] = {
  [LEVEL_READ] = "read-only", [LEVEL_WRITE] = "read-write", [LEVEL_ADMIN] = "admin"
};

char *
dup_variable_name (const char *key)
{
  g_autofree char *name =
      g_strconcat (strcmp (key, "kubeconfig_path") == 0 ? "" : "percona_", key, NULL);

  return g_ascii_strup (name, -1);
}

static const char *
unless_empty (const char *text)
{
  return text != NULL && *text != '\0' ? text : NULL;
}

static gboolean
read_setting (State *state, gsize index, const char *written, GError **error)
{
  const char *key = settings[index].key;
  g_autofree char *variable = dup_variable_name (key);
  const char *from_environment = unless_empty (g_getenv (variable));
  const char *given = from_environment ?: written;
  g_autofree char *text = g_strdup (given ?: settings[index].fallback);

  if (text != NULL)
    g_strstrip (text);
  if (settings[index].kind == HW_JSON_STRING) {
    hw_json_set_string (state->settings, key, text);
  } else if (settings[index].kind == HW_JSON_ARRAY) {
    hw_json_set (state->settings, key, hw_split_items (text));
  } else {
    /* To mcp-percona-pg any other word is false. In Howdah's own file, a slip must not lift a
     * guard. */
    if (from_environment == NULL
        && !g_regex_match_simple ("^(1|true|yes|on|0|false|no|off)$", text,
                                  G_REGEX_CASELESS | G_REGEX_RAW, 0))
      return hw_fail (error, CODE_INVALID, NULL, _ ("[clusters] %s must be true or false"), key);
    hw_json_set_boolean (
        state->settings, key,
        g_regex_match_simple ("^(1|true|yes|on)$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0));
  }
  return TRUE;
}

static gboolean
read_group (State *state, HwPlugin *plugin, GError **error)
{
  HwSettingSpec specs[G_N_ELEMENTS (settings) + 1] = { 0 };
  char *written[G_N_ELEMENTS (settings)] = { NULL };
  gboolean valid;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    specs[i] = (HwSettingSpec){ .key = settings[i].key,
                                .offset = i * sizeof *written,
                                .kind = HW_SETTING_TEXT };
  valid = hw_plugin_read_settings (plugin, specs, written, error);
  for (gsize i = 0; valid && i < G_N_ELEMENTS (settings); i++)
    valid = read_setting (state, i, written[i], error);
  hw_settings_clear (specs, written);
  return valid;
}

gboolean
read_settings (State *state, HwPlugin *plugin, GError **error)
{
  if (!read_group (state, plugin, error))
    return FALSE;
  for (state->mode = LEVEL_READ; state->mode <= LEVEL_ADMIN; state->mode++)
    if (g_ascii_strcasecmp (hw_json_get_string (state->settings, "mode"), modes[state->mode]) == 0)
      return TRUE;
  return hw_fail (error, CODE_INVALID, NULL,
                  _ ("PERCONA_MODE, or [clusters] mode, must be read-only, read-write or admin"));
}
