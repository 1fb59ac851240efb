/* Mapping and unmapping rows by their keys. */
#include "handlers.h"
#include "summaries.h"

#define MAX_INLINE_KEYS 1000
#define MAX_KEY_BYTES 1024
#define MAX_LISTED_BATCHES 1000

gboolean
is_key_of (const Collection *collection, const HwJson *key)
{
  gboolean sound = hw_json_kind (key) == HW_JSON_ARRAY
                   && hw_json_length (key) == hw_json_length (collection->key_columns);

  for (guint i = 0; sound && i < hw_json_length (key); i++)
    sound = hw_json_kind (hw_json_at (key, i)) == HW_JSON_STRING
            || hw_json_kind (hw_json_at (key, i)) == HW_JSON_NUMBER;
  return sound;
}

/* Returns the set of keys that @texts spell, each once. */
static HwJson *
read_keys (const Collection *collection, const HwJson *texts, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (HwJson) keys = hw_json_new_array ();
  gboolean composite = hw_json_length (collection->key_columns) > 1;

  for (guint i = 0; i < hw_json_length (texts); i++) {
    const char *text = hw_json_string_at (texts, i);
    g_autoptr (HwJson) key = composite ? hw_json_parse (text, -1, NULL) : hw_json_new_array ();

    if (!composite)
      hw_json_append_string (key, text);
    if (*text == '\0' || strlen (text) > MAX_KEY_BYTES || !is_key_of (collection, key)) {
      hw_fail_field (
          error, CODE_POINT_KEY_INVALID, "source_keys",
          "A key has 1 to 1,024 bytes. One of several columns is written as a JSON array of them.",
          "key %u cannot be one", i + 1);
      return NULL;
    }
    if (g_hash_table_add (seen, (gpointer) text))
      hw_json_append (keys, g_steal_pointer (&key));
  }
  return g_steal_pointer (&keys);
}

static gboolean
map (const Collection *collection, HwConnection *connection, const Source *source,
     const HwJson *keys, PointCounts *counts, GError **error)
{
  if (!points_check_keys (connection, source, keys, error))
    return FALSE;
  if (!points_map (collection, connection, source, keys, counts, error))
    return FALSE;
  return text_index_refresh (collection, connection, source, keys, FALSE, error);
}

gboolean
points_change (const Collection *collection, HwConnection *connection, HwPlugin *plugin,
               const HwProject *project, const HwJson *keys, gboolean mapping, HwJson *result,
               GError **error)
{
  g_auto (Source) source = { 0 };
  PointCounts counts = { 0 };
  gint64 count = hw_json_length (keys);

  if (!collection_open_source (collection, &source, connection, error)
      || !collection_begin (collection, connection, error)
      || !(mapping ? map (collection, connection, &source, keys, &counts, error)
                   : points_unmap (collection, connection, &source, keys, FALSE, &counts, error))
      || !points_recount (collection, connection, plugin, project, error)
      || !hw_connection_commit (connection, error)) {
    if (hw_error_has_sqlstate (*error, "22")) {
      g_clear_error (error);
      hw_fail_field (error, CODE_POINT_KEY_INVALID, "source_keys",
                     "Nothing was changed. Correct it.", "a key is not of the key column's type");
    }
    return FALSE;
  }
  hw_json_set_string (result, "collection_id", collection->id);
  hw_json_set_integer (result, "processed", count);
  hw_json_set_integer (result, "inserted", counts.inserted);
  hw_json_set_integer (result, "reactivated", counts.reactivated);
  hw_json_set_integer (result, "already_active", counts.already_active);
  hw_json_set_integer (
      result, "skipped",
      mapping ? MAX (count - counts.inserted - counts.reactivated - counts.already_active, 0) : 0);
  hw_json_set_integer (result, "deleted", counts.deleted);
  hw_json_set_integer (result, "already_absent", mapping ? 0 : MAX (count - counts.deleted, 0));
  return TRUE;
}

static HwJson *
plan_change (HwCall *call, Collection *collection, GError **error)
{
  if (collection_load_named (collection, call, error) == NULL)
    return NULL;
  if (!collection_check_ready (collection, error))
    return NULL;
  return read_keys (collection, hw_call_get (call, "source_keys"), error);
}

static gboolean
is_mapping (HwCall *call)
{
  return g_str_has_prefix (hw_call_get_tool_name (call), "upsert");
}

