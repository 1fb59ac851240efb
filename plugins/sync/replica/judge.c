/* From what a look saw to the sync's state and its next step. */
#include "replica.h"

HwJson *
describe_failure (const char *stage, const GError *cause)
{
  HwJson *failure = hw_error_to_json (cause);

  hw_json_set_string (failure, "stage", stage);
  return failure;
}

gboolean
has_failure_code (const Look *look, const char *code)
{
  return hw_json_has_string (look->failure, "code", code);
}

gboolean
is_outage (const Look *look)
{
  const char *stage = hw_json_get_string (look->failure, "stage");

  return g_strcmp0 (stage, STAGE_SOURCE) == 0 || g_strcmp0 (stage, STAGE_TARGET) == 0;
}

static void
find_changes (Look *look)
{
  g_autoptr (HwJson) seen = is_snapshot_due (look)
                                ? NULL
                                : list_changes (hw_json_get (look->record, "mirror"), look->tables);

  look->changes = hw_json_new_array ();
  for (guint i = 0; i < hw_json_length (seen); i++) {
    HwJson *change = hw_json_append (look->changes, hw_json_copy (hw_json_at (seen, i)));

    if (is_drop_accepted (look, change))
      hw_json_set_string (change, "recovery", "automatic");
  }
}

static gboolean
is_whole (const Look *look)
{
  const HwJson *tables = hw_json_get (look->subscription, "tables");

  if (hw_json_get_integer (look->record, "copied") == hw_json_get_integer (look->record, "wanted"))
    return TRUE;
  return !is_snapshot_due (look) && tables != NULL
         && hw_json_get_integer (look->subscription, "ready") == hw_json_length (tables);
}

/* A subscription passes over a table that has only taken the name of one that it fed. */
static gboolean
check_subscription (const Look *look, GError **error)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");

  if (hw_json_length (look->subscription) == 0)
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN, "the subscription %s is gone", look->name);
  for (guint i = 0; i < hw_json_length (mirror); i++)
    if (find_table (hw_json_get (look->subscription, "tables"), hw_json_at (mirror, i)) == NULL)
      return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                      "the copy of %s.%s was dropped or renamed in the project",
                      NAME_OF (hw_json_at (mirror, i)));
  return TRUE;
}

static gboolean
check_slot (const Look *look, GError **error)
{
  if (!hw_json_get_boolean (look->slot, "sound"))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source's slot %s is gone or has lost WAL, so changes were missed",
                    look->name);
  if (hw_json_get (look->record, "made") != NULL && has_foreign_publication (look))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source's publication %s is not the one that this sync made", look->name);
  if (was_source_rewound (look))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the source has gone back to before changes that the project already has");
  return TRUE;
}

static gboolean
check_stream (const Look *look, GError **error)
{
  if (is_restored (look))
    return hw_fail (error, CODE_RESNAPSHOT, COPY_AGAIN,
                    "the subscription %s has no slot of its own, as after a restore from a backup",
                    look->name);
  if (is_snapshot_due (look))
    return TRUE;
  if (look->slot != NULL && !check_slot (look, error))
    return FALSE;
  return look->subscription == NULL || check_subscription (look, error);
}

static gboolean
check_schema (const Look *look, GError **error)
{
  const HwJson *grave = find_change (look->changes, NULL, "resnapshot"),
               *change = grave ?: find_change (look->changes, NULL, "retry");
  const char *column = hw_json_get_string (change, "column"),
             *fix = hw_json_get_string (change, "fix");

  if (change == NULL)
    return TRUE;
  hw_fail (error, CODE_DRIFT, "Call retry_synchronization to drop the column from the project too.",
           "the source has changed in a way that the stream does not carry: %s, at %s.%s%s%s",
           hw_json_get_string (change, "change"), NAME_OF (change), column != NULL ? "." : "",
           column ?: "");
  if (grave != NULL)
    hw_error_set_hint (error,
                       "%s%sCall resnapshot_synchronization to copy the tables as they are now.",
                       fix ?: "", fix != NULL ? " " : "");
  return FALSE;
}

