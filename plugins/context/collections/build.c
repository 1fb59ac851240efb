/* Makes and drops what a collection consists of: its source columns, points and vector indexes. */
#include "made.h"
#include "work.h"

/* An HNSW index that does not fit takes many times as long. PostgreSQL takes only what it needs. */
#define BUILD_MEMORY "1GB"
/* With pgvector's own 16 and 64, one search in twenty misses its cluster altogether. */
#define INDEX_OPTIONS "m=24, ef_construction=100"

gboolean
check_additions (const Collection *collection, HwConnection *connection, GError **error)
{
  const HwJson *vectors = hw_json_get (collection->record, "vectors");

  if (!check_collection_unpublished (connection, error))
    return FALSE;
  if (hw_json_has_string (collection->record, "source_mode", "new_table"))
    return hw_publications_check_tables (connection, collection->schema,
                                         (const char *[]){ collection->table, NULL }, error);
  for (guint i = 0; i < hw_json_length (vectors); i++) {
    const HwJson *vector = hw_json_at (vectors, i);

    if (hw_json_get_boolean (vector, "owns_vector_column")
        && !hw_publications_check_column (connection, collection->schema, collection->table,
                                          hw_json_get_string (vector, "column_name"), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
create_source (const Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *record = collection->record, *vectors = hw_json_get (record, "vectors");
  const char *content = hw_json_get_string (record, "content_column"),
             *metadata = hw_json_get_string (record, "metadata_column");
  g_autoptr (HwQuery) alter =
      hw_query_new ("ALTER TABLE %I.%I ADD", collection->schema, collection->table);
  const char *add = hw_query_get_sql (alter);
  HwConnection *connection = work->connection;

  if (hw_json_has_string (record, "source_mode", "new_table")
      && (!hw_connection_execute (connection, error, "CREATE TABLE %I.%I (id text PRIMARY KEY)",
                                  collection->schema, collection->table)
          || (content != NULL
              && !hw_connection_execute (connection, error, "%S %I text", add, content))
          || (metadata != NULL
              && !hw_connection_execute (connection, error, "%S %I jsonb", add, metadata))))
    return FALSE;
  for (guint i = 0; i < hw_json_length (vectors); i++)
    if (hw_json_get_boolean (hw_json_at (vectors, i), "owns_vector_column")
        && !hw_connection_execute (
            connection, error, "%S %I %I.vector (%d)", add,
            hw_json_get_string (hw_json_at (vectors, i), "column_name"), collection->pgvector,
            (int) hw_json_get_integer (hw_json_at (vectors, i), "dimensions")))
      return FALSE;
  return TRUE;
}

static char *
dup_index_sql (const Collection *collection, const char *name)
{
  g_autoptr (HwQuery) sql =
      hw_query_new ("%I.%I", hw_json_get_string (collection->record, "schema_name"), name);

  return g_strdup (hw_query_get_sql (sql));
}

/* @sql is its name. The signature is for a collection from before there were marks. */
static Made
describe_index (const Collection *collection, const HwJson *vector, const char *sql)
{
  return (Made){ "INDEX", sql, hw_json_get_string (vector, "id"), "index",
                 hw_json_get_boolean (collection->record, "marked") ? NULL : INDEX_OPTIONS };
}

gboolean
work_mark_index (const Work *work, const HwJson *vector, GError **error)
{
  g_autofree char *sql =
      dup_index_sql (&work->collection, hw_json_get_string (vector, "index_name"));
  Made index = describe_index (&work->collection, vector, sql);

  return made_mark (&index, work->connection, error);
}

gboolean
work_drop_index (const Work *work, const HwJson *vector, GError **error)
{
  g_autofree char *sql =
      dup_index_sql (&work->collection, hw_json_get_string (vector, "index_name"));
  Made index = describe_index (&work->collection, vector, sql);

  return made_drop (&index, work->plugin, work->connection, error);
}

#define N_TABLES 3

static Made
describe_table (const Collection *collection, guint index)
{
  const Made tables[N_TABLES] = {
    { "TABLE", collection->points, collection->id, "points", "key_1" },
    { "TABLE", collection->documents, collection->id, "documents", "text_hash" },
    { "TABLE", collection->postings, collection->id, "postings", "entries" },
  };

  return tables[index];
}

static gboolean
mark_tables (const Work *work, GError **error)
{
  const Collection *collection = &work->collection;

  for (guint i = 0; i < N_TABLES; i++) {
    Made table = describe_table (collection, i);

    if (!made_mark (&table, work->connection, error))
      return FALSE;
  }
  if (hw_json_has_string (collection->record, "source_mode", "new_table")
      && !own_table_mark (collection, work->plugin, work->connection, &work->origin, error))
    return FALSE;
  return hw_connection_execute (
      work->connection, error,
      "UPDATE " COLLECTIONS " SET definition = definition || '{\"marked\": true}' WHERE id = %V",
      collection->id);
}

gboolean
work_drop_tables (const Work *work, GError **error)
{
  for (guint i = 0; i < N_TABLES; i++) {
    Made table = describe_table (&work->collection, i);

    if (!made_drop (&table, work->plugin, work->connection, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
work_build_index (const Work *work, const HwJson *vector, const char *name, GError **error)
{
  const Collection *collection = &work->collection;
  const char *column = hw_json_get_string (vector, "column_name");
  HwQuery *query = hw_query_new ("CREATE INDEX %I ON %S USING hnsw (", name,
                                 collection->chunks ?: work->origin.sql);

  if (is_indexed_by_halves (vector))
    hw_query_append (query, "(%I::%I.halfvec (%d))", column, collection->pgvector,
                     (int) hw_json_get_integer (vector, "dimensions"));
  else
    hw_query_append (query, "%I", column);
  hw_query_append (query, " %I.%S_%S_ops) WITH (" INDEX_OPTIONS ")", collection->pgvector,
                   is_indexed_by_halves (vector) || hw_json_get_boolean (vector, "half") ? "halfvec"
                                                                                         : "vector",
                   find_metric (vector)->operator_class);
  return execute (work->connection, query, error);
}

/* A parallel build sets all the memory aside at once, as shared memory, of which a container has
 * little. */
gboolean
work_allow_memory (const Work *work, GError **error)
{
  return hw_connection_execute (work->connection, error,
                                "SELECT set_config ('maintenance_work_mem', %V, true), set_config "
                                "('max_parallel_maintenance_workers', '0', true)",
                                BUILD_MEMORY);
}

gboolean
work_reconcile_points (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  HwJson *result = hw_operation_get_result (work->operation);
  PointCounts counts = { 0 };
  gint64 mapped;

  if (!points_map (collection, work->connection, &work->origin, NULL, &counts, error)
      || !enter (work, "reconciling_points")
      || !points_unmap (collection, work->connection, &work->origin, NULL, TRUE, &counts, error)
      || !points_recount (collection, work->connection, work->plugin, work->project, error))
    return FALSE;
  mapped = counts.inserted + counts.reactivated + counts.already_active;
  hw_operation_set_progress (work->operation, mapped, mapped);
  hw_json_set_integer (result, "inserted", counts.inserted);
  hw_json_set_integer (result, "reactivated", counts.reactivated);
  hw_json_set_integer (result, "deleted", counts.deleted);
  return hw_connection_execute (
             work->connection, error,
             "UPDATE " COLLECTIONS
             " SET point_reconciliation_status = 'current', last_reconciled_at = now (), "
             "skipped_row_count = (SELECT count (*) FROM %S AS s WHERE NOT EXISTS (SELECT FROM %S "
             "AS p "
             "WHERE %S AND p.active)) WHERE id = %V",
             work->origin.sql, collection->points, origin_join (&work->origin, "s", "p"),
             collection->id)
         && hw_connection_execute (work->connection, error, "ANALYZE %S", collection->points);
}

gboolean
work_build (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *vectors = hw_json_get (collection->record, "vectors");
  HwConnection *connection = work->connection;

  /* A retry may come long after the preflight. */
  if (!check_additions (collection, connection, error))
    return FALSE;
  if (!collection_begin (collection, connection, error) || !enter (work, "creating_source_objects")
      || !create_source (work, error) || !open_origin (work, error)
      || !enter (work, "creating_collection")
      || !points_create_table (collection, connection, &work->origin, error)
      || !lexicon_create_tables (collection, connection, &work->origin, error)
      || !mark_tables (work, error) || !enter (work, "syncing_points")
      || !work_reconcile_points (work, error) || !enter (work, "building_index")
      || !work_allow_memory (work, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (vectors); i++) {
    const HwJson *vector = hw_json_at (vectors, i);

    if (!hw_json_get_boolean (vector, "owns_index"))
      continue;
    if (!work_build_index (work, vector, hw_json_get_string (vector, "index_name"), error)
        || !work_mark_index (work, vector, error))
      return FALSE;
  }
  return hw_connection_execute (connection, error, "ANALYZE %S", work->origin.sql)
         && hw_connection_commit (connection, error);
}
