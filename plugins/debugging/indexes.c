/* The state of vector indexes, and the indexes that are missing. */
#include "debugging.h"

typedef enum {
  INDEX_READY,
  INDEX_NOT_READY,
  INDEX_CORRUPT,
  INDEX_UNSUPPORTED,
} IndexStatus;

static const char *const status_names[] = {
  [INDEX_READY] = "Ready",
  [INDEX_NOT_READY] = "IndexNotReady",
  [INDEX_CORRUPT] = "IndexCorrupt",
  [INDEX_UNSUPPORTED] = "UnsupportedAccessMethod",
};

/* Only a search shows whether an index can be read. The caller ends the transaction. */
static gboolean
search_index (HwConnection *connection, const char *sql, GError **error)
{
  if (!hw_connection_begin (connection, HW_ACCESS_READ, error))
    return FALSE;
  if (!hw_connection_execute (connection, error, "SET LOCAL enable_sort = off"))
    return FALSE;
  return hw_connection_execute (connection, error, "%S", sql);
}

/* It also tells in @row what is wrong. */
static IndexStatus
diagnose_index (HwConnection *connection, const HwJson *index, HwJson *row)
{
  const char *sql = hw_json_get_string (index, "probe");
  g_autoptr (GError) failure = NULL;
  gboolean readable;

  if (!hw_json_has_string (index, "access_method", "hnsw"))
    return INDEX_UNSUPPORTED;
  if (!hw_json_get_boolean (index, "valid")) {
    hw_json_set_string (row, "context_error",
                        hw_json_get (index, "valid") != NULL
                            ? "the index is being built, or its build failed"
                            : "the index is missing");
    return INDEX_NOT_READY;
  }
  if (sql == NULL)
    return INDEX_READY;
  readable = search_index (connection, sql, &failure);
  hw_connection_rollback (connection);
  if (readable)
    return INDEX_READY;
  hw_json_set_string (row, "context_error", failure->message);
  hw_json_carry (row, hw_error_get_details (failure), "sqlstate");
  if (hw_error_has_sqlstate (failure, "XX") || hw_error_has_sqlstate (failure, "58"))
    return INDEX_CORRUPT;
  return INDEX_NOT_READY;
}

static char *
dup_advice (const HwJson *index, IndexStatus status)
{
  const char *collection = hw_json_get_string (index, "collection_name");
  g_autoptr (HwQuery) reindex = NULL;

  if (status == INDEX_READY)
    return g_strdup ("None is needed.");
  if (status == INDEX_UNSUPPORTED)
    return g_strdup ("Collections use only HNSW indexes, which create_context_collection builds.");
  if (status == INDEX_NOT_READY && hw_json_get_boolean (index, "valid"))
    return g_strdup ("The index could not be tried; get_context_diagnostics looks at its table.");
  if (collection != NULL)
    return g_strdup_printf ("Call reindex_context_collection for the collection %s.", collection);
  reindex = hw_query_new ("Have its owner run REINDEX INDEX %I.%I.",
                          hw_json_get_string (index, "index_schema"),
                          hw_json_get_string (index, "index_name"));
  return g_strdup (hw_query_get_sql (reindex));
}

static HwJson *
describe_index (HwConnection *connection, const HwJson *index)
{
  HwJson *row = hw_json_new_object ();
  g_autofree char *advice = NULL;
  IndexStatus status;

  hw_json_carry (row, index, "index_schema index_name table_schema table_name access_method");
  status = diagnose_index (connection, index, row);
  advice = dup_advice (index, status);
  hw_json_set_string (row, "status", status_names[status]);
  hw_json_set_string (row, "repair_advice", advice);
  return row;
}

gboolean
get_context_index_diagnostics (HwCall *call, GError **error)
{
  g_autoptr (HwJson) expected = get_context (call)->list_indexes (get_context (call), call, error);
  g_autofree char *text = hw_json_to_string (expected, HW_JSON_COMPACT);
  g_autoptr (HwResult) indexes = NULL;
  HwConnection *connection;
  HwJson *rows;

  if (expected == NULL)
    return FALSE;
  connection = hw_call_get_connection (call, error);
  if (connection == NULL)
    return FALSE;
  indexes = hw_connection_query (
      connection, hw_plugin_get_sql (hw_call_get_plugin (call), "find-indexes.sql"),
      HW_PARAMETERS (text, hw_call_get_string (call, "index_name")), error);
  if (indexes == NULL)
    return FALSE;
  rows = hw_json_set_array (hw_call_get_result (call), "rows");
  for (guint i = 0; i < hw_result_count_rows (indexes); i++) {
    g_autoptr (HwJson) index = hw_result_get_object (indexes, i);

    hw_json_append (rows, describe_index (connection, index));
  }
  return TRUE;
}

gboolean
get_context_index_advice (HwCall *call, GError **error)
{
  g_autoptr (HwJson) facts = get_context (call)->inspect (get_context (call), call, FALSE, error);
  g_autofree char *text = hw_json_to_string (facts, HW_JSON_COMPACT);
  g_autoptr (HwResult) advice = NULL;
  HwJson *rows = hw_json_set_array (hw_call_get_result (call), "rows");

  if (facts == NULL)
    return FALSE;
  advice = hw_connection_query (hw_call_get_connection (call, NULL),
                                hw_plugin_get_sql (hw_call_get_plugin (call), "advise.sql"),
                                HW_PARAMETERS (text), error);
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
