/* Between a Record and its stored form. The store compares what is written here with what it holds
 * (see save.sql), so `mirror`, `chores`, `withheld` and `made` must come back just as they were
 * read.
 */
#include "record.h"

static const char *const state_names[] = {
  [STATE_UNKNOWN] = NULL,
  [STATE_INITIALIZING] = "initializing",
  [STATE_SNAPSHOTTING] = "snapshotting",
  [STATE_RESYNCING] = "resyncing",
  [STATE_CATCHING_UP] = "catching_up",
  [STATE_STREAMING] = "streaming",
  [STATE_PAUSED] = "paused",
  [STATE_FAILED] = "failed",
};

static const char *const desired_state_names[] = {
  [DESIRED_RUNNING] = "running",
  [DESIRED_PAUSED] = "paused",
};

static const char *const stage_names[] = {
  [STAGE_SOURCE] = "source",
  [STAGE_TARGET] = "target",
  [STAGE_REPLICATION] = "replication",
  [STAGE_SCHEMA] = "schema",
  [STAGE_SNAPSHOT] = "snapshot",
  [STAGE_APPLY] = "apply",
  [STAGE_ROW_SECURITY] = "row_security",
  [STAGE_RETENTION] = "retention",
  [STAGE_PAUSING] = "pausing",
  [STAGE_PREPARING] = "preparing",
  [STAGE_ALTERING] = "altering",
  [STAGE_FOLLOWING_COLUMNS] = "following_columns",
  [STAGE_STARTING] = "starting",
  [STAGE_COMPARING] = "comparing",
};

static const char *const failure_codes[] = {
  [FAILURE_OTHER] = NULL,
  [FAILURE_APPLY] = CODE_APPLY_FAILED,
  [FAILURE_DRIFT] = CODE_DRIFT,
  [FAILURE_NEEDS_SNAPSHOT] = CODE_RESNAPSHOT,
  [FAILURE_ROW_SECURITY] = CODE_ROW_SECURITY,
};

static const char *const deferred_kind_names[] = {
  [DEFERRED_FILL] = "fill",
  [DEFERRED_DROP] = "drop",
};

const char *
get_state_name (SyncState state)
{
  return state_names[state];
}

const char *
get_desired_state_name (DesiredState state)
{
  return desired_state_names[state];
}

const char *
get_stage_name (Stage stage)
{
  return stage_names[stage];
}

static guint
find_name (const char *name, const char *const *names, guint count, guint fallback)
{
  for (guint i = 0; i < count; i++)
    if (g_strcmp0 (name, names[i]) == 0)
      return i;
  return fallback;
}

#define READ_ENUM(object, key, names, fallback)                                                    \
  find_name (hw_json_get_string (object, key), names, G_N_ELEMENTS (names), fallback)

static void
read_string (char **member, const HwJson *object, const char *key)
{
  g_free (*member);
  *member = g_strdup (hw_json_get_string (object, key));
}

static void
read_json (HwJson **member, const HwJson *object, const char *key)
{
  const HwJson *value = hw_json_get (object, key);

  hw_json_free (*member);
  *member = hw_json_kind (value) != HW_JSON_NULL ? hw_json_copy (value) : NULL;
}

/* Failures */

static Failure *
failure_from_json (const HwJson *stored)
{
  Failure *failure;

  if (hw_json_length (stored) == 0)
    return NULL;
  failure = g_new0 (Failure, 1);
  failure->stage = READ_ENUM (stored, "stage", stage_names, STAGE_APPLY);
  failure->kind = READ_ENUM (stored, "code", failure_codes, FAILURE_OTHER);
  read_string (&failure->code, stored, "code");
  read_string (&failure->message, stored, "message");
  read_string (&failure->hint, stored, "hint");
  read_string (&failure->variant, stored, "variant");
  read_json (&failure->details, stored, "details");
  failure->retryable = hw_json_get_boolean (stored, "retryable");
  return failure;
}

