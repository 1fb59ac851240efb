/* Follows the source's schema. New columns and labels are added at once. Filling a column and
 * dropping one are deferred until the stream has brought every row from before the change. */
#include "replica.h"

static void
defer (const Replica *replica, GPtrArray *deferred, DeferredKind kind, const Change *change)
{
  deferred_list_add (deferred, kind, change->table, change->column, replica->slot.described_at);
}

gboolean
is_drop_accepted (const Replica *replica, const Change *change)
{
  if (change->recovery != RECOVERY_RETRY)
    return FALSE;
  for (guint i = 0; i < replica->record->deferred->len; i++) {
    const Deferred *deferred = replica->record->deferred->pdata[i];

    if (deferred->kind == DEFERRED_DROP && is_same_table (deferred->table, change->table)
        && g_strcmp0 (deferred->column, change->column) == 0)
      return TRUE;
  }
  return FALSE;
}

static void
defer_drops (const Replica *replica, GPtrArray *deferred, gboolean generated)
{
  for (guint i = 0; i < replica->changes->len; i++) {
    const Change *change = replica->changes->pdata[i];
    const HwJson *entry = find_table (replica->record->mirror, change->table);
    gboolean is_generated =
        hw_json_get (find_named_column (entry, change->column), "generated") != NULL;

    if (change->recovery == RECOVERY_RETRY && is_generated == generated)
      defer (replica, deferred, DEFERRED_DROP, change);
  }
}

/* Generated columns go first, since they depend on the others. */
GPtrArray *
accept_drops (const Replica *replica)
{
  GPtrArray *deferred = deferred_list_copy (replica->record->deferred, NULL);

  defer_drops (replica, deferred, TRUE);
  defer_drops (replica, deferred, FALSE);
  return deferred;
}

const HwJson *
find_alterable_table (const Replica *replica)
{
  for (guint i = 0; i < replica->changes->len; i++) {
    const Change *change = replica->changes->pdata[i];
    gboolean is_addition =
        change->kind == CHANGE_COLUMN_ADDED || change->kind == CHANGE_LABEL_ADDED;

    if (is_addition && !needs_snapshot (replica->changes, change->table))
      return find_table (replica->record->mirror, change->table);
  }
  return NULL;
}

const Deferred *
find_due_deferred (const Replica *replica)
{
  if (!replica->copied || replica->tables == NULL)
    return NULL;
  for (guint i = 0; i < replica->record->deferred->len; i++) {
    const Deferred *deferred = replica->record->deferred->pdata[i];

    if (replica->slot.confirmed >= deferred->after
        && !needs_snapshot (replica->changes, deferred->table))
      return deferred;
  }
  return NULL;
}

/* Old rows hold one value that the catalog knows, or NULL, unless the table was rewritten. */
static gboolean
needs_filling (const HwJson *entry, const HwJson *old, const HwJson *column)
{
  return hw_json_get (column, "generated") == NULL
         && !hw_json_equal (hw_json_get (entry, "file"), hw_json_get (old, "file"));
}

static void
set_version (HwJson *object, const HwJson *like)
{
  hw_json_free (hw_json_steal (object, "version"));
  hw_json_carry (object, like, "version");
}

/* What was unchecked stays so, and so is a column that is filled by other means than the stream. A
 * dropped column stays until its deferred drop is done. */
static HwJson *
extend_entry (const HwJson *now, const HwJson *old)
{
  const HwJson *columns = hw_json_get (now, "columns");
  const HwJson *old_columns = hw_json_get (old, "columns");
  HwJson *entry = hw_json_copy (now);
  HwJson *kept = hw_json_set_array (entry, "columns");

  set_version (entry, old);
  for (guint i = 0; i < hw_json_length (columns); i++) {
    HwJson *column = hw_json_append (kept, hw_json_copy (hw_json_at (columns, i)));
    const HwJson *known = find_column_successor (old, now, column);

    if (known != NULL || needs_filling (now, old, column))
      set_version (column, known);
  }
  for (guint i = 0; i < hw_json_length (old_columns); i++)
    if (find_column_successor (now, old, hw_json_at (old_columns, i)) == NULL)
      hw_json_append (kept, hw_json_copy (hw_json_at (old_columns, i)));
  return entry;
}

