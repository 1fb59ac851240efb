/* The operations that build, change and delete collections. Each bears being run again. */
#include "collection.h"
#include "follower.h"

/* An HNSW index that does not fit takes many times as long. PostgreSQL takes only what it needs. */
#define BUILD_MEMORY "1GB"
/* With pgvector's own 16 and 64, one search in twenty misses its cluster altogether. */
#define INDEX_OPTIONS "m = 24, ef_construction = 100"
#define SECONDS_UNTIL_RETRY 60

typedef struct {
  HwOperation *operation;
  HwPlugin *plugin;
  const HwProject *project;
  const HwJson *parameters;
  HwConnection *connection;
  Collection collection;
  Origin origin;
  const char *stage;
} Work;

typedef gboolean (*WorkFunc) (Work *work, GError **error);

static gboolean
enter (Work *work, const char *stage)
{
  hw_operation_set_stage (work->operation, work->stage = stage);
  return TRUE;
}

static gboolean
load (Work *work, GError **error)
{
  origin_clear (&work->origin);
  return collection_load (&work->collection, work->plugin, work->connection,
                          hw_json_get_string (work->parameters, "id"), error);
}

static gboolean
open_origin (Work *work, GError **error)
{
  return collection_open_origin (&work->collection, &work->origin, work->connection, error);
}

static gboolean
update (const Work *work, const char *changes, GError **error)
{
  return hw_connection_execute (work->connection, error,
                                "UPDATE " COLLECTIONS " SET %S, updated_at = now () WHERE id = %V",
                                changes, work->collection.id);
}

static gboolean
finish (Work *work, const char *stage, const char *changes, GError **error)
{
  return enter (work, "verifying") && hw_connection_begin (work->connection, HW_ACCESS_WRITE, error)
         && update (work, "last_error_code = NULL, last_error_stage = NULL, next_retry_at = NULL",
                    error)
         && (changes == NULL || update (work, changes, error))
         && hw_connection_commit (work->connection, error) && enter (work, stage);
}

static gboolean
follows_rows (const Collection *collection)
{
  return collection->settings == NULL && hw_json_get_boolean (collection->record, "follow_source");
}

static gboolean
apply (const HwJson *keys, gpointer data, GError **error)
{
  const Work *work = data;
  const Collection *collection = &work->collection;
  g_auto (Collection) current = { 0 };
  PointCounts counts = { 0 };

  /* A tool may have changed what is indexed before this got the lock. */
  return collection_load (&current, work->plugin, work->connection, collection->id, error)
         && (!follows_rows (&current)
             || (points_map (collection, work->connection, &work->origin, keys, &counts, error)
                 && points_unmap (collection, work->connection, &work->origin, keys, TRUE, &counts,
                                  error)
                 && points_recount (collection, work->connection, work->plugin, work->project,
                                    error)))
         && lexicon_refresh (&current, work->connection, &work->origin, keys, TRUE, error);
}

