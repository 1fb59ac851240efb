/* Carries added columns and labels over. What must wait until the stream has brought every row from
 * before the change is a chore: `{schema_name, table_name, column, task, after}`. */
#include "replica.h"

static const HwJson *
get_chores (const Look *look)
{
  return hw_json_get (look->record, "chores");
}

static gboolean
has_task (const HwJson *chore, const char *task)
{
  return hw_json_has_string (chore, "task", task);
}

static void
add_chore (const Look *look, HwJson *chores, const HwJson *change, const char *task)
{
  HwJson *chore = hw_json_append (chores, hw_json_new_object ());

  hw_json_carry (chore, change, "schema_name table_name column");
  hw_json_set_string (chore, "task", task);
  hw_json_set_copy (chore, "after", hw_json_get (look->slot, "described_at"));
}

gboolean
is_drop_accepted (const Look *look, const HwJson *change)
{
  if (!hw_json_has_string (change, "recovery", "retry"))
    return FALSE;
  for (guint i = 0; i < hw_json_length (get_chores (look)); i++) {
    const HwJson *chore = hw_json_at (get_chores (look), i);

    if (has_task (chore, "drop") && is_same_table (chore, change)
        && hw_json_equal (hw_json_get (chore, "column"), hw_json_get (change, "column")))
      return TRUE;
  }
  return FALSE;
}

static void
add_drops (const Look *look, HwJson *chores, gboolean generated)
{
  for (guint i = 0; i < hw_json_length (look->changes); i++) {
    const HwJson *change = hw_json_at (look->changes, i);
    const HwJson *entry = find_table (hw_json_get (look->record, "mirror"), change);
    const HwJson *column = find_column (entry, "name", hw_json_get (change, "column"));

    if (hw_json_has_string (change, "recovery", "retry")
        && (hw_json_get (column, "generated") != NULL) == generated)
      add_chore (look, chores, change, "drop");
  }
}

/* Generated columns go first, since they depend on the others. */
HwJson *
accept_drops (const Look *look)
{
  HwJson *chores = hw_json_copy (get_chores (look));

  add_drops (look, chores, TRUE);
  add_drops (look, chores, FALSE);
  return chores;
}

const HwJson *
find_carriable (const Look *look)
{
  for (guint i = 0; i < hw_json_length (look->changes); i++) {
    const HwJson *change = hw_json_at (look->changes, i);

    if ((is_change (change, "column_added") || is_change (change, "label_added"))
        && find_change (look->changes, change, "resnapshot") == NULL)
      return find_table (hw_json_get (look->record, "mirror"), change);
  }
  return NULL;
}

const HwJson *
find_due_chore (const Look *look)
{
  for (guint i = 0; look->copied && look->tables != NULL && i < hw_json_length (get_chores (look));
       i++) {
    const HwJson *chore = hw_json_at (get_chores (look), i);

    if (hw_json_get_integer (look->slot, "confirmed") >= hw_json_get_integer (chore, "after")
        && find_change (look->changes, chore, "resnapshot") == NULL)
      return chore;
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

/* What was in doubt stays so, and so is a column that is filled by other means than the stream. A
 * dropped column stays until its chore is done. */
static HwJson *
extend_entry (const HwJson *now, const HwJson *old)
{
  const HwJson *columns = hw_json_get (now, "columns"), *old_columns = hw_json_get (old, "columns");
  HwJson *entry = hw_json_copy (now), *kept = hw_json_set_array (entry, "columns");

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

gboolean
carry_changes (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *old = find_carriable (look);
  g_autoptr (HwJson) now = mirror_again (find_table (look->tables, old), old, error);
  g_autoptr (HwJson) changes = hw_json_new_object (), entry = NULL;
  HwJson *chores = hw_json_set (changes, "chores", hw_json_copy (get_chores (look)));
  g_auto (Target) target = { 0 };

  if (now == NULL)
    return FALSE;
  if (!look_enter (look, operation, &target, error))
    return FALSE;
  if (!extend_table (&target, now, error)) {
    /* The stream may have written to the column that is in the way. */
    if (hw_error_is (*error, CODE_IN_THE_WAY))
      record_doubt (look, now, NULL);
    return FALSE;
  }
  for (guint i = 0; i < hw_json_length (look->changes); i++) {
    const HwJson *change = hw_json_at (look->changes, i);

    if (is_change (change, "column_added") && is_same_table (change, now)
        && needs_filling (now, old, find_column (now, "name", hw_json_get (change, "column"))))
      add_chore (look, chores, change, "fill");
  }
  entry = extend_entry (now, old);
  hw_json_set (changes, "mirror", replace_item (hw_json_get (look->record, "mirror"), old, entry));
  return record_save (look, changes, "chores mirror", error);
}

static gboolean
fill (const Look *look, const Target *target, const HwJson *entry, const HwJson *column,
      GError **error)
{
  if (find_column (find_table (look->tables, entry), "name", column) == NULL)
    return TRUE;
  if (!switch_replica (look, FALSE, error))
    return FALSE;
  return fill_column (target->connection, look->source, entry, hw_json_as_string (column), error);
}

gboolean
do_chore (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *chore = find_due_chore (look), *column = hw_json_get (chore, "column");
  const HwJson *mirror = hw_json_get (look->record, "mirror"), *old = find_table (mirror, chore);
  g_autoptr (HwJson) changes = hw_json_new_object (), entry = hw_json_copy (old);
  g_auto (Target) target = { 0 };

  if (!look_enter (look, operation, &target, error))
    return FALSE;
  hw_json_set (changes, "chores", replace_item (get_chores (look), chore, NULL));
  if (has_task (chore, "fill"))
    return fill (look, &target, old, column, error) && record_save (look, changes, "chores", error);
  if (!drop_column (&target, old, column, error))
    return FALSE;
  hw_json_set (
      entry, "columns",
      replace_item (hw_json_get (old, "columns"), find_column (old, "name", column), NULL));
  hw_json_set (changes, "mirror", replace_item (mirror, old, entry));
  return record_save (look, changes, "chores mirror", error);
}
