/* The database that holds Howdah's own state. Safe on any thread. */
#pragma once

#include "base/resources.h"
#include "base/secrets.h"
#include "postgres/profile.h"
#include "private/extension-private.h"

/* All of it is borrowed. */
typedef struct {
  const HwConfig *config;
  const HwHome *home;
  HwSecrets *secrets;
  const HwProfiles *profiles;
  const GPtrArray *plugins; /* whose migrations it applies */
  void (*on_opened) (gpointer data);
  gpointer data;
} HwStoreOptions;

typedef struct {
  HwStoreOptions options;
  HwPool *pool;
  GMutex opening;
  gboolean open;
} HwStore;

HwStore *hw_store_new (const HwStoreOptions *options);
void hw_store_free (HwStore *store);
/* FALSE on a fresh home, where a read can answer "none" without making a server to ask. */
gboolean hw_store_exists (HwStore *store);
/* The first time, this starts the managed server, makes the database and migrates it. */
HwConnection *hw_store_connect (HwStore *store, GCancellable *cancellable, GError **error);
/* One statement on a connection of its own. */
HwResult *hw_store_query (HwStore *store, GCancellable *cancellable, const char *sql,
                          gsize n_parameters, const char *const *parameters, GError **error);
HwResult *hw_store_write (HwStore *store, GCancellable *cancellable, const char *sql,
                          gsize n_parameters, const char *const *parameters, GError **error);
/* An array of words as one parameter, for string_to_array ($1, ' '). NULL gives NULL. */
char *hw_store_join (const HwJson *words);
void hw_store_trim (HwStore *store, guint idle_seconds);
