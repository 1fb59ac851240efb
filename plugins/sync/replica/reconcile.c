/* The one operation of a sync. It takes steps until none is left, and stays until the project has
 * caught up, so that there is something to wait for. */
#include "replica.h"

#define KIND "reconcile"
#define MAX_TRIES 3
#define OUTAGE_PATIENCE (30 * G_TIME_SPAN_SECOND)
#define CATCH_UP_PATIENCE (60 * G_TIME_SPAN_SECOND)
#define FIRST_PAUSE_MILLISECONDS 20
#define LONGEST_PAUSE_MILLISECONDS 1000
/* While it copies, the source is looked at only once in that many polls of the project. */
#define POLLS 40
#define POLL_MILLISECONDS 40

typedef struct {
  HwOperation *operation;
  guint tries, pause_milliseconds;
  const char *state;
  gint64 state_since;
} Run;

static const char *const step_names[] = {
  [STEP_DISABLE] = "pausing",         [STEP_SNAPSHOT] = "preparing", [STEP_CARRY] = "altering",
  [STEP_CHORE] = "following_columns", [STEP_ENABLE] = "starting",    [STEP_VERIFY] = "comparing",
};

gboolean
switch_replica (const Look *look, gboolean enabled, GError **error)
{
  g_autoptr (HwConnection) admin = look_administer (look, error);

  return admin != NULL && switch_subscription (admin, look->name, enabled, error);
}

static gboolean
take_step (Look *look, HwOperation *operation, GError **error)
{
  hw_operation_set_stage (operation, step_names[look->step]);
  switch (look->step) {
  case STEP_SNAPSHOT:
    return begin_snapshot (look, operation, error);
  case STEP_CARRY:
    return carry_changes (look, operation, error);
  case STEP_CHORE:
    return do_chore (look, operation, error);
  case STEP_VERIFY:
    return verify_table (look, operation, error);
  default:
    return switch_replica (look, look->step == STEP_ENABLE, error);
  }
}

/* A step that fails because a server has gone is not held against it: the next look sees that. */
static gboolean
try_step (Run *run, Look *look, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (HwJson) failure = NULL;

  run->pause_milliseconds = FIRST_PAUSE_MILLISECONDS;
  if (take_step (look, run->operation, &cause) || hw_error_is (cause, CODE_GENERATION)) {
    run->tries = 0;
    return TRUE;
  }
  if (++run->tries < MAX_TRIES || g_cancellable_is_cancelled (look->cancellable))
    return rest (LONGEST_PAUSE_MILLISECONDS, look->cancellable, error);
  if (!g_str_has_prefix (hw_error_get_code (cause), "SYNC_")) {
    hw_error_set_code (&cause, CODE_APPLY_FAILED);
    hw_error_set_hint (&cause, "Mend the cause, then call retry_synchronization.");
  }
  failure = describe_failure (step_names[look->step], cause);
  /* No stream will ever read from it. */
  if (look->step == STEP_SNAPSHOT)
    release_slots (look, NULL);
  if (record_failure (look, failure, NULL) && run->tries == MAX_TRIES)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static void
report_copy (HwOperation *operation, const Look *look)
{
  hw_operation_set_progress (
      operation, is_snapshot_due (look) ? 0 : hw_json_get_integer (look->subscription, "ready"),
      hw_json_length (hw_json_get (look->record, "mirror")));
}

static gboolean
await_copy (const Look *look, GError **error)
{
  g_autoptr (HwConnection) connection = hw_project_connect (look->project, look->cancellable, NULL);

  for (guint poll = 0; poll < POLLS; poll++) {
    g_autoptr (HwResult) left = NULL;

    if (!rest (POLL_MILLISECONDS, look->cancellable, error))
      return FALSE;
    if (connection != NULL)
      left = hw_connection_query (
          connection, "SELECT FROM pg_catalog.pg_subscription_rel WHERE srsubstate <> 'r' LIMIT 1",
          HW_NO_PARAMETERS, NULL);
    if (left != NULL && hw_result_count_rows (left) == 0)
      break;
  }
  return TRUE;
}

/* Whoever changed it meanwhile was told that this operation would see to it. */
static gboolean
is_current (const Look *look)
{
  g_autoptr (HwJson) record = record_load (look->plugin, look->project_id, NULL);

  return hw_json_equal (hw_json_get (record, "generation"),
                        hw_json_get (look->record, "generation"));
}

static gboolean
is_settled (const Run *run, const Look *look)
{
  gint64 waited = g_get_monotonic_time () - run->state_since;

  if (strcmp (look->state, "failed") == 0)
    return !is_outage (look) || waited > OUTAGE_PATIENCE;
  if (strcmp (look->state, "catching_up") == 0)
    return waited > CATCH_UP_PATIENCE;
  return look->copied || look->pause_reason != NULL;
}

static gboolean
conclude (HwOperation *operation, const Look *look, GError **error)
{
  hw_json_set_string (hw_operation_get_result (operation), "state", look->state);
  if (strcmp (look->state, "failed") != 0)
    return TRUE;
  hw_fail (error, hw_json_get_string (look->failure, "code"),
           hw_json_get_string (look->failure, "hint"), "%s",
           hw_json_get_string (look->failure, "message"));
  hw_error_set_retryable (error, FALSE);
  return FALSE;
}

static gboolean
wait_a_while (Run *run, const Look *look, GError **error)
{
  if (!look->copied && look->failure == NULL)
    return await_copy (look, error);
  run->pause_milliseconds = MIN (run->pause_milliseconds * 3 / 2, LONGEST_PAUSE_MILLISECONDS);
  return rest (run->pause_milliseconds, look->cancellable, error);
}

static gboolean
reconcile (HwOperation *operation, GError **error)
{
  Run run = { .operation = operation, .pause_milliseconds = FIRST_PAUSE_MILLISECONDS };

  for (gboolean going = TRUE; going;) {
    g_auto (Look) look = { 0 };

    if (!look_take (&look, hw_operation_get_plugin (operation),
                    hw_project_get_id (hw_operation_get_project (operation)),
                    hw_operation_get_cancellable (operation), error))
      return FALSE;
    if (g_strcmp0 (look.state, run.state) != 0)
      run.state = look.state, run.state_since = g_get_monotonic_time ();
    if (is_outage (&look))
      run.tries = 0;
    report_copy (operation, &look);
    if (look.step != STEP_NONE) {
      going = try_step (&run, &look, error);
      continue;
    }
    hw_operation_set_stage (operation, look.state);
    if (is_settled (&run, &look) && is_current (&look))
      return conclude (operation, &look, error);
    going = wait_a_while (&run, &look, error);
  }
  return FALSE;
}

HwJson *
start_reconciling (HwPlugin *plugin, const HwProject *project, GError **error)
{
  g_autoptr (GError) failure = NULL;
  HwJson *operation =
      hw_plugin_start_operation (plugin, project, KIND, "replica", NULL, NULL, NULL, &failure);

  if (hw_error_is (failure, HW_CODE_OPERATION_CONFLICT))
    return hw_host_get_operation (
        hw_plugin_get_host (plugin), project, FAMILY,
        hw_json_get_string (hw_error_get_details (failure), "operation_id"), NULL, error);
  if (operation == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return operation;
}

void
add_reconciler (HwPlugin *plugin)
{
  /* It is what stops the stream when the project is full. */
  hw_plugin_add_operation_kind (
      plugin, FAMILY, KIND, HW_OPERATION_EXCLUSIVE | HW_OPERATION_SHRINKS | HW_OPERATION_VALUE_FREE,
      0, reconcile, NULL);
}
