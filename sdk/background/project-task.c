/* Runs a plugin's HwProjectTask. Each time that the host's timer fires there is one pass, which
 * lists the projects and gives a round to each that is due. */
#include "failure-log.h"
#include "private/extension-private.h"

#include <glib/gi18n-lib.h>

#define IDLE_AFTER (15 * G_TIME_SPAN_SECOND)
#define KEEP_CONNECTION_MILLISECONDS 1000
#define PROJECTS_PER_PAGE 100

/* What a task keeps for a project from one pass to the next. */
typedef struct {
  char *id;
  gint64 active_at; /* needs the runner's lock */
  gint64 visited_at;
  guint listed_in; /* the number of the last pass that listed it */
  HwFailureLog failures;
} Entry;

typedef struct {
  HwPlugin *plugin;
  HwProjectTask task;
  guint pass;
  HwFailureLog failures; /* those that belong to no one project */

  /* Only a pass changes the table, so a pass may read it without the lock. */
  GMutex mutex;
  GHashTable *entries; /* by project id */
} Runner;

struct HwRound {
  HwPlugin *plugin;
  const HwProject *project;
  GCancellable *cancellable;
  HwConnection *connection;
};

HwPlugin *
hw_round_get_plugin (const HwRound *round)
{
  return round->plugin;
}

const HwProject *
hw_round_get_project (const HwRound *round)
{
  return round->project;
}

GCancellable *
hw_round_get_cancellable (const HwRound *round)
{
  return round->cancellable;
}

HwConnection *
hw_round_get_connection (HwRound *round, GError **error)
{
  if (round->connection == NULL)
    round->connection = hw_project_connect (round->project, round->cancellable, error);
  return round->connection;
}

/* Entries */

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  hw_failure_log_clear (&entry->failures);
  g_free (entry->id);
  g_free (entry);
}

static Entry *
ensure_entry (Runner *runner, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&runner->mutex);
  Entry *entry = g_hash_table_lookup (runner->entries, id);

  if (entry != NULL)
    return entry;
  entry = g_new0 (Entry, 1);
  entry->id = g_strdup (id);
  entry->active_at = g_get_monotonic_time ();
  g_hash_table_insert (runner->entries, entry->id, entry);
  return entry;
}

static void
remove_entry (Runner *runner, const Entry *entry)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&runner->mutex);

  g_hash_table_remove (runner->entries, entry->id);
}

/* Pacing */

static void
mark_active (Runner *runner, const char *id)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&runner->mutex);
  Entry *entry = g_hash_table_lookup (runner->entries, id);

  /* A project without an entry will get one that starts out active. */
  if (entry != NULL)
    entry->active_at = g_get_monotonic_time ();
}

/* Returns how long the project must rest after a round. With 0, it has one in every pass. */
static guint
get_rest_milliseconds (Runner *runner, const Entry *entry)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&runner->mutex);
  gboolean is_idle = g_get_monotonic_time () > entry->active_at + IDLE_AFTER;

  return is_idle ? runner->task.idle_interval_milliseconds : 0;
}

static gboolean
is_due (Runner *runner, const Entry *entry)
{
  gint64 rest = get_rest_milliseconds (runner, entry) * G_TIME_SPAN_MILLISECOND;

  return g_get_monotonic_time () >= entry->visited_at + rest;
}

static gboolean
is_next_round_soon (Runner *runner, const Entry *entry)
{
  guint rest = get_rest_milliseconds (runner, entry);

  return MAX (rest, runner->task.interval_milliseconds) < KEEP_CONNECTION_MILLISECONDS;
}

/* Logging */

static void
log_round (const Runner *runner, Entry *entry, HwRoundResult result, const GError *error)
{
  const char *plugin = hw_plugin_get_name (runner->plugin);

  if (result == HW_ROUND_DONE && hw_failure_log_clear (&entry->failures))
    g_message (_ ("the task \"%s\" of %s works again in the project %s"), runner->task.name, plugin,
               entry->id);
  if (result != HW_ROUND_FAILED)
    return;
  g_return_if_fail (error != NULL);
  if (hw_failure_log_add (&entry->failures, error))
    g_warning (_ ("the task \"%s\" of %s failed in the project %s: %s"), runner->task.name, plugin,
               entry->id, error->message);
}

