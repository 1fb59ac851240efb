/* In the daemon and in every server, it looks at every sync: it keeps the source from harm, which
 * needs neither the store nor the project's server, and starts the reconciler when there is a step
 * to take. */
#include "replica.h"

#include <howdah/background.h>

char *
dup_retention_warning (const State *state, const HwJson *slot)
{
  gint64 retained = hw_json_get_integer (slot, "retained") / MEBIBYTE;

  if (state->warning_mib == 0 || retained < state->warning_mib)
    return NULL;
  return g_strdup_printf (
      "The source keeps %s MiB of WAL for this sync. Resume or mend it%s%s%s.",
      HW_DIGITS (retained), state->limit_mib > 0 ? " before its slot is released at " : "",
      state->limit_mib > 0 ? HW_DIGITS (state->limit_mib) : "", state->limit_mib > 0 ? " MiB" : "");
}

/* Returns whether the slot must go. */
static gboolean
weigh_retention (State *state, const char *project_id, const HwJson *slot)
{
  g_autofree char *warning = dup_retention_warning (state, slot);

  if (warning == NULL)
    g_hash_table_remove (state->warned, project_id);
  else if (g_hash_table_add (state->warned, g_strdup (project_id)))
    g_message ("sync of %s: %s", project_id, warning);
  return state->limit_mib > 0
         && hw_json_get_integer (slot, "retained") >= state->limit_mib * MEBIBYTE;
}

/* Returns FALSE if the sync was changed meanwhile, so that the slot may already be a new one. */
static gboolean
record_release (const State *state, Look *look)
{
  g_autoptr (GError) cause = NULL, refusal = NULL;
  g_autoptr (HwJson) failure = NULL;

  if (look->project == NULL || is_snapshot_due (look))
    return TRUE;
  hw_fail (&cause, CODE_RESNAPSHOT, COPY_AGAIN,
           "the source kept more than %s MiB of WAL for this sync, so its slot was released",
           HW_DIGITS (state->limit_mib));
  failure = describe_failure ("retention", cause);
  return record_failure (look, failure, &refusal) || !hw_error_is (refusal, CODE_GENERATION);
}

/* No failure keeps a round from the rest of its work, so @all gathers the messages. */
static void
add_failure (GError **all, const GError *failure)
{
  if (*all == NULL)
    *all = g_error_copy (failure);
  else
    g_prefix_error (all, "%s; ", failure->message);
}

static void
guard_wal (State *state, Look *look, GError **failures)
{
  g_autoptr (GError) failure = NULL;

  if (!weigh_retention (state, look->project_id, look->slot) || !record_release (state, look))
    return;
  if (!release_slots (look, &failure)) {
    g_prefix_error (&failure, "its slot keeps too much WAL and cannot be released: ");
    add_failure (failures, failure);
    return;
  }
  g_message ("sync of %s: its slot kept too much WAL and was released; it needs a resnapshot",
             look->project_id);
}

/* While a table without a replica identity is published, the source refuses to update it. */
static void
guard_writes (const Look *look, GError **failures)
{
  for (guint i = 0; i < hw_json_length (look->tables); i++) {
    const HwJson *table = hw_json_at (look->tables, i);
    const HwJson *entry = find_successor (hw_json_get (look->record, "mirror"), table);
    g_autoptr (HwJson) again = NULL;
    g_autoptr (GError) failure = NULL;

    if (entry == NULL || hw_json_get (table, "published") == NULL)
      continue;
    again = mirror_again (table, entry, NULL);
    if (again != NULL)
      continue;
    if (!unpublish (look->source, look->name, table, &failure)) {
      g_prefix_error (
          &failure,
          "%s.%s has lost its key, and cannot be taken out of the publication: ", NAME_OF (table));
      add_failure (failures, failure);
      continue;
    }
    g_message ("sync of %s: %s.%s has lost its key, and is no longer published", look->project_id,
               NAME_OF (table));
  }
}

static void
guard_source (State *state, Look *look, GError **failures)
{
  if (is_restored (look) || !is_same_source (look))
    return;
  guard_wal (state, look, failures);
  if (owns_publication (look))
    guard_writes (look, failures);
}

static HwRoundResult
guard_without_store (HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
                     GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  const HwJson *record = hw_json_get (state->records, project_id);
  g_auto (Look) look = { 0 };

  if (record == NULL)
    return HW_ROUND_SKIPPED;
  look_at_source (&look, plugin, hw_json_copy (record), cancellable);
  guard_source (state, &look, error);
  /* Without the store, no status can show this. */
  if (look.source_failure != NULL)
    add_failure (error, look.source_failure);
  return *error != NULL ? HW_ROUND_FAILED : HW_ROUND_SKIPPED;
}

