/* The work waits for the store's first opening, since only then has an older release's backup been
 * migrated, and a plugin's part waits for the first process that loads the plugin. */
#include "store/rewind.h"
#include "postgres/profile.h"
#include "private/extension-private.h"
#include "private/runner-private.h"

#include <glib/gi18n-lib.h>

/* `howdah restore` writes a new id to this file in the home. */
#define MARK_FILE "restore.id"
#define PLUGIN_STATEMENT "after-restore.sql"

/* Leaves *id NULL for a home that was never restored. */
static gboolean
read_mark (const HwHome *home, char **id, GError **error)
{
  g_autofree char *path = g_build_filename (home->state_folder, MARK_FILE, NULL);

  if (!g_file_test (path, G_FILE_TEST_EXISTS) || g_file_get_contents (path, id, NULL, NULL))
    return TRUE;
  return hw_fail (error, HW_CODE_UNAVAILABLE, _ ("Run Howdah as the user who owns the home."),
                  _ ("%s is damaged or cannot be read"), path);
}

/* Another process that opens the store meanwhile waits here until this transaction has ended. */
static gboolean
claim (HwConnection *store, const char *id, const char *component, gboolean *first, GError **error)
{
  g_autoptr (HwResult) added = hw_connection_query (
      store, "INSERT INTO howdah.restores (id, component) VALUES ($1, $2) ON CONFLICT DO NOTHING",
      HW_PARAMETERS (id, component), error);

  *first = added != NULL && hw_result_count_affected (added) > 0;
  return added != NULL;
}

static gboolean
rewind_host (HwConnection *store, const char *id, gboolean in_backup, GError **error)
{
  gboolean first;

  if (!claim (store, id, "howdah", &first, error))
    return FALSE;
  if (!first)
    return TRUE;
  if (!hw_operations_rewind (store, in_backup ? HW_MANAGED_PROFILE : NULL, error))
    return FALSE;
  /* Any of them may have been confirmed and run since, or denied. */
  return hw_connection_execute (store, error, "DELETE FROM howdah.proposals");
}

static gboolean
rewind_plugin (HwConnection *store, const char *id, const HwPlugin *plugin, GError **error)
{
  const char *sql = g_hash_table_lookup (plugin->sql, PLUGIN_STATEMENT);
  g_autofree char *component = g_strconcat ("plugin ", plugin->descriptor.name, NULL);
  g_autoptr (HwResult) result = NULL;
  gboolean first;

  if (sql == NULL)
    return TRUE;
  if (!claim (store, id, component, &first, error))
    return FALSE;
  if (!first)
    return TRUE;
  result = hw_connection_query (store, sql, HW_NO_PARAMETERS, error);
  return result != NULL;
}

gboolean
hw_store_rewind (HwConnection *store, const HwHome *home, const HwConfig *config,
                 const GPtrArray *plugins, GError **error)
{
  /* Any other store may have been put back too, or may be the one that live hosts still use. */
  gboolean in_backup = hw_profile_is_managed (config->store_profile);
  g_autofree char *id = NULL;

  if (!read_mark (home, &id, error))
    return FALSE;
  if (id == NULL)
    return TRUE;
  if (!hw_connection_begin (store, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!rewind_host (store, id, in_backup, error))
    return FALSE;
  for (guint i = 0; in_backup && i < plugins->len; i++)
    if (!rewind_plugin (store, id, plugins->pdata[i], error))
      return FALSE;
  return hw_connection_commit (store, error);
}
