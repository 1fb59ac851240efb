/* Works out what is to be embedded, by comparing hashes: only changed text is. */
#include "configuration.h"
#include "marked-relation.h"

static gboolean
create_tables (const Configuration *configuration, HwConnection *connection, const Source *source,
               GError **error)
{
  const char *definitions = source_key_definitions (source), *keys = source_keys (source, NULL);

  if (!hw_connection_execute (connection, error,
                              "CREATE TABLE %S (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY "
                              "KEY, source_key text NOT NULL, "
                              "chunk_index integer NOT NULL, content text NOT NULL, embedding "
                              "%I.vector (%d) NOT NULL, "
                              "source_hash bigint NOT NULL, %S, UNIQUE (%S, chunk_index))",
                              configuration->chunks, configuration->pgvector,
                              configuration->settings.dimensions, definitions, keys))
    return FALSE;
  /* A search reads many vectors and few texts, so the text is the one to move out of line. */
  if (!hw_connection_execute (connection, error, "ALTER TABLE %S ALTER embedding SET STORAGE MAIN",
                              configuration->chunks))
    return FALSE;
  return hw_connection_execute (
      connection, error,
      "CREATE TABLE %S (entry bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "
      "state text NOT NULL DEFAULT 'pending', error_code text, charge_id uuid, "
      "prepaid boolean NOT NULL DEFAULT false, source_hash bigint NOT NULL, %S, UNIQUE "
      "(%S))",
      configuration->queue, definitions, keys);
}

static MarkedRelation
describe_queue (const Configuration *configuration)
{
  return (MarkedRelation){ "TABLE", configuration->queue, configuration->id, "queue",
                           "source_hash" };
}

static MarkedRelation
describe_chunks (const Configuration *configuration)
{
  return (MarkedRelation){ "TABLE", configuration->chunks, configuration->id, "output",
                           "source_hash" };
}

gboolean
queue_create_tables (const Configuration *configuration, HwConnection *connection,
                     const Source *source, GError **error)
{
  MarkedRelation queue = describe_queue (configuration), chunks = describe_chunks (configuration);

  if (!create_tables (configuration, connection, source, error))
    return FALSE;
  if (!marked_relation_mark (&queue, connection, error))
    return FALSE;
  return marked_relation_mark (&chunks, connection, error);
}

gboolean
queue_drop_tables (const Configuration *configuration, HwPlugin *plugin, HwConnection *connection,
                   gboolean with_chunks, GError **error)
{
  MarkedRelation queue = describe_queue (configuration), chunks = describe_chunks (configuration);

  if (!marked_relation_drop (&queue, plugin, connection, error))
    return FALSE;
  if (!with_chunks)
    return TRUE;
  return marked_relation_drop (&chunks, plugin, connection, error);
}

static void
append_stale (const Configuration *configuration, const Source *source, const char *table,
              const HwJson *keys, HwQuery *query)
{
  hw_query_append (query, "DELETE FROM %S AS old WHERE ", table);
  source_append_scope (source, query, "old", keys);
  hw_query_append (query, " AND NOT EXISTS (SELECT FROM %S AS s WHERE %S AND %S = old.source_hash)",
                   source->sql, source_join (source, "s", "old"),
                   source_hash (source, configuration->settings.text_column));
}

static gboolean
remove_stale (const Configuration *configuration, HwConnection *connection, const Source *source,
              const HwJson *keys, GError **error)
{
  HwQuery *query = hw_query_new ("WITH unqueued AS (");

  append_stale (configuration, source, configuration->queue, keys, query);
  hw_query_append (query, "), dropped AS (");
  append_stale (configuration, source, configuration->chunks, keys, query);
  hw_query_append (query,
                   " RETURNING chunk_index) UPDATE " CONFIGURATIONS
                   " SET deleted = deleted + (SELECT count (*) FROM dropped WHERE chunk_index = 0) "
                   "WHERE id = %V",
                   configuration->id);
  return execute (connection, query, error);
}

static void
append_missing (const Configuration *configuration, const Source *source, const HwJson *keys,
                HwQuery *query)
{
  hw_query_append (query, " FROM %S AS s WHERE ", source->sql);
  source_append_scope (source, query, "s", keys);
  hw_query_append (query,
                   " AND %S ~ '[^[:space:]]' AND NOT EXISTS (SELECT FROM %S AS c WHERE %S)"
                   " AND NOT EXISTS (SELECT FROM %S AS q WHERE %S)",
                   source_text (source, configuration->settings.text_column), configuration->chunks,
                   source_join (source, "s", "c"), configuration->queue,
                   source_join (source, "s", "q"));
}

/* Only at first: once a text has changed, nothing says that the vector beside it has too. */
static gboolean
copy_vectors (const Configuration *configuration, HwConnection *connection, const Source *source,
              const char *column, GError **error)
{
  const char *pgvector = configuration->pgvector;
  HwQuery *query = hw_query_new (
      "WITH added AS (INSERT INTO %S (source_key, chunk_index, content, embedding, source_hash, "
      "%S) "
      "SELECT %S, 0, %S, s.%I::%I.vector, %S, %S",
      configuration->chunks, source_keys (source, NULL), source_key_text (source, "s"),
      source_text (source, configuration->settings.text_column), column, pgvector,
      source_hash (source, configuration->settings.text_column), source_keys (source, "s"));

  append_missing (configuration, source, NULL, query);
  hw_query_append (
      query,
      " AND %I.vector_dims (s.%I) = %d ORDER BY %S ON CONFLICT DO NOTHING RETURNING 1) "
      "UPDATE " CONFIGURATIONS " SET copied = copied + (SELECT count (*) FROM added) WHERE id = %V",
      pgvector, column, configuration->settings.dimensions, source_keys (source, "s"),
      configuration->id);
  return execute (connection, query, error);
}

static gboolean
add_missing (const Configuration *configuration, HwConnection *connection, const Source *source,
             const HwJson *keys, GError **error)
{
  HwQuery *query = hw_query_new ("WITH added AS (INSERT INTO %S (source_hash, %S) SELECT %S, %S",
                                 configuration->queue, source_keys (source, NULL),
                                 source_hash (source, configuration->settings.text_column),
                                 source_keys (source, "s"));

  append_missing (configuration, source, keys, query);
  hw_query_append (query,
                   " ORDER BY %S ON CONFLICT DO NOTHING RETURNING 1) UPDATE " CONFIGURATIONS
                   " SET has_work = has_work OR EXISTS (SELECT FROM added), initial_scan_complete "
                   "= true WHERE id = %V",
                   source_keys (source, "s"), configuration->id);
  return execute (connection, query, error);
}

gboolean
queue_refresh (const Configuration *configuration, HwConnection *connection, const Source *source,
               const HwJson *keys, GError **error)
{
  const char *vectors = configuration->settings.vector_column;

  if (!remove_stale (configuration, connection, source, keys, error))
    return FALSE;
  if (vectors != NULL && !configuration->initial_scan_complete
      && !copy_vectors (configuration, connection, source, vectors, error))
    return FALSE;
  if (!add_missing (configuration, connection, source, keys, error))
    return FALSE;
  if (keys != NULL)
    return TRUE;
  return hw_connection_execute (connection, error, "ANALYZE %S, %S", configuration->queue,
                                configuration->chunks);
}
