/* Logical replication carries no change of schema, so the catalog is held against the mirror. */
#include "source.h"

static const char *const change_names[] = {
  [CHANGE_TABLE_DROPPED] = "table_dropped",
  [CHANGE_TABLE_REPLACED] = "table_replaced",
  [CHANGE_TABLE_RENAMED] = "table_renamed",
  [CHANGE_TABLE_UNPUBLISHED] = "table_unpublished",
  [CHANGE_TABLE_UNCHECKED] = "table_unchecked",
  [CHANGE_KEY_LOST] = "key_lost",
  [CHANGE_KEY_CHANGED] = "key_changed",
  [CHANGE_ROWS_DIFFER] = "rows_differ",
  [CHANGE_COLUMN_ADDED] = "column_added",
  [CHANGE_COLUMN_DROPPED] = "column_dropped",
  [CHANGE_COLUMN_RENAMED] = "column_renamed",
  [CHANGE_COLUMN_TYPE_CHANGED] = "column_type_changed",
  [CHANGE_COLUMN_REWRITTEN] = "column_rewritten",
  [CHANGE_COLUMN_UNCHECKED] = "column_unchecked",
  [CHANGE_LABEL_ADDED] = "label_added",
  [CHANGE_LABEL_RENAMED] = "label_renamed",
};

static const char *const recovery_names[] = {
  [RECOVERY_AUTOMATIC] = "automatic",
  [RECOVERY_RETRY] = "retry",
  [RECOVERY_RESNAPSHOT] = "resnapshot",
};

static gboolean
differ (const HwJson *first, const HwJson *second, const char *member)
{
  const HwJson *one = hw_json_get (first, member), *other = hw_json_get (second, member);

  return one != other && !hw_json_equal (one, other);
}

static Change *
add_change (GPtrArray *changes, const HwJson *entry, ChangeKind kind, const HwJson *column,
            Recovery recovery)
{
  Change *change = g_new0 (Change, 1);

  change->kind = kind;
  change->recovery = recovery;
  change->table = dup_table_name (entry);
  change->column = g_strdup (hw_json_get_string (column, "name"));
  g_ptr_array_add (changes, change);
  return change;
}

static void
free_change (gpointer data)
{
  Change *change = data;

  hw_json_free (change->table);
  g_free (change->column);
  g_free (change->fix);
  g_free (change);
}

static gboolean
lacks_label (const HwJson *labels, const HwJson *wanted)
{
  for (guint i = 0; i < hw_json_length (wanted); i++)
    if (!hw_json_contains (labels, hw_json_string_at (wanted, i)))
      return TRUE;
  return FALSE;
}

static void
compare_column (GPtrArray *changes, const HwJson *entry, const HwJson *now, const HwJson *old)
{
  const HwJson *column = find_column (now, "number", hw_json_get (old, "number"));
  const HwJson *labels = hw_json_get (hw_json_get (column, "base"), "labels"),
               *old_labels = hw_json_get (hw_json_get (old, "base"), "labels");

  if (column == NULL)
    add_change (changes, entry, CHANGE_COLUMN_DROPPED, old,
                find_column (now, "name", hw_json_get (old, "name")) != NULL ? RECOVERY_RESNAPSHOT
                                                                             : RECOVERY_RETRY);
  else if (differ (old, column, "name"))
    add_change (changes, entry, CHANGE_COLUMN_RENAMED, old, RECOVERY_RESNAPSHOT);
  else if (differ (old, column, "type") || differ (old, column, "generated"))
    add_change (changes, entry, CHANGE_COLUMN_TYPE_CHANGED, old, RECOVERY_RESNAPSHOT);
  else if (lacks_label (labels, old_labels))
    add_change (changes, entry, CHANGE_LABEL_RENAMED, old, RECOVERY_RESNAPSHOT);
  else if (lacks_label (old_labels, labels))
    add_change (changes, entry, CHANGE_LABEL_ADDED, old, RECOVERY_AUTOMATIC);
  else if (differ (old, column, "version") && hw_json_get (column, "generated") == NULL)
    add_change (changes, entry, CHANGE_COLUMN_UNCHECKED, old, RECOVERY_AUTOMATIC);
}

