#include "record.h"
#include "embeddings/configuration.h"
#include "enums.h"

static const char *const status_names[] = {
  [COLLECTION_STALE] = "stale",
  [COLLECTION_READY] = "ready",
  [COLLECTION_FAILED] = "failed",
  [COLLECTION_DELETING] = "deleting",
  NULL,
};
static const char *const points_status_names[] = {
  [POINTS_PENDING] = "pending", [POINTS_CURRENT] = "current", [POINTS_RECONCILING] = "reconciling",
  [POINTS_STALE] = "stale",     [POINTS_FAILED] = "failed",   NULL,
};
static const char *const source_mode_names[] = {
  [SOURCE_EXISTING] = "existing",
  [SOURCE_ADD_COLUMN] = "add_column",
  [SOURCE_NEW_TABLE] = "new_table",
  NULL,
};
static const char *const metric_names[] = {
  [METRIC_COSINE] = "cosine",
  [METRIC_INNER_PRODUCT] = "inner_product",
  [METRIC_L2] = "l2",
  [METRIC_L1] = "l1",
  NULL,
};
static const struct {
  const char *symbol, *operator_class;
} metric_operators[] = {
  [METRIC_COSINE] = { "<=>", "cosine" },
  [METRIC_INNER_PRODUCT] = { "<#>", "ip" },
  [METRIC_L2] = { "<->", "l2" },
  [METRIC_L1] = { "<+>", "l1" },
};

const char *
collection_status_name (CollectionStatus status)
{
  return status_names[status];
}

const char *
points_status_name (PointsStatus status)
{
  return points_status_names[status];
}

const char *
source_mode_name (SourceMode mode)
{
  return source_mode_names[mode];
}

SourceMode
source_mode_from_name (const char *name)
{
  return enum_from_name (source_mode_names, name);
}

const char *
metric_name (Metric metric)
{
  return metric_names[metric];
}

const char *
metric_operator (Metric metric)
{
  return metric_operators[metric].symbol;
}

const char *
metric_operator_class (Metric metric)
{
  return metric_operators[metric].operator_class;
}

const char *
vector_index_kind (const Vector *vector)
{
  return vector->index != INDEX_NONE ? "hnsw" : "none";
}

gboolean
is_indexed_by_halves (const Vector *vector)
{
  return !vector->half && vector->dimensions > MAX_INDEXED_DIMENSIONS;
}

Vector
vector_read (const HwJson *object)
{
  Vector vector = {
    .id = hw_json_get_string (object, "id"),
    .name = hw_json_get_string (object, "name"),
    .column = hw_json_get_string (object, "column_name"),
    .dimensions = (int) hw_json_get_integer (object, "dimensions"),
    .metric = enum_from_name (metric_names, hw_json_get_string (object, "metric")),
    .half = hw_json_get_boolean (object, "half"),
    .owns_column = hw_json_get_boolean (object, "owns_vector_column"),
    .index_name = hw_json_get_string (object, "index_name"),
  };

  if (vector.index_name != NULL)
    vector.index = hw_json_get_boolean (object, "owns_index") ? INDEX_OWNED : INDEX_BORROWED;
  return vector;
}

static HwJson *
vector_write (const Vector *vector)
{
  HwJson *object = hw_json_new_object ();

  hw_json_set_string (object, "id", vector->id);
  hw_json_set_string (object, "name", vector->name);
  hw_json_set_string (object, "column_name", vector->column);
  hw_json_set_integer (object, "dimensions", vector->dimensions);
  hw_json_set_string (object, "metric", metric_name (vector->metric));
  hw_json_set_boolean (object, "owns_vector_column", vector->owns_column);
  if (!vector->owns_column)
    hw_json_set_boolean (object, "half", vector->half);
  hw_json_set_string (object, "index_kind", vector_index_kind (vector));
  hw_json_set_boolean (object, "owns_index", vector->index == INDEX_OWNED);
  hw_json_set_string (object, "index_name", vector->index_name);
  return object;
}

const char *
filter_kind (const Filter *filter)
{
  return filter->path != NULL ? "jsonb_path" : "column";
}

Filter
filter_read (const HwJson *object)
{
  return (Filter){
    .key = hw_json_get_string (object, "key"),
    .column = hw_json_get_string (object, "column"),
    .path = hw_json_get (object, "path"),
    .source_column = hw_json_get_string (object, "source_column"),
    .source_path = hw_json_get (object, "source_path"),
  };
}

