#include "collection.h"

#define MAX_NAME_BYTES 63

static void
free_collection (gpointer collection)
{
  collection_clear (collection);
  g_free (collection);
}

/* The parameters are those of find-collections.sql. */
static GPtrArray *
find_collections (HwPlugin *plugin, HwConnection *connection, gsize n_parameters,
                  const char *const *parameters, GError **error)
{
  g_autoptr (HwJson) records =
      list_objects (plugin, connection, "find-collections.sql", n_parameters, parameters, error);
  g_autoptr (GPtrArray) collections = g_ptr_array_new_with_free_func (free_collection);

  if (records == NULL)
    return NULL;
  for (guint i = 0; i < hw_json_length (records); i++) {
    Collection *collection = g_new0 (Collection, 1);

    g_ptr_array_add (collections, collection);
    collection_read (collection, hw_json_copy (hw_json_at (records, i)));
    if (!own_table_identify (collection, plugin, connection, error))
      return NULL;
  }
  return g_steal_pointer (&collections);
}

GPtrArray *
collections_list (HwPlugin *plugin, HwConnection *connection, const char *configuration_id,
                  GError **error)
{
  return find_collections (plugin, connection, HW_PARAMETERS (NULL, configuration_id, "0", NULL),
                           error);
}

GPtrArray *
collections_list_after (HwPlugin *plugin, HwConnection *connection, gint64 after, GError **error)
{
  return find_collections (plugin, connection,
                           HW_PARAMETERS (NULL, NULL, HW_DIGITS (MIN (after, G_MAXINT32)), NULL),
                           error);
}

gboolean
collection_load (Collection *collection, HwPlugin *plugin, HwConnection *connection,
                 const char *reference, GError **error)
{
  g_autoptr (GPtrArray) found =
      find_collections (plugin, connection, HW_PARAMETERS (reference, NULL, "0", "1"), error);
  g_autofree Collection *first = NULL;

  if (found == NULL)
    return FALSE;
  if (found->len == 0)
    return hw_fail (error, "CONTEXT_COLLECTION_NOT_FOUND",
                    "list_context_collections shows those that there are.",
                    "the project has no such collection");
  first = g_ptr_array_steal_index (found, 0);
  collection_clear (collection);
  *collection = *first;
  return TRUE;
}

HwConnection *
collection_load_named (Collection *collection, HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  wake_upkeep (call);
  if (connection == NULL)
    return NULL;
  if (!collection_load (collection, hw_call_get_plugin (call), connection,
                        hw_call_get_string (call, "collection"), error))
    return NULL;
  return connection;
}

gboolean
collection_check_ready (const Collection *collection, GError **error)
{
  if (collection->pgvector == NULL)
    return hw_fail (error, CODE_CAPABILITY_UNAVAILABLE, "See get_context_capabilities.",
                    "the database no longer has pgvector");
  if (collection->status != COLLECTION_READY)
    return hw_fail (error, CODE_NOT_READY,
                    "get_context_collection_status shows its operation: wait for it, or retry it.",
                    "the status of the collection %s is %s", collection->name,
                    collection_status_name (collection->status));
  return TRUE;
}

static gboolean
check_searchable (const Source *source, const char *column, GError **error)
{
  return source_require_column (source, column, "searching", CODE_SOURCE_UNAVAILABLE, error)
         != NULL;
}

static gboolean
check_embedded_columns (const EmbeddingSettings *embeddings, const Source *source, GError **error)
{
  const char *reused = embeddings->vector_column;

  if (!check_searchable (source, embeddings->text_column, error))
    return FALSE;
  if (reused == NULL || hw_table_find_column (source->table, reused) == NULL)
    return TRUE;
  return check_searchable (source, reused, error);
}

gboolean
collection_check_source (const Collection *collection, const Source *source, GError **error)
{
  if (collection->embeddings != NULL)
    return check_embedded_columns (collection->embeddings, source, error);
  for (guint i = 0; i < collection->n_vectors; i++)
    if (!check_searchable (source, collection->vectors[i].column, error))
      return FALSE;
  return TRUE;
}

gboolean
collection_check_table (const Collection *collection, GError **error)
{
  if (collection->own_table.state != OWN_TABLE_GONE)
    return TRUE;
  return hw_fail (error, CODE_SOURCE_UNAVAILABLE,
                  "Delete the collection, which drops no table. To search a table that has that "
                  "name now, create one in the mode existing.",
                  "the table that the collection %s made as %s.%s is gone", collection->name,
                  collection->schema, collection->table);
}

gboolean
collection_open_source (const Collection *collection, Source *source, HwConnection *connection,
                        GError **error)
{
  if (!collection_check_table (collection, error))
    return FALSE;
  if (!source_open (source, connection, collection->schema, collection->table,
                    collection->key_columns, CODE_SOURCE_UNAVAILABLE, error))
    return FALSE;
  return collection_check_source (collection, source, error);
}

/* Whoever stores chunks holds their configuration's lock, and then changes the points. */
gboolean
collection_begin (const Collection *collection, HwConnection *connection, GError **error)
{
  const char *configuration_id = collection->configuration_id;

  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (configuration_id != NULL && !lock_subject (connection, configuration_id, error))
    return FALSE;
  return lock_subject (connection, collection->id, error);
}

const Vector *
collection_find_vector (const Collection *collection, const char *name, GError **error)
{
  const char *wanted = name ?: collection->default_vector_name;

  for (guint i = 0; i < collection->n_vectors; i++)
    if (g_strcmp0 (collection->vectors[i].name, wanted) == 0)
      return &collection->vectors[i];
  hw_fail (error, "CONTEXT_VECTOR_NOT_FOUND", "get_context_collection shows its vectors.",
           "the collection %s has no vector of that name", collection->name);
  return NULL;
}

const Filter *
collection_find_filter (const Collection *collection, const char *key)
{
  for (guint i = 0; i < collection->n_filters; i++)
    if (g_strcmp0 (collection->filters[i].key, key) == 0)
      return &collection->filters[i];
  return NULL;
}

char *
dup_collection_name (const char *text)
{
  g_autofree char *ascii = g_str_to_ascii (text, "C");

  g_strcanon (ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  return g_strdup_printf ("%s%.*s", g_ascii_isdigit (*ascii) ? "_" : "", MAX_NAME_BYTES - 1, ascii);
}
