/* Reads howdah.conf. A key that would be ignored is an error: the operator meant something. */
#include "private/extension-private.h"

#include <glib/gi18n-lib.h>

struct HwConfiguration {
  char *path;
  GKeyFile *file;
};

/* Editors on Windows add a byte order mark, and PowerShell writes UTF-16. */
static char *
decode (const char *bytes, gsize length, GError **error)
{
  if (g_str_has_prefix (bytes, "\xFF\xFE") || g_str_has_prefix (bytes, "\xFE\xFF"))
    return g_convert (bytes, (gssize) length, "UTF-8", "UTF-16", NULL, NULL, error);
  if (g_utf8_validate_len (bytes, length, NULL))
    return g_strdup (bytes + (g_str_has_prefix (bytes, "\xEF\xBB\xBF") ? 3 : 0));
  hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("the file is not in UTF-8"));
  return NULL;
}

/* GKeyFile's own message quotes the bad line, which may hold a password. */
static gboolean
parse (GKeyFile *file, const char *text, GError **error)
{
  g_auto (GStrv) lines = g_regex_split_simple ("\r\n|\r|\n", text, 0, 0);
  g_autoptr (GString) so_far = g_string_new (NULL);

  for (guint i = 0; lines[i] != NULL; i++) {
    g_string_append_printf (so_far, "%s\n", *g_strstrip (lines[i]) == ';' ? "" : lines[i]);
    if (!g_key_file_load_from_data (file, so_far->str, so_far->len, G_KEY_FILE_KEEP_TRANSLATIONS,
                                    NULL))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("line %u is not a [group], a key=value inside a group, or a # comment"),
                      i + 1);
  }
  return TRUE;
}

static gboolean
read_file (GKeyFile *file, const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *bytes = NULL, *text = NULL;
  gsize length;

  if (!g_file_get_contents (path, &bytes, &length, &failure)) {
    if (g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
      return TRUE;
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  text = decode (bytes, length, error);
  return text != NULL && parse (file, text, error);
}

static gboolean
check_repeats (GKeyFile *file, GError **error)
{
  g_auto (GStrv) groups = g_key_file_get_groups (file, NULL);

  for (GStrv group = groups; *group != NULL; group++) {
    g_auto (GStrv) keys = g_key_file_get_keys (file, *group, NULL, NULL);

    for (GStrv key = keys; *key != NULL; key++)
      if (g_strv_contains ((const char *const *) key + 1, *key))
        return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] sets %s twice"), *group, *key);
  }
  return TRUE;
}

HwConfiguration *
hw_configuration_load (const char *path, GError **error)
{
  g_autoptr (HwConfiguration) configuration = g_new (HwConfiguration, 1);

  configuration->path = g_strdup (path);
  configuration->file = g_key_file_new ();
  if (read_file (configuration->file, path, error) && check_repeats (configuration->file, error))
    return g_steal_pointer (&configuration);
  hw_configuration_blame (configuration, error);
  return NULL;
}

void
hw_configuration_free (HwConfiguration *configuration)
{
  g_key_file_unref (configuration->file);
  g_free (configuration->path);
  g_free (configuration);
}

const HwConfiguration *
hw_host_get_configuration (HwHost *host)
{
  return host->configuration;
}

HwConfiguration *
hw_configuration_read (HwHost *host, GError **error)
{
  return host->services->read_configuration (host, error);
}

const char *
hw_configuration_get_path (const HwConfiguration *configuration)
{
  return configuration->path;
}

GKeyFile *
hw_configuration_get_key_file (const HwConfiguration *configuration)
{
  return configuration->file;
}

GStrv
hw_configuration_list_named_groups (const HwConfiguration *configuration, const char *word)
{
  g_auto (GStrv) groups = g_key_file_get_groups (configuration->file, NULL);
  g_autofree char *prefix = g_strconcat (word, " ", NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (GStrv group = groups; *group != NULL; group++)
    if (g_str_has_prefix (*group, prefix))
      g_strv_builder_add (names, *group + strlen (prefix));
  return g_strv_builder_end (names);
}

/* The raw value, since a backslash in a password or a path is no escape. */
char *
hw_configuration_dup_value (const HwConfiguration *configuration, const char *group,
                            const char *key)
{
  g_autofree char *value = g_key_file_get_value (configuration->file, group, key, NULL);
  gsize length = value != NULL ? strlen (g_strstrip (value)) : 0;

  if (length >= 2 && (*value == '"' || *value == '\'') && value[length - 1] == *value)
    return g_strndup (value + 1, length - 2);
  return g_steal_pointer (&value);
}

gboolean
hw_configuration_blame (const HwConfiguration *configuration, GError **error)
{
  g_prefix_error (error, "%s: ", configuration->path);
  hw_error_set_code (error, "CONFIGURATION_INVALID");
  if (error != NULL && hw_error_get_hint (*error) == NULL)
    hw_error_set_hint (error, "%s",
                       _ ("Correct the file; the manual's configuration page lists every key."));
  return FALSE;
}

HwJson *
hw_split_items (const char *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text ?: "", ",;", -1);
  HwJson *items = hw_json_new_array ();

  for (GStrv part = parts; *part != NULL; part++)
    if (*g_strstrip (*part) != '\0')
      hw_json_append_string (items, *part);
  return items;
}

GStrv
hw_split_list (const char *text)
{
  g_auto (GStrv) pieces = g_strsplit_set (text, ",; \t", -1);
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();

  for (GStrv piece = pieces; *piece != NULL; piece++)
    if (**piece != '\0')
      g_strv_builder_add (list, *piece);
  return g_strv_builder_end (list);
}

static gboolean
parse_boolean (const char *text, gboolean *value)
{
  g_autofree char *lower = g_ascii_strdown (text, -1);

  *value = g_strv_contains ((const char *[]){ "true", "yes", "on", "1", NULL }, lower);
  return *value || g_strv_contains ((const char *[]){ "false", "no", "off", "0", NULL }, lower);
}

static gboolean
apply_setting (const char *group, const HwSettingSpec *setting, const char *text, gpointer member,
               GError **error)
{
  guint64 number;

  switch (setting->kind) {
  case HW_SETTING_TEXT:
    *(char **) member = g_strdup (text);
    break;
  case HW_SETTING_LIST:
    *(GStrv *) member = hw_split_list (text);
    break;
  case HW_SETTING_BOOLEAN:
    if (!parse_boolean (text, member))
      return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] %s must be true or false"), group,
                      setting->key);
    break;
  case HW_SETTING_NUMBER:
    if (!g_ascii_string_to_unsigned (text, 10, setting->minimum, setting->maximum, &number, NULL))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("[%s] %s must be a whole number from %u to %u, with no unit"), group,
                      setting->key, setting->minimum, setting->maximum);
    *(guint *) member = (guint) number;
    break;
  }
  return TRUE;
}

