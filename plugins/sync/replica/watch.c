/* In the daemon and in every server, it observes every sync: it keeps the source from harm, which
 * needs neither the store nor the project's server, and starts the reconciler when there is a step
 * to take. */
#include "replica.h"

#include <howdah/daemon.h>

char *
dup_retention_warning (const State *state, const Slot *slot)
{
  gint64 retained = slot->retained / MEBIBYTE;

  if (state->warning_mib == 0 || retained < state->warning_mib)
    return NULL;
  return g_strdup_printf (
      "The source keeps %s MiB of WAL for this sync. Resume or mend it%s%s%s.",
      HW_DIGITS (retained), state->limit_mib > 0 ? " before its slot is released at " : "",
      state->limit_mib > 0 ? HW_DIGITS (state->limit_mib) : "", state->limit_mib > 0 ? " MiB" : "");
}

static void
warn_of_retention (State *state, const Replica *replica)
{
  g_autofree char *warning = dup_retention_warning (state, &replica->slot);

  if (warning == NULL)
    g_hash_table_remove (state->warned, replica->project_id);
  else if (g_hash_table_add (state->warned, g_strdup (replica->project_id)))
    g_message ("sync of %s: %s", replica->project_id, warning);
}

/* Returns FALSE if the sync was changed meanwhile, so that the slot may already be a new one. */
static gboolean
record_release (const State *state, Replica *replica)
{
  g_autoptr (GError) cause = NULL, refusal = NULL;

  if (replica->project == NULL || is_snapshot_due (replica))
    return TRUE;
  hw_fail (&cause, CODE_RESNAPSHOT, COPY_AGAIN,
           "the source kept more than %s MiB of WAL for this sync, so its slot was released",
           HW_DIGITS (state->limit_mib));
  /* The source is guarded whether or not the store answers. */
  save_failure (replica, STAGE_RETENTION, cause, &refusal);
  return !hw_error_is (refusal, CODE_GENERATION);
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
guard_wal (State *state, Replica *replica, GError **failures)
{
  g_autoptr (GError) failure = NULL;

  warn_of_retention (state, replica);
  if (state->limit_mib == 0 || replica->slot.retained < (gint64) state->limit_mib * MEBIBYTE)
    return;
  if (!record_release (state, replica))
    return;
  if (!release_slots (replica, &failure)) {
    g_prefix_error (&failure, "its slot keeps too much WAL and cannot be released: ");
    add_failure (failures, failure);
    return;
  }
  g_message ("sync of %s: its slot kept too much WAL and was released; it needs a resnapshot",
             replica->project_id);
}

/* While a table without a replica identity is published, the source refuses to update it. */
static void
guard_writes (const Replica *replica, GError **failures)
{
  for (guint i = 0; i < hw_json_length (replica->tables); i++) {
    const HwJson *table = hw_json_at (replica->tables, i);
    const HwJson *entry = find_successor (replica->record->mirror, table);
    g_autoptr (HwJson) again = NULL;
    g_autoptr (GError) failure = NULL;

    if (entry == NULL || hw_json_get (table, "published") == NULL)
      continue;
    again = mirror_again (table, entry, NULL);
    if (again != NULL)
      continue;
    if (!unpublish (replica->source, replica->name, table, &failure)) {
      g_prefix_error (
          &failure,
          "%s.%s has lost its key, and cannot be taken out of the publication: ", NAME_OF (table));
      add_failure (failures, failure);
      continue;
    }
    g_message ("sync of %s: %s.%s has lost its key, and is no longer published",
               replica->project_id, NAME_OF (table));
  }
}

static void
guard_source (State *state, Replica *replica, GError **failures)
{
  if (is_restored (replica) || !is_same_source (replica))
    return;
  guard_wal (state, replica, failures);
  if (owns_publication (replica))
    guard_writes (replica, failures);
}

static HwRoundResult
guard_without_store (HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
                     GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  const HwJson *row = hw_json_get (state->records, project_id);
  g_auto (Replica) replica = { 0 };

  if (row == NULL)
    return HW_ROUND_SKIPPED;
  replica_observe_source (&replica, plugin, record_from_json (row), cancellable);
  guard_source (state, &replica, error);
  /* Without the store, no status can show this. */
  if (replica.source_failure != NULL)
    add_failure (error, replica.source_failure);
  return *error != NULL ? HW_ROUND_FAILED : HW_ROUND_SKIPPED;
}

static void
start_next_step (const Replica *replica, GError **failures)
{
  g_autoptr (HwJson) operation = NULL;
  g_autoptr (GError) failure = NULL;

  if (replica->step == STEP_NONE)
    return;
  if (!has_project_state (replica, HW_PROJECT_READY)
      && !has_project_state (replica, HW_PROJECT_SYNCING)
      && !has_project_state (replica, HW_PROJECT_READ_ONLY))
    return;
  operation = start_reconciling (replica->plugin, replica->project, HW_OPERATION_DEFAULT, &failure);
  if (operation != NULL || hw_error_is (failure, HW_CODE_OPERATION_CONFLICT))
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
  g_auto (Replica) replica = { 0 };

  if (state->claim_failure != NULL)
    failure = g_error_copy (state->claim_failure);
  else if (!hw_json_contains (state->claimed, project_id))
    return HW_ROUND_SKIPPED;
  if (failure != NULL || !replica_observe (&replica, plugin, project_id, cancellable, &failure)) {
    guard_without_store (plugin, project_id, cancellable, error);
    /* A sync may be deleted at any moment. */
    if (!hw_error_is (failure, CODE_NOT_FOUND) && !hw_error_is (failure, "PROJECT_NOT_FOUND"))
      add_failure (error, failure);
    return *error != NULL ? HW_ROUND_FAILED : HW_ROUND_SKIPPED;
  }
  guard_source (state, &replica, error);
  start_next_step (&replica, error);
  if (replica.store_failure != NULL)
    add_failure (error, replica.store_failure);
  if (*error != NULL)
    return HW_ROUND_FAILED;
  /* The sync's status tells of a source that is away. */
  return replica.source_failure != NULL ? HW_ROUND_SKIPPED : HW_ROUND_DONE;
}

/* All at once, so that a slow source does not shift the claims of the syncs after it. */
static void
claim_rounds (HwPlugin *plugin, State *state)
{
  g_autoptr (HwJson) ids = hw_json_new_array ();
  g_autofree char *text = NULL;

  for (guint i = 0; i < hw_json_length (state->records); i++)
    if (hw_host_tends_project (hw_plugin_get_host (plugin), hw_json_key_at (state->records, i)))
      hw_json_append_string (ids, hw_json_key_at (state->records, i));
  text = hw_json_to_string (ids, HW_JSON_COMPACT);
  hw_json_free (state->claimed);
  g_clear_error (&state->claim_failure);
  state->claimed =
      query_store (plugin, hw_plugin_get_sql (plugin, "claim-rounds.sql"),
                   HW_PARAMETERS (HW_DIGITS (state->check_seconds), text), &state->claim_failure);
}

/* It keeps their records, for when the store is away. */
static GStrv
list_syncs (HwPlugin *plugin, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  State *state = hw_plugin_get_data (plugin);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  HwJson *records =
      query_store (plugin, hw_plugin_get_sql (plugin, "list-syncs.sql"), HW_NO_PARAMETERS, error);

  if (records == NULL)
    return NULL;
  hw_json_free (state->records);
  state->records = records;
  claim_rounds (plugin, state);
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
  g_autoptr (HwJson) answer = query_store (plugin, "SELECT EXISTS (SELECT FROM howdah.syncs)::text",
                                           HW_NO_PARAMETERS, error);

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
    .interval_milliseconds = state->check_seconds * 1000,
    .list_projects = list_syncs,
    .run = watch_sync,
    .run_without_project = guard_without_store,
    .forget_project = forget_warning,
  };

  hw_plugin_set_daemon_check (plugin, has_syncs);
  hw_plugin_add_service (plugin, "watch", start_watching, stop_watching);
  hw_plugin_add_project_task (plugin, &task);
}
