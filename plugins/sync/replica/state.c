/* From what an observation has found to the sync's state and its next step. */
#include "replica.h"

gboolean
is_snapshot_due (const Replica *replica)
{
  return replica->record->begun < replica->record->wanted;
}

gboolean
has_failure (const Replica *replica, FailureKind kind)
{
  return replica->failure != NULL && replica->failure->kind == kind;
}

gboolean
is_outage (const Replica *replica)
{
  if (replica->failure == NULL)
    return FALSE;
  return replica->failure->stage == STAGE_SOURCE || replica->failure->stage == STAGE_TARGET;
}

static GPtrArray *
find_changes (const Replica *replica)
{
  /* A snapshot takes the tables as they are. */
  const HwJson *mirror = is_snapshot_due (replica) ? NULL : replica->record->mirror;
  GPtrArray *changes = list_changes (mirror, replica->tables);

  for (guint i = 0; i < changes->len; i++) {
    Change *change = changes->pdata[i];

    if (is_drop_accepted (replica, change))
      change->recovery = RECOVERY_AUTOMATIC;
  }
  return changes;
}

static gboolean
is_copied (const Replica *replica)
{
  const Subscription *subscription = &replica->subscription;

  if (replica->record->copied == replica->record->wanted)
    return TRUE;
  if (is_snapshot_due (replica) || subscription->tables == NULL)
    return FALSE;
  return subscription->ready == hw_json_length (subscription->tables);
}

/* A subscription passes over a table that has only taken the name of one that it fed. */
static gboolean
check_subscription (const Replica *replica, GError **error)
{
  const HwJson *mirror = replica->record->mirror;

  if (!replica->subscription.exists)
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN, "the subscription %s is gone",
                    replica->name);
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (find_table (replica->subscription.tables, hw_json_at (mirror, i)) == NULL)
      return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                      "the copy of %s.%s was dropped or renamed in the project",
                      NAME_OF (hw_json_at (mirror, i)));
  return TRUE;
}

static gboolean
check_slot (const Replica *replica, GError **error)
{
  if (!replica->slot.sound)
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source's slot %s is gone or has lost WAL, so changes were missed",
                    replica->name);
  if (replica->record->made != NULL && has_foreign_publication (replica))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source's publication %s is not the one that this sync made",
                    replica->name);
  if (was_source_rewound (replica))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source has gone back to before changes that the project already has");
  return TRUE;
}

static gboolean
check_stream (const Replica *replica, GError **error)
{
  if (is_restored (replica))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the subscription %s has no slot of its own, as after a restore from a backup",
                    replica->name);
  if (is_snapshot_due (replica))
    return TRUE;
  if (replica->slot.answered && !check_slot (replica, error))
    return FALSE;
  if (!replica->subscription.answered)
    return TRUE;
  return check_subscription (replica, error);
}

static gboolean
check_schema (const Replica *replica, GError **error)
{
  const Change *change = find_change (replica->changes, NULL, RECOVERY_RESNAPSHOT)
                             ?: find_change (replica->changes, NULL, RECOVERY_RETRY);

  if (change == NULL)
    return TRUE;
  hw_fail (error, CODE_DRIFT, "Call retry_synchronization to drop the column from the project too.",
           "the source has changed in a way that the stream does not carry: %s, at %s.%s%s%s",
           get_change_name (change->kind), NAME_OF (change->table),
           change->column != NULL ? "." : "", change->column ?: "");
  if (change->recovery == RECOVERY_RESNAPSHOT)
    hw_error_set_hint (error,
                       "%s%sCall resnapshot_synchronization to copy the tables as they are now.",
                       change->fix ?: "", change->fix != NULL ? " " : "");
  return FALSE;
}