static gboolean
is_known (const HwSettingSpec *settings, const char *key)
{
  for (const HwSettingSpec *setting = settings; setting->key != NULL; setting++)
    if (strcmp (setting->key, key) == 0)
      return TRUE;
  return FALSE;
}

static char *
dup_unknown_key (GKeyFile *file, const char *group, const HwSettingSpec *settings)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, group, NULL, NULL);

  for (GStrv key = keys; key != NULL && *key != NULL; key++)
    if (!is_known (settings, *key))
      return g_strdup (*key);
  return NULL;
}

static gboolean
check_keys (GKeyFile *file, const char *group, const HwSettingSpec *settings, GError **error)
{
  g_autofree char *unknown = dup_unknown_key (file, group, settings);
  g_autoptr (HwJson) known = NULL;
  g_autofree char *listing = NULL;

  if (unknown == NULL)
    return TRUE;
  known = hw_json_new_array ();
  for (const HwSettingSpec *setting = settings; setting->key != NULL; setting++)
    hw_json_append_string (known, setting->key);
  listing = hw_json_join (known, ", ");
  return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] has no key \"%s\"; its keys are %s"),
                  group, unknown, listing);
}

gboolean
hw_configuration_read_group (const HwConfiguration *configuration, const char *group,
                             const HwSettingSpec *settings, gpointer target, GError **error)
{
  if (!check_keys (configuration->file, group, settings, error))
    return hw_configuration_blame (configuration, error);
  for (const HwSettingSpec *setting = settings; setting->key != NULL; setting++) {
    g_autofree char *given = hw_configuration_dup_value (configuration, group, setting->key);
    const char *text = given != NULL && *given != '\0' ? given : setting->fallback;

    if (text != NULL
        && !apply_setting (group, setting, text, G_STRUCT_MEMBER_P (target, setting->offset),
                           error))
      return hw_configuration_blame (configuration, error);
  }
  return TRUE;
}

gboolean
hw_plugin_read_settings (HwPlugin *plugin, const HwSettingSpec *settings, gpointer target,
                         GError **error)
{
  const HwConfiguration *configuration = plugin->host->configuration;
  const char *group = hw_plugin_get_name (plugin);
  g_autofree char *unknown = dup_unknown_key (configuration->file, group, settings);

  if (unknown != NULL)
    return hw_fail (error, "CONFIGURATION_INVALID",
                    _ ("Correct howdah.conf; the manual lists the keys."), _ ("[%s] has no key %s"),
                    group, unknown);
  return hw_configuration_read_group (configuration, group, settings, target, error);
}

void
hw_settings_clear (const HwSettingSpec *settings, gpointer target)
{
  for (const HwSettingSpec *setting = settings; setting->key != NULL; setting++)
    if (setting->kind == HW_SETTING_TEXT)
      g_clear_pointer (&G_STRUCT_MEMBER (char *, target, setting->offset), g_free);
    else if (setting->kind == HW_SETTING_LIST)
      g_clear_pointer (&G_STRUCT_MEMBER (GStrv, target, setting->offset), g_strfreev);
}