static void
log_pass (Runner *runner, const GError *error)
{
  const char *plugin = hw_plugin_get_name (runner->plugin);

  if (error == NULL && hw_failure_log_clear (&runner->failures))
    g_message (_ ("the task \"%s\" of %s works again"), runner->task.name, plugin);
  if (error != NULL && hw_failure_log_add (&runner->failures, error))
    g_warning (_ ("the task \"%s\" of %s failed: %s"), runner->task.name, plugin, error->message);
}

/* Rounds */

static void
run_round (Runner *runner, Entry *entry, const HwProject *project, GCancellable *cancellable)
{
  HwRound round = { .plugin = runner->plugin, .project = project, .cancellable = cancellable };
  g_autoptr (GError) error = NULL;
  HwRoundResult result = runner->task.run (&round, &error);

  if (is_next_round_soon (runner, entry))
    hw_connection_release (round.connection);
  else
    hw_connection_close (round.connection);
  if (!g_cancellable_is_cancelled (cancellable))
    log_round (runner, entry, result, error);
}

static void
run_round_without_project (Runner *runner, Entry *entry, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  HwRoundResult result;

  if (runner->task.run_without_project == NULL)
    return;
  result = runner->task.run_without_project (runner->plugin, entry->id, cancellable, &error);
  if (!g_cancellable_is_cancelled (cancellable))
    log_round (runner, entry, result, error);
}

/* Returns NULL if the project is gone, or with @error set if the store cannot tell. */
static HwProject *
find_or_forget_project (const Runner *runner, const char *id, GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GError) failure = NULL;
  HwProject *project = hw_host_find_project (runner->plugin->host, id, cancellable, &failure);

  if (project != NULL)
    return project;
  if (!hw_error_is (failure, "PROJECT_NOT_FOUND"))
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (runner->task.forget_project != NULL)
    runner->task.forget_project (runner->plugin, id);
  return NULL;
}

static void
find_and_run_round (Runner *runner, Entry *entry, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwProject) project = find_or_forget_project (runner, entry->id, cancellable, &error);

  if (project != NULL)
    run_round (runner, entry, project, cancellable);
  else if (runner->task.run_without_project != NULL)
    run_round_without_project (runner, entry, cancellable);
  else if (error != NULL && !g_cancellable_is_cancelled (cancellable))
    log_round (runner, entry, HW_ROUND_FAILED, error);
}

/* Passes */

/* Notes that this pass has listed the project. Returns its entry if it is to have a round now. */
static Entry *
admit_project (Runner *runner, const char *id, GCancellable *cancellable)
{
  Entry *entry;

  if (!hw_host_tends_project (runner->plugin->host, id))
    return NULL;
  entry = ensure_entry (runner, id);
  entry->listed_in = runner->pass;
  if (g_cancellable_is_cancelled (cancellable) || !is_due (runner, entry))
    return NULL;
  entry->visited_at = g_get_monotonic_time ();
  return entry;
}

static gboolean
visit_listed_projects (Runner *runner, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) ids = runner->task.list_projects (runner->plugin, cancellable, error);

  if (ids == NULL)
    return FALSE;
  for (GStrv id = ids; *id != NULL; id++) {
    Entry *entry = admit_project (runner, *id, cancellable);

    if (entry != NULL)
      find_and_run_round (runner, entry, cancellable);
  }
  return TRUE;
}

