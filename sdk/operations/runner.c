/* Claims operations and gives each a thread. One dispatcher thread does all the polling. */
#include "internal.h"
#include "operations-resources.h"
#include "private/resource-private.h"

#include <glib/gi18n-lib.h>

/* What a process starts, it claims at once. Polling is for what others left behind. */
#define POLL_INTERVAL G_TIME_SPAN_SECOND

#define HOME_ID_FILE "home.id"

#define KEY(name) #name, G_STRUCT_OFFSET(HwOperations, name), HW_SETTING_NUMBER

static const HwSettingSpec settings[] = {
  { KEY (workers), "4", 1, 256 },
  { KEY (lease), "10", 2, 3600 },
  { KEY (attempts), "5", 1, 100 },
  { KEY (retries), "5", 0, 100 },
  { NULL },
};

const char *
hw_operations_sql (const char *file)
{
  return hw_resource_get_text (operations_get_resource (), "/org/howdah/operations/sql", file);
}

const HwOperationKind *
hw_operations_find_kind (HwOperations *operations, const char *plugin_name, const char *name)
{
  for (guint i = 0; i < operations->plugins->len; i++) {
    HwPlugin *plugin = operations->plugins->pdata[i];

    if (g_strcmp0 (hw_plugin_get_name (plugin), plugin_name) == 0)
      return hw_plugin_find_operation_kind (plugin, name);
  }
  return NULL;
}

gboolean
hw_operations_write (HwOperations *operations, const char *sql, gsize n_parameters,
                     const char *const *parameters, gboolean *changed, GError **error)
{
  g_autoptr (HwResult) rows =
      hw_host_write_store (operations->host, NULL, sql, n_parameters, parameters, error);

  if (rows == NULL)
    return FALSE;
  if (changed != NULL)
    *changed = hw_result_count_rows (rows) > 0;
  return TRUE;
}

HwOperations *
hw_operations_new (HwHost *host, const GPtrArray *plugins, const char *store_profile,
                   GError **error)
{
  g_autofree HwOperations *operations = g_new0 (HwOperations, 1);

  if (!hw_configuration_read_group (host->configuration, "operations", settings, operations, error))
    return NULL;
  operations->host = host;
  operations->plugins = plugins;
  operations->store_profile = store_profile;
  operations->process_id = g_uuid_string_random ();
  operations->running = g_ptr_array_new ();
  operations->adopted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  operations->watched = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  operations->started = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&operations->dispatching);
  g_mutex_init (&operations->mutex);
  g_cond_init (&operations->changed);
  return g_steal_pointer (&operations);
}

void
hw_operations_free (HwOperations *operations)
{
  g_clear_object (&operations->interrupt);
  g_ptr_array_unref (operations->started);
  g_hash_table_unref (operations->watched);
  g_hash_table_unref (operations->adopted);
  g_ptr_array_unref (operations->running);
  g_free (operations->home);
  g_free (operations->process_id);
  g_cond_clear (&operations->changed);
  g_mutex_clear (&operations->mutex);
  g_mutex_clear (&operations->dispatching);
  g_free (operations);
}

/* A file beside the state, not the host's name: a container keeps the one and changes the other. */
static char *
read_or_make_home (HwHost *host, GError **error)
{
  g_autofree char *path = hw_host_prepare_file (host, HOME_ID_FILE, error);
  g_autofree char *lock_path = g_strconcat (path, ".lock", NULL);
  g_autoptr (HwFileLock) lock = path != NULL ? hw_file_lock (lock_path, error) : NULL;
  g_autofree char *id = NULL;

  if (lock == NULL)
    return NULL;
  if (g_file_get_contents (path, &id, NULL, NULL) && g_uuid_string_is_valid (g_strstrip (id)))
    return g_steal_pointer (&id);
  g_free (id);
  id = g_uuid_string_random ();
  if (!g_file_set_contents (path, id, -1, error))
    return NULL;
  return g_steal_pointer (&id);
}

const char *
hw_operations_get_home (HwOperations *operations, GError **error)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  if (operations->home == NULL)
    operations->home = read_or_make_home (operations->host, error);
  return operations->home;
}

