/* The project's tables. They have a key and no other constraint: the source has checked each row
 * already, and a constraint that it later drops would stall the stream. No statement here has
 * CASCADE, which would take the user's views along. */
#include "target.h"

#define ALTER(shape, ...) alter (shape, hw_query_new (__VA_ARGS__), error)

typedef struct {
  const Target *target;
  const HwJson *entry, *old;
  HwJson *types;
  HwJson *present; /* of describe_copy() */
} Shape;

static void
clear_shape (Shape *shape)
{
  hw_json_free (shape->types);
  hw_json_free (shape->present);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Shape, clear_shape)

static gboolean
read_present (Shape *shape, GError **error)
{
  hw_json_free (shape->present);
  shape->present = describe_copy (shape->target, shape->entry, error);
  return shape->present != NULL;
}

static gboolean
begin (Shape *shape, GError **error)
{
  shape->types = prepare_types (shape->target->connection, shape->entry, error);
  if (shape->types == NULL)
    return FALSE;
  if (!hw_connection_begin (shape->target->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!read_present (shape, error))
    return FALSE;
  return check_names_free (shape->present, shape->entry, error);
}

/* Takes @action. */
static gboolean
alter (const Shape *shape, HwQuery *action, GError **error)
{
  g_autoptr (HwQuery) owned = action;

  return run_statement (
      shape->target->connection,
      hw_query_new ("ALTER TABLE %I.%I %S", NAME_OF (shape->entry), hw_query_get_sql (action)),
      error);
}

static void
append_column (const Shape *shape, const HwJson *column, HwQuery *query)
{
  const char *name = hw_json_get_string (column, "name"),
             *expression = hw_json_get_string (column, "generated");

  hw_query_append (query, "%I %S", name, hw_json_get_string (shape->types, name));
  if (expression != NULL)
    hw_query_append (query, " GENERATED ALWAYS AS (%S) STORED", expression);
}

/* The default stays, for rows that are still on their way from before the column was added. */
static gboolean
add_column (const Shape *shape, const HwJson *column, GError **error)
{
  HwQuery *action = hw_query_new ("ADD ");

  append_column (shape, column, action);
  if (hw_json_get (column, "missing") != NULL)
    hw_query_append (action, " DEFAULT %L", hw_json_get_string (column, "missing"));
  return alter (shape, action, error);
}

static gboolean
has_generated (const HwJson *entry)
{
  const HwJson *columns = hw_json_get (entry, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++)
    if (hw_json_get (hw_json_at (columns, i), "generated") != NULL)
      return TRUE;
  return FALSE;
}

static HwJson *
list_definitions (const HwJson *entry)
{
  const HwJson *columns = hw_json_get (entry, "columns");
  HwJson *definitions = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (columns); i++)
    hw_json_carry (hw_json_append (definitions, hw_json_new_object ()), hw_json_at (columns, i),
                   "name type generated");
  return definitions;
}

/* Generated columns tie the others down, so a table that has any is made anew, not altered. */
static gboolean
is_alterable (const HwJson *entry, const HwJson *old)
{
  return !has_generated (entry) && !has_generated (old);
}

gboolean
must_remake (const HwJson *entry, const HwJson *old)
{
  g_autoptr (HwJson) then = list_definitions (old), now = list_definitions (entry);

  return !is_alterable (entry, old) && !hw_json_equal (then, now);
}

gboolean
make_table (const Target *target, const HwJson *entry, const HwJson *old, GError **error)
{
  g_auto (Shape) shape = { target, entry, old, NULL, NULL };
  g_autoptr (HwQuery) query = hw_query_new ("CREATE TABLE %I.%I (", NAME_OF (entry));
  const HwJson *columns = hw_json_get (entry, "columns");
  const char *schema = hw_json_get_string (entry, "schema_name");

  if (must_remake (entry, old) && !drop_table (target, entry, error))
    return FALSE;
  if (!begin (&shape, error))
    return FALSE;
  if (is_ours (shape.present))
    return hw_connection_commit (target->connection, error);
  for (guint i = 0; i < hw_json_length (columns); i++) {
    append_column (&shape, hw_json_at (columns, i), query);
    hw_query_append (query, i + 1 < hw_json_length (columns) ? ", " : ")");
  }
  if (!run_statement (target->connection, hw_query_new ("CREATE SCHEMA IF NOT EXISTS %I", schema),
                      error))
    return FALSE;
  if (!run_statement (target->connection, g_steal_pointer (&query), error))
    return FALSE;
  return commit_copy (target, entry, error);
}