/* PostgreSQL's words can quote a value, and they may be older than the mask. */
static HwJson *
recall_failure (const Look *look)
{
  const HwJson *stored = hw_json_get (look->record, "failure");
  const HwJson *table = hw_json_get (hw_json_get (stored, "details"), "table_name");
  HwJson *failure = hw_json_copy (stored);

  if (!hw_project_has_masks (look->project)
      || !hw_json_has_string (stored, "code", CODE_APPLY_FAILED))
    return failure;
  hw_json_set_string (failure, "message",
                      "the sync has stopped on an error of PostgreSQL's, which is withheld since "
                      "it may quote a masked value; the server's log has it");
  hw_json_set_copy (hw_json_set_object (failure, "details"), "table_name", table);
  return failure;
}

static HwJson *
find_failure (const Look *look)
{
  g_autoptr (GError) cause = NULL;

  if (hw_json_length (hw_json_get (look->record, "failure")) > 0 && !is_restored (look))
    return recall_failure (look);
  if (!check_stream (look, &cause))
    return describe_failure ("replication", cause);
  if (look->source_failure != NULL)
    return describe_failure (STAGE_SOURCE, look->source_failure);
  if (look->target_failure != NULL)
    return describe_failure (STAGE_TARGET, look->target_failure);
  if (!check_schema (look, &cause))
    return describe_failure ("schema", cause);
  if (!check_workers (look, &cause))
    return describe_failure (look->copied ? "apply" : "snapshot", cause);
  if (!check_protected (look, &cause))
    return describe_failure ("row_security", cause);
  return NULL;
}

static const char *
name_state (const Look *look, gboolean stopped)
{
  if (look->pause_reason != NULL && !stopped)
    return "paused";
  if (look->failure != NULL)
    return "failed";
  if (!look->copied && hw_json_get_integer (look->record, "copied") > 0)
    return "resyncing";
  if (!look->copied)
    return is_snapshot_due (look) ? "initializing" : "snapshotting";
  return hw_json_get (look->progress, "goal") != NULL || hw_json_length (look->changes) > 0
                 || hw_json_length (hw_json_get (look->record, "chores")) > 0
             ? "catching_up"
             : "streaming";
}

/* Under drift the stream goes on as far as it can, since one that stands makes the source keep WAL.
 */
static Step
choose_step (const Look *look, gboolean stopped)
{
  gboolean enabled = hw_json_get_boolean (look->subscription, "enabled");

  if (look->subscription == NULL || is_restored (look))
    return STEP_NONE;
  if (stopped || look->pause_reason != NULL)
    return enabled ? STEP_DISABLE : STEP_NONE;
  if (is_snapshot_due (look))
    return look->tables != NULL ? STEP_SNAPSHOT : STEP_NONE;
  if (find_carriable (look) != NULL)
    return STEP_CARRY;
  if (find_due_chore (look) != NULL)
    return STEP_CHORE;
  if (!enabled)
    return STEP_ENABLE;
  return find_unchecked (look) != NULL ? STEP_VERIFY : STEP_NONE;
}

void
judge (Look *look)
{
  gboolean stopped;

  look->progress = hw_json_new_object ();
  look->copied = is_whole (look);
  look->withheld = list_withheld (look);
  find_changes (look);
  weigh_progress (look);
  look->failure = find_failure (look);
  stopped = hw_json_length (hw_json_get (look->record, "failure")) > 0
            || has_failure_code (look, CODE_RESNAPSHOT)
            || (!look->copied && has_failure_code (look, CODE_APPLY_FAILED));
  if (hw_json_has_string (look->record, "desired_state", "paused"))
    look->pause_reason = "requested";
  else if (has_project_status (look, "read_only"))
    look->pause_reason = "storage_limit";
  look->state = name_state (look, stopped);
  look->step = choose_step (look, stopped);
  hw_json_set_string (look->progress, "state", look->state);
}
