#include "collection.h"
#include "embeddings/configuration.h"

#define MAX_NAME_BYTES 63

/* The parameters are those of find-collections.sql. */
static HwJson *
find_records (HwPlugin *plugin, HwConnection *connection, gsize n_parameters,
              const char *const *parameters, GError **error)
{
  g_autoptr (HwJson) records =
      list_objects (plugin, connection, "find-collections.sql", n_parameters, parameters, error);

  for (guint i = 0; i < hw_json_length (records); i++)
    if (!own_table_identify ((HwJson *) hw_json_at (records, i), plugin, connection, error))
      return NULL;
  return g_steal_pointer (&records);
}

HwJson *
collections_list (HwPlugin *plugin, HwConnection *connection, const char *configuration_id,
                  GError **error)
{
  return find_records (plugin, connection, HW_PARAMETERS (NULL, configuration_id, "0", NULL),
                       error);
}

HwJson *
collections_list_after (HwPlugin *plugin, HwConnection *connection, gint64 after, GError **error)
{
  return find_records (plugin, connection,
                       HW_PARAMETERS (NULL, NULL, HW_DIGITS (MIN (after, G_MAXINT32)), NULL),
                       error);
}

void
collection_init (Collection *collection, HwJson *record)
{
  const HwJson *configuration = hw_json_get (record, "configuration"),
               *settings = hw_json_get (configuration, "settings");
  const char *number = HW_DIGITS (hw_json_get_integer (record, "number")),
             *text = hw_json_get_string (record, "text_column");
  g_autofree char *chunks =
      settings != NULL ? dup_chunks_name (hw_json_get_integer (configuration, "number")) : NULL;

  collection_clear (collection);
  *collection = (Collection){
    .record = record,
    .id = hw_json_get_string (record, "id"),
    .name = hw_json_get_string (record, "name"),
    .pgvector = hw_json_get_string (record, "pgvector"),
    .settings = settings,
    .points = g_strconcat (POINTS_PREFIX, number, NULL),
    .documents = g_strconcat ("howdah.context_documents_", number, NULL),
    .postings = g_strconcat ("howdah.context_postings_", number, NULL),
    .chunks = chunks != NULL ? g_strconcat (MANAGED_SCHEMA ".", chunks, NULL) : NULL,
    .schema = hw_json_get_string (settings, "source_schema")
                  ?: hw_json_get_string (record, "schema_name"),
    .table =
        hw_json_get_string (settings, "source_table") ?: hw_json_get_string (record, "table_name"),
    .text_column = settings != NULL && g_strcmp0 (text, "content") == 0
                       ? hw_json_get_string (settings, "source_text_column")
                       : text,
    .key_columns = hw_json_get (settings ?: record, "source_key_columns"),
  };
}

void
collection_clear (Collection *collection)
{
  hw_json_free (collection->record);
  g_free (collection->points);
  g_free (collection->documents);
  g_free (collection->postings);
  g_free (collection->chunks);
}

gboolean
collection_load (Collection *collection, HwPlugin *plugin, HwConnection *connection,
                 const char *reference, GError **error)
{
  g_autoptr (HwJson) found =
      find_records (plugin, connection, HW_PARAMETERS (reference, NULL, "0", "1"), error);

  if (hw_json_length (found) > 0)
    collection_init (collection, hw_json_copy (hw_json_at (found, 0)));
  else if (found != NULL)
    hw_fail (error, "CONTEXT_COLLECTION_NOT_FOUND",
             "list_context_collections shows those that there are.",
             "the project has no such collection");
  return hw_json_length (found) > 0;
}

HwConnection *
collection_load_named (Collection *collection, HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  wake_upkeep (call);
  return connection != NULL
                 && collection_load (collection, hw_call_get_plugin (call), connection,
                                     hw_call_get_string (call, "collection"), error)
             ? connection
             : NULL;
}

gboolean
collection_check_ready (const Collection *collection, GError **error)
{
  const char *status = hw_json_get_string (collection->record, "status");

  if (collection->pgvector == NULL)
    return hw_fail (error, CODE_CAPABILITY_UNAVAILABLE, "See get_context_capabilities.",
                    "the database no longer has pgvector");
  return strcmp (status, "ready") == 0
         || hw_fail (error, CODE_NOT_READY,
                     "get_context_collection_status shows its operation: wait for it, or retry it.",
                     "the status of the collection %s is %s", collection->name, status);
}

gboolean
collection_check_origin (const Collection *collection, const Origin *origin, GError **error)
{
  const HwJson *vectors = hw_json_get (collection->record, "vectors");
  const char *reused = hw_json_get_string (collection->settings, "existing_vector_column");

  if (collection->settings != NULL)
    return origin_require_column (origin,
                                  hw_json_get_string (collection->settings, "source_text_column"),
                                  "searching", CODE_SOURCE_UNAVAILABLE, error)
               != NULL
           && (reused == NULL || hw_table_find_column (origin->table, reused) == NULL
               || origin_require_column (origin, reused, "searching", CODE_SOURCE_UNAVAILABLE,
                                         error)
                      != NULL);
  for (guint i = 0; i < hw_json_length (vectors); i++)
    if (origin_require_column (origin, hw_json_get_string (hw_json_at (vectors, i), "column_name"),
                               "searching", CODE_SOURCE_UNAVAILABLE, error)
        == NULL)
      return FALSE;
  return TRUE;
}

gboolean
collection_check_table (const Collection *collection, GError **error)
{
  if (!hw_json_get_boolean (collection->record, "table_is_gone"))
    return TRUE;
  return hw_fail (error, CODE_SOURCE_UNAVAILABLE,
                  "Delete the collection, which drops no table. To search a table that has that "
                  "name now, create one in the mode existing.",
                  "the table that the collection %s made as %s.%s is gone", collection->name,
                  collection->schema, collection->table);
}