static gpointer
run_attempt (gpointer data)
{
  HwAttempt *attempt = data;
  HwOperations *operations = attempt->operations;

  hw_attempt_run (attempt);
  g_mutex_lock (&operations->mutex);
  attempt->done = TRUE;
  operations->notified = TRUE;
  g_cond_broadcast (&operations->changed);
  g_mutex_unlock (&operations->mutex);
  return NULL;
}

/* Counts the busy threads, of one operation or project if @id is given. Needs the mutex. */
static guint
count_busy (const HwOperations *operations, const char *id)
{
  guint count = 0;

  for (guint i = 0; i < operations->running->len; i++) {
    const HwAttempt *attempt = operations->running->pdata[i];

    count += !attempt->done
             && (id == NULL || strcmp (id, attempt->operation.id) == 0
                 || strcmp (id, attempt->claim.project_id) == 0);
  }
  return count;
}

/* Needs the mutex. */
static void
reap (HwOperations *operations)
{
  for (guint i = operations->running->len; i-- > 0;) {
    HwAttempt *attempt = operations->running->pdata[i];

    if (attempt->done) {
      g_thread_join (attempt->thread);
      hw_attempt_free (g_ptr_array_steal_index_fast (operations->running, i));
    }
  }
}

static gboolean
has_room (HwOperations *operations, const HwResult *candidates, guint row)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);
  guint busy = count_busy (operations, NULL);

  if (operations->winding_down
      || count_busy (operations, hw_result_get_text (candidates, row, "id")) > 0)
    return FALSE;
  /* Ending takes a moment, and should not have to wait for long work. */
  if (hw_result_get_boolean (candidates, row, "only_ending"))
    return busy < 2 * operations->workers;
  /* No project gets the last worker as well. */
  return busy < operations->workers
         && count_busy (operations, hw_result_get_text (candidates, row, "project_id"))
                < MAX (operations->workers - 1, 1);
}

static gboolean
claim (HwOperations *operations, const HwResult *candidates, guint row, GError **error)
{
  const HwOperationKind *kind =
      hw_operations_find_kind (operations, hw_result_get_text (candidates, row, "plugin"),
                               hw_result_get_text (candidates, row, "kind"));
  gint64 sent_at = g_get_monotonic_time ();
  g_autoptr (HwResult) claimed = hw_host_write_store (
      operations->host, NULL, hw_operations_sql ("claim.sql"),
      HW_PARAMETERS (hw_result_get_text (candidates, row, "id"), HW_DIGITS (operations->lease),
                     operations->serving ? "false" : "true", operations->process_id),
      error);
  g_autoptr (GMutexLocker) lock = NULL;
  HwAttempt *attempt;

  if (claimed == NULL)
    return FALSE;
  if (hw_result_count_rows (claimed) == 0)
    return TRUE;
  attempt = hw_attempt_new (operations, kind, g_steal_pointer (&claimed), sent_at);
  lock = g_mutex_locker_new (&operations->mutex);
  if (operations->winding_down)
    hw_attempt_stop (attempt, HW_STOP_HAND_BACK);
  g_ptr_array_add (operations->running, attempt);
  attempt->thread = g_thread_new ("operation", run_attempt, attempt);
  return TRUE;
}

/* As list-claimable.sql takes them. Empty if no plugin has any. */
static char *
dup_kinds (const GPtrArray *plugins)
{
  GString *kinds = g_string_new (NULL);

  for (guint i = 0; i < plugins->len; i++) {
    const HwPlugin *plugin = plugins->pdata[i];

    for (guint j = 0; j < plugin->operation_kinds->len; j++)
      g_string_append_printf (kinds, "%s %s\n", plugin->descriptor.name,
                              ((const HwOperationKind *) plugin->operation_kinds->pdata[j])->name);
  }
  return g_string_free (kinds, FALSE);
}

/* Needs the mutex. */
static gboolean
claims_any (const HwOperations *operations)
{
  return operations->serving && !operations->host->read_only;
}

/* NULL for a host that is not limited to them. */
static char *
dup_adopted (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);
  g_autofree gpointer *ids = g_hash_table_get_keys_as_array (operations->adopted, NULL);

  return claims_any (operations) ? NULL : g_strjoinv (",", (GStrv) ids);
}

