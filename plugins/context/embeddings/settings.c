/* What could be embedded, whether some settings are sound, and what they would cost. */
#include "configuration.h"
#include "handlers.h"
#include "model/chunks.h"
#include "usage.h"

#define SAMPLE_ROWS 200
#define SAMPLE_BYTES (8 * 1024 * 1024)
#define SHOWN_CHUNKS 5
#define SHOWN_CHARACTERS 2000
/* A chunk's row, its point, and its node in an HNSW index, beside the text and the vector twice. */
#define CHUNK_OVERHEAD_BYTES 400

static HwJson *
describe_source (const HwTable *table)
{
  g_autoptr (HwJson) source = hw_json_new_object ();
  HwJson *texts = hw_json_set_array (source, "text_columns"),
         *vectors = hw_json_set_array (source, "vector_columns");
  const HwJson *keys = hw_json_set (source, "key_options", hw_table_list_row_keys (table));

  hw_json_set_string (source, "schema_name", hw_table_get_schema (table));
  hw_json_set_string (source, "table_name", hw_table_get_name (table));
  for (guint i = 0; i < hw_table_count_columns (table); i++) {
    const HwColumn *column = hw_table_get_column (table, i);
    int dimensions = count_dimensions (hw_column_get_type_sql (column), NULL);
    HwJson *vector;

    if (hw_column_is (column, HW_COLUMN_MASKED) || !hw_column_is (column, HW_COLUMN_READABLE))
      continue;
    if (column_holds_text (column))
      hw_json_append_string (texts, hw_column_get_name (column));
    if (dimensions < 0)
      continue;
    hw_json_set_string (vector = hw_json_append (vectors, hw_json_new_object ()), "name",
                        hw_column_get_name (column));
    if (dimensions > 0)
      hw_json_set_integer (vector, "dimensions", dimensions);
  }
  return hw_json_length (texts) > 0 && hw_json_length (keys) > 0 ? g_steal_pointer (&source) : NULL;
}

gboolean
discover_embedding_sources (HwCall *call, GError **error)
{
  return discover_tables (call, "sources", describe_source, error);
}

static gboolean
read_model (HwCall *call, HwJson *settings, const Model **model, GError **error)
{
  if ((*model = models_find (get_models (hw_call_get_plugin (call)),
                             hw_json_get_string (settings, "model_id"), error))
      == NULL)
    return FALSE;
  hw_json_set_string (settings, "model_id", (*model)->id);
  for (guint i = 0; i < hw_json_length ((*model)->dimensions); i++)
    if (hw_json_as_integer (hw_json_at ((*model)->dimensions, i), 0)
        == hw_json_get_integer (settings, "dimensions"))
      return TRUE;
  return hw_fail_field (error, CODE_MODEL_INVALID, "dimensions",
                        "list_embedding_models gives each model's.",
                        "the model %s does not have that many dimensions", (*model)->name);
}

static gboolean
read_chunking (HwJson *settings, GError **error)
{
  gboolean reusing = hw_json_get (settings, "existing_vector_column") != NULL,
           given = hw_json_get (settings, "chunking") != NULL;
  HwJson *chunking = hw_json_ensure_object (settings, "chunking");
  gint64 size = hw_json_as_integer (hw_json_get (chunking, "size_tokens"), 512);
  gint64 overlap =
      hw_json_as_integer (hw_json_get (chunking, "overlap_tokens"), MIN (64, size / 2));
  gboolean off;

  if (hw_json_get (chunking, "mode") == NULL)
    hw_json_set_string (chunking, "mode",
                        hw_json_get_boolean (chunking, "enabled") ? "custom"
                        : given || reusing                        ? "off"
                                                                  : "automatic");
  off = hw_json_has_string (chunking, "mode", "off");
  hw_json_set_boolean (chunking, "enabled", !off);
  hw_json_set_integer (chunking, "size_tokens", size);
  hw_json_set_integer (chunking, "overlap_tokens", overlap);
  if (overlap >= size)
    return hw_fail_field (error, "EMBEDDING_CHUNK_BOUNDARY_INVALID", "chunking.overlap_tokens",
                          "Lower it.", "overlap_tokens must be less than size_tokens");
  return off || !reusing
         || hw_fail_field (
             error, CODE_SOURCE_INVALID, "chunking", "Leave chunking out.",
             "a vector that exists is for the whole text, which therefore cannot be cut");
}