/* PostgreSQL's words can quote a value, and they may be older than the mask. */
static Failure *
recall_failure (const Replica *replica)
{
  const Failure *stored = replica->record->failure;
  Failure *failure = failure_copy (stored);

  if (!hw_project_has_masks (replica->project) || stored->kind != FAILURE_APPLY)
    return failure;
  g_free (failure->message);
  failure->message =
      g_strdup ("the sync has stopped on an error of PostgreSQL's, which is withheld "
                "since it may quote a masked value; the server's log has it");
  hw_json_free (failure->details);
  failure->details = hw_json_new_object ();
  hw_json_carry (failure->details, stored->details, "table_name");
  return failure;
}

static Failure *
find_failure (const Replica *replica)
{
  g_autoptr (GError) cause = NULL;

  if (replica->record->failure != NULL && !is_restored (replica))
    return recall_failure (replica);
  if (!check_stream (replica, &cause))
    return failure_new (STAGE_REPLICATION, cause);
  if (replica->source_failure != NULL)
    return failure_new (STAGE_SOURCE, replica->source_failure);
  if (replica->target_failure != NULL)
    return failure_new (STAGE_TARGET, replica->target_failure);
  if (!check_schema (replica, &cause))
    return failure_new (STAGE_SCHEMA, cause);
  if (!check_workers (replica, &cause))
    return failure_new (replica->copied ? STAGE_APPLY : STAGE_SNAPSHOT, cause);
  if (!check_row_security (replica, &cause))
    return failure_new (STAGE_ROW_SECURITY, cause);
  return NULL;
}

/* Whether the stream must stay off until somebody acts. */
static gboolean
is_stopped (const Replica *replica)
{
  return replica->record->failure != NULL || has_failure (replica, FAILURE_NEEDS_SNAPSHOT)
         || (!replica->copied && has_failure (replica, FAILURE_APPLY));
}

static PauseReason
find_pause_reason (const Replica *replica)
{
  if (replica->record->desired_state == DESIRED_PAUSED)
    return PAUSE_REQUESTED;
  if (has_project_state (replica, HW_PROJECT_READ_ONLY))
    return PAUSE_STORAGE_LIMIT;
  return PAUSE_NONE;
}

static SyncState
choose_state (const Replica *replica)
{
  if (replica->pause_reason != PAUSE_NONE && !is_stopped (replica))
    return STATE_PAUSED;
  if (replica->failure != NULL)
    return STATE_FAILED;
  if (!replica->copied && replica->record->copied > 0)
    return STATE_RESYNCING;
  if (!replica->copied)
    return is_snapshot_due (replica) ? STATE_INITIALIZING : STATE_SNAPSHOTTING;
  if (replica->progress.has_goal || replica->changes->len > 0 || replica->record->deferred->len > 0)
    return STATE_CATCHING_UP;
  return STATE_STREAMING;
}

/* Under drift the stream goes on as far as it can, since one that stands makes the source keep WAL.
 */
static Step
choose_step (const Replica *replica)
{
  if (!replica->subscription.answered || is_restored (replica))
    return STEP_NONE;
  if (is_stopped (replica) || replica->pause_reason != PAUSE_NONE)
    return replica->subscription.enabled ? STEP_DISABLE : STEP_NONE;
  if (is_snapshot_due (replica))
    return replica->tables != NULL ? STEP_SNAPSHOT : STEP_NONE;
  if (find_alterable_table (replica) != NULL)
    return STEP_ALTER;
  if (find_due_deferred (replica) != NULL)
    return STEP_DEFERRED;
  if (!replica->subscription.enabled)
    return STEP_ENABLE;
  return find_unchecked (replica) != NULL ? STEP_VERIFY : STEP_NONE;
}

/* Each line needs what those before it have set. */
void
derive_state (Replica *replica)
{
  replica->copied = is_copied (replica);
  replica->withheld = list_withheld (replica);
  replica->changes = find_changes (replica);
  replica->progress = measure_progress (replica);
  replica->failure = find_failure (replica);
  replica->pause_reason = find_pause_reason (replica);
  replica->state = choose_state (replica);
  replica->step = choose_step (replica);
  replica->progress.state = replica->state;
}