static gboolean
visit_all_projects (Runner *runner, GCancellable *cancellable, GError **error)
{
  g_autofree char *after = NULL;

  for (;;) {
    g_autoptr (GPtrArray) page =
        hw_host_list_projects (runner->plugin->host, after, PROJECTS_PER_PAGE, cancellable, error);

    if (page == NULL)
      return FALSE;
    for (guint i = 0; i < page->len; i++) {
      Entry *entry = admit_project (runner, hw_project_get_id (page->pdata[i]), cancellable);

      if (entry != NULL)
        run_round (runner, entry, page->pdata[i], cancellable);
    }
    if (page->len < PROJECTS_PER_PAGE)
      return TRUE;
    g_free (after);
    after = g_strdup (hw_project_get_id (page->pdata[page->len - 1]));
  }
}

/* For a pass whose listing has failed: the projects that it has not reached are those of the last.
 */
static void
visit_remembered_projects (Runner *runner, GCancellable *cancellable)
{
  g_autoptr (GList) entries = g_hash_table_get_values (runner->entries);

  for (const GList *link = entries; link != NULL; link = link->next) {
    Entry *entry = link->data;

    if (entry->listed_in != runner->pass && admit_project (runner, entry->id, cancellable) != NULL)
      run_round_without_project (runner, entry, cancellable);
  }
}

static void
drop_unlisted_projects (Runner *runner, GCancellable *cancellable)
{
  g_autoptr (GList) entries = g_hash_table_get_values (runner->entries);

  for (const GList *link = entries; link != NULL; link = link->next) {
    Entry *entry = link->data;
    g_autoptr (GError) error = NULL;

    if (entry->listed_in == runner->pass)
      continue;
    hw_project_unref (find_or_forget_project (runner, entry->id, cancellable, &error));
    /* If the store cannot tell whether the project is gone, the next pass asks again. */
    if (error == NULL || hw_error_is (error, "PROJECT_ID_INVALID"))
      remove_entry (runner, entry);
  }
}

/* It logs its own failures, since the host would log them in every pass. */
static gboolean
run_pass (gpointer data, GCancellable *cancellable, G_GNUC_UNUSED GError **unused)
{
  Runner *runner = data;
  HwPlugin *plugin = runner->plugin;
  g_autoptr (GError) listing_error = NULL;
  g_autoptr (GError) finishing_error = NULL;
  gboolean listed;

  if (hw_host_is_read_only (plugin->host) || !hw_host_has_store (plugin->host))
    return TRUE;

  runner->pass++;
  if (runner->task.list_projects != NULL)
    listed = visit_listed_projects (runner, cancellable, &listing_error);
  else
    listed = visit_all_projects (runner, cancellable, &listing_error);

  if (listed)
    drop_unlisted_projects (runner, cancellable);
  else
    visit_remembered_projects (runner, cancellable);

  if (runner->task.finish_pass != NULL)
    runner->task.finish_pass (plugin, cancellable, &finishing_error);
  if (!g_cancellable_is_cancelled (cancellable))
    log_pass (runner, listing_error ?: finishing_error);
  return TRUE;
}

static void
free_runner (gpointer data)
{
  Runner *runner = data;

  hw_failure_log_clear (&runner->failures);
  g_hash_table_unref (runner->entries);
  g_mutex_clear (&runner->mutex);
  g_free (runner);
}

void
hw_plugin_add_project_task (HwPlugin *plugin, const HwProjectTask *task)
{
  Runner *runner;

  g_return_if_fail (task->size >= sizeof (HwProjectTask));
  g_return_if_fail (task->name != NULL && task->run != NULL);

  runner = g_new0 (Runner, 1);
  runner->plugin = plugin;
  runner->task = *task;
  runner->task.name = g_intern_string (task->name);
  runner->entries = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_entry);
  g_mutex_init (&runner->mutex);
  hw_plugin_add_task_full (plugin, task->name, task->interval_milliseconds, run_pass, runner,
                           free_runner);
}

void
hw_plugin_wake_project (HwPlugin *plugin, const char *project_id)
{
  for (guint i = 0; i < plugin->tasks->len; i++) {
    const HwTask *task = &g_array_index (plugin->tasks, HwTask, i);

    if (task->func == run_pass)
      mark_active (task->data, project_id);
  }
}
