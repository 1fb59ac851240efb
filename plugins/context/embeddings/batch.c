#include "batch.h"
#include "collections/collection.h"
#include "model/chunks.h"
#include "usage.h"

/* For each processor, so that a run can stop within a second; and below OpenAI's limit. */
#define LOCAL_TOKENS 3072
#define REMOTE_TOKENS 100000
#define MAX_FETCHED_BYTES (8 * 1024 * 1024)

static gint64
get_max_tokens (const Run *run)
{
  return run->model->url != NULL ? REMOTE_TOKENS : (gint64) LOCAL_TOKENS * g_get_num_processors ();
}

static HwResult *
fetch_pending (const Run *run, GError **error)
{
  const Source *source = &run->source;
  const char *column = run->configuration.settings.text_column;

  return fetch (
      run->connection,
      hw_query_new (
          "SELECT entry, prepaid, key, CASE WHEN size > %d THEN NULL ELSE text END AS text FROM ("
          "SELECT entry, prepaid, %S AS key, text, size, sum (size) OVER (ORDER BY entry) - size "
          "AS before "
          "FROM %S AS q, LATERAL (SELECT %S AS text, pg_catalog.octet_length (%S) AS size FROM %S "
          "AS s "
          "WHERE %S AND %S = q.source_hash LIMIT 1) AS source "
          "WHERE state = 'pending' ORDER BY entry LIMIT %d) AS next WHERE before < %d",
          MAX_TEXT_BYTES, source_key_json (source, "q"), run->configuration.queue,
          source_text (source, column), source_text (source, column), source->sql,
          source_join (source, "s", "q"), source_hash (source, column), run->max_texts,
          MAX_FETCHED_BYTES),
      error);
}

static void
add_row (Batch *batch, const HwResult *rows, guint row, const HwJson *chunks)
{
  g_string_insert (batch->entries, 1, hw_json_length (batch->keys) > 0 ? "," : "");
  g_string_insert (batch->entries, 1, hw_result_get_text (rows, row, "entry"));
  hw_json_append (batch->keys, hw_json_parse (hw_result_get_text (rows, row, "key"), -1, NULL));
  for (guint i = 0; i < hw_json_length (chunks); i++) {
    HwJson *chunk = hw_json_append (batch->chunks, hw_json_copy (hw_json_at (chunks, i)));

    hw_json_set_integer (chunk, "entry", hw_result_get_integer (rows, row, "entry"));
    hw_json_set_integer (chunk, "chunk_index", i);
    batch->tokens += hw_json_get_integer (chunk, "tokens");
  }
}

gboolean
batch_fill (Batch *batch, const Run *run, GError **error)
{
  g_autoptr (HwResult) rows = fetch_pending (run, error);

  *batch = (Batch){ hw_json_new_array (), hw_json_new_array (), .entries = g_string_new ("{}") };
  if (rows == NULL)
    return FALSE;
  batch->exhausted = hw_result_count_rows (rows) == 0;
  batch->prepaid = !batch->exhausted && hw_result_get_boolean (rows, 0, "prepaid");
  for (guint row = 0; row < hw_result_count_rows (rows)
                      && hw_result_get_boolean (rows, row, "prepaid") == batch->prepaid
                      && batch->tokens < get_max_tokens (run) * 3 / 4;
       row++) {
    const char *text = hw_result_get_text (rows, row, "text");
    g_autoptr (GError) failure = NULL;
    g_autoptr (HwJson) chunks =
        text != NULL
            ? chunks_cut (run->model, &run->configuration.settings.chunking, text, &failure)
            : NULL;

    if (failure != NULL && !hw_error_is (failure, CODE_INPUT_TOO_LONG)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    if (batch->tokens > 0
        && hw_json_length (batch->chunks) + hw_json_length (chunks) > run->max_texts)
      break;
    if (chunks != NULL)
      add_row (batch, rows, row, chunks);
    else if (!WRITE (run->connection, error,
                     "UPDATE %S SET state = 'failed', error_code = %V WHERE entry = %V",
                     run->configuration.queue, CODE_INPUT_TOO_LONG,
                     hw_result_get_text (rows, row, "entry")))
      return FALSE;
  }
  return TRUE;
}

void
batch_clear (Batch *batch)
{
  hw_json_free (batch->chunks);
  hw_json_free (batch->keys);
  if (batch->entries != NULL)
    g_string_free (batch->entries, TRUE);
}

gboolean
batch_mark (const Batch *batch, const Run *run, const char *state, const char *code,
            const char *charge_id, GError **error)
{
  return WRITE (run->connection, error,
                "UPDATE %S SET state = %V, error_code = %V, charge_id = %V WHERE entry = ANY (%V)",
                run->configuration.queue, state, code, charge_id, batch->entries->str);
}

/* Embeds as many chunks from *next on as one request takes. Returns the tokens used, or -1. */
static gint64
request (Batch *batch, const Run *run, guint *next, GError **error)
{
  g_autofree const char **texts = g_new (const char *, run->max_texts);
  Embedding embedding = { texts, 0, .dimensions = run->configuration.settings.dimensions };
  g_autofree float *vectors = NULL;
  gint64 estimate = 0;
  gboolean done;

  while (embedding.count < run->max_texts && estimate < get_max_tokens (run)) {
    const HwJson *chunk = hw_json_at (batch->chunks, *next + embedding.count);

    if (chunk == NULL)
      break;
    texts[embedding.count++] = hw_json_get_string (chunk, "content");
    estimate += hw_json_get_integer (chunk, "tokens");
  }
  done = model_embed (run->model, &embedding, hw_operation_get_cancellable (run->operation), error);
  vectors = embedding.vectors;
  batch->refused_count = embedding.count;
  batch->retry_seconds = embedding.retry_seconds;
  for (guint i = 0; done && i < embedding.count; i++) {
    g_autofree char *vector =
        format_vector (vectors + (gsize) i * embedding.dimensions, embedding.dimensions);

    hw_json_set_string ((HwJson *) hw_json_at (batch->chunks, (*next)++), "embedding", vector);
  }
  return done ? embedding.tokens ?: estimate : -1;
}

/* A row that has left the queue meanwhile has other text by now, or has been stored by another. */
static gboolean
store (const Batch *batch, const Run *run, HwConnection *connection, gint64 tokens, GError **error)
{
  const Configuration *configuration = &run->configuration;
  const Source *source = &run->source;
  g_autofree char *chunks = hw_json_to_string (batch->chunks, HW_JSON_COMPACT);

  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!lock_subject (connection, configuration->id, error))
    return FALSE;
  if (!hw_connection_execute (
          connection, error,
          "WITH q AS (DELETE FROM %S WHERE entry = ANY (%V) RETURNING *), added AS ("
          "INSERT INTO %S (source_key, chunk_index, content, embedding, source_hash, %S) "
          "SELECT %S, chunk_index, content, embedding::%I.vector, source_hash, %S FROM q JOIN "
          "pg_catalog.jsonb_to_recordset (%V) AS chunk (entry bigint, chunk_index integer, "
          "content text, embedding text) "
          "USING (entry) ORDER BY entry, chunk_index) UPDATE " CONFIGURATIONS
          " SET generated = generated + "
          "(SELECT count (*) FROM q), input_tokens = input_tokens + %V, last_error = NULL, "
          "next_retry_at = NULL WHERE id = %V",
          configuration->queue, batch->entries->str, configuration->chunks,
          source_keys (source, NULL), source_key_text (source, "q"), configuration->pgvector,
          source_keys (source, "q"), chunks, HW_DIGITS (tokens), configuration->id))
    return FALSE;
  if (!points_follow_chunks (run->operation, connection, configuration->id, source, batch->keys,
                             error))
    return FALSE;
  return hw_connection_commit (connection, error);
}

