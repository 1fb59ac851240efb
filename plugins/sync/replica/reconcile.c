/* The one operation of a sync. It takes steps until none is left, and stays until the project has
 * caught up, so that there is something to wait for. */
#include "replica.h"

#define KIND "reconcile"
#define MAX_TRIES 3
#define OUTAGE_PATIENCE (30 * G_TIME_SPAN_SECOND)
#define CATCH_UP_PATIENCE (60 * G_TIME_SPAN_SECOND)
#define FIRST_PAUSE_MILLISECONDS 20
#define LONGEST_PAUSE_MILLISECONDS 1000
/* While it copies, the source is observed only once in that many polls of the project. */
#define POLLS 40
#define POLL_MILLISECONDS 40

typedef struct {
  HwOperation *operation;
  guint tries, pause_milliseconds;
  SyncState state;
  gint64 state_since;
} Run;

static const Stage step_stages[] = {
  [STEP_DISABLE] = STAGE_PAUSING, [STEP_SNAPSHOT] = STAGE_PREPARING,
  [STEP_ALTER] = STAGE_ALTERING,  [STEP_DEFERRED] = STAGE_FOLLOWING_COLUMNS,
  [STEP_ENABLE] = STAGE_STARTING, [STEP_VERIFY] = STAGE_COMPARING,
};

gboolean
switch_replica (const Replica *replica, gboolean enabled, GError **error)
{
  g_autoptr (HwConnection) admin = replica_administer (replica, error);

  if (admin == NULL)
    return FALSE;
  return switch_subscription (admin, replica->name, enabled, error);
}

static gboolean
take_step (Replica *replica, HwOperation *operation, GError **error)
{
  hw_operation_set_stage (operation, get_stage_name (step_stages[replica->step]));
  switch (replica->step) {
  case STEP_SNAPSHOT:
    return begin_snapshot (replica, operation, error);
  case STEP_ALTER:
    return alter_table (replica, operation, error);
  case STEP_DEFERRED:
    return run_deferred (replica, operation, error);
  case STEP_VERIFY:
    return verify_table (replica, operation, error);
  default:
    return switch_replica (replica, replica->step == STEP_ENABLE, error);
  }
}

/* No stream will ever read from the slot of a snapshot that has failed. */
static void
release_unused_slots (const Replica *replica)
{
  g_autoptr (GError) failure = NULL;

  if (!release_slots (replica, &failure))
    g_message ("sync of %s: the slot of its failed snapshot cannot be released: %s",
               replica->project_id, failure->message);
}

/* Stops the sync for @cause, and returns whether that was stored. */
static gboolean
give_up_step (Replica *replica, const GError *cause)
{
  g_autoptr (GError) failure = NULL;

  if (replica->step == STEP_SNAPSHOT)
    release_unused_slots (replica);
  if (save_failure (replica, step_stages[replica->step], cause, &failure))
    return TRUE;
  if (!hw_error_is (failure, CODE_GENERATION))
    g_message ("sync of %s: its failure cannot be stored: %s", replica->project_id,
               failure->message);
  return FALSE;
}

/* A step that fails because a server has gone is not held against it: the next observation finds
 * that out. */
