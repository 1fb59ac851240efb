/* The table that maps points to rows. A point keeps its id when it is unmapped and mapped again. */
#include "collection.h"

gboolean
points_create_table (const Collection *collection, HwConnection *connection, const Source *source,
                     GError **error)
{
  HwQuery *query =
      hw_query_new ("CREATE TABLE %S (point_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "
                    "active boolean NOT NULL DEFAULT true, %S, ",
                    collection->points, source_key_definitions (source));

  if (collection->chunks != NULL)
    hw_query_append (
        query,
        "chunk_id bigint NOT NULL UNIQUE REFERENCES %S ON DELETE CASCADE, UNIQUE (%S, chunk_id))",
        collection->chunks, source_keys (source, NULL));
  else
    hw_query_append (query, "UNIQUE (%S))", source_keys (source, NULL));
  return execute (connection, query, error);
}

static void
append_has_vector (const Collection *collection, HwQuery *query)
{
  for (guint i = 0; i < collection->n_vectors; i++)
    hw_query_append (query, "%Ss.%I IS NOT NULL", i == 0 ? "(" : " OR ",
                     collection->vectors[i].column);
  hw_query_append (query, ")");
}

/* With no @counts, a point that was unmapped stays so. */
gboolean
points_map (const Collection *collection, HwConnection *connection, const Source *source,
            const HwJson *keys, PointCounts *counts, GError **error)
{
  const char *chunk = collection->chunks != NULL ? ", chunk_id" : "",
             *columns = source_keys (source, NULL);
  HwQuery *query = hw_query_new ("WITH wanted (%S%S) AS (SELECT ", columns, chunk);
  g_autoptr (HwResult) sums = NULL;

  if (collection->chunks != NULL) {
    hw_query_append (query, "%S, id FROM %S AS c WHERE ", columns, collection->chunks);
    source_append_scope (source, query, "c", keys);
  } else {
    hw_query_append (query, "%S FROM %S AS s WHERE ", source_keys (source, "s"), source->sql);
    source_append_scope (source, query, "s", keys);
    hw_query_append (query, " AND ");
    append_has_vector (collection, query);
  }
  hw_query_append (
      query,
      "), paired AS (SELECT * FROM wanted LEFT JOIN %S USING (%S%S)), revived AS (UPDATE %S SET "
      "active = true "
      "WHERE %S AND point_id IN (SELECT point_id FROM paired WHERE NOT active)), added AS (INSERT "
      "INTO %S (%S%S) "
      "SELECT %S%S FROM paired WHERE point_id IS NULL ORDER BY %S%S ON CONFLICT DO NOTHING) "
      "SELECT count (*) FILTER (WHERE active IS NULL) AS inserted, count (*) FILTER (WHERE NOT "
      "active) AS revived, "
      "count (*) FILTER (WHERE active) AS active FROM paired",
      collection->points, columns, chunk, collection->points, counts != NULL ? "true" : "false",
      collection->points, columns, chunk, columns, chunk, columns, chunk);
  sums = fetch (connection, query, error);
  if (sums == NULL)
    return FALSE;
  if (counts != NULL) {
    counts->inserted += hw_result_get_integer (sums, 0, "inserted");
    counts->reactivated += hw_result_get_integer (sums, 0, "revived");
    counts->already_active += hw_result_get_integer (sums, 0, "active");
  }
  return TRUE;
}

gboolean
points_unmap (const Collection *collection, HwConnection *connection, const Source *source,
              const HwJson *keys, gboolean only_vanished, PointCounts *counts, GError **error)
{
  HwQuery *query =
      hw_query_new ("UPDATE %S AS p SET active = false WHERE active AND ", collection->points);
  g_autoptr (HwResult) changed = NULL;

  source_append_scope (source, query, "p", keys);
  /* Under row-level security, a row that cannot be seen may still be there. */
  if (only_vanished) {
    hw_query_append (query,
                     " AND NOT pg_catalog.row_security_active (%V::text) AND NOT EXISTS (SELECT "
                     "FROM %S AS s WHERE %S",
                     source->sql, source->sql, source_join (source, "s", "p"));
    hw_query_append (query, collection->chunks == NULL ? " AND " : "");
    if (collection->chunks == NULL)
      append_has_vector (collection, query);
    hw_query_append (query, ")");
  } else {
    /* The count of what was unmapped would tell which hidden keys exist. */
    hw_query_append (query,
                     " AND (NOT pg_catalog.row_security_active (%V::text) OR EXISTS (SELECT FROM "
                     "%S AS s WHERE %S))",
                     source->sql, source->sql, source_join (source, "s", "p"));
  }
  changed = fetch (connection, query, error);
  if (changed != NULL)
    counts->deleted += (gint64) hw_result_count_affected (changed);
  return changed != NULL;
}

