/* The state of vector indexes, and the indexes that are missing. */
#include "debugging.h"

/* Only a search shows whether an index can be read. */
static gboolean
probe (HwConnection *connection, const char *sql, GError **error)
{
  gboolean read = hw_connection_begin (connection, HW_ACCESS_READ, error)
                  && hw_connection_execute (connection, error, "SET LOCAL enable_sort = off")
                  && hw_connection_execute (connection, error, "%S", sql);

  hw_connection_rollback (connection);
  return read;
}

static const char *
judge (HwConnection *connection, const HwJson *index, HwJson *row)
{
  const char *sql = hw_json_get_string (index, "probe");
  g_autoptr (GError) failure = NULL;

  if (!hw_json_has_string (index, "access_method", "hnsw"))
    return "UnsupportedAccessMethod";
  if (!hw_json_get_boolean (index, "valid")) {
    hw_json_set_string (row, "context_error",
                        hw_json_get (index, "valid") != NULL
                            ? "the index is being built, or its build failed"
                            : "the index is missing");
    return "IndexNotReady";
  }
  if (sql == NULL || probe (connection, sql, &failure))
    return "Ready";
  hw_json_set_string (row, "context_error", failure->message);
  hw_json_carry (row, hw_error_get_details (failure), "sqlstate");
  return hw_error_has_sqlstate (failure, "XX") || hw_error_has_sqlstate (failure, "58")
             ? "IndexCorrupt"
             : "IndexNotReady";
}

static char *
dup_advice (const HwJson *index, const HwJson *row)
{
  const char *status = hw_json_get_string (row, "status"),
             *collection = hw_json_get_string (index, "collection_name");
  g_autoptr (HwQuery) reindex = NULL;

  if (strcmp (status, "Ready") == 0)
    return g_strdup ("None is needed.");
  if (strcmp (status, "UnsupportedAccessMethod") == 0)
    return g_strdup ("Collections use only HNSW indexes, which create_context_collection builds.");
  if (strcmp (status, "IndexNotReady") == 0 && hw_json_get_boolean (index, "valid"))
    return g_strdup ("The index could not be tried; get_context_diagnostics looks at its table.");
  if (collection != NULL)
    return g_strdup_printf ("Call reindex_context_collection for the collection %s.", collection);
  reindex = hw_query_new ("Have its owner run REINDEX INDEX %I.%I.",
                          hw_json_get_string (index, "index_schema"),
                          hw_json_get_string (index, "index_name"));
  return g_strdup (hw_query_get_sql (reindex));
}

gboolean
get_context_index_diagnostics (HwCall *call, GError **error)
{
  g_autoptr (HwJson) expected = get_context (call)->list_indexes (get_context (call), call, error);
  g_autofree char *text = hw_json_to_string (expected, HW_JSON_COMPACT);
  HwConnection *connection = expected != NULL ? hw_call_get_connection (call, error) : NULL;
  g_autoptr (HwResult) indexes =
      connection != NULL ? hw_connection_query (
          connection, hw_plugin_get_sql (hw_call_get_plugin (call), "find-indexes.sql"),
          HW_PARAMETERS (text, hw_call_get_string (call, "index_name")), error)
                         : NULL;
  HwJson *rows = hw_json_set_array (hw_call_get_result (call), "rows");

  for (guint i = 0; indexes != NULL && i < hw_result_count_rows (indexes); i++) {
    g_autoptr (HwJson) index = hw_result_get_object (indexes, i);
    HwJson *row = hw_json_append (rows, hw_json_new_object ());
    g_autofree char *advice = NULL;

    hw_json_carry (row, index, "index_schema index_name table_schema table_name access_method");
    hw_json_set_string (row, "status", judge (connection, index, row));
    hw_json_set_string (row, "repair_advice", advice = dup_advice (index, row));
  }
  return indexes != NULL;
}

gboolean
get_context_index_advice (HwCall *call, GError **error)
{
  g_autoptr (HwJson) facts = get_context (call)->inspect (get_context (call), call, FALSE, error);
  g_autofree char *text = hw_json_to_string (facts, HW_JSON_COMPACT);
  g_autoptr (HwResult) advice =
      facts != NULL
          ? hw_connection_query (hw_call_get_connection (call, NULL),
                                 hw_plugin_get_sql (hw_call_get_plugin (call), "advise.sql"),
                                 HW_PARAMETERS (text), error)
          : NULL;
  HwJson *rows = hw_json_set_array (hw_call_get_result (call), "rows");

  if (advice == NULL)
    return FALSE;
  for (guint i = 0; i < hw_result_count_rows (advice); i++)
    hw_json_carry (hw_json_append (rows, hw_result_get_object (advice, i)), facts,
                   "collection_name");
  if (hw_json_length (rows) == 0) {
    HwJson *row = hw_json_append (rows, hw_json_new_object ());

    hw_json_carry (row, facts, "collection_name");
    hw_json_set_string (row, "recommendation", "NoAction");
    hw_json_set_string (row, "detail", "No index or statistics are missing.");
  }
  return TRUE;
}
