/* From a table's description and the user's choice to what the project copies of it. */
#include "source.h"

static gboolean
agree (const HwJson *first, const HwJson *second, const char *member)
{
  return hw_json_equal (hw_json_get (first, member), hw_json_get (second, member));
}

const HwJson *
find_item (const HwJson *items, const char *member, const HwJson *value)
{
  for (guint i = 0; value != NULL && i < hw_json_length (items); i++)
    if (hw_json_equal (hw_json_get (hw_json_at (items, i), member), value))
      return hw_json_at (items, i);
  return NULL;
}

gboolean
is_same_table (const HwJson *first, const HwJson *second)
{
  return agree (first, second, "table_name") && agree (first, second, "schema_name");
}

const HwJson *
find_table (const HwJson *tables, const HwJson *like)
{
  for (guint i = 0; i < hw_json_length (tables); i++)
    if (is_same_table (hw_json_at (tables, i), like))
      return hw_json_at (tables, i);
  return NULL;
}

const HwJson *
find_successor (const HwJson *tables, const HwJson *entry)
{
  return find_table (tables, entry) ?: find_item (tables, "oid", hw_json_get (entry, "oid"));
}

const HwJson *
find_column (const HwJson *table, const char *member, const HwJson *value)
{
  return find_item (hw_json_get (table, "columns"), member, value);
}

const HwJson *
find_named_column (const HwJson *table, const char *name)
{
  g_autoptr (HwJson) value = hw_json_new_string (name);

  return find_column (table, "name", value);
}

const HwJson *
find_column_successor (const HwJson *entry, const HwJson *old, const HwJson *column)
{
  const char *member = agree (entry, old, "oid") ? "number" : "name";

  return find_column (entry, member, hw_json_get (column, member));
}

HwJson *
replace_item (const HwJson *items, const HwJson *old, const HwJson *replacement)
{
  HwJson *copy = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (items); i++) {
    const HwJson *item = hw_json_at (items, i) != old ? hw_json_at (items, i) : replacement;

    if (item != NULL)
      hw_json_append (copy, hw_json_copy (item));
  }
  return copy;
}

HwJson *
list_column_names (const HwJson *table)
{
  const HwJson *columns = hw_json_get (table, "columns");
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (columns); i++)
    if (!hw_json_get_boolean (hw_json_at (columns, i), "omitted"))
      hw_json_append_string (names, hw_json_get_string (hw_json_at (columns, i), "name"));
  return names;
}

gboolean
check_eligible (const HwJson *table, GError **error)
{
  if (hw_json_get (table, "ineligible_code") == NULL)
    return TRUE;
  hw_fail (error, CODE_SELECTION_INVALID, hw_json_get_string (table, "fix"),
           "%s.%s cannot be synced: %s", NAME_OF (table),
           hw_json_get_string (table, "ineligible_reason"));
  hw_error_set_detail (error, "ineligible_code",
                       hw_json_copy (hw_json_get (table, "ineligible_code")));
  return FALSE;
}

static const HwJson *
find_key (const HwJson *table, const HwJson *name)
{
  return find_item (hw_json_get (table, "sync_key_candidates"), "index_name", name);
}

/* Changes carry only the replica identity, so unless that is the whole row, it is the sync key. */
static gboolean
choose_keys (HwJson *entry, const HwJson *table, const HwJson *choice, GError **error)
{
  const HwJson *identity = hw_json_get (table, "sync_key"),
               *name = hw_json_get (choice, "sync_key_index_name"),
               *other = hw_json_get (choice, "destination_key_index_name");
  const HwJson *key = name != NULL ? find_key (table, name) : identity,
               *primary = other != NULL ? find_key (table, other) : key;

  if (identity == NULL)
    return check_eligible (table, error);
  if (key == NULL || primary == NULL)
    return hw_fail (error, CODE_SELECTION_INVALID, SEE_TABLES,
                    "the index is not among the sync_key_candidates of %s.%s", NAME_OF (table));
  if (!hw_json_equal (key, identity) && !hw_json_get_boolean (table, "whole_rows"))
    return hw_fail (
        error, CODE_SELECTION_INVALID,
        "Name it as destination_key_index_name, or run ALTER TABLE ... REPLICA IDENTITY "
        "USING INDEX on the source.",
        "that index is not the replica identity of %s.%s", NAME_OF (table));
  hw_json_set_copy (entry, "sync_key", hw_json_get (key, "columns"));
  hw_json_set_copy (entry, "primary_key", hw_json_get (primary, "columns"));
  return TRUE;
}

