/* Descriptions of tables, from the catalog. */
#include "internal.h"
#include "private/resource-private.h"

static void
clear_table (gpointer data)
{
  HwTable *table = data;

  for (guint i = 0; i < table->n_columns; i++) {
    g_free (table->columns[i].name);
    g_free (table->columns[i].type_sql);
    g_free (table->columns[i].sql);
    hw_precision_clear (&table->columns[i].precision);
  }
  g_free (table->columns);
  hw_json_free (table->keys);
  PQclear (table->shape);
  g_free (table->stamp);
  g_free (table->stamp_sql);
  g_free (table->shape_sql);
  g_free (table->sql);
  g_free (table->name);
  g_free (table->schema);
}

void
hw_table_unref (HwTable *table)
{
  if (table != NULL)
    g_atomic_rc_box_release_full (table, clear_table);
}

static guint
trait_if (const HwResult *catalog, guint row, const char *column, guint trait)
{
  return hw_result_get_boolean (catalog, row, column) ? trait : 0;
}

static guint
get_type_traits (const HwType *type)
{
  return (type->form == HW_FORM_VECTOR ? HW_COLUMN_VECTOR : 0)
         | (type->form == HW_FORM_JSON ? HW_COLUMN_JSON : 0) | (type->array ? HW_COLUMN_ARRAY : 0)
         | (type->operator_schema != NULL ? HW_COLUMN_SORTABLE : 0);
}

static gboolean
read_column (HwConnection *connection, const HwResult *catalog, guint row, HwColumn *column,
             GError **error)
{
  g_autofree char *quoted = hw_quote_identifier (hw_result_get_text (catalog, row, "name"));

  if (!hw_type_resolve (connection, (Oid) hw_result_get_integer (catalog, row, "type"),
                        &column->type, error))
    return FALSE;
  if (!hw_precision_resolve (connection, &column->type,
                             (int) hw_result_get_integer (catalog, row, "modifier"),
                             &column->precision, error))
    return FALSE;
  if (hw_result_get_boolean (catalog, row, "short"))
    column->type.unbounded = FALSE;
  column->name = g_strdup (hw_result_get_text (catalog, row, "name"));
  column->type_sql = g_strdup (hw_result_get_text (catalog, row, "type_sql"));
  column->sql = g_strjoin ("::", quoted, column->type.comparison_cast, NULL);
  column->traits = trait_if (catalog, row, "nullable", HW_COLUMN_NULLABLE)
                   | trait_if (catalog, row, "defaulted", HW_COLUMN_DEFAULTED)
                   | trait_if (catalog, row, "generated", HW_COLUMN_GENERATED)
                   | trait_if (catalog, row, "readable", HW_COLUMN_READABLE)
                   | trait_if (catalog, row, "insertable", HW_COLUMN_INSERTABLE)
                   | trait_if (catalog, row, "updatable", HW_COLUMN_UPDATABLE)
                   | trait_if (catalog, row, "required", HW_COLUMN_REQUIRED)
                   | trait_if (catalog, row, "sequenced", HW_COLUMN_SEQUENCED)
                   | trait_if (catalog, row, "canonical", HW_COLUMN_CANONICAL)
                   | get_type_traits (&column->type);
  /* Money and regclass are numbers only to the catalog. */
  if (column->type.form == HW_FORM_TEXT)
    column->traits &= ~(guint) HW_COLUMN_SEQUENCED;
  column->traits |= trait_if (catalog, row, "numbered_text", HW_COLUMN_SEQUENCED);
  return TRUE;
}

static gboolean
read_catalog (HwConnection *connection, const HwResult *catalog, HwTable *table, GError **error)
{
  static const char kinds[] = "rpvmf"; /* in the order of HwTableKind */
  const char *keys = hw_result_get_text (catalog, 0, "keys");

  table->kind = (HwTableKind) (strchr (kinds, *hw_result_get_text (catalog, 0, "kind")) - kinds);
  table->traits = trait_if (catalog, 0, "system", HW_TABLE_SYSTEM)
                  | trait_if (catalog, 0, "extension", HW_TABLE_EXTENSION)
                  | trait_if (catalog, 0, "inherited", HW_TABLE_INHERITED)
                  | trait_if (catalog, 0, "table_readable", HW_TABLE_READABLE);
  table->keys = hw_json_parse (keys ?: "[]", -1, error);
  if (table->keys == NULL)
    return FALSE;

  table->n_columns =
      hw_result_get_text (catalog, 0, "name") != NULL ? hw_result_count_rows (catalog) : 0;
  table->columns = g_new0 (HwColumn, table->n_columns);
  for (guint i = 0; i < table->n_columns; i++)
    if (!read_column (connection, catalog, i, &table->columns[i], error))
      return FALSE;
  return TRUE;
}

static HwTable *
new_table (const char *schema, const char *name)
{
  HwTable *table = g_atomic_rc_box_new0 (HwTable);
  g_autoptr (HwQuery) quoted = hw_query_new ("%I.%I", schema, name);

  table->schema = g_strdup (schema);
  table->name = g_strdup (name);
  table->sql = g_strdup (hw_query_get_sql (quoted));
  table->shape_sql = g_strconcat ("SELECT * FROM ", table->sql, NULL);
  return table;
}

