/* A sync's status, as get_synchronization_status shows it. */
#include "handlers.h"
#include "replica.h"

/* Values of pg_subscription_rel.srsubstate. */
#define SUBSTATE_WAITING 'i'
#define SUBSTATE_COPYING 'd'
#define SUBSTATE_READY 'r'

static const char *const action_names[] = {
  [ACTION_PAUSE] = "pause",
  [ACTION_RESUME] = "resume",
  [ACTION_RETRY] = "retry",
  [ACTION_RESNAPSHOT] = "resnapshot",
};

static const char *const pause_reason_names[] = {
  [PAUSE_NONE] = NULL,
  [PAUSE_REQUESTED] = "requested",
  [PAUSE_STORAGE_LIMIT] = "storage_limit",
};

const char *
get_action_name (Action action)
{
  return action_names[action];
}

static gboolean
can_retry (const Replica *replica)
{
  if (replica->failure == NULL || has_project_state (replica, HW_PROJECT_READ_ONLY))
    return FALSE;
  if (replica->pause_reason == PAUSE_REQUESTED && replica->state != STATE_FAILED)
    return FALSE;
  switch (replica->failure->kind) {
  case FAILURE_NEEDS_SNAPSHOT:
  case FAILURE_ROW_SECURITY:
    return FALSE;
  case FAILURE_DRIFT:
    return !needs_snapshot (replica->changes, NULL);
  default:
    return TRUE;
  }
}

gboolean
is_action_valid (const Replica *replica, Action action)
{
  gboolean paused = replica->pause_reason == PAUSE_REQUESTED;

  switch (action) {
  case ACTION_PAUSE:
    return !paused && !has_failure (replica, FAILURE_NEEDS_SNAPSHOT);
  case ACTION_RESUME:
    return paused && !has_failure (replica, FAILURE_NEEDS_SNAPSHOT);
  case ACTION_RETRY:
    return can_retry (replica);
  default:
    return !has_project_state (replica, HW_PROJECT_READ_ONLY)
           && (replica->copied || paused || replica->failure != NULL);
  }
}

HwJson *
list_valid_actions (const Replica *replica)
{
  HwJson *actions = hw_json_new_array ();

  for (Action action = 0; action < N_ACTIONS; action++)
    if (is_action_valid (replica, action))
      hw_json_append_string (actions, action_names[action]);
  return actions;
}

static gboolean
is_at_fault (const Replica *replica, const HwJson *entry)
{
  const HwJson *named;

  if (replica->failure == NULL)
    return FALSE;
  if (replica->failure->kind == FAILURE_ROW_SECURITY)
    return find_table (replica->withheld, entry) != NULL;
  if (replica->failure->kind == FAILURE_DRIFT)
    return needs_snapshot (replica->changes, entry)
           || find_change (replica->changes, entry, RECOVERY_RETRY) != NULL;
  named = hw_json_get (replica->failure->details, "table_name");
  return named == NULL || hw_json_equal (named, hw_json_get (entry, "table_name"));
}

static const char *
name_table_state (const Replica *replica, const HwJson *entry, char substate)
{
  if (replica->state == STATE_PAUSED)
    return "paused";
  if (is_at_fault (replica, entry))
    return "failed";
  if (substate == SUBSTATE_WAITING)
    return "pending";
  if (substate == SUBSTATE_COPYING)
    return "snapshotting";
  if (!replica->subscription.enabled && replica->failure != NULL)
    return "paused";
  if (substate != SUBSTATE_READY || replica->progress.has_goal
      || replica->state == STATE_CATCHING_UP || has_changes (replica->changes, entry))
    return "catching_up";
  return "streaming";
}

/* @seen is the subscription's row for a table, or NULL. */
static char
get_substate (const Replica *replica, const HwJson *seen)
{
  const char *substate = hw_json_get_string (seen, "state");

  if (substate != NULL)
    return *substate;
  return replica->copied ? SUBSTATE_READY : SUBSTATE_WAITING;
}

static HwJson *
describe_table (const Replica *replica, const HwJson *entry)
{
  const HwJson *seen =
      is_snapshot_due (replica) ? NULL : find_table (replica->subscription.tables, entry);
  const HwJson *table = find_table (replica->tables, entry);
  char substate = get_substate (replica, seen);
  gboolean is_copied = substate != SUBSTATE_WAITING && substate != SUBSTATE_COPYING;
  gint64 done = hw_json_get_integer (seen, "copied_rows");
  gint64 all = hw_json_get_integer (table, "estimated_rows");
  HwJson *shown = dup_table_name (entry);

  hw_json_set_string (shown, "state", name_table_state (replica, entry, substate));
  hw_json_set_integer (shown, "snapshot_percent",
                       is_copied ? 100 : MIN (99, done * 100 / MAX (all, 1)));
  hw_json_carry (shown, seen, "copied_rows");
  hw_json_carry (shown, table, "estimated_rows");
  hw_json_carry (shown, hw_json_get (entry, "choice"), "included_columns");
  return shown;
}