HwJson *
failure_to_json (const Failure *failure)
{
  HwJson *stored;

  if (failure == NULL)
    return hw_json_new_null ();
  stored = hw_json_new_object ();
  hw_json_set_string (stored, "code", failure->code);
  hw_json_set_string (stored, "message", failure->message);
  hw_json_set_boolean (stored, "retryable", failure->retryable);
  hw_json_set_string (stored, "variant", failure->variant);
  hw_json_set_copy (stored, "details", failure->details);
  hw_json_set_string (stored, "hint", failure->hint);
  hw_json_set_string (stored, "stage", stage_names[failure->stage]);
  return stored;
}

Failure *
failure_new (Stage stage, const GError *cause)
{
  g_autoptr (HwJson) described = hw_error_to_json (cause);

  hw_json_set_string (described, "stage", stage_names[stage]);
  return failure_from_json (described);
}

Failure *
failure_copy (const Failure *failure)
{
  g_autoptr (HwJson) stored = failure_to_json (failure);

  return failure_from_json (stored);
}

void
failure_free (Failure *failure)
{
  if (failure == NULL)
    return;
  g_free (failure->code);
  g_free (failure->message);
  g_free (failure->hint);
  g_free (failure->variant);
  hw_json_free (failure->details);
  g_free (failure);
}

/* Deferred work */

static void
free_deferred (gpointer data)
{
  Deferred *deferred = data;

  hw_json_free (deferred->table);
  g_free (deferred->column);
  g_free (deferred);
}

GPtrArray *
deferred_list_new (void)
{
  return g_ptr_array_new_with_free_func (free_deferred);
}

void
deferred_list_add (GPtrArray *list, DeferredKind kind, const HwJson *table, const char *column,
                   gint64 after)
{
  Deferred *deferred = g_new0 (Deferred, 1);

  deferred->kind = kind;
  deferred->table = dup_table_name (table);
  deferred->column = g_strdup (column);
  deferred->after = after;
  g_ptr_array_add (list, deferred);
}

GPtrArray *
deferred_list_copy (const GPtrArray *list, const Deferred *except)
{
  GPtrArray *copy = deferred_list_new ();

  for (guint i = 0; i < list->len; i++) {
    const Deferred *deferred = list->pdata[i];

    if (deferred != except)
      deferred_list_add (copy, deferred->kind, deferred->table, deferred->column, deferred->after);
  }
  return copy;
}

static GPtrArray *
deferred_list_from_json (const HwJson *stored)
{
  GPtrArray *list = deferred_list_new ();

  for (guint i = 0; i < hw_json_length (stored); i++) {
    const HwJson *item = hw_json_at (stored, i);

    deferred_list_add (list, READ_ENUM (item, "task", deferred_kind_names, DEFERRED_FILL), item,
                       hw_json_get_string (item, "column"), hw_json_get_integer (item, "after"));
  }
  return list;
}

static HwJson *
deferred_list_to_json (const GPtrArray *list)
{
  HwJson *stored = hw_json_new_array ();

  for (guint i = 0; i < list->len; i++) {
    const Deferred *deferred = list->pdata[i];
    HwJson *item = hw_json_append (stored, dup_table_name (deferred->table));

    hw_json_set_string (item, "column", deferred->column);
    hw_json_set_string (item, "task", deferred_kind_names[deferred->kind]);
    if (deferred->after != 0)
      hw_json_set_integer (item, "after", deferred->after);
  }
  return stored;
}

/* Ownership and acceptance */

static Ownership *
ownership_from_json (const HwJson *stored)
{
  Ownership *made;

  if (hw_json_kind (stored) != HW_JSON_OBJECT)
    return NULL;
  made = g_new0 (Ownership, 1);
  read_string (&made->name, stored, "name");
  read_string (&made->origin, stored, "origin");
  read_string (&made->publication, stored, "publication");
  return made;
}

static HwJson *
ownership_to_json (const Ownership *made)
{
  HwJson *stored;

  if (made == NULL)
    return hw_json_new_null ();
  stored = hw_json_new_object ();
  hw_json_set_string (stored, "name", made->name);
  hw_json_set_string (stored, "origin", made->origin);
  hw_json_set_string (stored, "publication", made->publication);
  return stored;
}

static void
ownership_free (Ownership *made)
{
  if (made == NULL)
    return;
  g_free (made->name);
  g_free (made->origin);
  g_free (made->publication);
  g_free (made);
}

