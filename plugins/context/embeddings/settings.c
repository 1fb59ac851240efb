/* What could be embedded, whether some settings are sound, and what they would cost. */
#include "configuration.h"
#include "enums.h"
#include "handlers.h"
#include "usage.h"

#define SAMPLE_ROWS 200
#define SAMPLE_BYTES (8 * 1024 * 1024)
#define SHOWN_CHUNKS 5
#define SHOWN_CHARACTERS 2000
/* A chunk's row, its point, and its node in an HNSW index, beside the text and the vector twice. */
#define CHUNK_OVERHEAD_BYTES 400

static const char *const mode_names[] = {
  [EMBEDDING_AUTOMATIC] = "automatic", [EMBEDDING_MANUAL] = "manual", NULL
};
static const char *const chunking_names[] = {
  [CHUNKING_AUTOMATIC] = "automatic", [CHUNKING_CUSTOM] = "custom", [CHUNKING_OFF] = "off", NULL
};

void
settings_read (EmbeddingSettings *settings, const HwJson *document)
{
  const HwJson *chunking = hw_json_get (document, "chunking");

  *settings = (EmbeddingSettings){
    .document = document,
    .name = hw_json_get_string (document, "name"),
    .schema = hw_json_get_string (document, "source_schema"),
    .table = hw_json_get_string (document, "source_table"),
    .text_column = hw_json_get_string (document, "source_text_column"),
    .key_columns = hw_json_get (document, "source_key_columns"),
    .vector_column = hw_json_get_string (document, "existing_vector_column"),
    .model_id = hw_json_get_string (document, "model_id"),
    .dimensions = (guint) hw_json_get_integer (document, "dimensions"),
    .chunking.mode = enum_from_name (chunking_names, hw_json_get_string (chunking, "mode")),
    .chunking.size_tokens = (guint) hw_json_get_integer (chunking, "size_tokens"),
    .chunking.overlap_tokens = (guint) hw_json_get_integer (chunking, "overlap_tokens"),
    .mode = enum_from_name (mode_names, hw_json_get_string (document, "mode")),
    .use_credits = hw_json_get_boolean (document, "use_credits"),
  };
}

gboolean
settings_open_source (const EmbeddingSettings *settings, Source *source, HwConnection *connection,
                      const char *code, GError **error)
{
  const char *vectors = settings->vector_column;

  if (!source_open (source, connection, settings->schema, settings->table, settings->key_columns,
                    code, error))
    return FALSE;
  if (source_require_column (source, settings->text_column, "embedding", code, error) == NULL)
    return FALSE;
  if (vectors == NULL || hw_table_find_column (source->table, vectors) == NULL)
    return TRUE;
  return source_require_column (source, vectors, "embedding", code, error) != NULL;
}

static gboolean
offers_dimensions (const Model *model, gint64 dimensions)
{
  for (guint i = 0; i < hw_json_length (model->dimensions); i++)
    if (hw_json_as_integer (hw_json_at (model->dimensions, i), 0) == dimensions)
      return TRUE;
  return FALSE;
}

const Model *
settings_find_model (const EmbeddingSettings *settings, HwPlugin *plugin, const char *revision,
                     GError **error)
{
  GError *failure = NULL;
  const Model *model = models_find (get_models (plugin), settings->model_id, &failure);

  if (model == NULL) {
    hw_error_set_code (&failure, CODE_MODEL_UNAVAILABLE);
    g_propagate_error (error, failure);
    return NULL;
  }
  if (offers_dimensions (model, settings->dimensions) && g_strcmp0 (model->revision, revision) == 0)
    return model;
  hw_fail (error, CODE_MODEL_UNAVAILABLE,
           "Have the operator put the old one back, or embed the text afresh.",
           "the model %s has changed since these vectors were made", model->name);
  return NULL;
}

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
    vector = hw_json_append (vectors, hw_json_new_object ());
    hw_json_set_string (vector, "name", hw_column_get_name (column));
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
choose_model (HwCall *call, HwJson *document, const Model **model, GError **error)
{
  *model = models_find (get_models (hw_call_get_plugin (call)),
                        hw_call_get_string (call, "model_id"), error);
  if (*model == NULL)
    return FALSE;
  hw_json_set_string (document, "model_id", (*model)->id);
  if (offers_dimensions (*model, hw_call_get_integer (call, "dimensions")))
    return TRUE;
  return hw_fail_field (error, CODE_MODEL_INVALID, "dimensions",
                        "list_embedding_models gives each model's.",
                        "the model %s does not have that many dimensions", (*model)->name);
}

static gboolean
complete_chunking (HwJson *document, GError **error)
{
  gboolean reusing = hw_json_get (document, "existing_vector_column") != NULL;
  gboolean given = hw_json_get (document, "chunking") != NULL;
  HwJson *chunking = hw_json_ensure_object (document, "chunking");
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
  if (off || !reusing)
    return TRUE;
  return hw_fail_field (
      error, CODE_SOURCE_INVALID, "chunking", "Leave chunking out.",
      "a vector that exists is for the whole text, which therefore cannot be cut");
}

