/* Collections in the forms that the contract's tools answer with. */
#include "collection.h"

HwJson *
present_filter (const Filter *filter)
{
  HwJson *shown = hw_json_new_object ();

  hw_json_set_string (shown, "key", filter->key);
  hw_json_set_string (shown, "kind", filter_kind (filter));
  hw_json_set_string (shown, "column", filter->column);
  hw_json_set_copy (shown, "path", filter->path);
  return shown;
}

static const char *
describe_index_status (const Collection *collection, const Vector *vector)
{
  if (vector->index == INDEX_NONE)
    return "missing";
  if (collection->status == COLLECTION_STALE)
    return "creating";
  if (collection->status == COLLECTION_DELETING)
    return "stale";
  return collection_status_name (collection->status);
}

static HwJson *
present_vector (const Collection *collection, const Vector *vector)
{
  HwJson *shown = hw_json_new_object ();

  hw_json_set_string (shown, "id", vector->id);
  hw_json_set_string (shown, "name", vector->name);
  hw_json_set_string (shown, "column_name", vector->column);
  hw_json_set_boolean (shown, "owns_vector_column", vector->owns_column);
  hw_json_set_integer (shown, "dimensions", vector->dimensions);
  hw_json_set_string (shown, "metric", metric_name (vector->metric));
  hw_json_set_string (shown, "index_kind", vector_index_kind (vector));
  hw_json_set_string (shown, "index_name", vector->index_name);
  hw_json_set_boolean (shown, "owns_index", vector->index == INDEX_OWNED);
  hw_json_set_string (shown, "last_error_code", collection->last_error_code);
  hw_json_set_string (shown, "last_error_stage", collection->last_error_stage);
  hw_json_set_string (shown, "created_at", collection->created_at);
  hw_json_set_string (shown, "updated_at", collection->updated_at);
  hw_json_set_boolean (shown, "is_default",
                       g_strcmp0 (vector->name, collection->default_vector_name) == 0);
  hw_json_set_string (shown, "vector_type_owner", "pgvector");
  hw_json_set_string (shown, "index_status", describe_index_status (collection, vector));
  return shown;
}

HwJson *
collection_present_vectors (const Collection *collection)
{
  HwJson *shown = hw_json_new_array ();

  for (guint i = 0; i < collection->n_vectors; i++)
    hw_json_append (shown, present_vector (collection, &collection->vectors[i]));
  return shown;
}

static void
present_filters (const Collection *collection, HwJson *shown)
{
  HwJson *columns = hw_json_set_array (shown, "filter_columns");
  HwJson *paths = hw_json_set_array (shown, "jsonb_filter_paths");

  for (guint i = 0; i < collection->n_filters; i++) {
    const Filter *filter = &collection->filters[i];
    HwJson *entry;

    if (filter->path == NULL) {
      hw_json_append_string (columns, filter->column);
      continue;
    }
    entry = hw_json_append (paths, hw_json_new_object ());
    hw_json_set_string (entry, "key", filter->key);
    hw_json_set_string (entry, "column", filter->column);
    hw_json_set_copy (entry, "path", filter->path);
  }
}

void
collection_present_progress (const Collection *collection, HwJson *shown)
{
  if (collection->built) {
    hw_json_set_integer (shown, "mapped_point_count", collection->point_count);
    hw_json_set_integer (shown, "skipped_row_count", collection->skipped_row_count);
  }
  hw_json_set_string (shown, "last_reconciled_at", collection->last_reconciled_at);
  hw_json_set_string (shown, "last_error_code", collection->last_error_code);
  hw_json_set_string (shown, "last_error_stage", collection->last_error_stage);
}

HwJson *
collection_present (const Collection *collection, const HwProject *project)
{
  HwJson *shown = hw_json_new_object ();

  hw_json_set (shown, "vectors", collection_present_vectors (collection));
  present_filters (collection, shown);
  hw_json_set_string (shown, "id", collection->id);
  hw_json_set_string (shown, "name", collection->name);
  hw_json_set_boolean (shown, "is_default", collection->is_default);
  hw_json_set_string (shown, "status", collection_status_name (collection->status));
  vector_table_write (&collection->vector_table, shown);
  hw_json_set_string (shown, "source_mode", source_mode_name (collection->source_mode));
  hw_json_set_boolean (shown, "owns_source_table", collection->owns_table);
  hw_json_set_string (shown, "default_vector_name", collection->default_vector_name);
  hw_json_set_integer (shown, "max_search_limit", collection->max_search_limit);
  hw_json_set_string (shown, "text_column", collection->defined_text_column);
  hw_json_set_string (shown, "language", collection->language);
  hw_json_set_copy (shown, "result_columns", collection->result_columns);
  hw_json_set_boolean (shown, "follow_source", collection->follow_source);
  hw_json_set_boolean (shown, "fold_chunks", collection->fold_chunks);
  hw_json_set_string (shown, "configuration_id", collection->configuration_id);
  hw_json_set_string (shown, "point_reconciliation_status",
                      points_status_name (collection->points_status));
  collection_present_progress (collection, shown);
  hw_json_set_string (shown, "created_at", collection->created_at);
  hw_json_set_string (shown, "updated_at", collection->updated_at);
  hw_json_set_string (shown, "project_id", hw_project_get_id (project));
  return shown;
}

HwJson *
describe_deletion (const Collection *collection, gboolean drops_table)
{
  HwJson *plan = hw_json_new_object ();
  HwJson *dropped = hw_json_set_array (plan, "drop_owned_indexes");
  HwJson *kept = hw_json_set_array (plan, "preserve_indexes");
  HwJson *columns = hw_json_set_array (plan, "preserve_source_columns");

  hw_json_set_string (plan, "pgcontext_collection", collection->name);
  hw_json_set_boolean (plan, "preserve_source_table", !drops_table);
  for (guint i = 0; i < collection->n_vectors; i++) {
    const Vector *vector = &collection->vectors[i];

    if (vector->index != INDEX_NONE)
      hw_json_append_string (vector->index == INDEX_OWNED ? dropped : kept, vector->index_name);
    if (!drops_table)
      hw_json_append_string (columns, vector->column);
  }
  return plan;
}
