/* Proposes a configuration from the keys and foreign keys of the catalog. */
#include "handlers.h"

/* A result has to fit, and so does the call that passes it on. */
#define MAX_TABLES 200
#define MAX_FILTERS 1000

const char *
choose_filter_type (const HwJson *type)
{
  const char *sql = hw_json_get_string (type, "sql") ?: "",
             *category = hw_json_get_string (type, "category") ?: "";

  if (g_strv_contains ((const char *const[]){ "boolean", "date", "uuid", NULL }, sql))
    return sql;
  if (*category == 'D' && g_str_has_prefix (sql, "timestamp"))
    return "timestamptz";
  if (*category == 'S' || *category == 'E')
    return "text";
  return *category == 'N' && strcmp (sql, "money") != 0 ? "numeric" : NULL;
}

static const char *
find_obstacle (const HwTable *table, const HwJson *key, gboolean owned)
{
  if (table == NULL)
    return "A mask blocks it.";
  if (hw_table_is (table, HW_TABLE_EXTENSION))
    return "It belongs to an extension.";
  if (key == NULL)
    return "It has no unique key that is never NULL.";
  for (guint i = 0; i < hw_json_length (key); i++)
    owned = owned
            && hw_column_is (hw_table_find_column (table, hw_json_string_at (key, i)),
                             HW_COLUMN_READABLE);
  return owned ? NULL : "The project's role must own it, in order to follow its changes.";
}

HwJson *
list_offered_columns (const HwTable *table)
{
  HwJson *names = hw_json_new_array ();

  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);

    if (hw_column_is (column, HW_COLUMN_READABLE) && !hw_column_is (column, HW_COLUMN_VECTOR))
      hw_json_append_string (names, hw_column_get_name (column));
  }
  return names;
}

/* Returns its description, if it can be a node table. */
static HwTable *
add_table (HwJson *result, HwConnection *connection, const HwResult *rows, guint row)
{
  const char *schema = hw_result_get_text (rows, row, "schema"),
             *name = hw_result_get_text (rows, row, "table");
  g_autoptr (HwTable) table = hw_table_describe (connection, schema, name, NULL);
  g_autoptr (HwJson) keys = table != NULL ? hw_table_list_row_keys (table) : NULL;
  const char *obstacle =
      find_obstacle (table, hw_json_at (keys, 0), hw_result_get_boolean (rows, row, "owned"));
  HwJson *entry =
      hw_json_append (hw_json_edit (result, obstacle != NULL ? "skipped_tables" : "node_tables"),
                      hw_json_new_object ());

  hw_json_set_string (entry, "schema", schema);
  hw_json_set_string (entry, "table", name);
  hw_json_set_string (entry, "reason", obstacle);
  if (obstacle != NULL)
    return NULL;
  hw_json_set_copy (entry, "id_columns", hw_json_at (keys, 0));
  hw_json_set (entry, "columns", list_offered_columns (table));
  hw_json_set_string (entry, "confidence",
                      hw_json_get_boolean (hw_json_at (hw_table_get_keys (table), 0), "primary")
                          ? "high"
                          : "medium");
  hw_json_set_integer (entry, "estimated_row_count", hw_result_get_integer (rows, row, "rows"));
  hw_json_set_integer (entry, "relationship_count", 0);
  return g_steal_pointer (&table);
}

static gboolean
are_usable (const HwTable *table, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (names); i++) {
    const HwColumn *column = hw_table_find_column (table, hw_json_string_at (names, i));

    if (column == NULL || !hw_column_is (column, HW_COLUMN_READABLE)
        || hw_column_is (column, HW_COLUMN_MASKED))
      return FALSE;
  }
  return TRUE;
}

/* Takes @key, a row of list-foreign-keys.sql. @descriptions has the HwTable of each node table. */
static void
add_relationship (HwJson *result, GHashTable *descriptions, HwJson *key)
{
  g_autoptr (HwJson) entry = key;
  g_autoptr (HwJson) certain = hw_json_steal (entry, "certain");
  const HwJson *tables = hw_json_get (result, "node_tables"),
               *own = hw_json_get (entry, "from_columns"),
               *theirs = hw_json_get (entry, "to_columns");
  HwJson *from = (HwJson *) find_registration (tables, hw_json_get_string (entry, "from_schema"),
                                               hw_json_get_string (entry, "from_table"));
  HwJson *to = (HwJson *) find_registration (tables, hw_json_get_string (entry, "to_schema"),
                                             hw_json_get_string (entry, "to_table"));

  if (from == NULL || to == NULL || !are_usable (g_hash_table_lookup (descriptions, from), own)
      || !are_usable (g_hash_table_lookup (descriptions, to), theirs))
    return;
  hw_json_set_boolean (entry, "bidirectional", FALSE);
  hw_json_set_string (entry, "confidence", hw_json_as_boolean (certain) ? "high" : "medium");
  hw_json_set_string (entry, "cardinality",
                      hw_table_has_row_key (g_hash_table_lookup (descriptions, from), own) ? "1:1"
                                                                                           : "N:1");
  hw_json_set_copy (entry, "from_table_row_count", hw_json_get (from, "estimated_row_count"));
  hw_json_set_copy (entry, "to_table_row_count", hw_json_get (to, "estimated_row_count"));
  hw_json_set_integer (from, "relationship_count",
                       hw_json_get_integer (from, "relationship_count") + 1);
  hw_json_set_integer (to, "relationship_count",
                       hw_json_get_integer (to, "relationship_count") + (to != from));
  if (hw_json_length (own) == 1) {
    hw_json_set_copy (entry, "from_column", hw_json_at (own, 0));
    hw_json_set_copy (entry, "to_column", hw_json_at (theirs, 0));
    hw_json_free (hw_json_steal (entry, "from_columns"));
    hw_json_free (hw_json_steal (entry, "to_columns"));
  }
  hw_json_append (hw_json_edit (result, "relationships"), g_steal_pointer (&entry));
}