static gboolean
check_covered (const HwJson *entry, const HwJson *included, const char *key, GError **error)
{
  const HwJson *names = hw_json_get (entry, key);

  for (guint i = 0; i < hw_json_length (names); i++)
    if (!hw_json_contains (included, hw_json_string_at (names, i)))
      return hw_fail (error, CODE_SELECTION_INVALID, "Add it to included_columns.",
                      "column \"%s\" of %s.%s is part of its key", hw_json_string_at (names, i),
                      NAME_OF (entry));
  return TRUE;
}

static gboolean
check_included (const HwJson *entry, const HwJson *table, const HwJson *included, GError **error)
{
  if (hw_json_get_boolean (table, "whole_rows"))
    return hw_fail (
        error, CODE_SELECTION_INVALID,
        "Select all of it, or run ALTER TABLE ... REPLICA IDENTITY DEFAULT on the source.",
        "%s.%s has REPLICA IDENTITY FULL, so with a choice of columns the source would "
        "refuse its own updates",
        NAME_OF (table));
  for (guint i = 0; i < hw_json_length (included); i++) {
    const HwJson *column = find_column (table, "name", hw_json_at (included, i));

    if (column == NULL || hw_json_get (column, "generated") != NULL)
      return hw_fail (error, CODE_SELECTION_INVALID, "Leave it out.",
                      "item %u of included_columns is %s column of %s.%s", i + 1,
                      column == NULL ? "no" : "a generated", NAME_OF (table));
  }
  return check_covered (entry, included, "sync_key", error)
         && check_covered (entry, included, "primary_key", error);
}

HwJson *
mirror_table (const HwJson *table, const HwJson *choice, GError **error)
{
  g_autoptr (HwJson) entry = hw_json_new_object (), all = list_column_names (table);
  const HwJson *included = hw_json_get (choice, "included_columns"),
               *columns = hw_json_get (table, "columns");
  HwJson *kept = hw_json_set_array (entry, "columns");

  hw_json_carry (entry, table, "schema_name table_name oid file version published foreign_keys");
  hw_json_carry (hw_json_set_object (entry, "choice"), choice,
                 "sync_key_index_name destination_key_index_name included_columns");
  if (!choose_keys (entry, table, choice, error)
      || (included != NULL && !check_included (entry, table, included, error)))
    return NULL;
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (hw_json_contains (included ?: all, hw_json_get_string (hw_json_at (columns, i), "name")))
      hw_json_append (kept, hw_json_copy (hw_json_at (columns, i)));
  return g_steal_pointer (&entry);
}

HwJson *
mirror_again (const HwJson *table, const HwJson *entry, GError **error)
{
  static const char *const keys[] = { "sync_key_index_name", "destination_key_index_name" };
  const HwJson *old = hw_json_get (entry, "choice"), *columns = hw_json_get (entry, "columns");
  g_autoptr (HwJson) choice = hw_json_new_object ();
  HwJson *included = hw_json_get (old, "included_columns") != NULL
                         ? hw_json_set_array (choice, "included_columns")
                         : NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (find_key (table, hw_json_get (old, keys[i])) != NULL
        && (i > 0 || hw_json_get_boolean (table, "whole_rows")))
      hw_json_carry (choice, old, keys[i]);
  for (guint i = 0; included != NULL && i < hw_json_length (columns); i++) {
    const HwJson *column = find_column_successor (table, entry, hw_json_at (columns, i));

    if (column != NULL)
      hw_json_append_string (included, hw_json_get_string (column, "name"));
  }
  return mirror_table (table, choice, error);
}

HwJson *
mirror_renew (const HwJson *mirror, const HwJson *tables, GError **error)
{
  g_autoptr (HwJson) renewed = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (mirror); i++) {
    const HwJson *entry = hw_json_at (mirror, i), *table = find_successor (tables, entry);
    HwJson *next;

    /* One that took the name of another selected table is copied as that. */
    if (table == NULL || (find_table (mirror, table) ?: entry) != entry)
      continue;
    if (!check_eligible (table, error))
      return NULL;
    next = mirror_again (table, entry, error);
    if (next == NULL)
      return NULL;
    hw_json_append (renewed, next);
  }
  if (hw_json_length (renewed) > 0)
    return g_steal_pointer (&renewed);
  hw_fail (error, "SYNC_SELECTION_EMPTY", "Restore them, or have an operator delete the project.",
           "the source no longer has any of the selected tables");
  return NULL;
}