static gboolean
try_step (Run *run, Replica *replica, GError **error)
{
  g_autoptr (GError) cause = NULL;

  run->pause_milliseconds = FIRST_PAUSE_MILLISECONDS;
  if (take_step (replica, run->operation, &cause) || hw_error_is (cause, CODE_GENERATION)) {
    run->tries = 0;
    return TRUE;
  }
  run->tries++;
  if (run->tries < MAX_TRIES || g_cancellable_is_cancelled (replica->cancellable))
    return sleep_unless_cancelled (LONGEST_PAUSE_MILLISECONDS, replica->cancellable, error);
  if (!g_str_has_prefix (hw_error_get_code (cause), "SYNC_")) {
    hw_error_set_code (&cause, CODE_APPLY_FAILED);
    hw_error_set_hint (&cause, "Mend the cause, then call retry_synchronization.");
  }
  if (give_up_step (replica, cause) && run->tries == MAX_TRIES)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static void
report_copy (HwOperation *operation, const Replica *replica)
{
  gint64 ready = is_snapshot_due (replica) ? 0 : replica->subscription.ready;

  hw_operation_set_progress (operation, ready, hw_json_length (replica->record->mirror));
}

/* It only ends a pause early. If the project does not answer, the next observation says why. */
static gboolean
await_copy (const Replica *replica, GError **error)
{
  g_autoptr (HwConnection) connection =
      hw_project_connect (replica->project, replica->cancellable, NULL);

  for (guint poll = 0; poll < POLLS; poll++) {
    g_autoptr (HwResult) left = NULL;

    if (!sleep_unless_cancelled (POLL_MILLISECONDS, replica->cancellable, error))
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

static gboolean
is_settled (const Run *run, const Replica *replica)
{
  gint64 waited = g_get_monotonic_time () - run->state_since;

  if (replica->state == STATE_FAILED)
    return !is_outage (replica) || waited > OUTAGE_PATIENCE;
  if (replica->state == STATE_CATCHING_UP)
    return waited > CATCH_UP_PATIENCE;
  return replica->copied || replica->pause_reason != PAUSE_NONE;
}

static gboolean
conclude (HwOperation *operation, const Replica *replica, GError **error)
{
  hw_json_set_string (hw_operation_get_result (operation), "state",
                      get_state_name (replica->state));
  if (replica->state != STATE_FAILED)
    return TRUE;
  hw_fail (error, replica->failure->code, replica->failure->hint, "%s", replica->failure->message);
  hw_error_set_retryable (error, FALSE);
  return FALSE;
}

static gboolean
wait_a_while (Run *run, const Replica *replica, GError **error)
{
  if (!replica->copied && replica->failure == NULL)
    return await_copy (replica, error);
  run->pause_milliseconds = MIN (run->pause_milliseconds * 3 / 2, LONGEST_PAUSE_MILLISECONDS);
  return sleep_unless_cancelled (run->pause_milliseconds, replica->cancellable, error);
}

static gboolean
reconcile (HwOperation *operation, GError **error)
{
  Run run = { .operation = operation, .pause_milliseconds = FIRST_PAUSE_MILLISECONDS };

  for (gboolean going = TRUE; going;) {
    g_auto (Replica) replica = { 0 };

    if (!replica_observe (&replica, hw_operation_get_plugin (operation),
                          hw_project_get_id (hw_operation_get_project (operation)),
                          hw_operation_get_cancellable (operation), error))
      return FALSE;
    if (replica.state != run.state) {
      run.state = replica.state;
      run.state_since = g_get_monotonic_time ();
    }
    if (is_outage (&replica))
      run.tries = 0;
    report_copy (operation, &replica);
    if (replica.step != STEP_NONE) {
      going = try_step (&run, &replica, error);
      continue;
    }
    hw_operation_set_stage (operation, get_state_name (replica.state));
    if (is_settled (&run, &replica))
      return conclude (operation, &replica, error);
    going = wait_a_while (&run, &replica, error);
  }
  return FALSE;
}

HwJson *
start_reconciling (HwPlugin *plugin, const HwProject *project, HwOperationFlags flags,
                   GError **error)
{
  return hw_plugin_start_operation_with_flags (plugin, project, KIND, flags, "replica", NULL, NULL,
                                               NULL, error);
}

void
add_reconciler (HwPlugin *plugin)
{
  /* It is what stops the stream when the project is full. */
  hw_plugin_add_operation_kind (
      plugin, FAMILY, KIND, HW_OPERATION_EXCLUSIVE | HW_OPERATION_SHRINKS | HW_OPERATION_VALUE_FREE,
      0, reconcile, NULL);
}
