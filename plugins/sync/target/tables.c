/* The project's tables. They have a key and no other constraint: the source has checked each row
 * already, and a constraint that it later drops would stall the stream. */
#include "target.h"

#define ALTER(shape, ...) alter (shape, hw_query_new (__VA_ARGS__), error)

typedef struct {
  HwConnection *connection;
  const HwJson *entry, *old;
  HwJson *types;
  HwJson *present; /* of describe-copy.sql */
} Shape;

static void
clear_shape (Shape *shape)
{
  hw_json_free (shape->types);
  hw_json_free (shape->present);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Shape, clear_shape)

static gboolean
read_present (Shape *shape, HwPlugin *plugin, GError **error)
{
  hw_json_free (shape->present);
  shape->present = ask_one (shape->connection, hw_plugin_get_sql (plugin, "describe-copy.sql"),
                            HW_PARAMETERS (NAME_OF (shape->entry)), error);
  return shape->present != NULL;
}

static gboolean
begin (Shape *shape, GError **error)
{
  return (shape->types = prepare_types (shape->connection, shape->entry, error)) != NULL
         && hw_connection_begin (shape->connection, HW_ACCESS_WRITE, error);
}

/* Takes @action. */
static gboolean
alter (const Shape *shape, HwQuery *action, GError **error)
{
  g_autoptr (HwQuery) owned = action;

  return perform (
      shape->connection,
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
  HwQuery *action = hw_query_new ("ADD IF NOT EXISTS ");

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
is_alterable (const Shape *shape)
{
  return !has_generated (shape->entry) && !has_generated (shape->old);
}

gboolean
make_table (HwConnection *connection, const HwJson *entry, const HwJson *old, GError **error)
{
  g_auto (Shape) shape = { connection, entry, old, NULL, NULL };
  g_autoptr (HwJson) then = list_definitions (old), now = list_definitions (entry);
  g_autoptr (HwQuery) query = hw_query_new ("CREATE TABLE IF NOT EXISTS %I.%I (", NAME_OF (entry));
  const HwJson *columns = hw_json_get (entry, "columns");

  if ((!is_alterable (&shape) && !hw_json_equal (then, now)
       && !drop_from_table (connection, entry, NULL, error))
      || !begin (&shape, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (columns); i++) {
    append_column (&shape, hw_json_at (columns, i), query);
    hw_query_append (query, i + 1 < hw_json_length (columns) ? ", " : ")");
  }
  return perform (connection,
                  hw_query_new ("CREATE SCHEMA IF NOT EXISTS %I",
                                hw_json_get_string (entry, "schema_name")),
                  error)
         && perform (connection, g_steal_pointer (&query), error)
         && hw_connection_commit (connection, error);
}

static gboolean
drop_constraints (const Shape *shape, GError **error)
{
  const HwJson *constraints = hw_json_get (shape->present, "constraints"),
               *required = hw_json_get (shape->present, "required");
  gboolean done = ALTER (shape, "REPLICA IDENTITY DEFAULT");

  for (guint i = 0; done && i < hw_json_length (constraints); i++)
    done = ALTER (shape, "DROP CONSTRAINT %I CASCADE", hw_json_string_at (constraints, i));
  for (guint i = 0; done && i < hw_json_length (required); i++)
    done = ALTER (shape, "ALTER %I DROP NOT NULL", hw_json_string_at (required, i));
  return done;
}

static gboolean
follow_old_columns (const Shape *shape, GError **error)
{
  const HwJson *columns = hw_json_get (shape->old, "columns"),
               *present = hw_json_get (shape->present, "columns");
  const char *member =
      hw_json_equal (hw_json_get (shape->old, "oid"), hw_json_get (shape->entry, "oid")) ? "number"
                                                                                         : "name";
  gboolean done = TRUE;

  for (guint i = 0; done && is_alterable (shape) && i < hw_json_length (columns); i++) {
    const HwJson *old = hw_json_at (columns, i),
                 *column = find_column (shape->entry, member, hw_json_get (old, member));
    const char *old_name = hw_json_get_string (old, "name"),
               *name = hw_json_get_string (column, "name");

    if (!hw_json_contains (present, old_name))
      continue;
    if (column == NULL || (strcmp (name, old_name) != 0 && hw_json_contains (present, name)))
      done = ALTER (shape, "DROP %I CASCADE", old_name);
    else
      done = (strcmp (name, old_name) == 0 || ALTER (shape, "RENAME %I TO %I", old_name, name))
             && (hw_json_equal (hw_json_get (old, "type"), hw_json_get (column, "type"))
                 || ALTER (shape, "ALTER %I DROP DEFAULT, ALTER %I TYPE %S USING NULL", name, name,
                           hw_json_get_string (shape->types, name)));
  }
  return done;
}

/* Columns can only be added at the end, so those stay that are already in the source's order. */
static gboolean
order_columns (const Shape *shape, GError **error)
{
  const HwJson *columns = hw_json_get (shape->entry, "columns"),
               *present = hw_json_get (shape->present, "columns");
  gboolean done = TRUE;
  guint kept = 0;

  for (guint i = 0; done && i < hw_json_length (present); i++)
    if (hw_json_equal (hw_json_at (present, i), hw_json_get (hw_json_at (columns, kept), "name")))
      kept++;
    else
      done = ALTER (shape, "DROP IF EXISTS %I CASCADE", hw_json_string_at (present, i));
  for (; done && kept < hw_json_length (columns); kept++)
    done = add_column (shape, hw_json_at (columns, kept), error);
  return done;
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
reset_table (HwPlugin *plugin, HwConnection *connection, const HwJson *entry, const HwJson *old,
             GError **error)
{
  g_auto (Shape) shape = { connection, entry, old, NULL, NULL };

  return begin (&shape, error)
         && perform (connection, hw_query_new ("TRUNCATE %I.%I", NAME_OF (entry)), error)
         && read_present (&shape, plugin, error) && drop_constraints (&shape, error)
         && follow_old_columns (&shape, error) && read_present (&shape, plugin, error)
         && order_columns (&shape, error) && add_keys (&shape, error)
         && hw_connection_commit (connection, error);
}

gboolean
extend_table (HwConnection *connection, const HwJson *entry, const HwJson *old, GError **error)
{
  g_auto (Shape) shape = { connection, entry, old, NULL, NULL };
  const HwJson *columns = hw_json_get (entry, "columns");
  gboolean done = begin (&shape, error);

  for (guint i = 0; done && i < hw_json_length (columns); i++)
    done = find_column (old, "number", hw_json_get (hw_json_at (columns, i), "number")) != NULL
           || add_column (&shape, hw_json_at (columns, i), error);
  return done && hw_connection_commit (connection, error);
}

gboolean
drop_from_table (HwConnection *connection, const HwJson *table, const char *column, GError **error)
{
  return hw_connection_begin (connection, HW_ACCESS_WRITE, error)
         && perform (connection,
                     column != NULL
                         ? hw_query_new ("ALTER TABLE %I.%I DROP IF EXISTS %I CASCADE",
                                         NAME_OF (table), column)
                         : hw_query_new ("DROP TABLE IF EXISTS %I.%I CASCADE", NAME_OF (table)),
                     error)
         && hw_connection_commit (connection, error);
}
