/* Reads the names of all of a database's columns. It writes nothing there, and takes no lock. */
#include "masking/internal.h"

#define NEIGHBOURS_LENGTH 16

/* These statements decide what is masked, so they cannot be held against it. Takes @query. */
static HwResult *
run_unexamined (HwConnection *connection, HwQuery *query, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  hw_query_vouch (query);
  return hw_connection_run (connection, query, error);
}

HwResult *
hw_snapshot_stamp (HwConnection *connection, const char *place, gboolean *anonymous, GError **error)
{
  const char *format = hw_masking_sql ("stamp-catalog.sql");
  g_autoptr (HwQuery) literal = hw_query_new ("%L", place);

  if (!*anonymous) {
    g_autoptr (GError) failure = NULL;
    HwResult *row = run_unexamined (
        connection, hw_query_new (format, "(pg_catalog.pg_control_system()).system_identifier"),
        &failure);

    /* Some servers keep that function from users, and others that speak the protocol lack it. */
    *anonymous = hw_error_has_sqlstate (failure, "42") || hw_error_has_sqlstate (failure, "0A");
    if (!*anonymous) {
      if (row == NULL)
        g_propagate_error (error, g_steal_pointer (&failure));
      return row;
    }
  }
  return run_unexamined (connection, hw_query_new (format, hw_query_get_sql (literal)), error);
}

static void
free_table (gpointer data)
{
  HwCatalogTable *table = data;

  g_array_unref (table->heirs);
  hw_json_free (table->description);
  g_free (table);
}

void
hw_snapshot_free (HwCatalogSnapshot *snapshot)
{
  g_hash_table_unref (snapshot->by_name);
  g_hash_table_unref (snapshot->by_oid);
  g_ptr_array_unref (snapshot->tables);
  g_free (snapshot);
}

static char *
dup_table_key (const char *schema, const char *table)
{
  return hw_column_name_dup_key (&(HwColumnName){ (char *) schema, (char *) table, (char *) "" });
}

static gboolean
add_table (HwCatalogSnapshot *snapshot, const char *encoded, GError **error)
{
  gsize length;
  g_autofree guchar *bytes = g_base64_decode (encoded, &length);
  g_autofree char *text = g_utf8_make_valid ((const char *) bytes, (gssize) length);
  HwJson *description = hw_json_parse (text, -1, error);
  HwCatalogTable *table;

  if (description == NULL)
    return FALSE;
  table = g_new (HwCatalogTable, 1);
  *table = (HwCatalogTable){
    .oid = (guint32) hw_json_get_integer (description, "oid"),
    .description = description,
    .schema = hw_json_get_string (description, "schema"),
    .name = hw_json_get_string (description, "table"),
    .columns = hw_json_get (description, "names"),
    .heirs = g_array_new (FALSE, FALSE, sizeof (HwCatalogHeir)),
  };
  g_ptr_array_add (snapshot->tables, table);
  g_hash_table_insert (snapshot->by_oid, &table->oid, table);
  g_hash_table_insert (snapshot->by_name, dup_table_key (table->schema, table->name), table);
  return TRUE;
}

static void
add_heir (HwCatalogColumn source, HwCatalogColumn column)
{
  HwCatalogHeir heir = { source.position, column };

  if (source.table != NULL && column.table != NULL)
    g_array_append_val (source.table->heirs, heir);
}

static guint32
get_number (const HwJson *array, guint index)
{
  return (guint32) hw_json_as_integer (hw_json_at (array, index), 0);
}

static void
link_to_sources (gpointer data, gpointer user_data)
{
  const HwCatalogTable *table = data;
  const HwCatalogSnapshot *snapshot = user_data;
  const HwJson *parents = hw_json_get (table->description, "parents");
  const HwJson *copies = hw_json_get (table->description, "copies");

  for (guint i = 0; i < hw_json_length (parents); i++) {
    guint32 oid = get_number (parents, i);
    const HwCatalogTable *parent = g_hash_table_lookup (snapshot->by_oid, &oid);

    for (guint j = 0; j < hw_json_length (table->columns); j++)
      add_heir (hw_catalog_table_find_column (parent, hw_json_string_at (table->columns, j)),
                (HwCatalogColumn){ table, j });
  }
  for (guint i = 0; i < hw_json_length (copies); i++) {
    const HwJson *copy = hw_json_at (copies, i);
    HwColumnId own = { table->oid, (gint32) get_number (copy, 0) };
    HwColumnId source = { get_number (copy, 1), (gint32) get_number (copy, 2) };

    add_heir (hw_snapshot_find_id (snapshot, source), hw_snapshot_find_id (snapshot, own));
  }
}

HwCatalogSnapshot *
hw_snapshot_take (HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) rows =
      run_unexamined (connection, hw_query_new ("%S", hw_masking_sql ("list-columns.sql")), error);
  g_autoptr (HwCatalogSnapshot) snapshot = NULL;

  if (rows == NULL)
    return NULL;
  snapshot = g_new (HwCatalogSnapshot, 1);
  snapshot->tables = g_ptr_array_new_with_free_func (free_table);
  snapshot->by_oid = g_hash_table_new (g_int_hash, g_int_equal);
  snapshot->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    if (!add_table (snapshot, hw_result_get_text_at (rows, row, 0), error))
      return NULL;
  g_ptr_array_foreach (snapshot->tables, link_to_sources, snapshot);
  return g_steal_pointer (&snapshot);
}

const HwCatalogTable *
hw_snapshot_find_table (const HwCatalogSnapshot *snapshot, const HwColumnName *name)
{
  g_autofree char *key = dup_table_key (name->schema, name->table);

  return g_hash_table_lookup (snapshot->by_name, key);
}

HwColumnId
hw_catalog_column_get_id (HwCatalogColumn column)
{
  const HwJson *numbers = hw_json_get (column.table->description, "numbers");

  return (HwColumnId){ column.table->oid,
                       (gint32) hw_json_as_integer (hw_json_at (numbers, column.position), 0) };
}

HwColumnName
hw_catalog_column_get_name (HwCatalogColumn column)
{
  return (HwColumnName){ (char *) column.table->schema, (char *) column.table->name,
                         (char *) hw_json_string_at (column.table->columns, column.position) };
}

HwCatalogColumn
hw_snapshot_find_id (const HwCatalogSnapshot *snapshot, HwColumnId id)
{
  const HwCatalogTable *table = g_hash_table_lookup (snapshot->by_oid, &id.table);

  for (guint i = 0; table != NULL && i < hw_json_length (table->columns); i++)
    if (hw_catalog_column_get_id ((HwCatalogColumn){ table, i }).number == id.number)
      return (HwCatalogColumn){ table, i };
  return (HwCatalogColumn){ 0 };
}

HwCatalogColumn
hw_catalog_table_find_column (const HwCatalogTable *table, const char *name)
{
  for (guint i = 0; table != NULL && i < hw_json_length (table->columns); i++)
    if (strcmp (hw_json_string_at (table->columns, i), name) == 0)
      return (HwCatalogColumn){ table, i };
  return (HwCatalogColumn){ 0 };
}

char *
hw_catalog_column_dup_neighbours (HwCatalogColumn column)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < hw_json_length (column.table->columns); i++) {
    const char *name = i != column.position ? hw_json_string_at (column.table->columns, i) : "";

    g_checksum_update (checksum, (const guchar *) name, (gssize) strlen (name) + 1);
  }
  return g_strndup (g_checksum_get_string (checksum), NEIGHBOURS_LENGTH);
}