static void
read_acceptance (Acceptance *accepted, const HwJson *stored)
{
  accepted->unlimited_wal = hw_json_get_boolean (stored, "unlimited_wal");
  read_json (&accepted->row_security, stored, "row_security");
}

static HwJson *
acceptance_to_json (const Acceptance *accepted)
{
  HwJson *stored = hw_json_new_object ();

  hw_json_set_boolean (stored, "unlimited_wal", accepted->unlimited_wal);
  hw_json_set_copy (stored, "row_security", accepted->row_security);
  return stored;
}

/* Progress */

static Progress
progress_from_json (const HwJson *stored)
{
  const HwJson *slot = hw_json_get (stored, "stand");

  return (Progress){
    .state = READ_ENUM (stored, "state", state_names, STATE_UNKNOWN),
    .has_goal = hw_json_get (stored, "goal") != NULL,
    .goal = hw_json_get_integer (stored, "goal"),
    .has_mark = hw_json_get (stored, "mark") != NULL,
    .mark = hw_json_get_integer (stored, "mark"),
    .errors = hw_json_get_integer (stored, "errors"),
    .error_streak = hw_json_get_integer (stored, "strikes"),
    .absent_since = hw_json_get_integer (stored, "absent_since"),
    .slot.is_known = slot != NULL,
    .slot.confirmed = hw_json_get_integer (slot, "confirmed"),
    .slot.decoded = hw_json_get_integer (slot, "decoded"),
    .slot.sender = hw_json_get_integer (slot, "sender"),
    .slot.errors = hw_json_get_integer (slot, "errors"),
    .slot.moving = hw_json_get_boolean (slot, "moving"),
  };
}

static HwJson *
slot_reading_to_json (const SlotReading *slot)
{
  HwJson *stored = hw_json_new_object ();

  hw_json_set_integer (stored, "confirmed", slot->confirmed);
  hw_json_set_integer (stored, "decoded", slot->decoded);
  hw_json_set_integer (stored, "sender", slot->sender);
  hw_json_set_integer (stored, "errors", slot->errors);
  hw_json_set_boolean (stored, "moving", slot->moving);
  return stored;
}

static HwJson *
progress_to_json (const Progress *progress)
{
  HwJson *stored = hw_json_new_object ();

  hw_json_set_string (stored, "state", state_names[progress->state]);
  if (progress->has_goal)
    hw_json_set_integer (stored, "goal", progress->goal);
  if (progress->has_mark)
    hw_json_set_integer (stored, "mark", progress->mark);
  if (progress->errors != 0)
    hw_json_set_integer (stored, "errors", progress->errors);
  if (progress->error_streak != 0)
    hw_json_set_integer (stored, "strikes", progress->error_streak);
  if (progress->absent_since != 0)
    hw_json_set_integer (stored, "absent_since", progress->absent_since);
  if (progress->slot.is_known)
    hw_json_set (stored, "stand", slot_reading_to_json (&progress->slot));
  return stored;
}

/* Records */

static void
read_fields (Record *record, const HwJson *row, Fields fields)
{
  if (fields & FIELD_SECRET)
    read_string (&record->secret, row, "secret");
  if (fields & FIELD_SOURCE)
    read_json (&record->source, row, "source");
  if (fields & FIELD_DESIRED_STATE)
    record->desired_state = READ_ENUM (row, "desired_state", desired_state_names, DESIRED_RUNNING);
  if (fields & FIELD_GENERATION)
    record->generation = hw_json_get_integer (row, "generation");
  if (fields & FIELD_WANTED)
    record->wanted = hw_json_get_integer (row, "wanted");
  if (fields & FIELD_BEGUN)
    record->begun = hw_json_get_integer (row, "begun");
  if (fields & FIELD_COPIED)
    record->copied = hw_json_get_integer (row, "copied");
  if (fields & FIELD_MIRROR)
    read_json (&record->mirror, row, "mirror");
  if (fields & FIELD_DEFERRED) {
    g_clear_pointer (&record->deferred, g_ptr_array_unref);
    record->deferred = deferred_list_from_json (hw_json_get (row, "chores"));
  }
  if (fields & FIELD_COPY_SLOTS)
    read_string (&record->copy_slots, row, "copy_slots");
  if (fields & FIELD_PROGRESS)
    record->progress = progress_from_json (hw_json_get (row, "progress"));
  if (fields & FIELD_FAILURE) {
    failure_free (record->failure);
    record->failure = failure_from_json (hw_json_get (row, "failure"));
  }
  if (fields & FIELD_ACCEPTED)
    read_acceptance (&record->accepted, hw_json_get (row, "accepted"));
  if (fields & FIELD_WITHHELD)
    read_json (&record->withheld, row, "withheld");
  if (fields & FIELD_MADE) {
    ownership_free (record->made);
    record->made = ownership_from_json (hw_json_get (row, "made"));
  }
  if (fields & FIELD_COPIES_KNOWN)
    record->copies_known = hw_json_get_boolean (row, "copies_known");
  if (fields & FIELD_RESTORED)
    record->restored = hw_json_get_boolean (row, "restored");
}

