/* A plugin with a tool that is only SQL, a read, a confirmed write, an operation and an interface.
 * The manual's page "A plugin, step by step" goes through it. */
#include "example.h"
#include "example-resources.h"

#define FAMILY "example"

static gint64
count (HwConnection *connection, const char *schema, const char *table, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("SELECT count(*) FROM %I.%I", schema, table);
  g_autoptr (HwResult) result = hw_connection_run (connection, query, error);

  return result != NULL ? hw_result_get_integer (result, 0, "count") : -1;
}

static gboolean
count_rows (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  gint64 rows;

  if (connection == NULL)
    return FALSE;
  rows = count (connection, hw_call_get_string (call, "schema"), hw_call_get_string (call, "table"),
                error);
  if (rows < 0)
    return FALSE;
  hw_json_set_integer (hw_call_get_result (call), "count", rows);
  return TRUE;
}

static gboolean
check_empty_table (HwCall *call, GError **error)
{
  g_autofree char *rows = NULL;

  if (!count_rows (call, error))
    return FALSE;
  rows = hw_format_count (hw_json_get_integer (hw_call_get_result (call), "count"), "row", "rows");
  hw_call_summarize (call, "Delete %s from %s.", rows, hw_call_get_string (call, "table"));
  return TRUE;
}

/* The host runs it only once the proposal has been confirmed, and then only once. */
static gboolean
empty_table (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwQuery) query = hw_query_new (
      "DELETE FROM %I.%I", hw_call_get_string (call, "schema"), hw_call_get_string (call, "table"));
  g_autoptr (HwResult) result = NULL;

  if (connection == NULL)
    return FALSE;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  result = hw_connection_run (connection, query, error);
  if (result == NULL)
    return FALSE;
  hw_json_set_integer (hw_call_get_result (call), "deleted",
                       (gint64) hw_result_count_affected (result));
  return hw_connection_commit (connection, error);
}

/* After a crash it is run again from the top, and the checkpoint has what is already counted. */
static gboolean
take_census (HwOperation *operation, GError **error)
{
  const HwJson *tables = hw_json_get (hw_operation_get_parameters (operation), "tables");
  HwJson *counts = hw_operation_get_result (operation);
  g_autoptr (HwConnection) connection = hw_operation_connect (operation, error);

  if (connection == NULL)
    return FALSE;
  hw_json_merge (counts, hw_operation_get_checkpoint (operation));
  for (guint i = hw_json_length (counts); i < hw_json_length (tables); i++) {
    gint64 rows = count (connection, "public", hw_json_string_at (tables, i), error);

    if (rows < 0)
      return FALSE;
    hw_json_set_integer (counts, hw_json_string_at (tables, i), rows);
    hw_operation_set_progress (operation, i + 1, hw_json_length (tables));
    if (!hw_operation_save_checkpoint (operation, counts, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
answer_with_operation (HwCall *call, HwJson *operation)
{
  if (operation != NULL)
    hw_json_set (hw_call_get_result (call), "operation", operation);
  return operation != NULL;
}

static gboolean
start_census (HwCall *call, GError **error)
{
  return answer_with_operation (
      call, hw_plugin_start_operation (hw_call_get_plugin (call), hw_call_get_project (call),
                                       "census", NULL, hw_call_get_arguments (call), NULL,
                                       hw_call_get_cancellable (call), error));
}

static gboolean
get_census (HwCall *call, GError **error)
{
  return answer_with_operation (
      call, hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call), FAMILY,
                                   hw_call_get_string (call, "operation_id"),
                                   hw_call_get_cancellable (call), error));
}

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  static const ExampleInterface interface = { .count = count };

  hw_plugin_add_operation_kind (plugin, FAMILY, "census", HW_OPERATION_DEFAULT, 0, take_census,
                                NULL);
  hw_plugin_add_interface (plugin, "example", 1, &interface);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "count_rows", count_rows },   { "check_empty_table", check_empty_table },
  { "empty_table", empty_table }, { "start_census", start_census },
  { "get_census", get_census },   { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "example", .summary = "An example to copy",
                  .get_resource = example_get_resource, .handlers = handlers, .init = init)
