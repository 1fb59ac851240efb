/* howdah.conf, checked in full when it is read. data/docs/configuration.md has the keys. */
#pragma once

#include <howdah/howdah.h>

#define HW_MANAGED_PROFILE "local"

typedef struct {
  char *path;
  GKeyFile *file;

  char *listen;
  GStrv features; /* NULL for the defaults */
  GStrv allowed_hosts;
  GStrv allowed_origins;
  gboolean log_json, log_calls;
  gboolean allow_plain_http;
  char *tls_certificate;
  char *tls_key;
  char *public_url;
  guint workers;
  guint max_connections;
  guint request_timeout;
  guint idle_timeout;
  guint drain_timeout;
  guint rate_limit; /* 0 for none */
  guint rate_burst;
  guint page_size;

  char *profile;
  char *store_profile;
  char *store_database;
  char *bindir;
  guint replication_workers;
  guint pool_size;
  guint slow_calls;
  guint total_connections;
  guint statement_timeout;
} HwConfig;

typedef enum {
  HW_SETTING_TEXT,
  HW_SETTING_LIST,
  HW_SETTING_BOOLEAN,
  HW_SETTING_NUMBER,
} HwSettingKind;

/* A key, and the member of a structure that takes its value: char *, GStrv, gboolean or guint. */
typedef struct {
  const char *group; /* NULL for whichever is being read */
  const char *key;
  gsize offset;
  HwSettingKind kind;
  const char *fallback;
  guint minimum, maximum;
} HwSetting;

/* A missing file gives the defaults. */
HwConfig *hw_config_load (const char *path, GError **error);
void hw_config_free (HwConfig *config);
/* The value without the space or quotes around it, or NULL. */
char *hw_config_dup_value (const HwConfig *config, const char *group, const char *key);
/* For the groups that a part of the host reads itself. Any other key in @group is an error. */
gboolean hw_config_read_group (const HwConfig *config, const char *group, const HwSetting *table,
                               gsize length, gpointer target, GError **error);
void hw_config_clear_settings (const HwSetting *table, gsize length, gpointer target);
/* The NAME of each [@word NAME]. */
GStrv hw_config_list_named_groups (const HwConfig *config, const char *word);
/* Makes *error a fault in the file, and returns FALSE. */
gboolean hw_config_blame (const HwConfig *config, GError **error);
/* The groups that are not the host's, and so must each be a plugin's. */
GStrv hw_config_list_other_groups (const HwConfig *config);
GStrv hw_config_list_external_profiles (const HwConfig *config);
/* Splits at commas, semicolons and white space. */
GStrv hw_split_list (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConfig, hw_config_free)
