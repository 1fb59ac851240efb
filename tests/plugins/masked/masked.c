/* A test plugin. masking_run uses nothing newer than SDK 1.0, and the others ask about masks. */
#include "masked-resources.h"

#include <howdah/howdah.h>

static gboolean
add_row (const HwResult *result, guint row, gpointer page)
{
  return hw_page_add_row (page, result, row);
}

static gboolean
stream (HwConnection *connection, const char *way, const HwQuery *query, HwJson *result,
        GError **error)
{
  g_autoptr (HwPage) page = hw_page_new (100, 65536);
  g_autoptr (HwTable) table = NULL;
  gboolean succeeded;

  if (strcmp (way, "stream") == 0) {
    succeeded = hw_connection_stream (connection, query, add_row, page, error);
  } else {
    table = hw_table_describe (connection, "public", "people", error);
    succeeded = table != NULL && hw_table_stream (table, connection, query, add_row, page, error);
  }
  hw_json_set (result, "rows", hw_json_copy (hw_page_get_items (page)));
  return succeeded;
}

static gboolean
masking_run (HwCall *call, GError **error)
{
  const char *sql = hw_call_get_string (call, "sql"), *way = hw_call_get_string (call, "way");
  const char *parameter = hw_call_get_string (call, "parameter");
  HwConnection *connection = hw_call_get_connection (call, error);
  HwJson *rows = hw_json_set_array (hw_call_get_result (call), "rows");
  g_autoptr (HwQuery) query = hw_query_new ("%S", sql);
  g_autoptr (HwResult) result = NULL;

  if (connection == NULL)
    return FALSE;
  if (strcmp (way, "stream") == 0 || strcmp (way, "table") == 0)
    return stream (connection, way, query, hw_call_get_result (call), error);
  if (strcmp (way, "alone") == 0)
    return hw_connection_execute_alone (connection, error, "%S", sql);
  if (strcmp (way, "run") == 0)
    result = hw_connection_run (connection, query, error);
  else if (strcmp (way, "write") == 0)
    result = hw_connection_write (connection, sql, parameter != NULL, &parameter, error);
  else
    result = hw_connection_query (connection, sql, parameter != NULL, &parameter, error);

  for (guint row = 0; result != NULL && row < hw_result_count_rows (result); row++)
    if (strcmp (way, "text") == 0)
      hw_json_set_string (hw_json_append (rows, hw_json_new_object ()), "text",
                          hw_result_get_text_at (result, row, 0));
    else
      hw_json_append (rows, hw_result_get_object (result, row));
  return result != NULL;
}

static gboolean
masking_embed (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwTable) table =
      connection != NULL
          ? hw_table_describe (connection, "public", hw_call_get_string (call, "table"), error)
          : NULL;

  hw_json_set_boolean (hw_call_get_result (call), "has_masks",
                       hw_project_has_masks (hw_call_get_project (call)));
  return table != NULL
         && hw_column_check_unmasked (
             hw_table_find_column (table, hw_call_get_string (call, "column")), "embedding",
             "column", error);
}

static gboolean
masking_built (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);

  return connection != NULL
         && hw_masks_check_built (connection, "the collection", "public",
                                  hw_call_get_string (call, "table"), hw_call_get (call, "columns"),
                                  error);
}

static gboolean
masking_show (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwResult) rows =
      connection != NULL ? hw_connection_query (connection, "TABLE done", HW_NO_PARAMETERS, error)
                         : NULL;

  if (rows != NULL)
    hw_json_set (hw_call_get_result (call), "row", hw_result_get_object (rows, 0));
  return rows != NULL;
}

static const HwHandler handlers[] = {
  { "masking_built", masking_built },
  { "masking_embed", masking_embed },
  { "masking_run", masking_run },
  { "masking_show", masking_show },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "masked", .get_resource = masked_get_resource, .handlers = handlers)
