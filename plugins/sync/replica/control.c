/* Pause, resume, retry and resnapshot change what is wanted. The reconciler does the rest. */
#include "handlers.h"
#include "replica.h"

/* Each tool's name begins with its action's. */
static Action
get_action (HwCall *call)
{
  for (Action action = 0; action < N_ACTIONS; action++)
    if (g_str_has_prefix (hw_call_get_tool_name (call), get_action_name (action)))
      return action;
  g_assert_not_reached ();
}

static gboolean
observe_for_action (HwCall *call, Replica *replica, Action action, GError **error)
{
  gint64 generation;

  if (!replica_observe_for_call (replica, call, error))
    return FALSE;
  generation = replica->record->generation;
  if (generation != hw_call_get_integer (call, "expected_configuration_generation")) {
    hw_fail_field (error, CODE_GENERATION, "expected_configuration_generation", SEE_STATUS,
                   "the sync's configuration_generation is %s", HW_DIGITS (generation));
    hw_error_set_detail (error, "configuration_generation", hw_json_new_integer (generation));
    return FALSE;
  }
  if (is_action_valid (replica, action))
    return TRUE;
  hw_fail (error, "SYNC_ACTION_INVALID_FOR_STAGE", "Choose one of the status's valid_actions.",
           "%s does not apply to this sync, whose state is %s", get_action_name (action),
           get_state_name (replica->state));
  hw_error_set_detail (error, "valid_actions", list_valid_actions (replica));
  return FALSE;
}

gboolean
check_control (HwCall *call, GError **error)
{
  Action action = get_action (call);
  g_auto (Replica) replica = { 0 };

  if (!observe_for_action (call, &replica, action, error))
    return FALSE;
  if (action == ACTION_RESNAPSHOT && !hw_call_get_boolean (call, "confirm_data_reset"))
    return hw_fail_field (error, "SYNC_CONFIRMATIONS_INCOMPLETE", "confirm_data_reset",
                          "Set it to true once the user agrees.",
                          "a resnapshot empties the project's tables before it fills them again");
  return propose_action (call, &replica, action, error);
}

gboolean
reconfigure (HwCall *call, Replica *replica, const Record *changes, Fields changed, Fields expected,
             GError **error)
{
  Record next = *changes;
  g_autoptr (HwJson) operation = NULL;
  g_autoptr (GError) ignored = NULL;

  next.generation = replica->record->generation + 1;
  if (!save_record (replica, &next, changed | FIELD_GENERATION, expected, error))
    return FALSE;
  /* Whoever pauses must be able to count on it. If either of these fails, the watch makes up for
   * it. */
  if (replica->record->desired_state == DESIRED_PAUSED && !is_restored (replica))
    switch_replica (replica, FALSE, &ignored);
  operation = start_reconciling (replica->plugin, replica->project, HW_OPERATION_JOIN, NULL);
  hw_json_set_copy (hw_call_get_result (call), "operation_id", hw_json_get (operation, "id"));
  return get_synchronization_status (call, error);
}

static gboolean
set_desired_state (HwCall *call, Replica *replica, DesiredState state, GError **error)
{
  Record changes = { .desired_state = state };

  return reconfigure (call, replica, &changes, FIELD_DESIRED_STATE, FIELD_GENERATION, error);
}

/* It forgets the failure, and the signs that the workers have stalled. */
static gboolean
retry (HwCall *call, Replica *replica, GError **error)
{
  g_autoptr (GPtrArray) deferred = accept_drops (replica);
  Record changes = { .desired_state = DESIRED_RUNNING,
                     .failure = NULL,
                     .progress.has_goal = replica->progress.has_goal,
                     .progress.goal = replica->progress.goal,
                     .progress.slot = replica->progress.slot,
                     .deferred = deferred };
  Fields changed = FIELD_DESIRED_STATE | FIELD_FAILURE | FIELD_PROGRESS | FIELD_DEFERRED;

  return reconfigure (call, replica, &changes, changed, FIELD_GENERATION | FIELD_DEFERRED, error);
}

/* It forgets the failure, and all progress. */
static gboolean
resnapshot (HwCall *call, Replica *replica, GError **error)
{
  Record changes = { .desired_state = DESIRED_RUNNING, .wanted = replica->record->wanted + 1 };
  Fields changed = FIELD_DESIRED_STATE | FIELD_FAILURE | FIELD_PROGRESS | FIELD_WANTED;

  /* Only a person may take the source over, so the reconciler never does. */
  if (is_restored (replica) && !tear_down (replica, error))
    return FALSE;
  return reconfigure (call, replica, &changes, changed, FIELD_GENERATION, error);
}

gboolean
control_synchronization (HwCall *call, GError **error)
{
  Action action = get_action (call);
  g_auto (Replica) replica = { 0 };

  if (!observe_for_action (call, &replica, action, error))
    return FALSE;
  switch (action) {
  case ACTION_PAUSE:
    return set_desired_state (call, &replica, DESIRED_PAUSED, error);
  case ACTION_RESUME:
    return set_desired_state (call, &replica, DESIRED_RUNNING, error);
  case ACTION_RETRY:
    return retry (call, &replica, error);
  default:
    return resnapshot (call, &replica, error);
  }
}