static gboolean
follow (Work *work, gboolean everything, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *vectors = hw_json_get (collection->record, "vectors");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) columns = NULL;
  Follower follower = { COLLECTIONS, collection->id, &work->origin, .apply = apply, .data = work };

  if (collection->text_column != NULL)
    g_strv_builder_add (builder, collection->text_column);
  for (guint i = 0; follows_rows (collection) && i < hw_json_length (vectors); i++)
    g_strv_builder_add (builder, hw_json_get_string (hw_json_at (vectors, i), "column_name"));
  columns = g_strv_builder_end (builder);
  follower.columns = *columns != NULL ? (const char *const *) columns : NULL;
  return (everything ? follower_rescan : follower_catch_up) (&follower, work->connection, error);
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

  if (hw_json_get_boolean (record, "owns_source_table")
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

static const char *
get_index_schema (const Collection *collection)
{
  return hw_json_get_string (collection->record, "schema_name");
}

static gboolean
build_index (const Work *work, const HwJson *vector, const char *name, GError **error)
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
static gboolean
allow_memory (const Work *work, GError **error)
{
  return hw_connection_execute (work->connection, error,
                                "SELECT set_config ('maintenance_work_mem', %V, true), set_config "
                                "('max_parallel_maintenance_workers', '0', true)",
                                BUILD_MEMORY);
}

static gboolean
reconcile_points (Work *work, GError **error)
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

static gboolean
build (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *vectors = hw_json_get (collection->record, "vectors");
  HwConnection *connection = work->connection;

  if (!collection_begin (collection, connection, error) || !enter (work, "creating_source_objects")
      || !create_source (work, error) || !open_origin (work, error)
      || !enter (work, "creating_collection")
      || !points_create_table (collection, connection, &work->origin, error)
      || !lexicon_create_tables (collection, connection, &work->origin, error)
      || !enter (work, "syncing_points") || !reconcile_points (work, error)
      || !enter (work, "building_index") || !allow_memory (work, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (vectors); i++)
    if (hw_json_get_boolean (hw_json_at (vectors, i), "owns_index")
        && !build_index (work, hw_json_at (vectors, i),
                         hw_json_get_string (hw_json_at (vectors, i), "index_name"), error))
      return FALSE;
  return hw_connection_execute (connection, error, "ANALYZE %S", work->origin.sql)
         && hw_connection_commit (connection, error);
}

static gboolean
create (Work *work, GError **error)
{
  gboolean built = hw_json_get (work->collection.record, "mapped_point_count") != NULL;

  return enter (work, "preflight") && (built ? open_origin (work, error) : build (work, error))
         && enter (work, "attaching_index") && follow (work, TRUE, error)
         && finish (work, "ready",
                    "status = 'ready', is_default = NOT EXISTS (SELECT FROM " COLLECTIONS
                    " WHERE is_default)",
                    error);
}

static gboolean
merge_definition (const Work *work, const HwJson *changes, GError **error)
{
  g_autofree char *text = hw_json_to_string (changes, HW_JSON_COMPACT);

  return hw_connection_execute (work->connection, error,
                                "UPDATE " COLLECTIONS
                                " SET definition = definition || %V WHERE id = %V",
                                text, work->collection.id);
}

static gboolean
change (Work *work, GError **error)
{
  const HwJson *changes = hw_json_get (work->parameters, "changes");
  gboolean reindexed =
      hw_json_get (changes, "text_column") != NULL || hw_json_get (changes, "language") != NULL;

  return enter (work, "updating_config")
         && collection_begin (&work->collection, work->connection, error)
         && merge_definition (work, changes, error) && load (work, error)
         && open_origin (work, error)
         && (!reindexed
             || (lexicon_empty (&work->collection, work->connection, error)
                 && lexicon_refresh (&work->collection, work->connection, &work->origin, NULL, TRUE,
                                     error)))
         && hw_connection_commit (work->connection, error)
         && ((!reindexed && hw_json_get (changes, "follow_source") == NULL)
             || follow (work, TRUE, error))
         && finish (work, "ready", NULL, error);
}

static gboolean
set_default (Work *work, GError **error)
{
  return enter (work, "setting_default")
         && WRITE (work->connection, error, "UPDATE " COLLECTIONS " SET is_default = id = %V",
                   work->collection.id)
         && finish (work, "ready", NULL, error);
}

static gboolean
add_filter (Work *work, GError **error)
{
  const HwJson *filter = hw_json_get (work->parameters, "filter"),
               *filters = hw_json_get (work->collection.record, "filters");
  g_autoptr (HwJson) changes = hw_json_new_object ();
  HwJson *longer = hw_json_set (changes, "filters", hw_json_copy (filters));

  if (collection_find_filter (filters, hw_json_get_string (filter, "key")) == NULL)
    hw_json_append (longer, hw_json_copy (filter));
  return enter (work, "registering_filter")
         && hw_connection_begin (work->connection, HW_ACCESS_WRITE, error)
         && merge_definition (work, changes, error)
         && hw_connection_commit (work->connection, error) && finish (work, "ready", NULL, error);
}

/* The new index is built beside the old one, which serves searches until the last moment. */
static gboolean
reindex (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *vector = collection_find_vector (collection, NULL, error);
  const char *name = hw_json_get_string (vector, "index_name"),
             *schema = get_index_schema (collection);
  g_autofree char *spare = g_strconcat (name, "_new", NULL);
  HwConnection *connection = work->connection;

  if (vector == NULL || !enter (work, "preflight") || !open_origin (work, error)
      || !collection_begin (collection, connection, error) || !enter (work, "building_index")
      || !allow_memory (work, error))
    return FALSE;
  return (hw_json_get_boolean (vector, "owns_index")
              ? build_index (work, vector, spare, error) && enter (work, "attaching_index")
                    && hw_connection_execute (connection, error, "DROP INDEX IF EXISTS %I.%I",
                                              schema, name)
                    && hw_connection_execute (connection, error, "ALTER INDEX %I.%I RENAME TO %I",
                                              schema, spare, name)
              : hw_connection_execute (connection, error, "REINDEX INDEX %I.%I", schema, name))
         && hw_connection_commit (connection, error) && finish (work, "ready", NULL, error);
}

static gboolean
reconcile (Work *work, GError **error)
{
  return enter (work, "scanning_source") && open_origin (work, error)
         && collection_begin (&work->collection, work->connection, error)
         && enter (work, "upserting_points") && reconcile_points (work, error)
         && hw_connection_commit (work->connection, error) && follow (work, TRUE, error)
         && finish (work, "current", NULL, error);
}

static gboolean
change_points (Work *work, GError **error)
{
  const HwJson *keys = hw_json_get (work->parameters, "keys");
  gboolean mapping = hw_json_get_boolean (work->parameters, "mapping");

  enter (work, mapping ? "upserting_points" : "deleting_points");
  if (!points_change (&work->collection, work->connection, work->plugin, work->project, keys,
                      mapping, hw_operation_get_result (work->operation), error))
    return FALSE;
  hw_operation_set_progress (work->operation, hw_json_length (keys), hw_json_length (keys));
  return enter (work, "complete");
}

/* A table that it made passes to the other collections on it, and goes with the last. */
static gboolean
drop_owned_table (const Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  g_autoptr (HwResult) heirs =
      fetch (work->connection,
             hw_query_new ("UPDATE " COLLECTIONS
                           " SET definition = definition || '{\"owns_source_table\": true}' "
                           "WHERE (definition ->> 'schema_name', definition ->> 'table_name') = "
                           "(%V, %V) AND id <> %V",
                           collection->schema, collection->table, collection->id),
             error);

  return heirs != NULL
         && (hw_result_count_affected (heirs) > 0
             || hw_connection_execute (work->connection, error, "DROP TABLE IF EXISTS %I.%I",
                                       collection->schema, collection->table));
}

static gboolean
destroy (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const HwJson *vectors = hw_json_get (collection->record, "vectors");
  gboolean built = hw_json_get (collection->record, "mapped_point_count") != NULL;
  HwConnection *connection = work->connection;

  if (!enter (work, "verifying_ownership")
      || !WRITE (connection, error, "UPDATE " COLLECTIONS " SET status = 'deleting' WHERE id = %V",
                 collection->id)
      || !follower_stop (connection, collection->id, error)
      || !collection_begin (collection, connection, error) || !enter (work, "dropping_index"))
    return FALSE;
  for (guint i = 0; i < hw_json_length (vectors); i++)
    if (hw_json_get_boolean (hw_json_at (vectors, i), "owns_index")
        && !hw_connection_execute (connection, error, "DROP INDEX IF EXISTS %I.%I",
                                   get_index_schema (collection),
                                   hw_json_get_string (hw_json_at (vectors, i), "index_name")))
      return FALSE;
  return enter (work, "dropping_collection")
         && hw_connection_execute (connection, error, "DROP TABLE IF EXISTS %S, %S, %S",
                                   collection->points, collection->documents, collection->postings)
         && (!built || !hw_json_get_boolean (collection->record, "owns_source_table")
             || drop_owned_table (work, error))
         && enter (work, "deleting_record")
         && hw_connection_execute (connection, error, "DELETE FROM " COLLECTIONS " WHERE id = %V",
                                   collection->id)
         && hw_host_record_units (hw_plugin_get_host (work->plugin), work->project,
                                  HW_UNITS_CONTEXT, collection->id, 0, NULL, error)
         && enter (work, "deleted") && hw_operation_commit (work->operation, connection, error);
}

static gboolean
catch_up (Work *work, GError **error)
{
  return enter (work, "following")
         && (!collection_check_ready (&work->collection, NULL)
             || (open_origin (work, error) && follow (work, FALSE, error)
                 && (hw_json_get (work->collection.record, "next_retry_at") == NULL
                     || finish (work, "current", NULL, error))));
}

static const struct {
  const char *name;
  WorkFunc run;
  HwOperationFlags flags;
} kinds[] = {
  { "collection_create", create, 0 },
  { "collection_update", change, 0 },
  { "collection_set_default", set_default, 0 },
  { "collection_reindex", reindex, 0 },
  { "collection_delete", destroy, HW_OPERATION_SHRINKS },
  { "filter_add_column", add_filter, 0 },
  { "filter_add_jsonb_path", add_filter, 0 },
  { "points_upsert", change_points, 0 },
  { "points_delete", change_points, HW_OPERATION_SHRINKS },
  { "points_reconcile", reconcile, 0 },
};

/* On a connection that nothing cancels, since a cancellation may be the very cause. */
static void
note_failure (const Work *work, WorkFunc run, const GError *failure)
{
  g_autoptr (HwConnection) connection = hw_project_connect (work->project, NULL, NULL);

  if (connection != NULL)
    WRITE (connection, NULL,
           "UPDATE " COLLECTIONS
           " SET last_error_code = %V, last_error_stage = %V, updated_at = now (), "
           "status = CASE WHEN %V THEN 'failed' ELSE status END, "
           "next_retry_at = CASE WHEN %V THEN now () + pg_catalog.make_interval (secs => %d) END "
           "WHERE id = %V",
           hw_error_get_code (failure), work->stage, run == create ? "true" : "false",
           run == catch_up ? "true" : "false", SECONDS_UNTIL_RETRY, work->collection.id);
}

static gboolean
do_work (HwOperation *operation, WorkFunc run, GError **error)
{
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);
  Work work = { operation, hw_operation_get_plugin (operation),
                hw_operation_get_project (operation), hw_operation_get_parameters (operation),
                .connection = connection };

  if (connection != NULL && load (&work, error) && !run (&work, error)) {
    hw_connection_rollback (connection);
    note_failure (&work, run, *error);
  }
  origin_clear (&work.origin);
  collection_clear (&work.collection);
  return *error == NULL;
}

static gboolean
run_kind (HwOperation *operation, GError **error)
{
  const char *name = hw_json_get_string (hw_operation_get_parameters (operation), "kind");
  gsize index = 0;

  /* The runner gives this only the kinds that were added with it. */
  while (strcmp (kinds[index].name, name) != 0)
    index++;
  return do_work (operation, kinds[index].run, error);
}

gboolean
run_following (HwOperation *operation, GError **error)
{
  return do_work (operation, catch_up, error);
}

void
add_collection_operations (HwPlugin *plugin)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    hw_plugin_add_operation_kind (plugin, FAMILY, kinds[i].name,
                                  HW_OPERATION_EXCLUSIVE | kinds[i].flags, 0, run_kind, NULL);
}

gboolean
start_collection_operation (HwCall *call, const char *id, const char *kind, HwJson *parameters,
                            GError **error)
{
  g_autoptr (HwJson) owned = parameters ?: hw_json_new_object ();
  HwJson *operation;

  hw_json_set_string (owned, "id", id);
  hw_json_set_string (owned, "kind", kind);
  operation =
      hw_plugin_start_operation (hw_call_get_plugin (call), hw_call_get_project (call), kind, id,
                                 owned, NULL, hw_call_get_cancellable (call), error);
  if (operation != NULL)
    hw_json_set_string (hw_json_set (hw_call_get_result (call), "operation", operation),
                        "collection_id", id);
  else if (hw_error_is (*error, HW_CODE_OPERATION_CONFLICT))
    hw_error_set_code (error, "CONTEXT_OPERATION_CONFLICT");
  return operation != NULL;
}
