/* howdah.conf, checked in full when it is read. data/docs/configuration.md has the keys. */
#pragma once

#include <howdah/howdah.h>
#include <howdah/managed.h>

typedef struct {
  HwConfiguration *source;

  char *listen;
  GStrv features; /* NULL for the defaults */
  GStrv without;
  GStrv allowed_hosts;
  GStrv allowed_origins;
  gboolean log_json, log_calls;
  gboolean allow_plain_http, allow_privileged_login;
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
  char *bindir; /* these two are only checked here; the managed server reads them itself */
  guint replication_workers;
  guint pool_size;
  guint slow_calls;
  guint total_connections;
  guint statement_timeout;
} HwConfig;

/* A missing file gives the defaults. */
HwConfig *hw_config_load (const char *path, GError **error);
void hw_config_free (HwConfig *config);
/* The groups that are not the host's, and so must each be a plugin's. */
GStrv hw_config_list_other_groups (const HwConfig *config);
GStrv hw_config_list_external_profiles (const HwConfig *config);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConfig, hw_config_free)