static void
start_next_step (const Look *look, GError **failures)
{
  g_autoptr (HwJson) operation = NULL;
  g_autoptr (GError) failure = NULL;

  if (look->step == STEP_NONE)
    return;
  if (!has_project_status (look, "ready") && !has_project_status (look, "syncing")
      && !has_project_status (look, "read_only"))
    return;
  operation = start_reconciling (look->plugin, look->project, &failure);
  if (operation != NULL)
    return;
  g_prefix_error (&failure, "its next step cannot be started: ");
  add_failure (failures, failure);
}

static HwRoundResult
watch_sync (HwRound *round, GError **error)
{
  HwPlugin *plugin = hw_round_get_plugin (round);
  State *state = hw_plugin_get_data (plugin);
  const char *project_id = hw_project_get_id (hw_round_get_project (round));
  GCancellable *cancellable = hw_round_get_cancellable (round);
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) claimed =
      ask_store (plugin, hw_plugin_get_sql (plugin, "claim-round.sql"),
                 HW_PARAMETERS (HW_DIGITS (state->check_seconds), project_id), &failure);
  g_auto (Look) look = { 0 };

  if (claimed != NULL && !hw_json_as_boolean (claimed))
    return HW_ROUND_SKIPPED;
  if (claimed == NULL || !look_take (&look, plugin, project_id, cancellable, &failure)) {
    guard_without_store (plugin, project_id, cancellable, error);
    /* A sync may be deleted at any moment. */
    if (!hw_error_is (failure, CODE_NOT_FOUND) && !hw_error_is (failure, "PROJECT_NOT_FOUND"))
      add_failure (error, failure);
    return *error != NULL ? HW_ROUND_FAILED : HW_ROUND_SKIPPED;
  }
  guard_source (state, &look, error);
  start_next_step (&look, error);
  if (*error != NULL)
    return HW_ROUND_FAILED;
  /* The sync's status tells of a source that is away. */
  return look.source_failure != NULL ? HW_ROUND_SKIPPED : HW_ROUND_DONE;
}

/* It keeps their records, for when the store is away. */
static GStrv
list_syncs (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  HwJson *records =
      ask_store (plugin, hw_plugin_get_sql (plugin, "list-syncs.sql"), HW_NO_PARAMETERS, error);

  if (records == NULL)
    return NULL;
  hw_json_free (state->records);
  state->records = records;
  for (guint i = 0; i < hw_json_length (records); i++)
    g_strv_builder_add (ids, hw_json_key_at (records, i));
  return g_strv_builder_end (ids);
}

static void
forget_warning (HwPlugin *plugin, const char *project_id)
{
  State *state = hw_plugin_get_data (plugin);

  g_hash_table_remove (state->warned, project_id);
}

static gboolean
has_syncs (HwPlugin *plugin, gboolean *found, GError **error)
{
  g_autoptr (HwJson) answer =
      ask_store (plugin, "SELECT EXISTS (SELECT FROM howdah.syncs)::text", HW_NO_PARAMETERS, error);

  *found = hw_json_as_boolean (answer);
  return answer != NULL;
}

void
start_daemon (HwPlugin *plugin)
{
  g_autoptr (GError) failure = NULL;

  if (!hw_plugin_start_daemon (plugin, &failure))
    g_message ("syncs are watched only while a server runs: %s", failure->message);
}

static gboolean
start_watching (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  g_atomic_int_set (&((State *) hw_plugin_get_data (plugin))->watching, TRUE);
  return TRUE;
}

static void
stop_watching (HwPlugin *plugin)
{
  g_atomic_int_set (&((State *) hw_plugin_get_data (plugin))->watching, FALSE);
}

void
add_watch (HwPlugin *plugin)
{
  const State *state = hw_plugin_get_data (plugin);
  const HwProjectTask task = {
    .size = sizeof (HwProjectTask),
    .name = "watch",
    .interval_milliseconds = (guint) state->check_seconds * 1000,
    .list_projects = list_syncs,
    .run = watch_sync,
    .run_without_project = guard_without_store,
    .forget_project = forget_warning,
  };

  hw_plugin_set_daemon_check (plugin, has_syncs);
  hw_plugin_add_service (plugin, "watch", start_watching, stop_watching);
  hw_plugin_add_project_task (plugin, &task);
}