gboolean
collection_open_origin (const Collection *collection, Origin *origin, HwConnection *connection,
                        GError **error)
{
  return collection_check_table (collection, error)
         && origin_open (origin, connection, collection->schema, collection->table,
                         collection->key_columns, CODE_SOURCE_UNAVAILABLE, error)
         && collection_check_origin (collection, origin, error);
}

/* Whoever stores chunks holds their configuration's lock, and then changes the points. */
gboolean
collection_begin (const Collection *collection, HwConnection *connection, GError **error)
{
  const char *configuration_id = hw_json_get_string (collection->record, "configuration_id");

  return hw_connection_begin (connection, HW_ACCESS_WRITE, error)
         && (configuration_id == NULL || lock_subject (connection, configuration_id, error))
         && lock_subject (connection, collection->id, error);
}

static const HwJson *
find_by (const HwJson *objects, const char *member, const char *value)
{
  for (guint i = 0; i < hw_json_length (objects); i++)
    if (hw_json_has_string (hw_json_at (objects, i), member, value))
      return hw_json_at (objects, i);
  return NULL;
}

const HwJson *
collection_find_vector (const Collection *collection, const char *name, GError **error)
{
  const HwJson *vector =
      find_by (hw_json_get (collection->record, "vectors"), "name",
               name ?: hw_json_get_string (collection->record, "default_vector_name"));

  if (vector == NULL)
    hw_fail (error, "CONTEXT_VECTOR_NOT_FOUND", "get_context_collection shows its vectors.",
             "the collection %s has no vector of that name", collection->name);
  return vector;
}

const HwJson *
collection_find_filter (const HwJson *filters, const char *key)
{
  return find_by (filters, "key", key);
}

const Metric *
find_metric (const HwJson *vector)
{
  static const Metric metrics[] = { { "inner_product", "<#>", "ip" },
                                    { "l2", "<->", "l2" },
                                    { "l1", "<+>", "l1" },
                                    { "cosine", "<=>", "cosine" } };
  gsize index = 0;

  while (index + 1 < G_N_ELEMENTS (metrics)
         && g_strcmp0 (metrics[index].name, hw_json_get_string (vector, "metric")) != 0)
    index++;
  return &metrics[index];
}

gboolean
is_indexed_by_halves (const HwJson *vector)
{
  return !hw_json_get_boolean (vector, "half")
         && hw_json_get_integer (vector, "dimensions") > MAX_INDEXED_DIMENSIONS;
}

HwJson *
present_filter (const HwJson *filter)
{
  HwJson *shown = hw_json_new_object ();

  hw_json_carry (shown, filter, "key kind column path");
  return shown;
}

static HwJson *
present_vector (const HwJson *record, const HwJson *vector)
{
  const char *status = hw_json_get_string (record, "status");
  HwJson *shown = hw_json_new_object ();

  hw_json_carry (
      shown, vector,
      "id name column_name owns_vector_column dimensions metric index_kind index_name owns_index");
  hw_json_carry (shown, record, "last_error_code last_error_stage created_at updated_at");
  hw_json_set_boolean (
      shown, "is_default",
      hw_json_equal (hw_json_get (vector, "name"), hw_json_get (record, "default_vector_name")));
  hw_json_set_string (shown, "vector_type_owner", "pgvector");
  hw_json_set_string (shown, "index_status",
                      hw_json_get (vector, "index_name") == NULL ? "missing"
                      : strcmp (status, "stale") == 0            ? "creating"
                      : strcmp (status, "deleting") == 0         ? "stale"
                                                                 : status);
  return shown;
}

HwJson *
collection_present (const Collection *collection, const HwProject *project)
{
  const HwJson *record = collection->record, *vectors = hw_json_get (record, "vectors"),
               *filters = hw_json_get (record, "filters");
  HwJson *shown = hw_json_new_object ();
  HwJson *shown_vectors = hw_json_set_array (shown, "vectors"),
         *columns = hw_json_set_array (shown, "filter_columns");
  HwJson *paths = hw_json_set_array (shown, "jsonb_filter_paths");

  hw_json_carry (
      shown, record,
      "id name is_default status schema_name table_name source_key_column source_key_columns "
      "source_key_type source_mode "
      "owns_source_table default_vector_name max_search_limit text_column language "
      "result_columns follow_source "
      "fold_chunks configuration_id point_reconciliation_status mapped_point_count "
      "skipped_row_count "
      "last_reconciled_at last_error_code last_error_stage created_at updated_at");
  hw_json_set_string (shown, "project_id", hw_project_get_id (project));
  for (guint i = 0; i < hw_json_length (vectors); i++)
    hw_json_append (shown_vectors, present_vector (record, hw_json_at (vectors, i)));
  for (guint i = 0; i < hw_json_length (filters); i++)
    if (hw_json_get (hw_json_at (filters, i), "path") != NULL)
      hw_json_carry (hw_json_append (paths, hw_json_new_object ()), hw_json_at (filters, i),
                     "key column path");
    else
      hw_json_append_string (columns, hw_json_get_string (hw_json_at (filters, i), "column"));
  return shown;
}

char *
dup_collection_name (const char *text)
{
  g_autofree char *ascii = g_str_to_ascii (text, "C");

  g_strcanon (ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  return g_strdup_printf ("%s%.*s", g_ascii_isdigit (*ascii) ? "_" : "", MAX_NAME_BYTES - 1, ascii);
}