static gboolean
check_reuse (const HwJson *settings, const Origin *origin, GError **error)
{
  const char *name = hw_json_get_string (settings, "existing_vector_column");
  const HwColumn *column =
      name != NULL ? origin_require_column (origin, name, "embedding", CODE_SOURCE_INVALID, error)
                   : NULL;
  int dimensions;

  if (column == NULL)
    return name == NULL;
  dimensions = count_dimensions (hw_column_get_type_sql (column), NULL);
  if (dimensions != 0 && dimensions != hw_json_get_integer (settings, "dimensions"))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "existing_vector_column",
                          "discover_embedding_sources gives each column's.",
                          "column \"%s\" does not hold vectors of those dimensions", name);
  return hw_json_get_boolean (settings, "confirm_original_model")
         || hw_fail_field (
             error, CODE_SOURCE_INVALID, "confirm_original_model",
             "Set it to true only if that very model made the vectors.",
             "vectors of another model would give nonsense, so reusing them must be confirmed");
}

static gboolean
check_source (const HwJson *settings, const Origin *origin, GError **error)
{
  HwTableKind kind = hw_table_get_kind (origin->table);
  const char *hint = "discover_embedding_sources shows what can be embedded.";

  if (hw_table_is (origin->table, HW_TABLE_SYSTEM)
      || g_str_has_prefix (hw_table_get_schema (origin->table), "polygres_")
      || (kind != HW_TABLE_ORDINARY && kind != HW_TABLE_PARTITIONED))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "source_table", hint,
                          "%s is not a table of yours", origin->sql);
  if (!hw_table_has_row_key (origin->table, origin->key_columns))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "source_key_columns", hint,
                          "those columns are not a unique key that is never NULL");
  return column_holds_text (hw_table_find_column (
             origin->table, hw_json_get_string (settings, "source_text_column")))
         || hw_fail_field (error, CODE_SOURCE_INVALID, "source_text_column", hint,
                           "that column does not hold text");
}

HwJson *
read_settings (HwCall *call, Origin *origin, const Model **model, GError **error)
{
  g_autoptr (HwJson) settings = hw_json_copy (hw_call_get_arguments (call));
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autofree char *pgvector =
      connection != NULL ? require_pgvector (hw_call_get_plugin (call), connection, error) : NULL;

  if (pgvector == NULL
      || !check_may_name (call, hw_call_get_string (call, "source_text_column"), error))
    return NULL;
  hw_json_free (hw_json_steal (settings, "idempotency_key"));
  hw_json_set_integer (settings, "batch_size", 100);
  return read_model (call, settings, model, error) && read_chunking (settings, error)
                 && open_source (origin, connection, hw_call_get_arguments (call),
                                 CODE_SOURCE_INVALID, error)
                 && check_source (settings, origin, error) && check_reuse (settings, origin, error)
             ? g_steal_pointer (&settings)
             : NULL;
}

typedef struct {
  gint64 rows, copyable, too_long, chunks, tokens, bytes;
} Sample;

static HwResult *
fetch_sample (HwCall *call, const HwJson *settings, const Origin *origin, GError **error)
{
  const char *text = origin_text (origin, hw_json_get_string (settings, "source_text_column"));
  const char *vectors = hw_json_get_string (settings, "existing_vector_column");
  HwQuery *query =
      hw_query_new ("SELECT * FROM (SELECT %S AS key, pg_catalog.left (%S, %d) AS text, ",
                    origin_key_text (origin, "s"), text, MAX_TEXT_BYTES + 1);

  hw_query_append (query, vectors != NULL ? "s.%I IS NOT NULL" : "false", vectors);
  hw_query_append (query,
                   " AS copyable, sum (pg_catalog.octet_length (%S)) OVER (ROWS BETWEEN UNBOUNDED "
                   "PRECEDING AND 1 PRECEDING) AS before "
                   "FROM %S AS s WHERE %S ~ '[^[:space:]]' LIMIT %d) AS sample, "
                   "(SELECT count (*) AS total FROM %S AS s WHERE %S ~ '[^[:space:]]') AS whole "
                   "WHERE coalesce (before, 0) < %d",
                   text, origin->sql, text, SAMPLE_ROWS, origin->sql, text, SAMPLE_BYTES);
  return fetch (hw_call_get_connection (call, NULL), query, error);
}

