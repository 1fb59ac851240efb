/* Checks the columns that a collection is to search, show or filter by. */
#include "collection.h"

#define RESERVED_KEY "__polygres_source_id"
#define MAX_FILTERS 64
#define MAX_SEGMENT_BYTES 512

gboolean
is_chunk_column (const Collection *collection, const char *name)
{
  return collection->embeddings != NULL
         && g_strv_contains (
             (const char *const[]){ "content", "source_key", "chunk_index", "source_record", NULL },
             name);
}

/* Returns its type. With no @use, it may be masked. */
static const char *
find_type (const Collection *collection, const Source *source, const char *name, const char *use,
           const char *code, GError **error)
{
  const HwColumn *column =
      source->table != NULL ? hw_table_find_column (source->table, name) : NULL;

  if (column != NULL && use == NULL && hw_column_is (column, HW_COLUMN_READABLE))
    return hw_column_get_type_sql (column);
  if (source->table != NULL) {
    column = source_require_column (source, name, use, code, error);
    return column != NULL ? hw_column_get_type_sql (column) : NULL;
  }
  if (strcmp (name, "id") == 0 || g_strcmp0 (name, collection->vector_table.content_column) == 0)
    return "text";
  if (g_strcmp0 (name, collection->vector_table.metadata_column) == 0)
    return "jsonb";
  hw_fail (
      error, code,
      "A new table has id, its vectors, and the content_column and metadata_column that you name.",
      "the new table would have no column \"%s\"", name);
  return NULL;
}

gboolean
check_text_column (const Collection *collection, const Source *source, const char *name,
                   GError **error)
{
  const char *code = "CONTEXT_TEXT_COLUMN_INVALID", *type;

  if (name == NULL || (collection->embeddings != NULL && strcmp (name, "content") == 0))
    return TRUE;
  type = find_type (collection, source, name, "indexing", code, error);
  if (type == NULL)
    return FALSE;
  if (source->table != NULL ? column_holds_text (hw_table_find_column (source->table, name))
                            : strcmp (type, "text") == 0)
    return TRUE;
  return hw_fail_field (error, code, "text_column", "Choose a column of text.",
                        "column \"%s\" is of the type %s", name, type);
}

gboolean
check_result_columns (const Collection *collection, const Source *source, const HwJson *names,
                      GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!is_chunk_column (collection, hw_json_string_at (names, i))
        && find_type (collection, source, hw_json_string_at (names, i), NULL,
                      "CONTEXT_RESULT_COLUMN_INVALID", error)
               == NULL)
      return FALSE;
  return TRUE;
}

gboolean
check_language (HwConnection *connection, const char *language, GError **error)
{
  g_autoptr (HwResult) known = hw_connection_query (
      connection,
      "SELECT bool_or (cfgname = $1) AS found, string_agg (cfgname, ', ' ORDER BY cfgname) AS "
      "names "
      "FROM pg_catalog.pg_ts_config WHERE pg_catalog.pg_ts_config_is_visible (oid)",
      HW_PARAMETERS (language), error);

  if (known == NULL || language == NULL || hw_result_get_boolean (known, 0, "found"))
    return known != NULL;
  hw_fail_field (error, CODE_REQUEST_INVALID, "language", NULL,
                 "PostgreSQL has no text search configuration of that name");
  hw_error_set_hint (error, "Choose one of: %s.", hw_result_get_text (known, 0, "names"));
  return FALSE;
}

static gboolean
check_key (const Collection *collection, const Filter *filter, GError **error)
{
  const HwJson *path = filter->path;
  const char *key = filter->key;
  const char *code = "CONTEXT_FILTER_REGISTRATION_CONFLICT";

  for (guint i = 0; i < hw_json_length (path); i++)
    if (strlen (hw_json_string_at (path, i)) > MAX_SEGMENT_BYTES)
      return hw_fail (error, "CONTEXT_JSONB_FILTER_PATH_INVALID", "Shorten it.",
                      "a part of the path is longer than 512 bytes");
  if (strcmp (key, RESERVED_KEY) == 0 || collection_find_filter (collection, key) != NULL)
    return hw_fail (error, code, "Choose another key; list_context_filters shows those in use.",
                    "the filter key \"%s\" is taken or reserved", key);
  if (collection->n_filters >= MAX_FILTERS)
    return hw_fail (error, "CONTEXT_LIMIT_EXCEEDED", "Make another collection.",
                    "a collection has at most %d filters", MAX_FILTERS);
  return TRUE;
}