gboolean
hw_operations_dispatch (HwOperations *operations, GError **error)
{
  g_autoptr (GMutexLocker) dispatching = g_mutex_locker_new (&operations->dispatching);
  g_autofree char *kinds = dup_kinds (operations->plugins), *adopted = dup_adopted (operations);
  g_autoptr (HwResult) candidates = NULL;

  if (*kinds == '\0' || g_strcmp0 (adopted, "") == 0 || !hw_host_has_store (operations->host))
    return TRUE;
  /* A home that cannot be written to has started nothing of its own, and may still run the rest. */
  candidates = hw_host_query_store (
      operations->host, NULL, hw_operations_sql ("list-claimable.sql"),
      HW_PARAMETERS (kinds, hw_operations_get_home (operations, NULL), adopted,
                     operations->host->only_project_id, operations->process_id),
      error);
  if (candidates == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (candidates); row++)
    if (has_room (operations, candidates, row) && !claim (operations, candidates, row, error))
      return FALSE;
  return TRUE;
}

static gpointer
run_dispatcher (gpointer data)
{
  HwOperations *operations = data;
  gint64 next_poll = 0;

  operations->host->services->mark_background_thread (TRUE);
  g_mutex_lock (&operations->mutex);
  while (!operations->closing) {
    g_autoptr (GError) error = NULL;

    if (!operations->notified && g_get_monotonic_time () < next_poll) {
      g_cond_wait_until (&operations->changed, &operations->mutex, next_poll);
      continue;
    }
    operations->notified = FALSE;
    reap (operations);
    g_mutex_unlock (&operations->mutex);
    hw_recovery_renew (operations);
    /* Calls report a store that is away; anything else would go unnoticed. */
    if (!hw_operations_dispatch (operations, &error) && hw_error_is (error, HW_CODE_DATABASE))
      g_warning (_ ("operations cannot be claimed: %s"), error->message);
    next_poll = hw_operations_wake_watchers (operations) ? HW_HEARTBEAT_INTERVAL : POLL_INTERVAL;
    next_poll += g_get_monotonic_time ();
    g_mutex_lock (&operations->mutex);
  }
  g_mutex_unlock (&operations->mutex);
  return NULL;
}

void
hw_operations_notify (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  if (operations->dispatcher == NULL && !operations->closing)
    operations->dispatcher = g_thread_new ("operations", run_dispatcher, operations);
  operations->notified = TRUE;
  g_cond_broadcast (&operations->changed);
}

void
hw_operations_adopt (HwOperations *operations, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  if (!claims_any (operations))
    g_hash_table_add (operations->adopted, g_strdup (id));
}

void
hw_operations_serve (HwOperations *operations)
{
  g_autofree char *kinds = dup_kinds (operations->plugins);

  g_mutex_lock (&operations->mutex);
  operations->serving = TRUE;
  g_mutex_unlock (&operations->mutex);
  if (*kinds != '\0')
    hw_operations_notify (operations);
}

void
hw_operations_wind_down (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  operations->winding_down = TRUE;
  for (guint i = 0; i < operations->running->len; i++)
    hw_attempt_stop (operations->running->pdata[i], HW_STOP_HAND_BACK);
}

gboolean
hw_operations_is_idle (HwOperations *operations)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  return count_busy (operations, NULL) == 0;
}

void
hw_operations_join (HwOperations *operations, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&operations->mutex);

  while (count_busy (operations, id) > 0)
    g_cond_wait (&operations->changed, &operations->mutex);
  reap (operations);
}

void
hw_operations_close (HwOperations *operations)
{
  if (!operations->serving) {
    hw_operations_await_started (operations);
    /* For the clean-up after whatever this command cancelled. */
    hw_operations_dispatch (operations, NULL);
  }
  hw_operations_wind_down (operations);
  g_mutex_lock (&operations->mutex);
  operations->closing = TRUE;
  g_cond_broadcast (&operations->changed);
  g_mutex_unlock (&operations->mutex);
  g_clear_pointer (&operations->dispatcher, g_thread_join);
  hw_operations_join (operations, NULL);
  hw_recovery_abandon (operations);
}