static void
count_row (Sample *sample, const HwResult *rows, guint row, const HwJson *chunks, HwJson *shown)
{
  gboolean copyable = hw_result_get_boolean (rows, row, "copyable");

  sample->rows++;
  sample->copyable += copyable;
  sample->too_long += chunks == NULL && !copyable;
  sample->chunks += copyable ? 1 : hw_json_length (chunks);
  sample->bytes += (gint64) strlen (hw_result_get_text (rows, row, "text"));
  for (guint i = 0; !copyable && i < hw_json_length (chunks); i++) {
    const char *content = hw_json_get_string (hw_json_at (chunks, i), "content");
    g_autofree char *start = NULL;
    HwJson *chunk;

    sample->tokens += hw_json_get_integer (hw_json_at (chunks, i), "tokens");
    if (hw_json_length (shown) == SHOWN_CHUNKS)
      continue;
    chunk = hw_json_append (shown, hw_json_copy (hw_json_at (chunks, i)));
    hw_json_set_string (
        chunk, "content",
        start = g_utf8_substring (content, 0, MIN (g_utf8_strlen (content, -1), SHOWN_CHARACTERS)));
    hw_json_set_string (chunk, "source_key", hw_result_get_text (rows, row, "key"));
    hw_json_set_integer (chunk, "chunk_index", i);
  }
}

static void
estimate (HwJson *result, const Sample *sample, gint64 total, const Model *model, gint64 dimensions)
{
  double scale = (double) total / (double) MAX (sample->rows, 1);
  gint64 tokens = (gint64) ((double) sample->tokens * scale);
  const char *left = hw_json_get_string (hw_json_get (hw_json_get (result, "usage"), "generation"),
                                         "remaining_microcredits");

  hw_json_set_integer (result, "source_rows", total);
  hw_json_set_integer (result, "sampled_rows", sample->rows);
  hw_json_set_integer (result, "copyable_sample_rows", sample->copyable);
  hw_json_set_integer (result, "missing_sample_rows", sample->rows - sample->copyable);
  hw_json_set_integer (result, "too_long_sample_rows", sample->too_long);
  hw_json_set_integer (result, "estimated_input_tokens", tokens);
  hw_json_set_integer (
      result, "estimated_storage_bytes",
      (gint64) ((double) (sample->bytes + sample->chunks * (8 * dimensions + CHUNK_OVERHEAD_BYTES))
                * scale));
  hw_json_set_string (
      result, "estimated_microcredits",
      HW_DIGITS (
          MAX (tokens * model->microcredits_per_token - g_ascii_strtoll (left, NULL, 10), 0)));
  hw_json_set_boolean (result, "estimate_is_sampled", sample->rows < total);
  hw_json_set (result, "model", model_describe (model));
}

gboolean
preview_embeddings (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call), *shown = hw_json_set_array (result, "sample_chunks"),
         *usage;
  g_auto (Origin) origin = { 0 };
  const Model *model;
  g_autoptr (HwJson) settings = read_settings (call, &origin, &model, error);
  g_autoptr (HwResult) rows =
      settings != NULL ? fetch_sample (call, settings, &origin, error) : NULL;
  Sample sample = { 0 };

  if (rows == NULL || (usage = usage_describe (call, error)) == NULL)
    return FALSE;
  hw_json_set (result, "usage", usage);
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    g_autoptr (HwJson) chunks = chunks_cut (model, hw_json_get (settings, "chunking"),
                                            hw_result_get_text (rows, row, "text"), error);

    if (chunks == NULL && !hw_error_is (*error, CODE_INPUT_TOO_LONG))
      return FALSE;
    g_clear_error (error);
    count_row (&sample, rows, row, chunks, shown);
  }
  estimate (result, &sample, sample.rows > 0 ? hw_result_get_integer (rows, 0, "total") : 0, model,
            hw_json_get_integer (settings, "dimensions"));
  return TRUE;
}