Record *
record_from_json (const HwJson *row)
{
  Record *record = g_new0 (Record, 1);

  read_string (&record->project_id, row, "project_id");
  record->watched = hw_json_get_boolean (row, "watched");
  read_fields (record, row, ALL_FIELDS);
  return record;
}

HwJson *
record_to_json (const Record *record, Fields fields)
{
  HwJson *row = hw_json_new_object ();

  if (fields & FIELD_SECRET)
    hw_json_set_nullable (row, "secret", record->secret);
  if (fields & FIELD_SOURCE)
    hw_json_set (row, "source", hw_json_copy (record->source));
  if (fields & FIELD_DESIRED_STATE)
    hw_json_set_string (row, "desired_state", desired_state_names[record->desired_state]);
  if (fields & FIELD_GENERATION)
    hw_json_set_integer (row, "generation", record->generation);
  if (fields & FIELD_WANTED)
    hw_json_set_integer (row, "wanted", record->wanted);
  if (fields & FIELD_BEGUN)
    hw_json_set_integer (row, "begun", record->begun);
  if (fields & FIELD_COPIED)
    hw_json_set_integer (row, "copied", record->copied);
  if (fields & FIELD_MIRROR)
    hw_json_set (row, "mirror", hw_json_copy (record->mirror));
  if (fields & FIELD_DEFERRED)
    hw_json_set (row, "chores", deferred_list_to_json (record->deferred));
  if (fields & FIELD_COPY_SLOTS)
    hw_json_set_nullable (row, "copy_slots", record->copy_slots);
  if (fields & FIELD_PROGRESS)
    hw_json_set (row, "progress", progress_to_json (&record->progress));
  if (fields & FIELD_FAILURE)
    hw_json_set (row, "failure", failure_to_json (record->failure));
  if (fields & FIELD_ACCEPTED)
    hw_json_set (row, "accepted", acceptance_to_json (&record->accepted));
  if (fields & FIELD_WITHHELD)
    hw_json_set (row, "withheld", hw_json_copy (record->withheld));
  if (fields & FIELD_MADE)
    hw_json_set (row, "made", ownership_to_json (record->made));
  if (fields & FIELD_COPIES_KNOWN)
    hw_json_set_boolean (row, "copies_known", record->copies_known);
  if (fields & FIELD_RESTORED)
    hw_json_set_boolean (row, "restored", record->restored);
  return row;
}

/* By way of the stored form, since @changes may borrow from the very members that it replaces. */
void
record_update (Record *record, const Record *changes, Fields fields)
{
  g_autoptr (HwJson) row = record_to_json (changes, fields);

  read_fields (record, row, fields);
}

void
record_free (Record *record)
{
  if (record == NULL)
    return;
  g_free (record->project_id);
  g_free (record->secret);
  hw_json_free (record->source);
  hw_json_free (record->mirror);
  g_ptr_array_unref (record->deferred);
  g_free (record->copy_slots);
  failure_free (record->failure);
  hw_json_free (record->accepted.row_security);
  hw_json_free (record->withheld);
  ownership_free (record->made);
  g_free (record);
}
