/* Pause, resume, retry and resnapshot change what is wanted. The reconciler does the rest. */
#include "handlers.h"
#include "replica.h"

static char *
dup_action (HwCall *call)
{
  const char *tool = hw_call_get_tool_name (call);

  return g_strndup (tool, strcspn (tool, "_"));
}

static gboolean
examine (HwCall *call, Look *look, const char *action, GError **error)
{
  g_autoptr (HwJson) valid = NULL;
  const HwJson *generation;

  if (!look_for_call (look, call, error))
    return FALSE;
  generation = hw_json_get (look->record, "generation");
  if (hw_json_as_integer (generation, 0)
      != hw_call_get_integer (call, "expected_configuration_generation")) {
    hw_fail_field (error, CODE_GENERATION, "expected_configuration_generation", SEE_STATUS,
                   "the sync's configuration_generation is %s", hw_json_as_digits (generation));
    hw_error_set_detail (error, "configuration_generation", hw_json_copy (generation));
    return FALSE;
  }
  valid = list_valid_actions (look);
  if (hw_json_contains (valid, action))
    return TRUE;
  hw_fail (error, "SYNC_ACTION_INVALID_FOR_STAGE", "Choose one of the status's valid_actions.",
           "%s does not apply to this sync, whose state is %s", action, look->state);
  hw_error_set_detail (error, "valid_actions", g_steal_pointer (&valid));
  return FALSE;
}

gboolean
check_control (HwCall *call, GError **error)
{
  g_autofree char *action = dup_action (call);
  g_auto (Look) look = { 0 };

  if (!examine (call, &look, action, error))
    return FALSE;
  if (strcmp (action, "resnapshot") == 0 && !hw_call_get_boolean (call, "confirm_data_reset"))
    return hw_fail_field (error, "SYNC_CONFIRMATIONS_INCOMPLETE", "confirm_data_reset",
                          "Set it to true once the user agrees.",
                          "a resnapshot empties the project's tables before it fills them again");
  return propose_action (call, &look, action, error);
}

gboolean
change_course (HwCall *call, Look *look, HwJson *changes, const char *unchanged, GError **error)
{
  g_autoptr (HwJson) operation = NULL;
  g_autoptr (GError) ignored = NULL;

  hw_json_set_integer (changes, "generation", hw_json_get_integer (look->record, "generation") + 1);
  if (!record_save (look, changes, unchanged, error))
    return FALSE;
  /* Whoever pauses must be able to count on it. If either of these fails, the watch makes up for
   * it. */
  if (hw_json_has_string (look->record, "desired_state", "paused") && !is_restored (look))
    switch_replica (look, FALSE, &ignored);
  operation = start_reconciling (look->plugin, look->project, NULL);
  hw_json_set_copy (hw_call_get_result (call), "operation_id", hw_json_get (operation, "id"));
  return get_synchronization_status (call, error);
}

gboolean
control_synchronization (HwCall *call, GError **error)
{
  g_autofree char *action = dup_action (call);
  g_auto (Look) look = { 0 };
  g_autoptr (HwJson) changes = hw_json_new_object ();

  if (!examine (call, &look, action, error))
    return FALSE;
  hw_json_set_string (changes, "desired_state",
                      strcmp (action, "pause") == 0 ? "paused" : "running");
  if (strcmp (action, "pause") == 0 || strcmp (action, "resume") == 0)
    return change_course (call, &look, changes, "generation", error);
  hw_json_set (changes, "failure", hw_json_new_null ());
  if (strcmp (action, "resnapshot") == 0) {
    /* Only a person may take the source over, so the reconciler never does. */
    if (is_restored (&look) && !tear_down (&look, error))
      return FALSE;
    hw_json_set_object (changes, "progress");
    hw_json_set_integer (changes, "wanted", hw_json_get_integer (look.record, "wanted") + 1);
    return change_course (call, &look, changes, "generation", error);
  }
  hw_json_carry (hw_json_set_object (changes, "progress"), look.progress, "goal stand");
  hw_json_set (changes, "chores", accept_drops (&look));
  return change_course (call, &look, changes, "generation chores", error);
}
