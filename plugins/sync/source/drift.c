/* Logical replication carries no change of schema, so the catalog is held against the mirror. */
#include "source.h"

static gboolean
differ (const HwJson *first, const HwJson *second, const char *member)
{
  const HwJson *one = hw_json_get (first, member), *other = hw_json_get (second, member);

  return one != other && !hw_json_equal (one, other);
}

static HwJson *
add_change (HwJson *changes, const HwJson *entry, const char *kind, const HwJson *column,
            const char *recovery)
{
  HwJson *change = hw_json_append (changes, hw_json_new_object ());

  hw_json_carry (change, entry, "schema_name table_name");
  hw_json_set_string (change, "change", kind);
  hw_json_set_string (change, "column", hw_json_get_string (column, "name"));
  hw_json_set_string (change, "recovery", recovery);
  return change;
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
compare_column (HwJson *changes, const HwJson *entry, const HwJson *now, const HwJson *old)
{
  const HwJson *column = find_column (now, "number", hw_json_get (old, "number"));
  const HwJson *labels = hw_json_get (hw_json_get (column, "base"), "labels"),
               *old_labels = hw_json_get (hw_json_get (old, "base"), "labels");

  if (column == NULL)
    add_change (changes, entry, "column_dropped", old,
                find_column (now, "name", hw_json_get (old, "name")) != NULL ? "resnapshot"
                                                                             : "retry");
  else if (differ (old, column, "name"))
    add_change (changes, entry, "column_renamed", old, "resnapshot");
  else if (differ (old, column, "type") || differ (old, column, "generated"))
    add_change (changes, entry, "column_type_changed", old, "resnapshot");
  else if (lacks_label (labels, old_labels))
    add_change (changes, entry, "label_renamed", old, "resnapshot");
  else if (lacks_label (old_labels, labels))
    add_change (changes, entry, "label_added", old, "automatic");
  else if (differ (old, column, "version") && hw_json_get (column, "generated") == NULL)
    add_change (changes, entry, "column_unchecked", old, "automatic");
}

static void
compare_columns (HwJson *changes, const HwJson *entry, const HwJson *now)
{
  const HwJson *old = hw_json_get (entry, "columns"), *columns = hw_json_get (now, "columns");

  for (guint i = 0; i < hw_json_length (old); i++)
    compare_column (changes, entry, now, hw_json_at (old, i));
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (find_column (entry, "number", hw_json_get (hw_json_at (columns, i), "number")) == NULL)
      add_change (changes, entry, "column_added", hw_json_at (columns, i), "automatic");
}

static void
compare_table (HwJson *changes, const HwJson *entry, const HwJson *table)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwJson) now = NULL;

  if (table == NULL) {
    add_change (changes, entry, "table_dropped", NULL, "resnapshot");
  } else if (differ (entry, table, "oid")) {
    add_change (changes, entry, "table_replaced", NULL, "resnapshot");
  } else if ((now = mirror_again (table, entry, &failure)) == NULL) {
    hw_json_set_string (add_change (changes, entry, "key_lost", NULL, "resnapshot"), "fix",
                        hw_error_get_hint (failure));
  } else {
    if (differ (entry, now, "schema_name") || differ (entry, now, "table_name"))
      add_change (changes, entry, "table_renamed", NULL, "resnapshot");
    compare_columns (changes, entry, now);
    if (differ (entry, now, "sync_key") || differ (entry, now, "primary_key"))
      add_change (changes, entry, "key_changed", NULL, "resnapshot");
    if (differ (entry, now, "published"))
      add_change (changes, entry, "table_unpublished", NULL, "resnapshot");
    else if (differ (entry, now, "version"))
      add_change (changes, entry, "table_unchecked", NULL, "automatic");
  }
}

HwJson *
list_changes (const HwJson *mirror, const HwJson *tables)
{
  HwJson *changes = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i), *found = hw_json_get (entry, "difference");

    /* A comparison has found that the copy is wrong, and only a new copy changes that. */
    if (found != NULL)
      add_change (changes, entry,
                  hw_json_get (found, "name") != NULL ? "column_rewritten" : "rows_differ", found,
                  "resnapshot");
    if (tables != NULL)
      compare_table (changes, entry, find_successor (tables, entry));
  }
  return changes;
}

gboolean
is_change (const HwJson *change, const char *kind)
{
  return hw_json_has_string (change, "change", kind);
}

gboolean
is_doubt (const HwJson *change)
{
  return is_change (change, "column_unchecked") || is_change (change, "table_unchecked");
}

const HwJson *
find_change (const HwJson *changes, const HwJson *table, const char *recovery)
{
  for (guint i = 0; i < hw_json_length (changes); i++) {
    const HwJson *change = hw_json_at (changes, i);

    if ((recovery == NULL || hw_json_has_string (change, "recovery", recovery))
        && (table == NULL || is_same_table (change, table)))
      return change;
  }
  return NULL;
}