static gboolean
has_keys (const Shape *shape)
{
  const HwJson *primary = hw_json_get (hw_json_get (shape->present, "primary_key"), "columns");
  const HwJson *key = hw_json_get (hw_json_get (shape->present, "sync_key"), "columns") ?: primary;

  return hw_json_equal (primary, hw_json_get (shape->entry, "primary_key"))
         && hw_json_equal (key, hw_json_get (shape->entry, "sync_key"));
}

static gboolean
drop_key (const Shape *shape, const HwJson *key, GError **error)
{
  return key == NULL || ALTER (shape, "DROP CONSTRAINT %I", hw_json_get_string (key, "name"));
}

static gboolean
allow_nulls (const Shape *shape, const HwJson *key, GError **error)
{
  const HwJson *columns = hw_json_get (key, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++)
    if (!ALTER (shape, "ALTER %I DROP NOT NULL", hw_json_string_at (columns, i)))
      return FALSE;
  return TRUE;
}

/* Keys that are right stay, since a view can depend on one. */
static gboolean
drop_stale_keys (Shape *shape, GError **error)
{
  const HwJson *primary = hw_json_get (shape->present, "primary_key");
  const HwJson *key = hw_json_get (shape->present, "sync_key");

  if (has_keys (shape))
    return TRUE;
  if (!ALTER (shape, "REPLICA IDENTITY DEFAULT"))
    return FALSE;
  if (!drop_key (shape, primary, error) || !drop_key (shape, key, error))
    return FALSE;
  if (!allow_nulls (shape, primary, error) || !allow_nulls (shape, key, error))
    return FALSE;
  return read_present (shape, error);
}

static gboolean
follow_old_column (const Shape *shape, const HwJson *old, GError **error)
{
  const HwJson *column = find_column_successor (shape->entry, shape->old, old);
  const char *old_name = hw_json_get_string (old, "name"),
             *name = hw_json_get_string (column, "name");
  gboolean renamed = g_strcmp0 (name, old_name) != 0;

  if (!is_ours (find_column (shape->present, "name", hw_json_get (old, "name"))))
    return TRUE;
  if (column == NULL
      || (renamed && find_column (shape->present, "name", hw_json_get (column, "name")) != NULL))
    return ALTER (shape, "DROP %I", old_name);
  if (renamed && !ALTER (shape, "RENAME %I TO %I", old_name, name))
    return FALSE;
  if (hw_json_equal (hw_json_get (old, "type"), hw_json_get (column, "type")))
    return TRUE;
  return ALTER (shape, "ALTER %I DROP DEFAULT, ALTER %I TYPE %S USING NULL", name, name,
                hw_json_get_string (shape->types, name));
}

static gboolean
follow_old_columns (Shape *shape, GError **error)
{
  const HwJson *columns = hw_json_get (shape->old, "columns");

  if (!is_alterable (shape->entry, shape->old))
    return TRUE;
  for (guint i = 0; i < hw_json_length (columns); i++)
    if (!follow_old_column (shape, hw_json_at (columns, i), error))
      return FALSE;
  return read_present (shape, error);
}

static gboolean
add_missing_columns (Shape *shape, GError **error)
{
  const HwJson *columns = hw_json_get (shape->entry, "columns");

  for (guint i = 0; i < hw_json_length (columns); i++) {
    const HwJson *column = hw_json_at (columns, i);

    if (find_column (shape->present, "name", hw_json_get (column, "name")) != NULL)
      continue;
    if (!add_column (shape, column, error))
      return FALSE;
  }
  return read_present (shape, error);
}

/* Columns can only be added at the end, so those stay that are already in the source's order. So do
 * those that something depends on, which matters more than the order. */