gboolean
resolve_filter (Collection *collection, const Source *source, Filter *filter, GError **error)
{
  const HwJson *path = filter->path;
  const char *column = filter->column, *type;
  const char *code =
      path != NULL ? "CONTEXT_JSONB_FILTER_PATH_INVALID" : "CONTEXT_FILTER_COLUMN_INVALID";
  gboolean into_record =
      is_chunk_column (collection, column) && strcmp (column, "source_record") == 0 && path != NULL;
  g_autoptr (HwJson) rest = hw_json_new_array ();

  if (into_record)
    column = hw_json_string_at (path, 0);
  else if (is_chunk_column (collection, column) && strcmp (column, "source_key") == 0
           && hw_json_length (collection->key_columns) == 1)
    column = hw_json_string_at (collection->key_columns, 0);
  for (guint i = into_record; i < hw_json_length (path); i++)
    hw_json_append_string (rest, hw_json_string_at (path, i));
  if (!check_key (collection, filter, error))
    return FALSE;
  type = find_type (collection, source, column, "filtering", code, error);
  if (type == NULL)
    return FALSE;
  if (hw_json_length (rest) > 0 ? !g_str_has_prefix (type, "json") || g_str_has_suffix (type, "]")
                                : count_dimensions (type, NULL) >= 0)
    return hw_fail (error, code, "A path needs a column of JSON, and a vector cannot be a filter.",
                    "column \"%s\" is of the type %s", column, type);
  filter->source_column = column;
  if (hw_json_length (rest) > 0)
    filter->source_path = collection_keep (collection, g_steal_pointer (&rest));
  return TRUE;
}

static void
add_name (HwJson *names, const char *name)
{
  if (name != NULL && !hw_json_contains (names, name))
    hw_json_append_string (names, name);
}

NamedColumns
collection_get_named_columns (const Collection *collection)
{
  return (NamedColumns){ collection->defined_text_column, collection->result_columns,
                         collection->filters, collection->n_filters };
}

/* Adds the source's columns that @named stands for. A path opens only a part of its column, which
 * counts only @with_paths. */
static void
add_named_columns (HwJson *names, const Collection *collection, const NamedColumns *named,
                   gboolean with_paths)
{
  const HwJson *shown = named->result_columns;
  const char *text = named->text_column;

  if (collection->embeddings == NULL || g_strcmp0 (text, "content") != 0)
    add_name (names, text);
  for (guint i = 0; i < hw_json_length (shown); i++)
    if (!is_chunk_column (collection, hw_json_string_at (shown, i)))
      add_name (names, hw_json_string_at (shown, i));
  for (guint i = 0; i < named->n_filters; i++)
    if (with_paths || named->filters[i].source_path == NULL)
      add_name (names, named->filters[i].source_column);
}

HwJson *
collection_list_open_columns (const Collection *collection)
{
  NamedColumns named = collection_get_named_columns (collection);
  HwJson *names = hw_json_copy (collection->key_columns);

  if (collection->embeddings != NULL)
    add_name (names, collection->embeddings->text_column);
  add_named_columns (names, collection, &named, FALSE);
  return names;
}

gboolean
check_may_open (HwCall *call, const Collection *collection, const NamedColumns *wanted,
                GError **error)
{
  g_autoptr (HwJson) open = collection_list_open_columns (collection);
  g_autoptr (HwJson) names = hw_json_new_array ();

  add_named_columns (names, collection, wanted, TRUE);
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!hw_json_contains (open, hw_json_string_at (names, i)))
      return check_may_name (call, hw_json_string_at (names, i), error);
  return TRUE;
}
