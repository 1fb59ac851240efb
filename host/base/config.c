/* Reads howdah.conf. A key that would be ignored is an error: the operator meant something. */
#include "base/config.h"

#include <glib/gi18n-lib.h>

#define PROFILE_PREFIX "profile "

#define NOT_SET G_MAXUINT
#define DEFAULT_SLOW_CALLS 32
#define KEY(name) #name, G_STRUCT_OFFSET(HwConfig, name)

static const HwSetting settings[] = {
  { "server", KEY (listen), HW_SETTING_TEXT, "127.0.0.1:8080", 0, 0 },
  { "server", KEY (features), HW_SETTING_LIST, NULL, 0, 0 },
  { "server", KEY (allowed_hosts), HW_SETTING_LIST, "", 0, 0 },
  { "server", KEY (allowed_origins), HW_SETTING_LIST, "", 0, 0 },
  { "server", KEY (allow_plain_http), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { "server", KEY (tls_certificate), HW_SETTING_TEXT, NULL, 0, 0 },
  { "server", KEY (tls_key), HW_SETTING_TEXT, NULL, 0, 0 },
  { "server", KEY (public_url), HW_SETTING_TEXT, NULL, 0, 0 },
  { "server", KEY (log_json), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { "server", KEY (log_calls), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { "server", KEY (workers), HW_SETTING_NUMBER, "32", 2, 1024 },
  { "server", KEY (max_connections), HW_SETTING_NUMBER, "10000", 1, 1000000 },
  { "server", KEY (request_timeout), HW_SETTING_NUMBER, "10", 1, 3600 },
  { "server", KEY (idle_timeout), HW_SETTING_NUMBER, "120", 1, 86400 },
  { "server", KEY (drain_timeout), HW_SETTING_NUMBER, "20", 0, 3600 },
  { "server", KEY (rate_limit), HW_SETTING_NUMBER, "0", 0, 100000000 },
  { "server", KEY (rate_burst), HW_SETTING_NUMBER, NULL, 1, 100000000 },
  /* Escaping can triple a page, which must still be within the contract's 1 MiB. */
  { "server", KEY (page_size), HW_SETTING_NUMBER, "65536", 8192, 327680 },
  { "postgres", KEY (profile), HW_SETTING_TEXT, HW_MANAGED_PROFILE, 0, 0 },
  { "postgres", KEY (store_profile), HW_SETTING_TEXT, NULL, 0, 0 },
  { "postgres", KEY (store_database), HW_SETTING_TEXT, "howdah_store", 0, 0 },
  { "postgres", KEY (bindir), HW_SETTING_TEXT, NULL, 0, 0 },
  { "postgres", KEY (replication_workers), HW_SETTING_NUMBER, "16", 0, 1000 },
  { "postgres", KEY (pool_size), HW_SETTING_NUMBER, NULL, 1, 512 },
  { "postgres", KEY (slow_calls), HW_SETTING_NUMBER, NULL, 0, 512 },
  { "postgres", KEY (total_connections), HW_SETTING_NUMBER, "250", 4, 100000 },
  { "postgres", KEY (statement_timeout), HW_SETTING_NUMBER, "30", 1, 3600 },
};

/* These, alone or with a name, are read by the part of the host, or the plugins, that they concern.
 */
static const char *const delegated_groups[] = { "approval", "capacity",   "masking", "model",
                                                "oauth",    "operations", "plan",    NULL };

static const char *const profile_keys[] = { "url", "url_env", "password", "password_env", NULL };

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

/* The raw value, since a backslash in a password or a path is no escape. */
char *
hw_config_dup_value (const HwConfig *config, const char *group, const char *key)
{
  g_autofree char *value = g_key_file_get_value (config->file, group, key, NULL);
  gsize length = value != NULL ? strlen (g_strstrip (value)) : 0;

  if (length >= 2 && (*value == '"' || *value == '\'') && value[length - 1] == *value)
    return g_strndup (value + 1, length - 2);
  return g_steal_pointer (&value);
}

static gboolean
is_one_of (const char *value, const char *const *words)
{
  g_autofree char *lower = g_ascii_strdown (value, -1);

  return g_strv_contains (words, lower);
}

static gboolean
apply_setting (const HwConfig *config, const char *group, const HwSetting *setting, gpointer target,
               GError **error)
{
  g_autofree char *given = hw_config_dup_value (config, group, setting->key);
  const char *value = given != NULL && *given != '\0' ? given : setting->fallback;
  gpointer member = G_STRUCT_MEMBER_P (target, setting->offset);
  guint64 number;

  if (value == NULL)
    return TRUE;
  switch (setting->kind) {
  case HW_SETTING_TEXT:
    *(char **) member = g_strdup (value);
    return TRUE;
  case HW_SETTING_LIST:
    *(GStrv *) member = hw_split_list (value);
    return TRUE;
  case HW_SETTING_BOOLEAN:
    *(gboolean *) member = is_one_of (value, (const char *[]){ "true", "yes", "on", "1", NULL });
    if (*(gboolean *) member
        || is_one_of (value, (const char *[]){ "false", "no", "off", "0", NULL }))
      return TRUE;
    return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] %s must be true or false"), group,
                    setting->key);
  default:
    if (!g_ascii_string_to_unsigned (value, 10, setting->minimum, setting->maximum, &number, NULL))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("[%s] %s must be a whole number from %u to %u, with no unit"), group,
                      setting->key, setting->minimum, setting->maximum);
    *(guint *) member = (guint) number;
    return TRUE;
  }
}