static gboolean
drop_stray_columns (Shape *shape, GError **error)
{
  const HwJson *columns = hw_json_get (shape->entry, "columns");
  const HwJson *present = hw_json_get (shape->present, "columns");
  guint kept = 0;

  for (guint i = 0; i < hw_json_length (present); i++) {
    const HwJson *column = hw_json_at (present, i), *name = hw_json_get (column, "name");
    gboolean needed = hw_json_length (hw_json_get (column, "dependents")) > 0
                      && find_column (shape->entry, "name", name) != NULL;

    if (hw_json_equal (name, hw_json_get (hw_json_at (columns, kept), "name")))
      kept++;
    else if (is_ours (column) && !needed && !ALTER (shape, "DROP %I", hw_json_as_string (name)))
      return FALSE;
  }
  return read_present (shape, error);
}

static gboolean
add_keys (const Shape *shape, GError **error)
{
  const HwJson *primary = hw_json_get (shape->entry, "primary_key"),
               *key = hw_json_get (shape->entry, "sync_key");
  g_autofree char *hash = g_compute_checksum_for_string (
      G_CHECKSUM_MD5, hw_json_get_string (shape->entry, "table_name"), -1);
  g_autofree char *index = g_strconcat ("howdah_key_", hash, NULL);
  HwQuery *action = hw_query_new ("ADD PRIMARY KEY (");

  append_names (action, primary);
  hw_query_append (action, ")");
  if (hw_json_equal (primary, key))
    return alter (shape, action, error);
  for (guint i = 0; i < hw_json_length (key); i++)
    hw_query_append (action, ", ALTER %I SET NOT NULL", hw_json_string_at (key, i));
  hw_query_append (action, ", ADD CONSTRAINT %I UNIQUE (", index);
  append_names (action, key);
  hw_query_append (action, ")");
  return alter (shape, action, error) && ALTER (shape, "REPLICA IDENTITY USING INDEX %I", index);
}

gboolean
reset_table (const Target *target, const HwJson *entry, const HwJson *old, GError **error)
{
  g_auto (Shape) shape = { target, entry, old, NULL, NULL };

  if (!begin (&shape, error))
    return FALSE;
  if (!run_statement (target->connection, hw_query_new ("TRUNCATE ONLY %I.%I", NAME_OF (entry)),
                      error))
    return FALSE;
  if (!drop_stale_keys (&shape, error))
    return FALSE;
  if (!follow_old_columns (&shape, error))
    return FALSE;
  if (!drop_stray_columns (&shape, error))
    return FALSE;
  if (!add_missing_columns (&shape, error))
    return FALSE;
  /* A key may have followed its column to another name, or gone with it. */
  if (!drop_stale_keys (&shape, error))
    return FALSE;
  if (!has_keys (&shape) && !add_keys (&shape, error))
    return FALSE;
  return commit_copy (target, entry, error);
}

gboolean
extend_table (const Target *target, const HwJson *entry, GError **error)
{
  g_auto (Shape) shape = { target, entry, NULL, NULL, NULL };

  if (!begin (&shape, error))
    return FALSE;
  if (!add_missing_columns (&shape, error))
    return FALSE;
  return commit_copy (target, entry, error);
}

/* Takes @statement. */
static gboolean
commit_one (const Target *target, HwQuery *statement, GError **error)
{
  g_autoptr (HwQuery) owned = statement;

  if (!hw_connection_begin (target->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!run_statement (target->connection, g_steal_pointer (&owned), error))
    return FALSE;
  return hw_connection_commit (target->connection, error);
}

gboolean
drop_table (const Target *target, const HwJson *table, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, table, error);

  if (!is_ours (copy))
    return copy != NULL;
  if (!check_droppable (copy, table, error))
    return FALSE;
  return commit_one (target, hw_query_new ("DROP TABLE %I.%I", NAME_OF (table)), error);
}

gboolean
drop_column (const Target *target, const HwJson *table, const char *name, GError **error)
{
  g_autoptr (HwJson) copy = describe_copy (target, table, error);
  const HwJson *column = find_named_column (copy, name);

  if (!is_ours (column))
    return copy != NULL;
  if (!check_unneeded (hw_json_get (column, "dependents"), table, name, "dropped", error))
    return FALSE;
  return commit_one (target, hw_query_new ("ALTER TABLE %I.%I DROP %I", NAME_OF (table), name),
                     error);
}
