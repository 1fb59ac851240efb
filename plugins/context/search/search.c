#include "search.h"

#define DEFAULT_LIMIT 10

gboolean
search_check_limit (const Search *search, gint64 limit, GError **error)
{
  gint64 most = search->collection.max_search_limit;

  if (limit >= 1 && limit <= most)
    return TRUE;
  return hw_fail_field (error, "CONTEXT_LIMIT_EXCEEDED", "limit",
                        "Lower it, or raise the collection's max_search_limit.",
                        "the limit must be from 1 to %d in this collection", (int) most);
}

static gboolean
run_on_source (Search *search, const HwTable *table, GError **error)
{
  if (!source_init (&search->source, table, search->collection.key_columns, CODE_SOURCE_UNAVAILABLE,
                    error))
    return FALSE;
  if (!collection_check_source (&search->collection, &search->source, error))
    return FALSE;
  return search->func (search, error);
}

static gboolean
run_on_table (G_GNUC_UNUSED HwConnection *connection, const HwTable *table, gpointer data,
              GError **error)
{
  Search *search = data;
  g_autoptr (HwJson) warnings = hw_json_new_array ();
  gboolean done;

  search->warnings = warnings;
  done = run_on_source (search, table, error);
  source_clear (&search->source);
  return done;
}

static gboolean
run_on_collection (Search *search, GError **error)
{
  const Collection *collection = &search->collection;
  const HwJson *limit = hw_json_get (search->arguments, "limit");
  const HwJson *folding = hw_json_get (search->arguments, "fold_chunks");

  if (!collection_check_ready (collection, error))
    return FALSE;
  if (!collection_check_table (collection, error))
    return FALSE;
  search->limit =
      (guint) hw_json_as_integer (limit, MIN (DEFAULT_LIMIT, collection->max_search_limit));
  search->folding = collection->chunks != NULL
                    && (folding != NULL ? hw_json_as_boolean (folding) : collection->fold_chunks);
  if (search_check_limit (search, search->limit, error)
      && hw_table_use (search->connection, collection->schema, collection->table, run_on_table,
                       search, error))
    return TRUE;
  if (hw_error_is (*error, HW_CODE_TABLE_NOT_FOUND))
    hw_error_set_code (error, CODE_SOURCE_UNAVAILABLE);
  return FALSE;
}

static gboolean
run_with (HwCall *call, const HwJson *arguments, const Collection *collection, const char *stamp,
          SearchFunc func, GError **error)
{
  g_autoptr (HwJson) embedded = hw_json_new_object ();
  SearchTrace trace = { .began = g_get_monotonic_time () };
  Search search = { call,
                    arguments,
                    hw_call_get_result (call),
                    hw_call_get_connection (call, error),
                    *collection,
                    .trace = &trace,
                    .stamp = stamp,
                    .func = func,
                    .embedded = embedded };
  gboolean done = FALSE;

  if (search.connection != NULL)
    done = run_on_collection (&search, error);
  wake_upkeep (call);
  statistics_record (&get_state (hw_call_get_plugin (call))->statistics, collection->id,
                     hw_call_get_tool_name (call), &trace, *error);
  g_clear_error (&search.embedding_failure);
  return done;
}

gboolean
search_run (HwCall *call, const HwJson *arguments, SearchFunc func, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_auto (Collection) collection = { 0 };

  if (connection == NULL)
    return FALSE;
  if (!collection_load (&collection, hw_call_get_plugin (call), connection,
                        hw_json_get_string (arguments, "collection"), error))
    return FALSE;
  return run_with (call, arguments, &collection, NULL, func, error);
}

typedef Collection SharedCollection;