static void
add_filters (HwJson *filters, const HwJson *entry, const HwTable *table, const HwJson *types)
{
  const HwJson *names = hw_json_get (entry, "columns");

  for (guint i = 0; i < hw_json_length (names) && hw_json_length (filters) < MAX_FILTERS; i++) {
    const char *name = hw_json_string_at (names, i),
               *type = choose_filter_type (hw_json_get (types, name));
    const char *category = hw_json_get_string (hw_json_get (types, name), "category");
    HwJson *filter;

    if (type == NULL || hw_json_contains (hw_json_get (entry, "id_columns"), name)
        || hw_column_is (hw_table_find_column (table, name), HW_COLUMN_MASKED))
      continue;
    filter = hw_json_append (filters, hw_json_new_object ());
    hw_json_carry (filter, entry, "schema table");
    hw_json_set_string (filter, "column", name);
    hw_json_set_string (filter, "type", type);
    /* A filter matches exactly, which suits a column with few values. */
    hw_json_set_string (filter, "confidence",
                        strchr ("BE", *category) != NULL ? "high"
                        : *category == 'D'               ? "low"
                                                         : "medium");
  }
}

/* A replica has no foreign keys of its own, since they could stall it. */
HwJson *
list_foreign_keys (HwCall *call, GError **error)
{
  const HwSyncInterface *sync =
      hw_host_get_interface (hw_call_get_host (call), HW_SYNC_INTERFACE, 1);
  g_autoptr (HwResult) rows = NULL;
  HwJson *keys;

  if (sync != NULL && hw_project_is_synced (hw_call_get_project (call)))
    return sync->list_foreign_keys (sync, call, error);
  rows = hw_call_query (call, "list-foreign-keys.sql", error);
  if (rows == NULL)
    return NULL;
  keys = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (keys, hw_result_get_object (rows, row));
  return keys;
}

gboolean
discover_graph_schema (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  HwJson *result = hw_call_get_result (call), *tables = hw_json_set_array (result, "node_tables");
  const HwJson *schemas = hw_call_get (call, "schema_names");
  g_autofree char *names = schemas != NULL ? hw_json_to_string (schemas, HW_JSON_COMPACT) : NULL;
  g_autoptr (GHashTable) descriptions =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) hw_table_unref);
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwJson) keys = NULL;
  g_autoptr (HwResult) rows = NULL;
  g_autoptr (HwJson) catalog = NULL;

  if (connection == NULL)
    return FALSE;
  keys = list_foreign_keys (call, error);
  if (keys == NULL)
    return FALSE;
  rows = hw_connection_query (connection, hw_plugin_get_sql (plugin, "list-tables.sql"),
                              HW_PARAMETERS (names, HW_DIGITS (MAX_TABLES + 1)), error);
  if (rows == NULL)
    return FALSE;
  hw_json_set_array (result, "relationships");
  hw_json_set_array (result, "filter_columns");
  hw_json_set_array (result, "skipped_tables");
  hw_json_set_boolean (result, "truncated", hw_result_count_rows (rows) > MAX_TABLES);
  for (guint row = 0; row < MIN (hw_result_count_rows (rows), MAX_TABLES); row++) {
    HwTable *table = add_table (result, connection, rows, row);

    if (table != NULL)
      g_hash_table_insert (descriptions,
                           (gpointer) hw_json_at (tables, hw_json_length (tables) - 1), table);
  }
  for (guint i = 0; i < hw_json_length (keys); i++)
    add_relationship (result, descriptions, hw_json_copy (hw_json_at (keys, i)));
  catalog = read_catalog (plugin, connection, tables, error);
  for (guint i = 0; i < hw_json_length (catalog); i++)
    add_filters (hw_json_edit (result, "filter_columns"), hw_json_at (tables, i),
                 g_hash_table_lookup (descriptions, hw_json_at (tables, i)),
                 hw_json_get (hw_json_at (catalog, i), "types"));
  return catalog != NULL;
}