static GPtrArray *
defer_fills (const Replica *replica, const HwJson *now, const HwJson *old)
{
  GPtrArray *deferred = deferred_list_copy (replica->record->deferred, NULL);

  for (guint i = 0; i < replica->changes->len; i++) {
    const Change *change = replica->changes->pdata[i];

    if (change->kind == CHANGE_COLUMN_ADDED && is_same_table (change->table, now)
        && needs_filling (now, old, find_named_column (now, change->column)))
      defer (replica, deferred, DEFERRED_FILL, change);
  }
  return deferred;
}

/* Stores @deferred, and @entry in the place of the mirror's entry @old. */
static gboolean
save_altered_table (Replica *replica, const HwJson *old, const HwJson *entry, GPtrArray *deferred,
                    GError **error)
{
  g_autoptr (HwJson) mirror = replace_item (replica->record->mirror, old, entry);
  Record changes = { .mirror = mirror, .deferred = deferred };
  Fields fields = FIELD_MIRROR | FIELD_DEFERRED;

  return save_record (replica, &changes, fields, fields, error);
}

/* The stream may have written to a column that is in the way. */
static void
distrust_table (Replica *replica, const HwJson *table)
{
  g_autoptr (GError) failure = NULL;

  if (!mark_unchecked (replica, table, &failure) && !hw_error_is (failure, CODE_GENERATION))
    g_message ("sync of %s: %s.%s cannot be marked for a comparison: %s", replica->project_id,
               NAME_OF (table), failure->message);
}

gboolean
alter_table (Replica *replica, HwOperation *operation, GError **error)
{
  const HwJson *old = find_alterable_table (replica);
  g_autoptr (HwJson) now = mirror_again (find_table (replica->tables, old), old, error);
  g_autoptr (HwJson) entry = NULL;
  g_autoptr (GPtrArray) deferred = NULL;
  g_auto (Target) target = { 0 };

  if (now == NULL)
    return FALSE;
  if (!replica_open_target (replica, operation, &target, error))
    return FALSE;
  if (!extend_table (&target, now, error)) {
    if (hw_error_is (*error, CODE_IN_THE_WAY))
      distrust_table (replica, now);
    return FALSE;
  }
  deferred = defer_fills (replica, now, old);
  entry = extend_entry (now, old);
  return save_altered_table (replica, old, entry, deferred, error);
}

static gboolean
run_fill (Replica *replica, const Target *target, const Deferred *due, GError **error)
{
  const HwJson *entry = find_table (replica->record->mirror, due->table);
  g_autoptr (GPtrArray) remaining = deferred_list_copy (replica->record->deferred, due);
  Record changes = { .deferred = remaining };

  /* The source may have dropped the column again. */
  if (find_named_column (find_table (replica->tables, entry), due->column) != NULL) {
    if (!switch_replica (replica, FALSE, error))
      return FALSE;
    if (!fill_column (target->connection, replica->source, entry, due->column, error))
      return FALSE;
  }
  return save_record (replica, &changes, FIELD_DEFERRED, FIELD_DEFERRED, error);
}

static gboolean
run_drop (Replica *replica, const Target *target, const Deferred *due, GError **error)
{
  const HwJson *old = find_table (replica->record->mirror, due->table);
  const HwJson *column = find_named_column (old, due->column);
  g_autoptr (GPtrArray) remaining = deferred_list_copy (replica->record->deferred, due);
  g_autoptr (HwJson) entry = hw_json_copy (old);

  if (!drop_column (target, old, due->column, error))
    return FALSE;
  hw_json_set (entry, "columns", replace_item (hw_json_get (old, "columns"), column, NULL));
  return save_altered_table (replica, old, entry, remaining, error);
}

gboolean
run_deferred (Replica *replica, HwOperation *operation, GError **error)
{
  const Deferred *due = find_due_deferred (replica);
  g_auto (Target) target = { 0 };

  if (!replica_open_target (replica, operation, &target, error))
    return FALSE;
  if (due->kind == DEFERRED_FILL)
    return run_fill (replica, &target, due, error);
  return run_drop (replica, &target, due, error);
}
