/* The mirror keeps the versions at which a table and its columns were last known to be copied
 * truly. It takes on new ones only after a comparison. */
#include "replica.h"

#define LOCK_MILLISECONDS 2000
#define LOCK_PAUSE_MILLISECONDS 1000

static gboolean
has_only_doubts (const Look *look, const HwJson *table)
{
  for (guint i = 0; i < hw_json_length (look->changes); i++)
    if (is_same_table (hw_json_at (look->changes, i), table)
        && !is_doubt (hw_json_at (look->changes, i)))
      return FALSE;
  return find_table (hw_json_get (look->record, "chores"), table) == NULL;
}

const HwJson *
find_unchecked (const Look *look)
{
  /* Only a stream that has caught up can be held to the source. */
  if (hw_json_get (look->progress, "goal") != NULL || look->tables == NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (look->changes); i++)
    if (has_only_doubts (look, hw_json_at (look->changes, i)))
      return find_table (hw_json_get (look->record, "mirror"), hw_json_at (look->changes, i));
  return NULL;
}

/* Generated columns follow from the others. */
static HwJson *
list_doubted_columns (const HwJson *entry, const HwJson *old)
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

/* A comparison is long, and must not be wasted because another table's entry has changed. */
static gboolean
save_entry (Look *look, const HwJson *old, const HwJson *entry, GError **error)
{
  g_autoptr (HwJson) record = record_load (look->plugin, look->project_id, error);
  g_autoptr (HwJson) changes = hw_json_new_object ();
  const HwJson *mirror = hw_json_get (record, "mirror"), *current = find_table (mirror, old);

  if (record == NULL)
    return FALSE;
  if (!hw_json_equal (current, old))
    return hw_fail (error, CODE_GENERATION, SEE_STATUS, "the sync was changed meanwhile");
  hw_json_set (changes, "mirror", replace_item (mirror, current, entry));
  hw_json_carry (look->record, record, "mirror");
  return record_save (look, changes, "begun mirror", error);
}

gboolean
verify_table (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *old = find_unchecked (look);
  g_autoptr (HwJson) entry = mirror_again (find_table (look->tables, old), old, error);
  g_autoptr (HwJson) columns = list_doubted_columns (entry, old);
  g_autoptr (HwConnection) copy = entry != NULL ? hw_operation_connect (operation, error) : NULL;
  Comparison comparison = { look->source, copy, look->name, entry, columns, look->cancellable };
  g_autoptr (GError) failure = NULL;
  Difference difference;

  if (copy == NULL)
    return FALSE;
  hw_connection_set_timeouts (look->source, 0, LOCK_MILLISECONDS);
  if (!compare_copy (&comparison, &difference, &failure)) {
    /* A migration on the source is no fault. The doubt stays, and the next look comes back to it.
     */
    if (hw_error_is (failure, CODE_STREAM_BEHIND) || hw_error_has_sqlstate (failure, "55P03"))
      return rest (LOCK_PAUSE_MILLISECONDS, look->cancellable, error);
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (difference.found)
    hw_json_set_string (hw_json_set_object (entry, "difference"), "name", difference.column);
  return save_entry (look, old, entry, error);
}

gboolean
record_doubt (Look *look, const HwJson *table, GError **error)
{
  const HwJson *mirror = hw_json_get (look->record, "mirror");
  g_autoptr (HwJson) changes = hw_json_new_object ();
  HwJson *doubted = hw_json_set_array (changes, "mirror");

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    HwJson *entry = hw_json_append (doubted, hw_json_copy (hw_json_at (mirror, i)));

    if (table == NULL || is_same_table (entry, table))
      hw_json_free (hw_json_steal (entry, "version"));
  }
  return record_save (look, changes, "begun mirror", error);
}