static void
compare_columns (GPtrArray *changes, const HwJson *entry, const HwJson *now)
{
  const HwJson *old = hw_json_get (entry, "columns"), *columns = hw_json_get (now, "columns");

  for (guint i = 0; i < hw_json_length (old); i++)
    compare_column (changes, entry, now, hw_json_at (old, i));
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (find_column (entry, "number", hw_json_get (hw_json_at (columns, i), "number")) == NULL)
      add_change (changes, entry, CHANGE_COLUMN_ADDED, hw_json_at (columns, i), RECOVERY_AUTOMATIC);
}

static void
compare_table (GPtrArray *changes, const HwJson *entry, const HwJson *table)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) now = NULL;

  if (table == NULL) {
    add_change (changes, entry, CHANGE_TABLE_DROPPED, NULL, RECOVERY_RESNAPSHOT);
    return;
  }
  if (differ (entry, table, "oid")) {
    add_change (changes, entry, CHANGE_TABLE_REPLACED, NULL, RECOVERY_RESNAPSHOT);
    return;
  }
  now = mirror_again (table, entry, &failure);
  if (now == NULL) {
    Change *change = add_change (changes, entry, CHANGE_KEY_LOST, NULL, RECOVERY_RESNAPSHOT);

    change->fix = g_strdup (hw_error_get_hint (failure));
    return;
  }
  if (differ (entry, now, "schema_name") || differ (entry, now, "table_name"))
    add_change (changes, entry, CHANGE_TABLE_RENAMED, NULL, RECOVERY_RESNAPSHOT);
  compare_columns (changes, entry, now);
  if (differ (entry, now, "sync_key") || differ (entry, now, "primary_key"))
    add_change (changes, entry, CHANGE_KEY_CHANGED, NULL, RECOVERY_RESNAPSHOT);
  if (differ (entry, now, "published"))
    add_change (changes, entry, CHANGE_TABLE_UNPUBLISHED, NULL, RECOVERY_RESNAPSHOT);
  else if (differ (entry, now, "version"))
    add_change (changes, entry, CHANGE_TABLE_UNCHECKED, NULL, RECOVERY_AUTOMATIC);
}

GPtrArray *
list_changes (const HwJson *mirror, const HwJson *tables)
{
  GPtrArray *changes = g_ptr_array_new_with_free_func (free_change);

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i), *found = hw_json_get (entry, "difference");

    /* A comparison has found that the copy is wrong, and only a new copy changes that. */
    if (found != NULL)
      add_change (changes, entry,
                  hw_json_get (found, "name") != NULL ? CHANGE_COLUMN_REWRITTEN
                                                      : CHANGE_ROWS_DIFFER,
                  found, RECOVERY_RESNAPSHOT);
    if (tables != NULL)
      compare_table (changes, entry, find_successor (tables, entry));
  }
  return changes;
}

const char *
get_change_name (ChangeKind kind)
{
  return change_names[kind];
}

HwJson *
change_to_json (const Change *change)
{
  HwJson *shown = dup_table_name (change->table);

  hw_json_set_string (shown, "change", change_names[change->kind]);
  hw_json_set_string (shown, "column", change->column);
  hw_json_set_string (shown, "recovery", recovery_names[change->recovery]);
  hw_json_set_string (shown, "fix", change->fix);
  return shown;
}

gboolean
is_unchecked (const Change *change)
{
  return change->kind == CHANGE_COLUMN_UNCHECKED || change->kind == CHANGE_TABLE_UNCHECKED;
}

gboolean
has_changes (const GPtrArray *changes, const HwJson *table)
{
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = changes->pdata[i];

    if (is_same_table (change->table, table))
      return TRUE;
  }
  return FALSE;
}

const Change *
find_change (const GPtrArray *changes, const HwJson *table, Recovery recovery)
{
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = changes->pdata[i];

    if (change->recovery == recovery && (table == NULL || is_same_table (change->table, table)))
      return change;
  }
  return NULL;
}

gboolean
needs_snapshot (const GPtrArray *changes, const HwJson *table)
{
  return find_change (changes, table, RECOVERY_RESNAPSHOT) != NULL;
}