static gboolean
check_reuse (const EmbeddingSettings *settings, const Source *source, gboolean confirmed,
             GError **error)
{
  const char *name = settings->vector_column;
  const HwColumn *column;
  int dimensions;

  if (name == NULL)
    return TRUE;
  column = source_require_column (source, name, "embedding", CODE_SOURCE_INVALID, error);
  if (column == NULL)
    return FALSE;
  dimensions = count_dimensions (hw_column_get_type_sql (column), NULL);
  if (dimensions != 0 && dimensions != (int) settings->dimensions)
    return hw_fail_field (error, CODE_SOURCE_INVALID, "existing_vector_column",
                          "discover_embedding_sources gives each column's.",
                          "column \"%s\" does not hold vectors of those dimensions", name);
  if (!confirmed)
    return hw_fail_field (
        error, CODE_SOURCE_INVALID, "confirm_original_model",
        "Set it to true only if that very model made the vectors.",
        "vectors of another model would give nonsense, so reusing them must be confirmed");
  return TRUE;
}

static gboolean
check_source (const EmbeddingSettings *settings, const Source *source, GError **error)
{
  HwTableKind kind = hw_table_get_kind (source->table);
  const char *hint = "discover_embedding_sources shows what can be embedded.";

  if (hw_table_is (source->table, HW_TABLE_SYSTEM)
      || g_str_has_prefix (hw_table_get_schema (source->table), "polygres_")
      || (kind != HW_TABLE_ORDINARY && kind != HW_TABLE_PARTITIONED))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "source_table", hint,
                          "%s is not a table of yours", source->sql);
  if (!hw_table_has_row_key (source->table, source->key_columns))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "source_key_columns", hint,
                          "those columns are not a unique key that is never NULL");
  if (!column_holds_text (hw_table_find_column (source->table, settings->text_column)))
    return hw_fail_field (error, CODE_SOURCE_INVALID, "source_text_column", hint,
                          "that column does not hold text");
  return TRUE;
}

HwJson *
settings_from_call (EmbeddingSettings *settings, HwCall *call, Source *source, const Model **model,
                    GError **error)
{
  g_autoptr (HwJson) document = hw_json_copy (hw_call_get_arguments (call));
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autofree char *pgvector = NULL;

  if (connection == NULL)
    return NULL;
  pgvector = require_pgvector (hw_call_get_plugin (call), connection, error);
  if (pgvector == NULL)
    return NULL;
  if (!check_may_name (call, hw_call_get_string (call, "source_text_column"), error))
    return NULL;
  hw_json_free (hw_json_steal (document, "idempotency_key"));
  hw_json_set_integer (document, "batch_size", 100);
  if (!choose_model (call, document, model, error))
    return NULL;
  if (!complete_chunking (document, error))
    return NULL;
  settings_read (settings, document);
  if (!settings_open_source (settings, source, connection, CODE_SOURCE_INVALID, error))
    return NULL;
  if (!check_source (settings, source, error))
    return NULL;
  if (!check_reuse (settings, source, hw_call_get_boolean (call, "confirm_original_model"), error))
    return NULL;
  return g_steal_pointer (&document);
}

typedef struct {
  gint64 rows, copyable, too_long, chunks, tokens, bytes;
} Sample;

static HwResult *
fetch_sample (HwCall *call, const EmbeddingSettings *settings, const Source *source, GError **error)
{
  const char *text = source_text (source, settings->text_column);
  const char *vectors = settings->vector_column;
  HwQuery *query =
      hw_query_new ("SELECT * FROM (SELECT %S AS key, pg_catalog.left (%S, %d) AS text, ",
                    source_key_text (source, "s"), text, MAX_TEXT_BYTES + 1);

  hw_query_append (query, vectors != NULL ? "s.%I IS NOT NULL" : "false", vectors);
  hw_query_append (query,
                   " AS copyable, sum (pg_catalog.octet_length (%S)) OVER (ROWS BETWEEN UNBOUNDED "
                   "PRECEDING AND 1 PRECEDING) AS before "
                   "FROM %S AS s WHERE %S ~ '[^[:space:]]' LIMIT %d) AS sample, "
                   "(SELECT count (*) AS total FROM %S AS s WHERE %S ~ '[^[:space:]]') AS whole "
                   "WHERE coalesce (before, 0) < %d",
                   text, source->sql, text, SAMPLE_ROWS, source->sql, text, SAMPLE_BYTES);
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
    start = g_utf8_substring (content, 0, MIN (g_utf8_strlen (content, -1), SHOWN_CHARACTERS));
    hw_json_set_string (chunk, "content", start);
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
  g_auto (Source) source = { 0 };
  const Model *model;
  EmbeddingSettings settings;
  g_autoptr (HwJson) document = settings_from_call (&settings, call, &source, &model, error);
  g_autoptr (HwResult) rows = NULL;
  Sample sample = { 0 };

  if (document == NULL)
    return FALSE;
  rows = fetch_sample (call, &settings, &source, error);
  if (rows == NULL)
    return FALSE;
  usage = usage_describe (call, error);
  if (usage == NULL)
    return FALSE;
  hw_json_set (result, "usage", usage);
  for (guint row = 0; row < hw_result_count_rows (rows); row++) {
    g_autoptr (HwJson) chunks =
        chunks_cut (model, &settings.chunking, hw_result_get_text (rows, row, "text"), error);

    if (chunks == NULL && !hw_error_is (*error, CODE_INPUT_TOO_LONG))
      return FALSE;
    g_clear_error (error);
    count_row (&sample, rows, row, chunks, shown);
  }
  estimate (result, &sample, sample.rows > 0 ? hw_result_get_integer (rows, 0, "total") : 0, model,
            settings.dimensions);
  return TRUE;
}
