/* What other plugins may ask of collections; see howdah/context.h. */
#include "collection.h"

/* The call is another plugin's. */
static HwPlugin *
get_plugin (const HwContextInterface *self)
{
  return ((const State *) self)->plugin;
}

static gboolean
is_over (const Collection *collection, const HwTable *table)
{
  return collection->embeddings == NULL && collection_check_table (collection, NULL)
         && g_strcmp0 (collection->schema, hw_table_get_schema (table)) == 0
         && g_strcmp0 (collection->table, hw_table_get_name (table)) == 0;
}

static gboolean
find_only (const HwContextInterface *self, HwCall *call, const HwTable *table,
           Collection *collection, GError **error)
{
  g_autoptr (GPtrArray) candidates =
      collections_list (get_plugin (self), hw_call_get_connection (call, NULL), NULL, error);
  g_autofree Collection *only = NULL;
  guint count = 0, index = 0;

  if (candidates == NULL)
    return FALSE;
  for (guint i = 0; i < candidates->len; i++)
    if (is_over (candidates->pdata[i], table)
        && collection_check_ready (candidates->pdata[i], NULL)) {
      index = i;
      count++;
    }
  if (count != 1)
    return hw_fail_field (
        error, count == 0 ? "CONTEXT_COLLECTION_REQUIRED" : "CONTEXT_COLLECTION_AMBIGUOUS",
        "context",
        count == 0 ? "Leave context out; managed embeddings follow their table by themselves."
                   : "Name one in context.collection_id.",
        "the table has %u ready collections of its own vectors", count);
  only = g_ptr_array_steal_index (candidates, index);
  *collection = *only;
  return TRUE;
}

static HwJson *
resolve (const HwContextInterface *self, HwCall *call, const HwTable *table, const char *reference,
         const HwJson *row, GError **error)
{
  g_auto (Collection) collection = { 0 };
  g_autoptr (HwJson) resolved = hw_json_new_object ();
  HwJson *key = hw_json_set_array (resolved, "source_key");
  gboolean found;

  if (!hw_call_require_scope (call, "mcp:context:manage", error))
    return NULL;
  if (reference != NULL)
    found = collection_load (&collection, get_plugin (self), hw_call_get_connection (call, NULL),
                             reference, error);
  else
    found = find_only (self, call, table, &collection, error);
  if (!found || !collection_check_ready (&collection, error))
    return NULL;
  for (guint i = 0; i < hw_json_length (collection.key_columns); i++)
    hw_json_append (
        key, hw_json_copy (hw_json_get (row, hw_json_string_at (collection.key_columns, i))));
  if (!is_over (&collection, table))
    hw_fail_field (error, "CONTEXT_COLLECTION_TARGET_MISMATCH", "context.collection_id",
                   "Name a collection over this table's own vectors.",
                   "the collection %s is not over %s", collection.name, hw_table_get_sql (table));
  else if (!is_key_of (&collection, key))
    hw_fail_field (error, "CONTEXT_SOURCE_KEY_MISSING", "row", "Put the key into the row.",
                   "the row lacks the key of the collection %s", collection.name);
  hw_json_set_boolean (resolved, "requested", TRUE);
  hw_json_set_string (resolved, "collection_id", collection.id);
  hw_json_set_string (resolved, "source_key_column", hw_json_string_at (collection.key_columns, 0));
  return *error == NULL ? g_steal_pointer (&resolved) : NULL;
}

static gboolean
reconcile (const HwContextInterface *self, HwCall *call, const HwJson *resolved, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwJson) keys = hw_json_new_array (), counts = hw_json_new_object ();
  g_auto (Collection) collection = { 0 };

  hw_json_append (keys, hw_json_copy (hw_json_get (resolved, "source_key")));
  if (connection == NULL)
    return FALSE;
  if (!collection_load (&collection, get_plugin (self), connection,
                        hw_json_get_string (resolved, "collection_id"), error))
    return FALSE;
  return points_change (&collection, connection, get_plugin (self), hw_call_get_project (call),
                        keys, TRUE, counts, error);
}

