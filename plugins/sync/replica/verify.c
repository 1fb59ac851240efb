/* The mirror keeps the versions at which a table and its columns were last known to be copied
 * truly. It takes on new ones only after a comparison. */
#include "replica.h"

#define LOCK_MILLISECONDS 2000
#define LOCK_PAUSE_MILLISECONDS 1000

static gboolean
is_only_unchecked (const Replica *replica, const HwJson *table)
{
  for (guint i = 0; i < replica->changes->len; i++) {
    const Change *change = replica->changes->pdata[i];

    if (is_same_table (change->table, table) && !is_unchecked (change))
      return FALSE;
  }
  for (guint i = 0; i < replica->record->deferred->len; i++) {
    const Deferred *deferred = replica->record->deferred->pdata[i];

    if (is_same_table (deferred->table, table))
      return FALSE;
  }
  return TRUE;
}

const HwJson *
find_unchecked (const Replica *replica)
{
  /* Only a stream that has caught up can be held to the source. */
  if (replica->progress.has_goal || replica->tables == NULL)
    return NULL;
  for (guint i = 0; i < replica->changes->len; i++) {
    const Change *change = replica->changes->pdata[i];

    if (is_only_unchecked (replica, change->table))
      return find_table (replica->record->mirror, change->table);
  }
  return NULL;
}

/* Generated columns follow from the others. */
static HwJson *
list_unchecked_columns (const HwJson *entry, const HwJson *old)
{
  const HwJson *columns = hw_json_get (entry, "columns");
  gboolean all = !hw_json_equal (hw_json_get (entry, "version"), hw_json_get (old, "version"));
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i),
                 *known = find_column_successor (old, entry, column);

    if (hw_json_get (column, "generated") != NULL)
      continue;
    if (all || !hw_json_equal (hw_json_get (column, "version"), hw_json_get (known, "version")))
      hw_json_append_string (names, hw_json_get_string (column, "name"));
  }
  return names;
}

static gboolean
save_mirror (Replica *replica, HwJson *mirror, GError **error)
{
  Record changes = { .mirror = mirror };

  return save_record (replica, &changes, FIELD_MIRROR, FIELD_BEGUN | FIELD_MIRROR, error);
}

/* A comparison is long, and must not be wasted because another table's entry has changed. */
static gboolean
save_entry (Replica *replica, const HwJson *old, const HwJson *entry, GError **error)
{
  g_autoptr (Record) latest = load_record (replica->plugin, replica->project_id, error);
  g_autoptr (HwJson) mirror = NULL;
  const HwJson *current;

  if (latest == NULL)
    return FALSE;
  current = find_table (latest->mirror, old);
  if (!hw_json_equal (current, old))
    return hw_fail (error, CODE_GENERATION, SEE_STATUS, "the sync was changed meanwhile");
  mirror = replace_item (latest->mirror, current, entry);
  record_update (replica->record, latest, FIELD_MIRROR);
  return save_mirror (replica, mirror, error);
}

gboolean
verify_table (Replica *replica, HwOperation *operation, GError **error)
{
  const HwJson *old = find_unchecked (replica);
  g_autoptr (HwJson) entry = mirror_again (find_table (replica->tables, old), old, error);
  g_autoptr (HwJson) columns = list_unchecked_columns (entry, old);
  g_autoptr (HwConnection) copy = entry != NULL ? hw_operation_connect (operation, error) : NULL;
  Comparison comparison = { replica->source, copy,    replica->name,
                            entry,           columns, replica->cancellable };
  g_autoptr (GError) failure = NULL;
  Difference difference;

  if (copy == NULL)
    return FALSE;
  hw_connection_set_timeouts (replica->source, 0, LOCK_MILLISECONDS);
  if (!compare_copy (&comparison, &difference, &failure)) {
    /* A migration on the source is no fault. The table stays unchecked, and is tried again. */
    if (hw_error_is (failure, CODE_STREAM_BEHIND) || hw_error_has_sqlstate (failure, "55P03"))
      return sleep_unless_cancelled (LOCK_PAUSE_MILLISECONDS, replica->cancellable, error);
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (difference.found)
    hw_json_set_string (hw_json_set_object (entry, "difference"), "name", difference.column);
  return save_entry (replica, old, entry, error);
}

gboolean
mark_unchecked (Replica *replica, const HwJson *table, GError **error)
{
  const HwJson *mirror = replica->record->mirror;
  g_autoptr (HwJson) marked = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    HwJson *entry = hw_json_append (marked, hw_json_copy (hw_json_at (mirror, i)));

    if (table == NULL || is_same_table (entry, table))
      hw_json_free (hw_json_steal (entry, "version"));
  }
  return save_mirror (replica, marked, error);
}
