/* Reads a sync's record, and what its two servers say of it. */
#include "replica.h"

gboolean
has_project_state (const Replica *replica, HwProjectState state)
{
  return hw_project_get_state (replica->project) == state;
}

HwConnection *
replica_administer (const Replica *replica, GError **error)
{
  return target_begin (replica->plugin, hw_project_get_profile (replica->project), replica->project,
                       replica->cancellable, error);
}

gboolean
replica_open_target (const Replica *replica, HwOperation *operation, Target *target, GError **error)
{
  *target = (Target){ .plugin = replica->plugin, .project_id = replica->project_id };
  target->connection = operation != NULL
                           ? hw_operation_connect (operation, error)
                           : hw_project_connect (replica->project, replica->cancellable, error);
  return target->connection != NULL;
}

gboolean
observe_slot (const Replica *replica, HwConnection *source, Slot *slot, GError **error)
{
  g_autoptr (HwJson) row = query_json (
      source, hw_plugin_get_sql (replica->plugin, "observe-slots.sql"),
      HW_PARAMETERS (replica->name, replica->record->copy_slots, replica->project_id), error);

  if (row == NULL)
    return FALSE;
  slot_clear (slot);
  slot->answered = TRUE;
  slot->origin = g_strdup (hw_json_get_string (row, "origin"));
  slot->server_started = hw_json_to_string (hw_json_get (row, "started"), HW_JSON_COMPACT);
  slot->unlimited_wal = hw_json_get_boolean (row, "unlimited");
  slot->publication = g_strdup (hw_json_get_string (row, "publication"));
  slot->name_taken = hw_json_get_boolean (row, "name_taken");
  slot->position = hw_json_get_integer (row, "position");
  slot->exists = hw_json_get (row, "sound") != NULL;
  slot->sound = hw_json_get_boolean (row, "sound");
  slot->active = hw_json_get_boolean (row, "active");
  slot->sender = hw_json_get_integer (row, "sender");
  slot->counts_decoded = hw_json_get (row, "decoded") != NULL;
  slot->decoded = hw_json_get_integer (row, "decoded");
  slot->confirmed = hw_json_get_integer (row, "confirmed");
  slot->lag = hw_json_get_integer (row, "lag");
  slot->lag_seconds = hw_json_steal (row, "lag_seconds");
  slot->retains_wal = hw_json_get (row, "retained") != NULL;
  slot->retained = hw_json_get_integer (row, "retained");
  slot->abandoned = hw_json_steal (row, "abandoned");
  return TRUE;
}

void
slot_clear (Slot *slot)
{
  g_free (slot->origin);
  g_free (slot->server_started);
  g_free (slot->publication);
  hw_json_free (slot->lag_seconds);
  hw_json_free (slot->abandoned);
  *slot = (Slot){ 0 };
}

gboolean
observe_subscription (const Replica *replica, HwConnection *admin, Subscription *subscription,
                      GError **error)
{
  g_autoptr (HwJson) row =
      query_json (admin, hw_plugin_get_sql (replica->plugin, "observe-subscription.sql"),
                  HW_PARAMETERS (replica->name), error);

  if (row == NULL)
    return FALSE;
  subscription_clear (subscription);
  subscription->answered = TRUE;
  subscription->exists = hw_json_length (row) > 0;
  subscription->enabled = hw_json_get_boolean (row, "enabled");
  subscription->detached = hw_json_get_boolean (row, "detached");
  subscription->running = hw_json_get_boolean (row, "running");
  subscription->counts_errors = hw_json_get (row, "errors") != NULL;
  subscription->errors = hw_json_get_integer (row, "errors");
  subscription->copy_slots = g_strdup (hw_json_get_string (row, "copy_slots"));
  subscription->tables = hw_json_steal (row, "tables");
  subscription->ready = hw_json_get_integer (row, "ready");
  return TRUE;
}

void
subscription_clear (Subscription *subscription)
{
  g_free (subscription->copy_slots);
  hw_json_free (subscription->tables);
  *subscription = (Subscription){ 0 };
}