/* An answer that has been paid for is kept even if the host is stopping, and so on a connection
 * that nothing cancels. */
static gboolean
store_despite_cancellation (const Batch *batch, const Run *run, gint64 tokens, GError **error)
{
  g_autoptr (HwConnection) spare = NULL;

  if (!g_cancellable_is_cancelled (hw_operation_get_cancellable (run->operation)))
    return store (batch, run, run->connection, tokens, error);
  spare = hw_project_connect (hw_operation_get_project (run->operation), NULL, error);
  if (spare == NULL)
    return FALSE;
  return store (batch, run, spare, tokens, error);
}

static gboolean
undo (const Batch *batch, const Run *run, const char *charge_id, const GError *failure,
      GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (run->operation);

  hw_connection_rollback (run->connection);
  if (hw_error_is (failure, CODE_OUTCOME_UNKNOWN)) {
    if (!usage_hold (plugin, charge_id, NULL, error))
      return FALSE;
    return batch_mark (batch, run, "uncertain", CODE_OUTCOME_UNKNOWN, charge_id, error);
  }
  /* The project pays only for what it has got, so the next try is its first. */
  if (!usage_settle (plugin, charge_id, 0, NULL, error))
    return FALSE;
  return batch_mark (batch, run, "pending", NULL, NULL, error);
}

gboolean
batch_process (Batch *batch, const Run *run, GError **error)
{
  guint count = hw_json_length (batch->chunks), next = 0;
  Charge charge = { hw_operation_get_plugin (run->operation),
                    hw_operation_get_project (run->operation),
                    run->model,
                    ALLOWANCE_GENERATION,
                    batch->tokens,
                    count,
                    run->configuration.settings.use_credits,
                    batch->prepaid,
                    .configuration_id = run->configuration.id };
  g_autofree char *charge_id = g_uuid_string_random ();
  g_autoptr (GError) unsaved = NULL;
  gint64 used = 0;

  if (!points_make_room (run->operation, run->connection, run->configuration.id, count, error))
    return FALSE;
  /* The rows come first. After a crash, a reservation is found only through them. */
  if (!batch_mark (batch, run, "processing", NULL, charge_id, error))
    return FALSE;
  usage_reserve (&charge, charge_id, error);
  while (*error == NULL && next < count)
    used += request (batch, run, &next, error);
  if (*error == NULL && store_despite_cancellation (batch, run, used, error))
    return usage_settle (charge.plugin, charge_id, used, NULL, error);
  /* The vectors may be stored, so nothing is given back. If not, the next run holds their rows. */
  if (next == count && hw_error_is (*error, HW_CODE_AMBIGUOUS))
    return FALSE;
  if (!undo (batch, run, charge_id, *error, &unsaved))
    log_unrecorded_failure (unsaved);
  return FALSE;
}
