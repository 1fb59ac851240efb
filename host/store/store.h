/* The database that holds Howdah's own state. Safe on any thread. */
#pragma once

#include "app/server.h"

HwStore *hw_store_new (HwServer *server);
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
/* All the rows of a query, as an array of objects; empty on a fresh home. */
HwJson *hw_store_list (HwStore *store, const char *sql, gsize n_parameters,
                       const char *const *parameters, GError **error);
/* The same for a statement that changes rows, of which a fresh home has none. */
HwJson *hw_store_change (HwStore *store, const char *sql, gsize n_parameters,
                         const char *const *parameters, GError **error);
/* An array of words as one parameter, for string_to_array ($1, ' '). NULL gives NULL. */
char *hw_store_join (const HwJson *words);
void hw_store_trim (HwStore *store, guint idle_seconds);