HwJson *
filter_write (const Filter *filter)
{
  HwJson *object = hw_json_new_object ();

  hw_json_set_string (object, "key", filter->key);
  hw_json_set_string (object, "column", filter->column);
  hw_json_set_copy (object, "path", filter->path);
  hw_json_set_string (object, "kind", filter_kind (filter));
  hw_json_set_string (object, "source_column", filter->source_column);
  hw_json_set_copy (object, "source_path", filter->source_path);
  return object;
}

const HwJson *
collection_keep (Collection *collection, HwJson *value)
{
  if (collection->storage == NULL)
    collection->storage = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_json_free);
  g_ptr_array_add (collection->storage, value);
  return value;
}

const char *
collection_keep_string (Collection *collection, const char *text)
{
  return hw_json_as_string (collection_keep (collection, hw_json_new_string (text)));
}

Vector *
collection_add_vector (Collection *collection, Vector vector)
{
  guint index = collection->n_vectors++;

  collection->vectors = g_renew (Vector, collection->vectors, collection->n_vectors);
  collection->vectors[index] = vector;
  return &collection->vectors[index];
}

void
collection_add_filter (Collection *collection, Filter filter)
{
  guint index = collection->n_filters++;

  collection->filters = g_renew (Filter, collection->filters, collection->n_filters);
  collection->filters[index] = filter;
}

void
collection_set_embeddings (Collection *collection, HwJson *configuration)
{
  g_autofree char *chunks = dup_chunks_name (hw_json_get_integer (configuration, "number"));

  collection_keep (collection, configuration);
  collection->chunks = g_strconcat (MANAGED_SCHEMA ".", chunks, NULL);
  collection->model_revision = hw_json_get_string (configuration, "revision");
  collection->embeddings = g_new (EmbeddingSettings, 1);
  settings_read (collection->embeddings, hw_json_get (configuration, "settings"));
}

void
collection_locate_source (Collection *collection)
{
  const EmbeddingSettings *embeddings = collection->embeddings;

  collection->text_column = collection->defined_text_column;
  if (embeddings == NULL) {
    collection->schema = collection->vector_table.schema;
    collection->table = collection->vector_table.name;
    collection->key_columns = collection->vector_table.key_columns;
    return;
  }
  collection->schema = embeddings->schema;
  collection->table = embeddings->table;
  collection->key_columns = embeddings->key_columns;
  if (g_strcmp0 (collection->defined_text_column, "content") == 0)
    collection->text_column = embeddings->text_column;
}

static void
read_definition (Collection *collection, const HwJson *record)
{
  const HwJson *vectors = hw_json_get (record, "vectors");
  const HwJson *filters = hw_json_get (record, "filters");

  collection->source_mode = source_mode_from_name (hw_json_get_string (record, "source_mode"));
  collection->vector_table = (VectorTable){
    .schema = hw_json_get_string (record, "schema_name"),
    .name = hw_json_get_string (record, "table_name"),
    .key_columns = hw_json_get (record, "source_key_columns"),
    .key_type = hw_json_get_string (record, "source_key_type"),
    .content_column = hw_json_get_string (record, "content_column"),
    .metadata_column = hw_json_get_string (record, "metadata_column"),
  };
  collection->owns_table = hw_json_get_boolean (record, "owns_source_table");
  collection->own_table.identity = hw_json_get (record, "made_table");
  collection->own_table.mark = hw_json_get_string (collection->own_table.identity, "mark");
  for (guint i = 0; i < hw_json_length (vectors); i++)
    collection_add_vector (collection, vector_read (hw_json_at (vectors, i)));
  for (guint i = 0; i < hw_json_length (filters); i++)
    collection_add_filter (collection, filter_read (hw_json_at (filters, i)));
  collection->default_vector_name = hw_json_get_string (record, "default_vector_name");
  collection->defined_text_column = hw_json_get_string (record, "text_column");
  collection->language = hw_json_get_string (record, "language");
  collection->result_columns = hw_json_get (record, "result_columns");
  collection->max_search_limit = hw_json_get_integer (record, "max_search_limit");
  collection->follow_source = hw_json_get_boolean (record, "follow_source");
  collection->fold_chunks = hw_json_get_boolean (record, "fold_chunks");
  collection->marked = hw_json_get_boolean (record, "marked");
  collection->configuration_id = hw_json_get_string (record, "configuration_id");
}

