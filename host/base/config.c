/* The host's own groups of howdah.conf. */
#include "base/config.h"
#include "private/extension-private.h"

#include <glib/gi18n-lib.h>

#define PROFILE_WORD "profile"
#define NOT_SET G_MAXUINT
#define DEFAULT_SLOW_CALLS 32
#define KEY(name) #name, G_STRUCT_OFFSET(HwConfig, name)

static const HwSettingSpec server_settings[] = {
  { KEY (listen), HW_SETTING_TEXT, "127.0.0.1:8080", 0, 0 },
  { KEY (features), HW_SETTING_LIST, NULL, 0, 0 },
  { KEY (without), HW_SETTING_LIST, "", 0, 0 },
  { KEY (allowed_hosts), HW_SETTING_LIST, "", 0, 0 },
  { KEY (allowed_origins), HW_SETTING_LIST, "", 0, 0 },
  { KEY (allow_plain_http), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { KEY (allow_privileged_login), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { KEY (tls_certificate), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY (tls_key), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY (public_url), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY (log_json), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { KEY (log_calls), HW_SETTING_BOOLEAN, "false", 0, 0 },
  { KEY (workers), HW_SETTING_NUMBER, "32", 2, 1024 },
  { KEY (max_connections), HW_SETTING_NUMBER, "10000", 1, 1000000 },
  { KEY (request_timeout), HW_SETTING_NUMBER, "10", 1, 3600 },
  { KEY (idle_timeout), HW_SETTING_NUMBER, "120", 1, 86400 },
  { KEY (drain_timeout), HW_SETTING_NUMBER, "20", 0, 3600 },
  { KEY (rate_limit), HW_SETTING_NUMBER, "0", 0, 100000000 },
  { KEY (rate_burst), HW_SETTING_NUMBER, NULL, 1, 100000000 },
  /* Escaping can triple a page, which must still be within the contract's 1 MiB. */
  { KEY (page_size), HW_SETTING_NUMBER, "65536", 8192, 327680 },
  { 0 },
};

static const HwSettingSpec postgres_settings[] = {
  { KEY (profile), HW_SETTING_TEXT, HW_MANAGED_PROFILE, 0, 0 },
  { KEY (store_profile), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY (store_database), HW_SETTING_TEXT, "howdah_store", 0, 0 },
  { KEY (bindir), HW_SETTING_TEXT, NULL, 0, 0 },
  { KEY (replication_workers), HW_SETTING_NUMBER, "16", 0, 1000 },
  { KEY (pool_size), HW_SETTING_NUMBER, NULL, 1, 512 },
  { KEY (slow_calls), HW_SETTING_NUMBER, NULL, 0, 512 },
  { KEY (total_connections), HW_SETTING_NUMBER, "250", 4, 100000 },
  { KEY (statement_timeout), HW_SETTING_NUMBER, "30", 1, 3600 },
  { 0 },
};

/* These, alone or with a name, are read by the part of the host that they concern. */
static const char *const delegated_groups[] = { "approval", "operations", NULL };

typedef struct {
  char *url, *url_env, *password, *password_env;
} Profile;

#define PROFILE_KEY(name)                                                                          \
  {                                                                                                \
#name, G_STRUCT_OFFSET(Profile, name), HW_SETTING_TEXT, NULL, 0, 0                             \
  }

static const HwSettingSpec profile_settings[] = {
  PROFILE_KEY (url),
  PROFILE_KEY (url_env),
  PROFILE_KEY (password),
  PROFILE_KEY (password_env),
  { 0 },
};

static gboolean
check_profile (const HwConfiguration *source, const char *name, GError **error)
{
  g_autofree char *group = g_strconcat (PROFILE_WORD " ", name, NULL);
  GKeyFile *file = hw_configuration_get_key_file (source);
  Profile profile = { 0 };
  gboolean valid = hw_configuration_read_group (source, group, profile_settings, &profile, error);

  hw_settings_clear (profile_settings, &profile);
  if (!valid)
    return FALSE;
  if (strcmp (name, HW_MANAGED_PROFILE) == 0) {
    hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] takes the name of the managed server"),
             group);
    return hw_configuration_blame (source, error);
  }
  if (g_key_file_has_key (file, group, "url", NULL)
      == g_key_file_has_key (file, group, "url_env", NULL)) {
    hw_fail (error, HW_CODE_VALIDATION, NULL, _ ("[%s] needs either url or url_env"), group);
    return hw_configuration_blame (source, error);
  }
  return TRUE;
}

static gboolean
check_profiles (const HwConfig *config, GError **error)
{
  g_auto (GStrv) names = hw_config_list_external_profiles (config);
  const char *used[] = { config->profile, config->store_profile };

  for (GStrv name = names; *name != NULL; name++)
    if (!check_profile (config->source, *name, error))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (used); i++)
    if (strcmp (used[i], HW_MANAGED_PROFILE) != 0
        && !g_strv_contains ((const char *const *) names, used[i])) {
      hw_fail (error, HW_CODE_VALIDATION, NULL,
               _ ("[postgres] names a profile, but there is no [profile %s]"), used[i]);
      return hw_configuration_blame (config->source, error);
    }
  return TRUE;
}

static void
derive_defaults (HwConfig *config)
{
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
}

HwConfig *
hw_config_load (const char *path, GError **error)
{
  g_autoptr (HwConfig) config = g_new0 (HwConfig, 1);

  config->source = hw_configuration_load (path, error);
  if (config->source == NULL)
    return NULL;
  config->slow_calls = NOT_SET;
  if (!hw_configuration_read_group (config->source, "server", server_settings, config, error)
      || !hw_configuration_read_group (config->source, "postgres", postgres_settings, config,
                                       error))
    return NULL;
  derive_defaults (config);
  if (config->pool_size >= config->workers) {
    hw_fail (error, HW_CODE_VALIDATION, NULL,
             _ ("[postgres] pool_size must be below [server] workers, or one slow database "
                "could take them all"));
    hw_configuration_blame (config->source, error);
    return NULL;
  }
  return check_profiles (config, error) ? g_steal_pointer (&config) : NULL;
}

void
hw_config_free (HwConfig *config)
{
  hw_settings_clear (server_settings, config);
  hw_settings_clear (postgres_settings, config);
  g_clear_pointer (&config->source, hw_configuration_free);
  g_free (config);
}

static gboolean
is_own_group (const char *group)
{
  g_autofree char *word = g_strndup (group, strcspn (group, " "));

  return strcmp (group, "server") == 0 || strcmp (group, "postgres") == 0
         || g_str_has_prefix (group, PROFILE_WORD " ") || g_strv_contains (delegated_groups, word);
}

GStrv
hw_config_list_other_groups (const HwConfig *config)
{
  g_auto (GStrv) groups =
      g_key_file_get_groups (hw_configuration_get_key_file (config->source), NULL);
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();

  for (GStrv group = groups; *group != NULL; group++)
    if (!is_own_group (*group))
      g_strv_builder_add (others, *group);
  return g_strv_builder_end (others);
}

GStrv
hw_config_list_external_profiles (const HwConfig *config)
{
  return hw_configuration_list_named_groups (config->source, PROFILE_WORD);
}
