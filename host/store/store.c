/* Opens the store on first need. */
#include "store/store.h"
#include "base/resources.h"
#include "postgres/profile.h"
#include "private/resource-private.h"
#include "store/rewind.h"
#include "store/tenants.h"

#include <glib/gi18n-lib.h>

/* The store's statements are tiny; a call should soon learn that it has stopped answering. */
#define STATEMENT_MILLISECONDS 10000
#define HOST_COMPONENT "howdah"

static char *
dup_store_url (gpointer data, GError **error)
{
  const HwStoreOptions *options = data;

  if (!hw_profile_check_not_stopped (options->profiles, options->config->store_profile, error))
    return NULL;
  return hw_profile_dup_url (options->profiles, options->config->store_profile,
                             options->config->store_database, NULL, NULL, error);
}

HwStore *
hw_store_new (const HwStoreOptions *options)
{
  HwStore *store = g_new0 (HwStore, 1);

  store->options = *options;
  store->pool =
      hw_pool_new ((HwPoolLimits){ MAX (options->config->pool_size, 2), STATEMENT_MILLISECONDS },
                   dup_store_url, &store->options, NULL);
  g_mutex_init (&store->opening);
  return store;
}

void
hw_store_free (HwStore *store)
{
  hw_pool_unref (store->pool);
  g_mutex_clear (&store->opening);
  g_free (store);
}

gboolean
hw_store_exists (HwStore *store)
{
  const HwStoreOptions *options = &store->options;

  return g_atomic_int_get (&store->open)
         || !hw_profile_is_absent (options->profiles, options->config->store_profile);
}

static HwConnection *
connect_or_create (HwStore *store, GCancellable *cancellable, GError **error)
{
  const HwConfig *config = store->options.config;
  HwConnection *connection = hw_pool_acquire (store->pool, cancellable, NULL);
  g_autoptr (HwConnection) admin = NULL;

  if (connection != NULL)
    return connection;
  if (!hw_profile_wake (store->options.profiles, config->store_profile, error))
    return NULL;
  admin =
      hw_profile_connect (store->options.profiles, config->store_profile, NULL, cancellable, error);
  if (admin == NULL || !hw_connection_ensure_database (admin, config->store_database, NULL, error))
    return NULL;
  return hw_pool_acquire (store->pool, cancellable, error);
}

/* Hosts that share a store with different keys would each write what the others cannot read. */
static gboolean
check_key (HwStore *store, HwConnection *connection, GError **error)
{
  g_autofree char *fingerprint =
      hw_secrets_sign (store->options.secrets, HW_KEY_FINGERPRINT, "", error);
  g_autoptr (HwResult) state =
      fingerprint != NULL ? hw_connection_query (
          connection, "SELECT key_fingerprint FROM howdah.state", HW_NO_PARAMETERS, error)
                          : NULL;

  if (state != NULL && hw_result_get_text_at (state, 0, 0) == NULL) {
    hw_result_free (state);
    state = hw_connection_write (connection,
                                 "UPDATE howdah.state SET key_fingerprint = coalesce "
                                 "(key_fingerprint, $1) RETURNING key_fingerprint",
                                 HW_PARAMETERS (fingerprint), error);
  }
  if (state == NULL)
    return FALSE;
  if (g_strcmp0 (hw_result_get_text_at (state, 0, 0), fingerprint) != 0)
    return hw_fail (error, "KEY_INVALID",
                    _ ("Copy secret.key from the home that made the store into this one."),
                    _ ("the store was made with another key file"));
  return TRUE;
}

static gboolean
migrate_plugin (HwConnection *connection, const HwPlugin *plugin, GError **error)
{
  g_autofree char *folder = g_strconcat (plugin->resource_root, "/migrations/store", NULL);
  g_autofree char *component = g_strconcat ("plugin ", plugin->descriptor.name, NULL);
  g_auto (GStrv) files = hw_resource_list (plugin->resource, folder);

  return *files == NULL
         || hw_connection_migrate (connection, component, plugin->resource, folder, error);
}

static gboolean
open_store (HwStore *store, GCancellable *cancellable, GError **error)
{
  const GPtrArray *plugins = store->options.plugins;
  g_autoptr (HwConnection) connection = connect_or_create (store, cancellable, error);

  if (connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (connection, 0, 0);
  if (!hw_connection_migrate (connection, HOST_COMPONENT, hw_resources_get (),
                              "/org/howdah/host/migrations", error)
      || !check_key (store, connection, error))
    return FALSE;
  for (guint i = 0; i < plugins->len; i++)
    if (!migrate_plugin (connection, plugins->pdata[i], error))
      return FALSE;
  if (!hw_store_rewind (connection, store->options.home, store->options.config, plugins, error))
    return FALSE;
  hw_tenants_adopt (store, connection, cancellable);
  g_atomic_int_set (&store->open, TRUE);
  return TRUE;
}

static gboolean
open_once (HwStore *store, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&store->opening);

  if (store->open)
    return TRUE;
  if (!open_store (store, cancellable, error))
    return FALSE;
  store->options.on_opened (store->options.data);
  return TRUE;
}

HwConnection *
hw_store_connect (HwStore *store, GCancellable *cancellable, GError **error)
{
  if (!g_atomic_int_get (&store->open) && !open_once (store, cancellable, error))
    return NULL;
  return hw_pool_acquire (store->pool, cancellable, error);
}

HwResult *
hw_store_query (HwStore *store, GCancellable *cancellable, const char *sql, gsize n_parameters,
                const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) connection = hw_store_connect (store, cancellable, error);

  return connection != NULL ? hw_connection_query (connection, sql, n_parameters, parameters, error)
                            : NULL;
}

HwResult *
hw_store_write (HwStore *store, GCancellable *cancellable, const char *sql, gsize n_parameters,
                const char *const *parameters, GError **error)
{
  g_autoptr (HwConnection) connection = hw_store_connect (store, cancellable, error);

  return connection != NULL ? hw_connection_write (connection, sql, n_parameters, parameters, error)
                            : NULL;
}

char *
hw_store_join (const HwJson *words)
{
  return words != NULL ? hw_json_join (words, " ") : NULL;
}

void
hw_store_trim (HwStore *store, guint idle_seconds)
{
  hw_pool_trim (store->pool, idle_seconds);
}
