/* Reads the names of all of a database's columns. It writes nothing there, and takes no lock. */
#include "masking.h"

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
catalog_read_stamp (HwPlugin *plugin, HwConnection *connection, const char *location,
                    gboolean *anonymous, GError **error)
{
  const char *format = hw_plugin_get_sql (plugin, "stamp-catalog.sql");
  g_autoptr (HwQuery) literal = hw_query_new ("%L", location);

  if (!*anonymous) {
    g_autoptr (GError) failure = NULL;
    HwResult *row = run_unexamined (
        connection, hw_query_new (format, "(pg_catalog.pg_control_system()).system_identifier"),
        &failure);

    if (row != NULL)
      return row;
    /* Some servers keep that function from users, and others that speak the protocol lack it. */
    *anonymous = hw_error_has_sqlstate (failure, "42") || hw_error_has_sqlstate (failure, "0A");
    if (!*anonymous) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  }
  return run_unexamined (connection, hw_query_new (format, hw_query_get_sql (literal)), error);
}

static void
free_table (gpointer data)
{
  CatalogTable *table = data;

  g_array_unref (table->derived);
  hw_json_free (table->description);
  g_free (table);
}

void
catalog_free (Catalog *catalog)
{
  g_hash_table_unref (catalog->by_name);
  g_hash_table_unref (catalog->by_oid);
  g_ptr_array_unref (catalog->tables);
  g_free (catalog);
}

/* No UTF-8 name holds this byte. */
static char *
dup_table_key (const char *schema, const char *table)
{
  return g_strjoin ("\xFF", schema, table, NULL);
}

static gboolean
add_table (Catalog *catalog, const char *encoded, GError **error)
{
  gsize length;
  g_autofree guchar *bytes = g_base64_decode (encoded, &length);
  g_autofree char *text = g_utf8_make_valid ((const char *) bytes, (gssize) length);
  HwJson *description = hw_json_parse (text, -1, error);
  CatalogTable *table;

  if (description == NULL)
    return FALSE;
  table = g_new (CatalogTable, 1);
  *table = (CatalogTable){
    .oid = (guint32) hw_json_get_integer (description, "oid"),
    .description = description,
    .schema = hw_json_get_string (description, "schema"),
    .name = hw_json_get_string (description, "table"),
    .columns = hw_json_get (description, "names"),
    .derived = g_array_new (FALSE, FALSE, sizeof (DerivedColumn)),
  };
  g_ptr_array_add (catalog->tables, table);
  g_hash_table_insert (catalog->by_oid, &table->oid, table);
  g_hash_table_insert (catalog->by_name, dup_table_key (table->schema, table->name), table);
  return TRUE;
}

static void
add_derived (CatalogColumn source, CatalogColumn column)
{
  DerivedColumn derived = { source.position, column };

  if (source.table != NULL && column.table != NULL)
    g_array_append_val (source.table->derived, derived);
}

static guint32
get_number (const HwJson *array, guint index)
{
  return (guint32) hw_json_as_integer (hw_json_at (array, index), 0);
}

static void
link_to_sources (gpointer data, gpointer user_data)
{
  const CatalogTable *table = data;
  const Catalog *catalog = user_data;
  const HwJson *parents = hw_json_get (table->description, "parents");
  const HwJson *copies = hw_json_get (table->description, "copies");

  for (guint i = 0; i < hw_json_length (parents); i++) {
    guint32 oid = get_number (parents, i);
    const CatalogTable *parent = g_hash_table_lookup (catalog->by_oid, &oid);

    for (guint j = 0; j < hw_json_length (table->columns); j++)
      add_derived (catalog_table_find_column (parent, hw_json_string_at (table->columns, j)),
                   (CatalogColumn){ table, j });
  }
  for (guint i = 0; i < hw_json_length (copies); i++) {
    const HwJson *copy = hw_json_at (copies, i);
    HwColumnId own = { table->oid, (gint32) get_number (copy, 0) };
    HwColumnId source = { get_number (copy, 1), (gint32) get_number (copy, 2) };

    add_derived (catalog_find_id (catalog, source), catalog_find_id (catalog, own));
  }
}

Catalog *
catalog_read (HwPlugin *plugin, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) rows = run_unexamined (
      connection, hw_query_new ("%S", hw_plugin_get_sql (plugin, "list-columns.sql")), error);
  g_autoptr (Catalog) catalog = NULL;

  if (rows == NULL)
    return NULL;
  catalog = g_new (Catalog, 1);
  catalog->tables = g_ptr_array_new_with_free_func (free_table);
  catalog->by_oid = g_hash_table_new (g_int_hash, g_int_equal);
  catalog->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    if (!add_table (catalog, hw_result_get_text_at (rows, row, 0), error))
      return NULL;
  g_ptr_array_foreach (catalog->tables, link_to_sources, catalog);
  return g_steal_pointer (&catalog);
}

const CatalogTable *
catalog_find_table (const Catalog *catalog, const HwColumnName *name)
{
  g_autofree char *key = dup_table_key (name->schema, name->table);

  return g_hash_table_lookup (catalog->by_name, key);
}

HwColumnId
catalog_column_get_id (CatalogColumn column)
{
  const HwJson *numbers = hw_json_get (column.table->description, "numbers");

  return (HwColumnId){ column.table->oid,
                       (gint32) hw_json_as_integer (hw_json_at (numbers, column.position), 0) };
}

HwColumnName
catalog_column_get_name (CatalogColumn column)
{
  return (HwColumnName){ column.table->schema, column.table->name,
                         hw_json_string_at (column.table->columns, column.position) };
}

CatalogColumn
catalog_find_id (const Catalog *catalog, HwColumnId id)
{
  const CatalogTable *table = g_hash_table_lookup (catalog->by_oid, &id.table);

  for (guint i = 0; table != NULL && i < hw_json_length (table->columns); i++)
    if (catalog_column_get_id ((CatalogColumn){ table, i }).number == id.number)
      return (CatalogColumn){ table, i };
  return (CatalogColumn){ 0 };
}

CatalogColumn
catalog_table_find_column (const CatalogTable *table, const char *name)
{
  for (guint i = 0; table != NULL && i < hw_json_length (table->columns); i++)
    if (strcmp (hw_json_string_at (table->columns, i), name) == 0)
      return (CatalogColumn){ table, i };
  return (CatalogColumn){ 0 };
}

char *
catalog_column_dup_neighbours (CatalogColumn column)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < hw_json_length (column.table->columns); i++) {
    const char *name = i != column.position ? hw_json_string_at (column.table->columns, i) : "";

    g_checksum_update (checksum, (const guchar *) name, (gssize) strlen (name) + 1);
  }
  return g_strndup (g_checksum_get_string (checksum), NEIGHBOURS_LENGTH);
}