/* Empty for a group that is not the host's. */
static GStrv
list_known_keys (const char *group)
{
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();

  if (g_str_has_prefix (group, PROFILE_PREFIX))
    return g_strdupv ((GStrv) profile_keys);
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (strcmp (settings[i].group, group) == 0)
      g_strv_builder_add (keys, settings[i].key);
  return g_strv_builder_end (keys);
}

static gboolean
check_keys (const HwConfig *config, const char *group, GStrv known, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (config->file, group, NULL, NULL);
  g_autofree char *listing = g_strjoinv (", ", known);

  for (GStrv key = keys; key != NULL && *key != NULL; key++) {
    if (*known != NULL && !g_strv_contains ((const char *const *) known, *key))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("[%s] has no key \"%s\"; its keys are %s"), group, *key, listing);
    if (g_strv_contains ((const char *const *) key + 1, *key))
      return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] sets %s twice"), group, *key);
  }
  return TRUE;
}

static gboolean
check_profiles (const HwConfig *config, GError **error)
{
  g_auto (GStrv) names = hw_config_list_external_profiles (config);
  const char *used[] = { config->profile, config->store_profile };

  for (GStrv name = names; *name != NULL; name++) {
    g_autofree char *group = g_strconcat (PROFILE_PREFIX, *name, NULL);

    if (strcmp (*name, HW_MANAGED_PROFILE) == 0)
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("[%s] takes the name of the managed server"), group);
    if (g_key_file_has_key (config->file, group, "url", NULL)
        == g_key_file_has_key (config->file, group, "url_env", NULL))
      return hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] needs either url or url_env"),
                      group);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (used); i++)
    if (strcmp (used[i], HW_MANAGED_PROFILE) != 0
        && !g_strv_contains ((const char *const *) names, used[i]))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("[postgres] names a profile, but there is no [profile %s]"), used[i]);
  return TRUE;
}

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
parse (HwConfig *config, const char *text, GError **error)
{
  g_auto (GStrv) lines = g_regex_split_simple ("\r\n|\r|\n", text, 0, 0);
  g_autoptr (GString) so_far = g_string_new (NULL);

  for (guint i = 0; lines[i] != NULL; i++) {
    g_string_append_printf (so_far, "%s\n", *g_strstrip (lines[i]) == ';' ? "" : lines[i]);
    if (!g_key_file_load_from_data (config->file, so_far->str, so_far->len,
                                    G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
      return hw_fail (error, HW_CODE_VALIDATION, NULL,
                      _ ("line %u is not a [group], a key=value inside a group, or a # comment"),
                      i + 1);
  }
  return TRUE;
}

static gboolean
read_file (HwConfig *config, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *bytes = NULL, *text = NULL;
  gsize length;

  if (g_file_get_contents (config->path, &bytes, &length, &failure))
    return (text = decode (bytes, length, error)) != NULL && parse (config, text, error);
  if (g_error_matches (failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
read_settings (HwConfig *config, GError **error)
{
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);

  for (GStrv group = groups; *group != NULL; group++) {
    g_auto (GStrv) known = list_known_keys (*group);

    if (!check_keys (config, *group, known, error))
      return FALSE;
  }
  config->slow_calls = NOT_SET;
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (!apply_setting (config, settings[i].group, &settings[i], config, error))
      return FALSE;
  if (config->store_profile == NULL)
    config->store_profile = g_strdup (config->profile);
  if (config->rate_burst == 0)
    config->rate_burst = config->rate_limit;
  /* An operator who has bounded a project's calls means all of them. */
  if (config->slow_calls == NOT_SET)
    config->slow_calls = config->pool_size == 0 ? DEFAULT_SLOW_CALLS : 0;
  /* With more than two for each processor, short reads lose more to switching than they gain. */
  if (config->pool_size == 0)
    config->pool_size = MIN (MAX (2 * g_get_num_processors (), 4), config->workers / 2);
  if (config->pool_size >= config->workers)
    return hw_fail (error, HW_CODE_VALIDATION, NULL,
                    _ ("[postgres] pool_size must be below [server] workers, or one slow database "
                       "could take them all"));
  return check_profiles (config, error);
}

gboolean
hw_config_blame (const HwConfig *config, GError **error)
{
  g_prefix_error (error, "%s: ", config->path);
  hw_error_set_code (error, "CONFIGURATION_INVALID");
  if (error != NULL && hw_error_get_hint (*error) == NULL)
    hw_error_set_hint (error, "%s",
                       _ ("Correct the file; the manual's configuration page lists every key."));
  return FALSE;
}

HwConfig *
hw_config_load (const char *path, GError **error)
{
  g_autoptr (HwConfig) config = g_new0 (HwConfig, 1);

  config->path = g_strdup (path);
  config->file = g_key_file_new ();
  if (read_file (config, error) && read_settings (config, error))
    return g_steal_pointer (&config);
  hw_config_blame (config, error);
  return NULL;
}

gboolean
hw_config_read_group (const HwConfig *config, const char *group, const HwSetting *table,
                      gsize length, gpointer target, GError **error)
{
  g_autofree const char **known = g_new0 (const char *, length + 1);

  for (gsize i = 0; i < length; i++) {
    known[i] = table[i].key;
    if (!apply_setting (config, group, &table[i], target, error))
      return hw_config_blame (config, error);
  }
  return check_keys (config, group, (GStrv) known, error) || hw_config_blame (config, error);
}

void
hw_config_clear_settings (const HwSetting *table, gsize length, gpointer target)
{
  for (gsize i = 0; i < length; i++)
    if (table[i].kind == HW_SETTING_TEXT)
      g_free (G_STRUCT_MEMBER (char *, target, table[i].offset));
    else if (table[i].kind == HW_SETTING_LIST)
      g_strfreev (G_STRUCT_MEMBER (GStrv, target, table[i].offset));
}

void
hw_config_free (HwConfig *config)
{
  hw_config_clear_settings (settings, G_N_ELEMENTS (settings), config);
  g_key_file_unref (config->file);
  g_free (config->path);
  g_free (config);
}

GStrv
hw_config_list_other_groups (const HwConfig *config)
{
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();

  for (GStrv group = groups; *group != NULL; group++) {
    g_auto (GStrv) known = list_known_keys (*group);
    g_autofree char *word = g_strndup (*group, strcspn (*group, " "));

    if (*known == NULL && !g_strv_contains (delegated_groups, word))
      g_strv_builder_add (others, *group);
  }
  return g_strv_builder_end (others);
}

GStrv
hw_config_list_named_groups (const HwConfig *config, const char *word)
{
  g_auto (GStrv) groups = g_key_file_get_groups (config->file, NULL);
  g_autofree char *prefix = g_strconcat (word, " ", NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (GStrv group = groups; *group != NULL; group++)
    if (g_str_has_prefix (*group, prefix))
      g_strv_builder_add (names, *group + strlen (prefix));
  return g_strv_builder_end (names);
}

GStrv
hw_config_list_external_profiles (const HwConfig *config)
{
  return hw_config_list_named_groups (config, "profile");
}