gboolean
check_point_change (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };
  g_autoptr (HwJson) keys = plan_change (call, &collection, error);

  if (keys == NULL)
    return FALSE;
  summarize_points (call, &collection, hw_json_length (keys), is_mapping (call));
  return TRUE;
}

gboolean
change_context_points (HwCall *call, GError **error)
{
  gboolean mapping = is_mapping (call);
  g_auto (Collection) collection = { 0 };
  g_autoptr (HwJson) keys = plan_change (call, &collection, error);
  HwJson *parameters;

  if (hw_json_length (keys) <= MAX_INLINE_KEYS) {
    if (keys == NULL)
      return FALSE;
    return points_change (&collection, hw_call_get_connection (call, NULL),
                          hw_call_get_plugin (call), hw_call_get_project (call), keys, mapping,
                          hw_call_get_result (call), error);
  }
  parameters = hw_json_new_object ();
  hw_json_set (parameters, "keys", g_steal_pointer (&keys));
  hw_json_set_boolean (parameters, "mapping", mapping);
  return start_collection_operation (
      call, collection.id, mapping ? "points_upsert" : "points_delete", parameters, error);
}

static HwJson *
list_keys_after (HwConnection *connection, const Source *source, const HwJson *last, int count,
                 GError **error)
{
  HwQuery *query =
      hw_query_new ("SELECT %S FROM %S AS s ", source_key_json (source, "s"), source->sql);
  g_autoptr (HwResult) rows = NULL;
  HwJson *keys;

  if (last != NULL)
    hw_query_append (query, "WHERE (%S) > (", source_keys (source, "s"));
  for (guint i = 0; i < hw_json_length (last); i++)
    hw_query_append (query, i + 1 < hw_json_length (last) ? "%V, " : "%V)",
                     hw_json_string_at (last, i));
  hw_query_append (query, " ORDER BY %S LIMIT %d", source_keys (source, "s"), count);
  rows = fetch (connection, query, error);
  if (rows == NULL)
    return NULL;
  keys = hw_json_new_array ();
  for (guint row = 0; row < hw_result_count_rows (rows); row++)
    hw_json_append (keys, hw_json_parse (hw_result_get_text_at (rows, row, 0), -1, NULL));
  return keys;
}

gboolean
check_backfill (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };
  g_auto (Source) source = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);

  if (connection == NULL)
    return FALSE;
  if (!collection_open_source (&collection, &source, connection, error))
    return FALSE;
  if (hw_call_needs_summary (call))
    summarize_reconciling (call, &collection, NULL);
  return TRUE;
}

gboolean
backfill_context_points (HwCall *call, GError **error)
{
  HwJson *batches = hw_json_set_array (hw_call_get_result (call), "batches");
  g_auto (Collection) collection = { 0 };
  g_auto (Source) source = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);
  g_autoptr (HwJson) last = NULL;

  if (connection == NULL)
    return FALSE;
  if (!collection_open_source (&collection, &source, connection, error))
    return FALSE;
  for (gint64 number = 1, processed = 0;; number++) {
    g_autoptr (HwJson) keys = list_keys_after (
        connection, &source, last, (int) hw_call_get_integer (call, "batch_size"), error);
    g_autoptr (HwJson) batch = hw_json_new_object ();
    PointCounts counts = { 0 };

    if (hw_json_length (keys) == 0)
      return keys != NULL;
    if (!collection_begin (&collection, connection, error))
      return FALSE;
    if (!points_map (&collection, connection, &source, keys, &counts, error))
      return FALSE;
    if (!text_index_refresh (&collection, connection, &source, keys, FALSE, error))
      return FALSE;
    if (!points_recount (&collection, connection, hw_call_get_plugin (call),
                         hw_call_get_project (call), error))
      return FALSE;
    if (!hw_connection_commit (connection, error))
      return FALSE;
    hw_json_set_integer (batch, "batch_number", number);
    hw_json_set_integer (batch, "processed_count", hw_json_length (keys));
    hw_json_set_integer (batch, "inserted_count", counts.inserted);
    hw_json_set_integer (batch, "reactivated_count", counts.reactivated);
    if (number <= MAX_LISTED_BATCHES)
      hw_json_append (batches, g_steal_pointer (&batch));
    processed += hw_json_length (keys);
    hw_json_set_integer (hw_call_get_result (call), "processed", processed);
    hw_call_report_progress (call, (double) processed, 0, NULL);
    hw_json_free (last);
    last = hw_json_copy (hw_json_at (keys, hw_json_length (keys) - 1));
  }
}