/* The slot comes first, so that the source is guarded even if its catalog cannot be read. */
static void
read_source (Replica *replica, GError **error)
{
  const Record *record = replica->record;
  g_autoptr (HwJson) tables = NULL;
  g_autoptr (HwJson) position = NULL;

  replica->source =
      source_connect_sealed (replica->plugin, record->secret, replica->cancellable, error);
  if (replica->source == NULL)
    return;
  if (!observe_slot (replica, replica->source, &replica->slot, error))
    return;
  tables = source_describe (replica->plugin, replica->source, record->mirror, replica->name,
                            record->accepted.row_security, error);
  if (tables == NULL)
    return;
  position = query_json (replica->source, "SELECT (pg_current_wal_lsn () - '0/0')::text",
                         HW_NO_PARAMETERS, error);
  if (position == NULL)
    return;
  replica->slot.described_at = hw_json_as_integer (position, 0);
  replica->tables = g_steal_pointer (&tables);
}

static void
read_target (Replica *replica, GError **error)
{
  g_autoptr (HwConnection) admin = replica_administer (replica, error);

  if (admin != NULL)
    observe_subscription (replica, admin, &replica->subscription, error);
}

void
replica_observe_source (Replica *replica, HwPlugin *plugin, Record *record,
                        GCancellable *cancellable)
{
  *replica = (Replica){ .plugin = plugin,
                        .cancellable = cancellable,
                        .project_id = record->project_id,
                        .name = dup_replica_name (record),
                        .record = record };
  read_source (replica, &replica->source_failure);
}

static gboolean
read_all (Replica *replica, HwPlugin *plugin, const char *project_id, GCancellable *cancellable,
          GError **error)
{
  g_autoptr (Record) record = load_record (plugin, project_id, error);
  g_autoptr (HwProject) project = NULL;

  if (record == NULL)
    return FALSE;
  project = hw_host_read_project (hw_plugin_get_host (plugin), project_id, cancellable, error);
  if (project == NULL)
    return FALSE;
  if (record->project_id == NULL) {
    hw_fail (error, CODE_NOT_FOUND, "Have an operator delete the project, and create it again.",
             "the project's creation or deletion was interrupted, so it has no sync");
    return FALSE;
  }
  replica_observe_source (replica, plugin, g_steal_pointer (&record), cancellable);
  replica->project = g_steal_pointer (&project);
  read_target (replica, &replica->target_failure);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* Takes @failure. That another process has changed the sync or the project first is no fault. */
static void
keep_store_failure (Replica *replica, GError *failure)
{
  gboolean is_conflict =
      hw_error_is (failure, CODE_GENERATION) || hw_error_is (failure, "PROJECT_NOT_READY");

  if (is_conflict || replica->store_failure != NULL)
    g_error_free (failure);
  else
    replica->store_failure = failure;
}

gboolean
replica_observe (Replica *replica, HwPlugin *plugin, const char *project_id,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!read_all (replica, plugin, project_id, cancellable, error))
    return FALSE;
  if (can_upgrade_record (replica)) {
    /* After a conflict, another observation has done it. */
    if (!upgrade_record (replica, &failure) && !hw_error_is (failure, CODE_GENERATION)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    g_clear_error (&failure);
    replica_clear (replica);
    if (!read_all (replica, plugin, project_id, cancellable, error))
      return FALSE;
  }
  /* If this is not stored, neither is the progress, so the next observation finds the same. */
  if (was_slot_disturbed (replica) && !mark_unchecked (replica, NULL, &failure))
    keep_store_failure (replica, g_steal_pointer (&failure));
  derive_state (replica);
  if (!save_findings (replica, &failure))
    keep_store_failure (replica, g_steal_pointer (&failure));
  return TRUE;
}

gboolean
replica_observe_for_call (Replica *replica, HwCall *call, GError **error)
{
  return replica_observe (replica, hw_call_get_plugin (call),
                          hw_project_get_id (hw_call_get_project (call)),
                          hw_call_get_cancellable (call), error);
}

void
replica_clear (Replica *replica)
{
  hw_project_unref (replica->project);
  g_free (replica->name);
  record_free (replica->record);
  hw_connection_release (replica->source);
  slot_clear (&replica->slot);
  hw_json_free (replica->tables);
  subscription_clear (&replica->subscription);
  g_clear_error (&replica->source_failure);
  g_clear_error (&replica->target_failure);
  g_clear_pointer (&replica->changes, g_ptr_array_unref);
  hw_json_free (replica->withheld);
  failure_free (replica->failure);
  g_clear_error (&replica->store_failure);
  *replica = (Replica){ 0 };
}