static gboolean
means_no_such_table (const GError *failure)
{
  /* No such table, no such schema, not a table, an empty name. */
  return hw_error_has_sqlstate (failure, "42P01") || hw_error_has_sqlstate (failure, "3F000")
         || hw_error_has_sqlstate (failure, "42809") || hw_error_has_sqlstate (failure, "42601");
}

HwTable *
hw_table_describe (HwConnection *connection, const char *schema, const char *name, GError **error)
{
  g_autoptr (HwTable) table = new_table (schema, name);
  g_autoptr (GError) failure = NULL;
  /* Describing the shape first takes the table's lock, so the catalog rows agree with it. */
  g_auto (HwRoundTrip) trip = {
    .shape_sql = table->shape_sql,
    .sql = hw_sdk_get_text ("sql", "describe-table.sql"),
    .n_parameters = 2,
    .parameters = (const char *const[]){ schema, name },
    .prepare = TRUE,
  };
  HwResult catalog = { 0 };

  if (!hw_round_trip_run (connection, &trip, &failure) && !means_no_such_table (failure)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  if (failure != NULL || PQntuples (trip.rows) == 0) {
    hw_fail (error, HW_CODE_TABLE_NOT_FOUND,
             "Names are case-sensitive; list the tables to see the exact ones.",
             "there is no table or view %s", table->sql);
    return NULL;
  }
  table->shape = g_steal_pointer (&trip.shape);
  catalog.rows = trip.rows;
  if (!read_catalog (connection, &catalog, table, error)
      || (hw_pool_get_masks (connection->pool) != NULL
          && !hw_table_apply_masks (table, connection,
                                    (Oid) hw_result_get_integer (&catalog, 0, "oid"), error)))
    return NULL;
  return g_steal_pointer (&table);
}

const char *
hw_table_get_schema (const HwTable *table)
{
  return table->schema;
}

const char *
hw_table_get_name (const HwTable *table)
{
  return table->name;
}

const char *
hw_table_get_sql (const HwTable *table)
{
  return table->sql;
}

HwTableKind
hw_table_get_kind (const HwTable *table)
{
  return table->kind;
}

gboolean
hw_table_is (const HwTable *table, HwTableTrait trait)
{
  return (table->traits & trait) != 0;
}

gboolean
hw_schema_name_is_system (const char *name)
{
  return g_str_has_prefix (name, "pg_") || strcmp (name, "information_schema") == 0
         || strcmp (name, "howdah") == 0 || strcmp (name, "howdah_migrations") == 0;
}

guint
hw_table_count_columns (const HwTable *table)
{
  return table->n_columns;
}

const HwColumn *
hw_table_get_column (const HwTable *table, guint index)
{
  g_return_val_if_fail (index < table->n_columns, NULL);

  return &table->columns[index];
}

const HwColumn *
hw_table_find_column (const HwTable *table, const char *name)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (strcmp (table->columns[i].name, name) == 0)
      return &table->columns[i];
  return NULL;
}

const HwJson *
hw_table_get_keys (const HwTable *table)
{
  return table->keys;
}

const char *
hw_column_get_name (const HwColumn *column)
{
  return column->name;
}

const char *
hw_column_get_type_sql (const HwColumn *column)
{
  return column->type_sql;
}

const char *
hw_column_get_sql (const HwColumn *column)
{
  return column->sql;
}

const char *
hw_column_get_operator_schema (const HwColumn *column)
{
  return column->type.operator_schema != NULL ? column->type.operator_schema : "pg_catalog";
}

const HwPrecision *
hw_column_get_precision (const HwColumn *column)
{
  return &column->precision;
}

gboolean
hw_column_is (const HwColumn *column, HwColumnTrait trait)
{
  return (column->traits & trait) != 0;
}

HwJson *
hw_table_list_row_keys (const HwTable *table)
{
  const HwJson *keys = hw_table_get_keys (table);
  HwJson *options = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (keys); i++) {
    const HwJson *columns = hw_json_get (hw_json_at (keys, i), "columns");
    gboolean usable = TRUE;

    for (guint j = 0; j < hw_json_length (columns); j++)
      usable = usable
               && !hw_column_is (hw_table_find_column (table, hw_json_string_at (columns, j)),
                                 HW_COLUMN_NULLABLE);
    if (usable)
      hw_json_append (options, hw_json_copy (columns));
  }
  return options;
}

gboolean
hw_table_has_row_key (const HwTable *table, const HwJson *columns)
{
  g_autoptr (HwJson) options = hw_table_list_row_keys (table);

  for (guint i = 0; i < hw_json_length (options); i++) {
    const HwJson *option = hw_json_at (options, i);
    gboolean same = hw_json_length (option) == hw_json_length (columns);

    for (guint j = 0; same && j < hw_json_length (option); j++)
      same = hw_json_contains (columns, hw_json_string_at (option, j));
    if (same)
      return TRUE;
  }
  return FALSE;
}