void
release_collection (gpointer box)
{
  g_atomic_rc_box_release_full (box, (GDestroyNotify) collection_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SharedCollection, release_collection)

/* The settings of embeddings that a search depends on never change. */
static gboolean
is_same_version (const Collection *first, const Collection *second)
{
  return strcmp (first->id, second->id) == 0 && strcmp (first->stamp, second->stamp) == 0
         && g_strcmp0 (first->pgvector, second->pgvector) == 0;
}

/* Hits prove that the collection was as remembered. Only without any is it read again. */
gboolean
search_run_cached (HwCall *call, SearchFunc func, GError **error)
{
  Cache *cache = &get_state (hw_call_get_plugin (call))->collections;
  const HwJson *arguments = hw_call_get_arguments (call);
  g_autofree char *key = g_strjoin (" ", hw_project_get_id (hw_call_get_project (call)),
                                    hw_call_get_string (call, "collection"), NULL);
  g_autoptr (SharedCollection) known = cache_lookup (cache, key), current = NULL;
  g_autoptr (GError) failure = NULL;

  if (known != NULL && run_with (call, arguments, known, known->stamp, func, &failure)
      && hw_json_length (hw_json_get (hw_call_get_result (call), "results")) > 0)
    return TRUE;
  current = g_atomic_rc_box_new0 (Collection);
  if (collection_load_named (current, call, error) == NULL)
    return FALSE;
  if (known == NULL || !is_same_version (known, current)) {
    /* Its stamp would not show that another table has taken the name of its own. */
    if (!current->owns_table)
      cache_insert (cache, key, current);
    return run_with (call, arguments, current, NULL, func, error);
  }
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static const HwColumn *
resolve_key (const char *key, const HwJson **path, gpointer data, GError **error)
{
  const Search *search = data;
  const Filter *filter = collection_find_filter (&search->collection, key);

  if (filter == NULL) {
    hw_fail (error, CODE_FILTER_INVALID,
             "list_context_filters shows the keys, and add_context_filter_column adds one.",
             "the collection %s has no filter with that key", search->collection.name);
    return NULL;
  }
  if (filter->source_path != NULL)
    *path = filter->source_path;
  return source_require_column (&search->source, filter->source_column, "filtering",
                                CODE_SOURCE_UNAVAILABLE, error);
}

gboolean
search_append_filter (const Search *search, HwQuery *query, const HwJson *filter, GError **error)
{
  if (hw_filter_classify (filter) == HW_FILTER_EMPTY) {
    hw_query_append (query, "true");
    return TRUE;
  }
  if (hw_filter_append (query, filter, "filter", resolve_key, (gpointer) search, error))
    return TRUE;
  if (hw_error_is (*error, HW_CODE_VALIDATION))
    hw_error_set_code (error, CODE_FILTER_INVALID);
  return FALSE;
}

gboolean
search_append_from (const Search *search, HwQuery *query, const HwJson *filter, GError **error)
{
  const Collection *collection = &search->collection;
  const Source *source = &search->source;

  hw_query_append (query, " FROM %S AS s ", source->sql);
  hw_query_append (query, filter != NULL ? "JOIN (SELECT) AS filtered ON " : "");
  if (filter != NULL && !search_append_filter (search, query, filter, error))
    return FALSE;
  hw_query_append (query, " JOIN %S AS p ON %S AND p.active", collection->points,
                   source_join (source, "s", "p"));
  if (search->stamp != NULL)
    hw_query_append (query,
                     " AND (SELECT own.xmin = %V FROM " COLLECTIONS " AS own WHERE own.id = %V)",
                     search->stamp, collection->id);
  /* As a plain equality, the planner would expect hardly any chunk to pass. */
  if (collection->chunks != NULL)
    hw_query_append (
        query, " JOIN %S AS c ON c.id = p.chunk_id AND CASE WHEN c.source_hash = %S THEN true END",
        collection->chunks, source_hash (source, collection->embeddings->text_column));
  return TRUE;
}

gboolean
search_append_values (const Search *search, HwQuery *query, const char *key, const char *field,
                      GError **error)
{
  const HwJson *path = NULL;
  const HwColumn *column = resolve_key (key, &path, (gpointer) search, error);

  if (column == NULL) {
    hw_error_set_detail (error, "field", hw_json_new_string (field));
    return FALSE;
  }
  /* The expression names the column bare, and the points may have one of the same name. */
  hw_query_append (query, "pg_catalog.unnest ((SELECT ");
  hw_filter_append_values (query, column, path);
  hw_query_append (query, " FROM (SELECT s.%I) AS own))", hw_column_get_name (column));
  return TRUE;
}

/* Each column of the source that a search uses has been through source_require_column(). */
gboolean
search_stream (const Search *search, HwQuery *query, HwRowFunc func, gpointer data, GError **error)
{
  g_autoptr (HwQuery) owned = query;

  hw_query_vouch (query);
  return hw_table_stream (search->source.table, search->connection, query, func, data, error);
}

static gboolean
take_count (const HwResult *result, guint row, gpointer count)
{
  *(gint64 *) count = g_ascii_strtoll (hw_result_get_text_at (result, row, 0), NULL, 10);
  return TRUE;
}

gint64
search_count (const Search *search, HwQuery *query, GError **error)
{
  gint64 count = 0;

  if (!search_stream (search, query, take_count, &count, error))
    return -1;
  return count;
}

char *
format_ids (const HwJson *ids)
{
  g_autoptr (GString) text = g_string_new ("{");

  for (guint i = 0; i < hw_json_length (ids); i++) {
    gint64 id = hw_json_as_integer (hw_json_at (ids, i), 0);

    if (id <= 0)
      return NULL;
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? "," : "", id);
  }
  return g_strconcat (text->str, "}", NULL);
}