void
collection_read (Collection *collection, HwJson *record)
{
  HwJson *configuration = hw_json_steal (record, "configuration");
  gint64 number = hw_json_get_integer (record, "number");
  const char *digits = HW_DIGITS (number);

  collection_clear (collection);
  *collection = (Collection){
    .id = hw_json_get_string (record, "id"),
    .name = hw_json_get_string (record, "name"),
    .stamp = hw_json_get_string (record, "stamp"),
    .number = number,
    .status = enum_from_name (status_names, hw_json_get_string (record, "status")),
    .is_default = hw_json_get_boolean (record, "is_default"),
    .created_at = hw_json_get_string (record, "created_at"),
    .updated_at = hw_json_get_string (record, "updated_at"),
    .pgvector = hw_json_get_string (record, "pgvector"),
    .points = g_strconcat ("howdah.context_points_", digits, NULL),
    .documents = g_strconcat ("howdah.context_documents_", digits, NULL),
    .postings = g_strconcat ("howdah.context_postings_", digits, NULL),
    .built = hw_json_get (record, "mapped_point_count") != NULL,
    .point_count = hw_json_get_integer (record, "mapped_point_count"),
    .skipped_row_count = hw_json_get_integer (record, "skipped_row_count"),
    .document_count = hw_json_get_integer (record, "document_count"),
    .points_status = enum_from_name (points_status_names,
                                     hw_json_get_string (record, "point_reconciliation_status")),
    .last_reconciled_at = hw_json_get_string (record, "last_reconciled_at"),
    .feed_position = hw_json_get_string (record, "feed_position"),
    .last_error_code = hw_json_get_string (record, "last_error_code"),
    .last_error_stage = hw_json_get_string (record, "last_error_stage"),
    .awaits_retry = hw_json_get (record, "next_retry_at") != NULL,
  };
  collection_keep (collection, record);
  read_definition (collection, record);
  if (configuration != NULL)
    collection_set_embeddings (collection, configuration);
  collection_locate_source (collection);
}

HwJson *
collection_write_vectors (const Collection *collection)
{
  HwJson *vectors = hw_json_new_array ();

  for (guint i = 0; i < collection->n_vectors; i++)
    hw_json_append (vectors, vector_write (&collection->vectors[i]));
  return vectors;
}

HwJson *
collection_write_filters (const Collection *collection)
{
  HwJson *filters = hw_json_new_array ();

  for (guint i = 0; i < collection->n_filters; i++)
    hw_json_append (filters, filter_write (&collection->filters[i]));
  return filters;
}

HwJson *
collection_write_definition (const Collection *collection)
{
  HwJson *definition = hw_json_new_object ();

  vector_table_write (&collection->vector_table, definition);
  hw_json_set_string (definition, "content_column", collection->vector_table.content_column);
  hw_json_set_string (definition, "metadata_column", collection->vector_table.metadata_column);
  hw_json_set_string (definition, "source_mode", source_mode_name (collection->source_mode));
  hw_json_set_boolean (definition, "owns_source_table", collection->owns_table);
  hw_json_set (definition, "vectors", collection_write_vectors (collection));
  hw_json_set_string (definition, "default_vector_name", collection->default_vector_name);
  hw_json_set (definition, "filters", collection_write_filters (collection));
  hw_json_set_string (definition, "text_column", collection->defined_text_column);
  hw_json_set_string (definition, "language", collection->language);
  hw_json_set_copy (definition, "result_columns", collection->result_columns);
  hw_json_set_integer (definition, "max_search_limit", collection->max_search_limit);
  hw_json_set_boolean (definition, "follow_source", collection->follow_source);
  hw_json_set_boolean (definition, "fold_chunks", collection->fold_chunks);
  hw_json_set_string (definition, "configuration_id", collection->configuration_id);
  return definition;
}

void
vector_table_write (const VectorTable *table, HwJson *object)
{
  hw_json_set_string (object, "schema_name", table->schema);
  hw_json_set_string (object, "table_name", table->name);
  hw_json_set_string (object, "source_key_column", hw_json_string_at (table->key_columns, 0));
  hw_json_set_copy (object, "source_key_columns", table->key_columns);
  hw_json_set_string (object, "source_key_type", table->key_type);
}

void
collection_clear (Collection *collection)
{
  g_clear_pointer (&collection->storage, g_ptr_array_unref);
  g_free (collection->vectors);
  g_free (collection->filters);
  g_free (collection->embeddings);
  g_free (collection->points);
  g_free (collection->documents);
  g_free (collection->postings);
  g_free (collection->chunks);
}