/* A table that needs a new copy is neither compared nor altered until it gets one. */
static HwJson *
describe_changes (const Replica *replica)
{
  HwJson *shown = hw_json_new_array ();

  for (guint i = 0; i < replica->changes->len; i++) {
    Change change = *(const Change *) replica->changes->pdata[i];

    if (needs_snapshot (replica->changes, change.table)) {
      if (is_unchecked (&change))
        continue;
      change.recovery = RECOVERY_RESNAPSHOT;
    }
    hw_json_append (shown, change_to_json (&change));
  }
  return shown;
}

static void
add_warning (HwJson *warnings, const char *code, const char *message)
{
  HwJson *warning = hw_json_append (warnings, hw_json_new_object ());

  hw_json_set_string (warning, "code", code);
  hw_json_set_string (warning, "message", message);
}

static char *
dup_abandonment_warning (const Replica *replica)
{
  const HwJson *slots = replica->slot.abandoned;
  g_autofree char *counted = dup_counted (slots, "idle slot", "idle slots");

  if (hw_json_length (slots) == 0)
    return NULL;
  return g_strdup_printf (
      "The source also keeps WAL for %s of this project in another home. If that "
      "home is gone, drop each with pg_drop_replication_slot(), and its publication.",
      counted);
}

static void
add_warnings (const Replica *replica, HwJson *warnings)
{
  const State *state = hw_plugin_get_data (replica->plugin);
  g_autofree char *retention = dup_retention_warning (state, &replica->slot);
  g_autofree char *protection = dup_row_security_warning (replica);
  g_autofree char *abandoned = dup_abandonment_warning (replica);
  gboolean watching =
      g_atomic_int_get (&state->watching)
      && hw_host_tends_project (hw_plugin_get_host (replica->plugin), replica->project_id);

  if (protection != NULL)
    add_warning (warnings, "SYNC_ROW_SECURITY_NOT_COPIED", protection);
  if (abandoned != NULL)
    add_warning (warnings, "SYNC_SLOT_ABANDONED", abandoned);
  if (replica->slot.unlimited_wal && !is_local (replica->record->source))
    add_warning (warnings, "SYNC_WAL_UNLIMITED",
                 "The source has no max_slot_wal_keep_size, so while Howdah is off or cut off, "
                 "this sync can fill its disk with WAL.");
  if (retention != NULL)
    add_warning (warnings, "SYNC_WAL_RETAINED", retention);
  if (!replica->record->watched && !watching)
    add_warning (warnings, "SYNC_UNWATCHED",
                 "No Howdah server is running, so nothing follows the source's schema or limits "
                 "the WAL that it keeps. Run `howdah serve`.");
}

static void
describe_lag (const Slot *slot, HwJson *sync)
{
  hw_json_set (sync, "lag_bytes",
               slot->confirmed != 0 ? hw_json_new_integer (slot->lag) : hw_json_new_null ());
  hw_json_set (sync, "lag_seconds", hw_json_copy (slot->lag_seconds));
  hw_json_set (sync, "retained_wal_bytes",
               slot->retains_wal ? hw_json_new_integer (slot->retained) : hw_json_new_null ());
}

static HwJson *
describe_sync (const Replica *replica)
{
  const Record *record = replica->record;
  const Failure *failure = replica->failure;
  HwJson *sync = hw_json_new_object ();
  HwJson *tables;

  hw_json_set_string (sync, "project_id", record->project_id);
  hw_json_set_string (sync, "state", get_state_name (replica->state));
  hw_json_set_string (sync, "desired_state", get_desired_state_name (record->desired_state));
  hw_json_set_integer (sync, "configuration_generation", record->generation);
  hw_json_set_nullable (sync, "failure_stage",
                        failure != NULL ? get_stage_name (failure->stage) : NULL);
  hw_json_set_nullable (sync, "pause_reason", pause_reason_names[replica->pause_reason]);
  hw_json_set (sync, "last_error", failure_to_json (failure));
  describe_lag (&replica->slot, sync);
  hw_json_set_copy (sync, "source", record->source);
  tables = hw_json_set_array (sync, "tables");
  for (guint i = 0; i < hw_json_length (record->mirror); i++)
    hw_json_append (tables, describe_table (replica, hw_json_at (record->mirror, i)));
  hw_json_set (sync, "schema_changes", describe_changes (replica));
  add_warnings (replica, hw_json_set_array (sync, "warnings"));
  hw_json_set (sync, "valid_actions", list_valid_actions (replica));
  return sync;
}

gboolean
get_synchronization_status (HwCall *call, GError **error)
{
  g_auto (Replica) replica = { 0 };

  if (!replica_observe_for_call (&replica, call, error))
    return FALSE;
  hw_json_set (hw_call_get_result (call), "sync", describe_sync (&replica));
  return TRUE;
}
