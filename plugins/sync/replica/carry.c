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

HwJson *
accept_drops (const Look *look)
{
  HwJson *chores = hw_json_copy (get_chores (look));

  for (guint i = 0; i < hw_json_length (look->changes); i++)
    if (hw_json_has_string (hw_json_at (look->changes, i), "recovery", "retry"))
      add_chore (look, chores, hw_json_at (look->changes, i), "drop");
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

/* Copies @items, with @replacement or nothing in the place of @old. */
static HwJson *
replace_item (const HwJson *items, const HwJson *old, const HwJson *replacement)
{
  HwJson *copy = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (items); i++)
    if (hw_json_at (items, i) != old || replacement != NULL)
      hw_json_append (
          copy, hw_json_copy (hw_json_at (items, i) != old ? hw_json_at (items, i) : replacement));
  return copy;
}

/* Old rows hold one value that the catalog knows, or NULL, unless the table was rewritten. */
static gboolean
needs_filling (const HwJson *entry, const HwJson *old, const HwJson *column)
{
  return hw_json_get (column, "generated") == NULL
         && !hw_json_equal (hw_json_get (entry, "file"), hw_json_get (old, "file"));
}

gboolean
carry_changes (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *old = find_carriable (look), *columns = hw_json_get (old, "columns");
  g_autoptr (HwJson) entry = mirror_again (find_table (look->tables, old), old, error),
                     changes = hw_json_new_object ();
  g_autoptr (HwConnection) connection =
      entry != NULL ? hw_operation_connect (operation, error) : NULL;
  HwJson *chores = hw_json_set (changes, "chores", hw_json_copy (get_chores (look)));

  if (connection == NULL || !extend_table (connection, entry, old, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (look->changes); i++) {
    const HwJson *change = hw_json_at (look->changes, i);

    if (is_change (change, "column_added") && is_same_table (change, entry)
        && needs_filling (entry, old, find_column (entry, "name", hw_json_get (change, "column"))))
      add_chore (look, chores, change, "fill");
  }
  /* A dropped column stays until its chore is done. */
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (find_column (entry, "number", hw_json_get (hw_json_at (columns, i), "number")) == NULL)
      hw_json_append (hw_json_edit (entry, "columns"), hw_json_copy (hw_json_at (columns, i)));
  hw_json_set (changes, "mirror", replace_item (hw_json_get (look->record, "mirror"), old, entry));
  return record_save (look, changes, "chores", error);
}

static gboolean
fill (const Look *look, HwConnection *connection, const HwJson *entry, const HwJson *chore,
      GError **error)
{
  if (find_column (find_table (look->tables, entry), "name", hw_json_get (chore, "column")) == NULL)
    return TRUE;
  return switch_replica (look, FALSE, error)
         && fill_column (connection, look->source, entry, hw_json_get_string (chore, "column"),
                         error);
}

gboolean
do_chore (Look *look, HwOperation *operation, GError **error)
{
  const HwJson *chore = find_due_chore (look), *mirror = hw_json_get (look->record, "mirror"),
               *old = find_table (mirror, chore);
  g_autoptr (HwJson) changes = hw_json_new_object (), entry = hw_json_copy (old);
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);

  if (connection == NULL
      || !(has_task (chore, "fill")
               ? fill (look, connection, old, chore, error)
               : drop_from_table (connection, old, hw_json_get_string (chore, "column"), error)))
    return FALSE;
  if (has_task (chore, "drop")) {
    hw_json_set (entry, "columns",
                 replace_item (hw_json_get (old, "columns"),
                               find_column (old, "name", hw_json_get (chore, "column")), NULL));
    hw_json_set (changes, "mirror", replace_item (mirror, old, entry));
  }
  hw_json_set (changes, "chores", replace_item (get_chores (look), chore, NULL));
  return record_save (look, changes, "chores", error);
}