static gboolean
is_searchable (const HwContextInterface *self, HwCall *call, gboolean by_words)
{
  HwConnection *connection = hw_call_get_connection (call, NULL);
  g_autoptr (GPtrArray) collections =
      connection != NULL ? collections_list (get_plugin (self), connection, NULL, NULL) : NULL;

  for (guint i = 0; collections != NULL && i < collections->len; i++) {
    const Collection *collection = collections->pdata[i];

    if (collection->status == COLLECTION_READY && (!by_words || collection->text_column != NULL))
      return TRUE;
  }
  return FALSE;
}

static gboolean
load_named (const HwContextInterface *self, HwCall *call, Collection *collection, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  if (connection == NULL)
    return FALSE;
  return collection_load (collection, get_plugin (self), connection,
                          hw_call_get_string (call, "collection"), error);
}

static HwJson *
inspect (const HwContextInterface *self, HwCall *call, gboolean verifying, GError **error)
{
  g_auto (Collection) collection = { 0 };
  gint64 withdrawn;
  HwJson *facts;

  if (!load_named (self, call, &collection, error))
    return NULL;
  points_count_visible (&collection, hw_call_get_connection (call, NULL));
  facts = hw_json_new_object ();
  hw_json_set_string (facts, "collection_id", collection.id);
  hw_json_set_string (facts, "collection_name", collection.name);
  hw_json_set_string (facts, "schema", collection.schema);
  hw_json_set_string (facts, "table", collection.table);
  hw_json_set_string (facts, "points_table", collection.points);
  hw_json_set_string (facts, "chunks_table", collection.chunks);
  hw_json_set (facts, "vectors", collection_write_vectors (&collection));
  hw_json_set (facts, "filters", collection_write_filters (&collection));
  hw_json_set_string (facts, "last_error_code", collection.last_error_code);
  hw_json_set_integer (facts, "point_count", collection.point_count);
  hw_json_set_integer (facts, "exact_up_to", MAX_POINTS_FOR_EXACT);
  if (verifying) {
    collection_verify (&collection, get_plugin (self), hw_call_get_connection (call, NULL),
                       hw_json_set_array (facts, "checks"), &withdrawn);
    hw_json_set_integer (facts, "withdrawn", withdrawn);
  }
  return facts;
}

static void
append_indexes (HwJson *indexes, const Collection *collection)
{
  g_autoptr (HwQuery) table = hw_query_new ("%I.%I", collection->schema, collection->table);

  for (guint i = 0; i < collection->n_vectors; i++) {
    HwJson *index;

    if (collection->vectors[i].index == INDEX_NONE)
      continue;
    index = hw_json_append (indexes, hw_json_new_object ());
    hw_json_set_string (index, "index_name", collection->vectors[i].index_name);
    hw_json_set_string (index, "collection_name", collection->name);
    hw_json_set_string (index, "table", collection->chunks ?: hw_query_get_sql (table));
  }
}

static HwJson *
list_indexes (const HwContextInterface *self, HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (GPtrArray) collections = NULL;
  HwJson *indexes;

  if (connection == NULL)
    return NULL;
  collections = collections_list (get_plugin (self), connection, NULL, error);
  if (collections == NULL)
    return NULL;
  indexes = hw_json_new_array ();
  for (guint i = 0; i < collections->len; i++)
    append_indexes (indexes, collections->pdata[i]);
  return indexes;
}

static HwJson *
count_queries (const HwContextInterface *self, HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };

  if (!load_named (self, call, &collection, error))
    return NULL;
  return statistics_describe (&get_state (get_plugin (self))->statistics, collection.id,
                              collection.name);
}

void
add_interface (HwPlugin *plugin)
{
  State *state = get_state (plugin);

  state->interface = (HwContextInterface){ resolve, reconcile,    is_searchable,
                                           inspect, list_indexes, count_queries };
  state->plugin = plugin;
  hw_plugin_add_interface (plugin, HW_CONTEXT_INTERFACE, 1, &state->interface);
}
