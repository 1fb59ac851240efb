/* The operations that build, change and delete collections. Each bears being run again. */
#include "follower.h"
#include "work.h"

#define SECONDS_UNTIL_RETRY 60

typedef gboolean (*WorkFunc) (Work *work, GError **error);

static gboolean
load (Work *work, GError **error)
{
  source_clear (&work->source);
  return collection_load (&work->collection, work->plugin, work->connection,
                          hw_json_get_string (work->parameters, "id"), error);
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
  work_set_stage (work, "verifying");
  if (!hw_connection_begin (work->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!update (work, "last_error_code = NULL, last_error_stage = NULL, next_retry_at = NULL",
               error))
    return FALSE;
  if (changes != NULL && !update (work, changes, error))
    return FALSE;
  if (!hw_connection_commit (work->connection, error))
    return FALSE;
  work_set_stage (work, stage);
  return TRUE;
}

static gboolean
follows_rows (const Collection *collection)
{
  return collection->embeddings == NULL && collection->follow_source;
}

static gboolean
follow_rows (const Work *work, const HwJson *keys, GError **error)
{
  const Collection *collection = &work->collection;
  PointCounts counts = { 0 };

  if (!points_map (collection, work->connection, &work->source, keys, &counts, error))
    return FALSE;
  if (!points_unmap (collection, work->connection, &work->source, keys, TRUE, &counts, error))
    return FALSE;
  return points_recount (collection, work->connection, work->plugin, work->project, error);
}

static gboolean
apply (const HwJson *keys, gpointer data, GError **error)
{
  const Work *work = data;
  const Collection *collection = &work->collection;
  g_auto (Collection) current = { 0 };

  /* A tool may have changed what is indexed before this got the lock. */
  if (!collection_load (&current, work->plugin, work->connection, collection->id, error))
    return FALSE;
  if (follows_rows (&current) && !follow_rows (work, keys, error))
    return FALSE;
  return text_index_refresh (&current, work->connection, &work->source, keys, TRUE, error);
}

static gboolean
follow (Work *work, gboolean everything, GError **error)
{
  const Collection *collection = &work->collection;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) columns = NULL;
  Follower follower = { COLLECTIONS, collection->id, &work->source, .apply = apply, .data = work };

  if (collection->text_column != NULL)
    g_strv_builder_add (builder, collection->text_column);
  for (guint i = 0; follows_rows (collection) && i < collection->n_vectors; i++)
    g_strv_builder_add (builder, collection->vectors[i].column);
  columns = g_strv_builder_end (builder);
  follower.columns = *columns != NULL ? (const char *const *) columns : NULL;
  if (everything)
    return follower_rescan (&follower, work->connection, error);
  return follower_catch_up (&follower, work->connection, error);
}

