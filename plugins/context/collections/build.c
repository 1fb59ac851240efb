/* Makes and drops what a collection consists of: its source columns, points and vector indexes. */
#include "marked-relation.h"
#include "work.h"

/* An HNSW index that does not fit takes many times as long. PostgreSQL takes only what it needs. */
#define BUILD_MEMORY "1GB"
/* With pgvector's own 16 and 64, one search in twenty misses its cluster altogether. */
#define INDEX_OPTIONS "m=24, ef_construction=100"

gboolean
check_additions (const Collection *collection, HwConnection *connection, GError **error)
{
  if (!check_collection_unpublished (connection, error))
    return FALSE;
  if (collection->source_mode == SOURCE_NEW_TABLE)
    return hw_publications_check_tables (connection, collection->schema,
                                         (const char *[]){ collection->table, NULL }, error);
  for (guint i = 0; i < collection->n_vectors; i++) {
    const Vector *vector = &collection->vectors[i];

    if (vector->owns_column
        && !hw_publications_check_column (connection, collection->schema, collection->table,
                                          vector->column, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
create_table (const VectorTable *table, HwConnection *connection, GError **error)
{
  HwQuery *query =
      hw_query_new ("CREATE TABLE %I.%I (id text PRIMARY KEY", table->schema, table->name);

  if (table->content_column != NULL)
    hw_query_append (query, ", %I text", table->content_column);
  if (table->metadata_column != NULL)
    hw_query_append (query, ", %I jsonb", table->metadata_column);
  hw_query_append (query, ")");
  return execute (connection, query, error);
}

static gboolean
create_source (const Work *work, GError **error)
{
  const Collection *collection = &work->collection;

  if (collection->source_mode == SOURCE_NEW_TABLE
      && !create_table (&collection->vector_table, work->connection, error))
    return FALSE;
  for (guint i = 0; i < collection->n_vectors; i++) {
    const Vector *vector = &collection->vectors[i];

    if (!vector->owns_column)
      continue;
    if (!hw_connection_execute (work->connection, error, "ALTER TABLE %I.%I ADD %I %I.vector (%d)",
                                collection->schema, collection->table, vector->column,
                                collection->pgvector, vector->dimensions))
      return FALSE;
  }
  return TRUE;
}

static char *
dup_index_sql (const Collection *collection, const char *name)
{
  g_autoptr (HwQuery) sql = hw_query_new ("%I.%I", collection->vector_table.schema, name);

  return g_strdup (hw_query_get_sql (sql));
}

/* @sql is its name. The signature is for a collection from before there were marks. */
static MarkedRelation
describe_index (const Collection *collection, const Vector *vector, const char *sql)
{
  return (MarkedRelation){ "INDEX", sql, vector->id, "index",
                           collection->marked ? NULL : INDEX_OPTIONS };
}

gboolean
work_mark_index (const Work *work, const Vector *vector, GError **error)
{
  g_autofree char *sql = dup_index_sql (&work->collection, vector->index_name);
  MarkedRelation index = describe_index (&work->collection, vector, sql);

  return marked_relation_mark (&index, work->connection, error);
}

gboolean
work_drop_index (const Work *work, const Vector *vector, GError **error)
{
  g_autofree char *sql = dup_index_sql (&work->collection, vector->index_name);
  MarkedRelation index = describe_index (&work->collection, vector, sql);

  return marked_relation_drop (&index, work->plugin, work->connection, error);
}

#define N_TABLES 3

static MarkedRelation
describe_table (const Collection *collection, guint index)
{
  const MarkedRelation tables[N_TABLES] = {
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
    MarkedRelation table = describe_table (collection, i);

    if (!marked_relation_mark (&table, work->connection, error))
      return FALSE;
  }
  if (collection->source_mode == SOURCE_NEW_TABLE
      && !own_table_mark (collection, work->plugin, work->connection, &work->source, error))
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
    MarkedRelation table = describe_table (&work->collection, i);

    if (!marked_relation_drop (&table, work->plugin, work->connection, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
work_build_index (const Work *work, const Vector *vector, const char *name, GError **error)
{
  const Collection *collection = &work->collection;
  const char *column = vector->column;
  HwQuery *query = hw_query_new ("CREATE INDEX %I ON %S USING hnsw (", name,
                                 collection->chunks ?: work->source.sql);

  if (is_indexed_by_halves (vector))
    hw_query_append (query, "(%I::%I.halfvec (%d))", column, collection->pgvector,
                     vector->dimensions);
  else
    hw_query_append (query, "%I", column);
  hw_query_append (query, " %I.%S_%S_ops) WITH (" INDEX_OPTIONS ")", collection->pgvector,
                   is_indexed_by_halves (vector) || vector->half ? "halfvec" : "vector",
                   metric_operator_class (vector->metric));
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

  if (!points_map (collection, work->connection, &work->source, NULL, &counts, error))
    return FALSE;
  work_set_stage (work, "reconciling_points");
  if (!points_unmap (collection, work->connection, &work->source, NULL, TRUE, &counts, error))
    return FALSE;
  if (!points_recount (collection, work->connection, work->plugin, work->project, error))
    return FALSE;
  mapped = counts.inserted + counts.reactivated + counts.already_active;
  hw_operation_set_progress (work->operation, mapped, mapped);
  hw_json_set_integer (result, "inserted", counts.inserted);
  hw_json_set_integer (result, "reactivated", counts.reactivated);
  hw_json_set_integer (result, "deleted", counts.deleted);
  if (!hw_connection_execute (
          work->connection, error,
          "UPDATE " COLLECTIONS
          " SET point_reconciliation_status = 'current', last_reconciled_at = now (), "
          "skipped_row_count = (SELECT count (*) FROM %S AS s WHERE NOT EXISTS (SELECT FROM %S "
          "AS p "
          "WHERE %S AND p.active)) WHERE id = %V",
          work->source.sql, collection->points, source_join (&work->source, "s", "p"),
          collection->id))
    return FALSE;
  return hw_connection_execute (work->connection, error, "ANALYZE %S", collection->points);
}

gboolean
work_build (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  HwConnection *connection = work->connection;

  /* A retry may come long after the preflight. */
  if (!check_additions (collection, connection, error))
    return FALSE;
  if (!collection_begin (collection, connection, error))
    return FALSE;
  work_set_stage (work, "creating_source_objects");
  if (!create_source (work, error))
    return FALSE;
  if (!work_open_source (work, error))
    return FALSE;
  work_set_stage (work, "creating_collection");
  if (!points_create_table (collection, connection, &work->source, error))
    return FALSE;
  if (!text_index_create_tables (collection, connection, &work->source, error))
    return FALSE;
  if (!mark_tables (work, error))
    return FALSE;
  work_set_stage (work, "syncing_points");
  if (!work_reconcile_points (work, error))
    return FALSE;
  work_set_stage (work, "building_index");
  if (!work_allow_memory (work, error))
    return FALSE;
  for (guint i = 0; i < collection->n_vectors; i++) {
    const Vector *vector = &collection->vectors[i];

    if (vector->index != INDEX_OWNED)
      continue;
    if (!work_build_index (work, vector, vector->index_name, error))
      return FALSE;
    if (!work_mark_index (work, vector, error))
      return FALSE;
  }
  if (!hw_connection_execute (connection, error, "ANALYZE %S", work->source.sql))
    return FALSE;
  return hw_connection_commit (connection, error);
}
