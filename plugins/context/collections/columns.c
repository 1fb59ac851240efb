/* Checks the columns that a collection is to search, show or filter by. */
#include "collection.h"

#define RESERVED_KEY "__polygres_source_id"
#define MAX_FILTERS 64
#define MAX_SEGMENT_BYTES 512

gboolean
is_chunk_column (const Collection *collection, const char *name)
{
  return collection->settings != NULL
         && g_strv_contains (
             (const char *const[]){ "content", "source_key", "chunk_index", "source_record", NULL },
             name);
}

/* Returns its type. With no @use, it may be masked. */
static const char *
find_type (const Collection *collection, const Origin *origin, const char *name, const char *use,
           const char *code, GError **error)
{
  const HwColumn *column =
      origin->table != NULL ? hw_table_find_column (origin->table, name) : NULL;

  if (column != NULL && use == NULL && hw_column_is (column, HW_COLUMN_READABLE))
    return hw_column_get_type_sql (column);
  if (origin->table != NULL)
    return (column = origin_require_column (origin, name, use, code, error)) != NULL
               ? hw_column_get_type_sql (column)
               : NULL;
  if (strcmp (name, "id") == 0
      || g_strcmp0 (name, hw_json_get_string (collection->record, "content_column")) == 0)
    return "text";
  if (g_strcmp0 (name, hw_json_get_string (collection->record, "metadata_column")) == 0)
    return "jsonb";
  hw_fail (
      error, code,
      "A new table has id, its vectors, and the content_column and metadata_column that you name.",
      "the new table would have no column \"%s\"", name);
  return NULL;
}

gboolean
check_text_column (const Collection *collection, const Origin *origin, const char *name,
                   GError **error)
{
  const char *code = "CONTEXT_TEXT_COLUMN_INVALID", *type;

  if (name == NULL || (collection->settings != NULL && strcmp (name, "content") == 0))
    return TRUE;
  if ((type = find_type (collection, origin, name, "indexing", code, error)) == NULL)
    return FALSE;
  return (origin->table != NULL ? column_holds_text (hw_table_find_column (origin->table, name))
                                : strcmp (type, "text") == 0)
         || hw_fail_field (error, code, "text_column", "Choose a column of text.",
                           "column \"%s\" is of the type %s", name, type);
}

gboolean
check_result_columns (const Collection *collection, const Origin *origin, const HwJson *names,
                      GError **error)
{
  for (guint i = 0; i < hw_json_length (names); i++)
    if (!is_chunk_column (collection, hw_json_string_at (names, i))
        && find_type (collection, origin, hw_json_string_at (names, i), NULL,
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
check_key (const Collection *collection, const HwJson *request, GError **error)
{
  const HwJson *filters = hw_json_get (collection->record, "filters"),
               *path = hw_json_get (request, "path");
  const char *key = hw_json_get_string (request, "key"),
             *code = "CONTEXT_FILTER_REGISTRATION_CONFLICT";

  for (guint i = 0; i < hw_json_length (path); i++)
    if (strlen (hw_json_string_at (path, i)) > MAX_SEGMENT_BYTES)
      return hw_fail (error, "CONTEXT_JSONB_FILTER_PATH_INVALID", "Shorten it.",
                      "a part of the path is longer than 512 bytes");
  if (strcmp (key, RESERVED_KEY) == 0 || collection_find_filter (filters, key) != NULL)
    return hw_fail (error, code, "Choose another key; list_context_filters shows those in use.",
                    "the filter key \"%s\" is taken or reserved", key);
  return hw_json_length (filters) < MAX_FILTERS
         || hw_fail (error, "CONTEXT_LIMIT_EXCEEDED", "Make another collection.",
                     "a collection has at most %d filters", MAX_FILTERS);
}

/* The entry also says what the request comes to in the origin, as `source_column` and
 * `source_path`. */
HwJson *
make_filter (const Collection *collection, const Origin *origin, const HwJson *request,
             GError **error)
{
  const HwJson *path = hw_json_get (request, "path");
  const char *column = hw_json_get_string (request, "column"), *type;
  const char *code =
      path != NULL ? "CONTEXT_JSONB_FILTER_PATH_INVALID" : "CONTEXT_FILTER_COLUMN_INVALID";
  gboolean into_record =
      is_chunk_column (collection, column) && strcmp (column, "source_record") == 0 && path != NULL;
  g_autoptr (HwJson) filter = hw_json_new_object (), rest = hw_json_new_array ();

  if (into_record)
    column = hw_json_string_at (path, 0);
  else if (is_chunk_column (collection, column) && strcmp (column, "source_key") == 0
           && hw_json_length (collection->key_columns) == 1)
    column = hw_json_string_at (collection->key_columns, 0);
  for (guint i = into_record; i < hw_json_length (path); i++)
    hw_json_append_string (rest, hw_json_string_at (path, i));
  if (!check_key (collection, request, error)
      || (type = find_type (collection, origin, column, "filtering", code, error)) == NULL)
    return NULL;
  if (hw_json_length (rest) > 0 ? !g_str_has_prefix (type, "json") || g_str_has_suffix (type, "]")
                                : count_dimensions (type, NULL) >= 0) {
    hw_fail (error, code, "A path needs a column of JSON, and a vector cannot be a filter.",
             "column \"%s\" is of the type %s", column, type);
    return NULL;
  }
  hw_json_carry (filter, request, "key column path");
  hw_json_set_string (filter, "kind", path != NULL ? "jsonb_path" : "column");
  hw_json_set_string (filter, "source_column", column);
  if (hw_json_length (rest) > 0)
    hw_json_set_copy (filter, "source_path", rest);
  return g_steal_pointer (&filter);
}

static void
add_name (HwJson *names, const char *name)
{
  if (name != NULL && !hw_json_contains (names, name))
    hw_json_append_string (names, name);
}

/* Adds the origin's columns that the members of a record in @definition name. A path opens only a
 * part of its column, which counts only @with_paths. */
static void
add_named_columns (HwJson *names, const Collection *collection, const HwJson *definition,
                   gboolean with_paths)
{
  const HwJson *shown = hw_json_get (definition, "result_columns");
  const HwJson *filters = hw_json_get (definition, "filters");
  const char *text = hw_json_get_string (definition, "text_column");

  if (collection->settings == NULL || g_strcmp0 (text, "content") != 0)
    add_name (names, text);
  for (guint i = 0; i < hw_json_length (shown); i++)
    if (!is_chunk_column (collection, hw_json_string_at (shown, i)))
      add_name (names, hw_json_string_at (shown, i));
  for (guint i = 0; i < hw_json_length (filters); i++)
    if (with_paths || hw_json_get (hw_json_at (filters, i), "source_path") == NULL)
      add_name (names, hw_json_get_string (hw_json_at (filters, i), "source_column"));
}

HwJson *
collection_list_open_columns (const Collection *collection)
{
  HwJson *names = hw_json_copy (collection->key_columns);

  add_name (names, hw_json_get_string (collection->settings, "source_text_column"));
  add_named_columns (names, collection, collection->record, FALSE);
  return names;
}

gboolean
check_may_open (HwCall *call, const Collection *collection, const HwJson *changed, GError **error)
{
  g_autoptr (HwJson) open = collection_list_open_columns (collection);
  g_autoptr (HwJson) wanted = hw_json_new_array ();

  add_named_columns (wanted, collection, changed, TRUE);
  for (guint i = 0; i < hw_json_length (wanted); i++)
    if (!hw_json_contains (open, hw_json_string_at (wanted, i)))
      return check_may_name (call, hw_json_string_at (wanted, i), error);
  return TRUE;
}