static gboolean
create (Work *work, GError **error)
{
  gboolean prepared;

  work_set_stage (work, "preflight");
  prepared = work->collection.built ? work_open_source (work, error) : work_build (work, error);
  if (!prepared)
    return FALSE;
  work_set_stage (work, "attaching_index");
  if (!follow (work, TRUE, error))
    return FALSE;
  return finish (work, "ready",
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
rebuild_text_index (const Work *work, GError **error)
{
  if (!text_index_empty (&work->collection, work->connection, error))
    return FALSE;
  return text_index_refresh (&work->collection, work->connection, &work->source, NULL, TRUE, error);
}

static gboolean
change (Work *work, GError **error)
{
  const HwJson *changes = hw_json_get (work->parameters, "changes");
  gboolean reindexed =
      hw_json_get (changes, "text_column") != NULL || hw_json_get (changes, "language") != NULL;

  work_set_stage (work, "updating_config");
  if (!collection_begin (&work->collection, work->connection, error))
    return FALSE;
  if (!merge_definition (work, changes, error))
    return FALSE;
  if (!load (work, error))
    return FALSE;
  if (!work_open_source (work, error))
    return FALSE;
  if (reindexed && !rebuild_text_index (work, error))
    return FALSE;
  if (!hw_connection_commit (work->connection, error))
    return FALSE;
  if ((reindexed || hw_json_get (changes, "follow_source") != NULL) && !follow (work, TRUE, error))
    return FALSE;
  return finish (work, "ready", NULL, error);
}

static gboolean
set_default (Work *work, GError **error)
{
  work_set_stage (work, "setting_default");
  if (!WRITE (work->connection, error, "UPDATE " COLLECTIONS " SET is_default = id = %V",
              work->collection.id))
    return FALSE;
  return finish (work, "ready", NULL, error);
}

static gboolean
add_filter (Work *work, GError **error)
{
  Filter filter = filter_read (hw_json_get (work->parameters, "filter"));
  g_autoptr (HwJson) changes = hw_json_new_object ();

  if (collection_find_filter (&work->collection, filter.key) == NULL)
    collection_add_filter (&work->collection, filter);
  hw_json_set (changes, "filters", collection_write_filters (&work->collection));
  work_set_stage (work, "registering_filter");
  if (!hw_connection_begin (work->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!merge_definition (work, changes, error))
    return FALSE;
  if (!hw_connection_commit (work->connection, error))
    return FALSE;
  return finish (work, "ready", NULL, error);
}

/* The new index is built beside the old one, which serves searches until the last moment. */
static gboolean
replace_index (Work *work, const Vector *vector, GError **error)
{
  const char *name = vector->index_name;
  g_autofree char *spare = g_strconcat (name, "_new", NULL);

  if (!work_build_index (work, vector, spare, error))
    return FALSE;
  work_set_stage (work, "attaching_index");
  if (!work_drop_index (work, vector, error))
    return FALSE;
  if (!hw_connection_execute (work->connection, error, "ALTER INDEX %I.%I RENAME TO %I",
                              work->collection.vector_table.schema, spare, name))
    return FALSE;
  return work_mark_index (work, vector, error);
}

/* Its name may have passed to an index of another table. */
static gboolean
rebuild_users_index (const Work *work, const Vector *vector, GError **error)
{
  const char *name = vector->index_name;
  g_autoptr (HwJson) found = list_objects (work->plugin, work->connection, "list-indexes.sql",
                                           HW_PARAMETERS (work->source.sql, name), error);

  if (found == NULL)
    return FALSE;
  if (hw_json_length (found) == 0)
    return hw_fail (error, "CONTEXT_INDEX_NOT_READY",
                    "Create that index again, or delete the collection and create it anew.",
                    "%s has lost your HNSW index %s", work->source.sql, name);
  return hw_connection_execute (work->connection, error, "REINDEX INDEX %I.%I",
                                work->collection.vector_table.schema, name);
}

static gboolean
reindex (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  const Vector *vector = collection_find_vector (collection, NULL, error);
  HwConnection *connection = work->connection;

  if (vector == NULL)
    return FALSE;
  work_set_stage (work, "preflight");
  if (!work_open_source (work, error))
    return FALSE;
  if (!collection_begin (collection, connection, error))
    return FALSE;
  work_set_stage (work, "building_index");
  if (!work_allow_memory (work, error))
    return FALSE;
  if (vector->index == INDEX_OWNED) {
    if (!replace_index (work, vector, error))
      return FALSE;
  } else if (!rebuild_users_index (work, vector, error)) {
    return FALSE;
  }
  if (!hw_connection_commit (connection, error))
    return FALSE;
  return finish (work, "ready", NULL, error);
}

static gboolean
reconcile (Work *work, GError **error)
{
  work_set_stage (work, "scanning_source");
  if (!work_open_source (work, error))
    return FALSE;
  if (!collection_begin (&work->collection, work->connection, error))
    return FALSE;
  work_set_stage (work, "upserting_points");
  if (!work_reconcile_points (work, error))
    return FALSE;
  if (!hw_connection_commit (work->connection, error))
    return FALSE;
  if (!follow (work, TRUE, error))
    return FALSE;
  return finish (work, "current", NULL, error);
}

static gboolean
change_points (Work *work, GError **error)
{
  const HwJson *keys = hw_json_get (work->parameters, "keys");
  gboolean mapping = hw_json_get_boolean (work->parameters, "mapping");

  work_set_stage (work, mapping ? "upserting_points" : "deleting_points");
  if (!points_change (&work->collection, work->connection, work->plugin, work->project, keys,
                      mapping, hw_operation_get_result (work->operation), error))
    return FALSE;
  hw_operation_set_progress (work->operation, hw_json_length (keys), hw_json_length (keys));
  work_set_stage (work, "complete");
  return TRUE;
}

static gboolean
drop_objects (Work *work, GError **error)
{
  const Collection *collection = &work->collection;

  for (guint i = 0; i < collection->n_vectors; i++)
    if (collection->vectors[i].index == INDEX_OWNED
        && !work_drop_index (work, &collection->vectors[i], error))
      return FALSE;
  work_set_stage (work, "dropping_collection");
  if (!own_table_release (collection, work->plugin, work->connection,
                          hw_json_get_boolean (work->parameters, "drops_table"), error))
    return FALSE;
  return work_drop_tables (work, error);
}

static gboolean
destroy (Work *work, GError **error)
{
  const Collection *collection = &work->collection;
  HwConnection *connection = work->connection;

  work_set_stage (work, "verifying_ownership");
  if (!WRITE (connection, error, "UPDATE " COLLECTIONS " SET status = 'deleting' WHERE id = %V",
              collection->id))
    return FALSE;
  if (!follower_stop (connection, collection->id, error))
    return FALSE;
  if (!collection_begin (collection, connection, error))
    return FALSE;
  work_set_stage (work, "dropping_index");
  if (collection->built && !drop_objects (work, error))
    return FALSE;
  work_set_stage (work, "deleting_record");
  if (!hw_connection_execute (connection, error, "DELETE FROM " COLLECTIONS " WHERE id = %V",
                              collection->id))
    return FALSE;
  if (!hw_host_record_units (hw_plugin_get_host (work->plugin), work->project, HW_UNITS_CONTEXT,
                             collection->id, 0, NULL, error))
    return FALSE;
  work_set_stage (work, "deleted");
  return hw_operation_commit (work->operation, connection, error);
}

static gboolean
catch_up (Work *work, GError **error)
{
  work_set_stage (work, "following");
  if (!collection_check_ready (&work->collection, NULL))
    return TRUE;
  if (!work_open_source (work, error))
    return FALSE;
  if (!follow (work, FALSE, error))
    return FALSE;
  if (!work->collection.awaits_retry)
    return TRUE;
  return finish (work, "current", NULL, error);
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
record_failure (const Work *work, WorkFunc run, const GError *failure)
{
  g_autoptr (GError) unsaved = NULL;
  g_autoptr (HwConnection) connection = hw_project_connect (work->project, NULL, &unsaved);

  if (connection != NULL)
    WRITE (connection, &unsaved,
           "UPDATE " COLLECTIONS
           " SET last_error_code = %V, last_error_stage = %V, updated_at = now (), "
           "status = CASE WHEN %V THEN 'failed' ELSE status END, "
           "next_retry_at = CASE WHEN %V THEN now () + pg_catalog.make_interval (secs => %d) END "
           "WHERE id = %V",
           hw_error_get_code (failure), work->stage, run == create ? "true" : "false",
           run == catch_up ? "true" : "false", SECONDS_UNTIL_RETRY, work->collection.id);
  if (unsaved != NULL)
    log_unrecorded_failure (unsaved);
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
    record_failure (&work, run, *error);
  }
  source_clear (&work.source);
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
  HwOperationFlags flags =
      HW_OPERATION_EXCLUSIVE | HW_OPERATION_CONTAINED | HW_OPERATION_VALUE_FREE;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    hw_plugin_add_operation_kind (plugin, FAMILY, kinds[i].name, flags | kinds[i].flags, 0,
                                  run_kind, NULL);
}

gboolean
start_collection_operation (HwCall *call, const char *id, const char *kind, HwJson *parameters,
                            GError **error)
{
  g_autoptr (HwJson) owned = parameters ?: hw_json_new_object ();
  /* By the time of a second run, the table may have rows that nobody agreed to lose. */
  HwOperationFlags flags = hw_json_get_boolean (owned, "drops_table") ? HW_OPERATION_ONCE : 0;
  HwJson *operation;

  wake_upkeep (call);
  hw_json_set_string (owned, "id", id);
  hw_json_set_string (owned, "kind", kind);
  operation = hw_plugin_start_operation_with_flags (
      hw_call_get_plugin (call), hw_call_get_project (call), kind, flags, id, owned, NULL,
      hw_call_get_cancellable (call), error);
  if (operation != NULL)
    hw_json_set_string (hw_json_set (hw_call_get_result (call), "operation", operation),
                        "collection_id", id);
  else if (hw_error_is (*error, HW_CODE_OPERATION_CONFLICT))
    hw_error_set_code (error, "CONTEXT_OPERATION_CONFLICT");
  return operation != NULL;
}