static gint64
store_count (const Collection *collection, HwConnection *connection, GError **error)
{
  g_autoptr (HwResult) counted =
      fetch (connection,
             hw_query_new ("UPDATE " COLLECTIONS
                           " SET mapped_point_count = (SELECT count (*) FROM %S WHERE active) "
                           "WHERE id = %V RETURNING mapped_point_count AS count",
                           collection->points, collection->id),
             error);

  return counted != NULL ? hw_result_get_integer (counted, 0, "count") : -1;
}

gboolean
points_recount (const Collection *collection, HwConnection *connection, HwPlugin *plugin,
                const HwProject *project, GError **error)
{
  gint64 count = store_count (collection, connection, error);

  if (count < 0)
    return FALSE;
  return hw_host_reserve_units (hw_plugin_get_host (plugin), project, HW_UNITS_CONTEXT,
                                collection->id, count, NULL, error);
}

void
points_count_visible (Collection *collection, HwConnection *connection)
{
  g_auto (Source) source = { 0 };
  g_autoptr (HwResult) counts = NULL;

  if (!collection->built || !has_row_security (connection, collection->schema, collection->table))
    return;
  if (collection_open_source (collection, &source, connection, NULL))
    counts = fetch (connection,
                    hw_query_new ("SELECT count (point_id) AS mapped, count (*) - count (point_id) "
                                  "AS skipped FROM %S AS s LEFT JOIN %S AS p ON %S AND p.active",
                                  source.sql, collection->points, source_join (&source, "s", "p")),
                    NULL);
  collection->point_count = counts != NULL ? hw_result_get_integer (counts, 0, "mapped") : 0;
  collection->skipped_row_count = counts != NULL ? hw_result_get_integer (counts, 0, "skipped") : 0;
}

gboolean
points_check_keys (HwConnection *connection, const Source *source, const HwJson *keys,
                   GError **error)
{
  HwQuery *query = hw_query_new ("SELECT count (*) FROM %S AS s WHERE ", source->sql);
  g_autoptr (HwResult) found = NULL;
  gint64 missing;

  source_append_scope (source, query, "s", keys);
  found = fetch (connection, query, error);
  if (found == NULL)
    return FALSE;
  missing = hw_json_length (keys) - hw_result_get_integer (found, 0, "count");
  if (missing > 0)
    return hw_fail_field (error, "CONTEXT_SOURCE_KEY_NOT_FOUND", "source_keys",
                          "Nothing was changed. Write the rows first, or leave them out.",
                          "%s has no row for %d of the keys", source->sql, (int) missing);
  return TRUE;
}

gboolean
points_make_room (HwOperation *operation, HwConnection *connection, const char *configuration_id,
                  gint64 count, GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (operation);
  g_autoptr (GPtrArray) collections =
      collections_list (plugin, connection, configuration_id, error);

  if (collections == NULL)
    return FALSE;
  for (guint i = 0; i < collections->len; i++) {
    const Collection *collection = collections->pdata[i];

    if (!hw_host_reserve_units (hw_plugin_get_host (plugin), hw_operation_get_project (operation),
                                HW_UNITS_CONTEXT, collection->id, collection->point_count + count,
                                NULL, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
points_follow_chunks (HwOperation *operation, HwConnection *connection,
                      const char *configuration_id, const Source *source, const HwJson *keys,
                      GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (operation);
  g_autoptr (GPtrArray) collections =
      collections_list (plugin, connection, configuration_id, error);

  if (collections == NULL)
    return FALSE;
  for (guint i = 0; i < collections->len; i++) {
    const Collection *collection = collections->pdata[i];
    gint64 count;

    /* One that is still being made will find the chunks by itself. */
    if (!collection->built)
      continue;
    if (!points_map (collection, connection, source, keys, NULL, error))
      return FALSE;
    count = store_count (collection, connection, error);
    if (count < 0)
      return FALSE;
    if (!hw_host_record_units (hw_plugin_get_host (plugin), hw_operation_get_project (operation),
                               HW_UNITS_CONTEXT, collection->id, count, NULL, error))
      return FALSE;
  }
  return TRUE;
}
