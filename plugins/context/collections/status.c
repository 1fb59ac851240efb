/* The tools that show collections as they are recorded. */
#include "collection.h"
#include "follower.h"
#include "handlers.h"

/* Returns the number after which to go on, or -1. */
static gint64
read_cursor (HwCall *call, const char *scope, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  g_autoptr (HwJson) position =
      cursor != NULL ? hw_cursor_decode (scope, cursor, error) : hw_json_new_integer (0);
  gint64 after = hw_json_as_integer (position, -1);

  if (position != NULL && after < 0)
    hw_cursor_refuse (error);
  return after;
}

static void
finish_page (HwCall *call, HwPage *page, const char *key, const char *scope, gint64 last)
{
  g_autoptr (HwJson) position = hw_json_new_integer (last);
  g_autofree char *cursor = hw_cursor_encode (scope, position);

  hw_page_finish (page, hw_call_get_result (call), key, cursor);
}

gboolean
list_context_collections (HwCall *call, GError **error)
{
  const char *status = hw_call_get_string (call, "status");
  g_autofree char *scope =
      g_strjoin ("\n", "collections", hw_project_get_id (hw_call_get_project (call)), status, NULL);
  g_autoptr (HwPage) page =
      hw_page_new ((guint) hw_call_get_integer (call, "limit"), hw_call_get_page_bytes (call));
  gint64 last = read_cursor (call, scope, error);
  HwConnection *connection;
  g_autoptr (GPtrArray) collections = NULL;

  if (last < 0)
    return FALSE;
  connection = hw_call_get_connection (call, error);
  if (connection == NULL)
    return FALSE;
  collections = collections_list_after (hw_call_get_plugin (call), connection, last, error);
  if (collections == NULL)
    return FALSE;
  for (guint i = 0; i < collections->len && !hw_page_has_more (page); i++) {
    Collection *collection = collections->pdata[i];

    if (status != NULL && strcmp (status, collection_status_name (collection->status)) != 0)
      continue;
    points_count_visible (collection, connection);
    if (hw_page_add (page, collection_present (collection, hw_call_get_project (call))))
      last = collection->number;
  }
  finish_page (call, page, "collections", scope, last);
  return TRUE;
}

gboolean
get_context_collection (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);
  TableFate fate;

  if (connection == NULL)
    return FALSE;
  if (!own_table_predict_fate (&collection, hw_call_get_plugin (call), connection, &fate, error))
    return FALSE;
  points_count_visible (&collection, connection);
  hw_json_set (hw_call_get_result (call), "collection",
               collection_present (&collection, hw_call_get_project (call)));
  hw_json_set (hw_call_get_result (call), "deletion_plan",
               describe_deletion (&collection, fate == TABLE_DROPPED));
  return TRUE;
}

/* Sets what the two tools for status have in common. */
static gboolean
describe_state (HwCall *call, Collection *collection, const char *points_key, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_autoptr (HwJson) filter = hw_json_new_object ();
  g_autoptr (HwJson) operations = NULL;
  PointsStatus points = collection->points_status;

  hw_json_set_string (filter, "subject", collection->id);
  operations = hw_call_list_operations (call, FAMILY, filter, error);
  if (operations == NULL)
    return FALSE;
  hw_json_free (hw_json_steal (result, "has_more"));
  hw_json_free (hw_json_steal (result, "next_cursor"));
  if (hw_json_length (operations) > 0
      && !hw_operation_state_is_final (hw_operation_read_state (hw_json_at (operations, 0)))) {
    hw_json_set_string (
        hw_json_set (result, "active_operation", hw_json_copy (hw_json_at (operations, 0))),
        "collection_id", collection->id);
    if (hw_json_has_string (hw_json_at (operations, 0), "kind", "points_reconcile"))
      points = POINTS_RECONCILING;
  } else if (follower_is_behind (hw_call_get_connection (call, NULL), collection->feed_position)) {
    points = collection->awaits_retry ? POINTS_FAILED : POINTS_STALE;
  }
  hw_json_set_string (result, "collection_id", collection->id);
  hw_json_set_string (result, points_key, points_status_name (points));
  points_count_visible (collection, hw_call_get_connection (call, NULL));
  collection_present_progress (collection, result);
  return TRUE;
}

gboolean
get_context_collection_status (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_auto (Collection) collection = { 0 };
  g_auto (Source) source = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);

  if (connection == NULL)
    return FALSE;
  hw_json_set_string (result, "status", collection_status_name (collection.status));
  hw_json_set (result, "vectors", collection_present_vectors (&collection));
  hw_json_set_string (result, "updated_at", collection.updated_at);
  hw_json_set_string (result, "collection_name", collection.name);
  hw_json_set_string (result, "serving_status",
                      collection_check_ready (&collection, NULL)
                              && collection_open_source (&collection, &source, connection, NULL)
                          ? "available"
                          : "blocked");
  return describe_state (call, &collection, "point_reconciliation_status", error);
}

gboolean
get_context_point_status (HwCall *call, GError **error)
{
  g_auto (Collection) collection = { 0 };

  if (collection_load_named (&collection, call, error) == NULL)
    return FALSE;
  return describe_state (call, &collection, "status", error);
}

gboolean
list_context_filters (HwCall *call, GError **error)
{
  HwJson *shown = hw_json_set_array (hw_call_get_result (call), "filters");
  g_auto (Collection) collection = { 0 };

  if (collection_load_named (&collection, call, error) == NULL)
    return FALSE;
  hw_json_set_string (hw_call_get_result (call), "collection_id", collection.id);
  for (guint i = 0; i < collection.n_filters; i++)
    hw_json_append (shown, present_filter (&collection.filters[i]));
  return TRUE;
}

/* Only those whose row can be seen, since a key may be hidden with its row. */
gboolean
list_context_points (HwCall *call, GError **error)
{
  int limit = (int) hw_call_get_integer (call, "limit");
  g_autoptr (HwPage) page = hw_page_new (limit, hw_call_get_page_bytes (call));
  g_auto (Collection) collection = { 0 };
  g_auto (Source) source = { 0 };
  HwConnection *connection = collection_load_named (&collection, call, error);
  g_autofree char *scope = g_strconcat ("points\n", collection.id, NULL);
  g_autoptr (HwResult) rows = NULL;
  gint64 last;

  if (connection == NULL)
    return FALSE;
  if (!collection_check_ready (&collection, error))
    return FALSE;
  if (!collection_open_source (&collection, &source, connection, error))
    return FALSE;
  last = read_cursor (call, scope, error);
  if (last < 0) {
    hw_error_set_code (error, "CONTEXT_POINT_CURSOR_INVALID");
    return FALSE;
  }
  rows = fetch (connection,
                hw_query_new ("SELECT p.point_id, %S AS key FROM %S AS p JOIN %S AS s ON %S WHERE "
                              "p.active AND p.point_id > %V "
                              "ORDER BY p.point_id LIMIT %d",
                              source_key_text (&source, "p"), collection.points, source.sql,
                              source_join (&source, "s", "p"), HW_DIGITS (last), limit + 1),
                error);
  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    HwJson *point = hw_json_new_object ();

    hw_json_set_integer (point, "point_id", hw_result_get_integer (rows, row, "point_id"));
    hw_json_set_string (point, "source_key", hw_result_get_text (rows, row, "key"));
    if (hw_page_add (page, point))
      last = hw_result_get_integer (rows, row, "point_id");
  }
  hw_json_set_string (hw_call_get_result (call), "collection_id", collection.id);
  finish_page (call, page, "points", scope, last);
  return rows != NULL;
}
