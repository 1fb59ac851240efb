/* A plugin with one tool that is only SQL, and one that has a handler. */
#include "example-resources.h"

#include <howdah/howdah.h>

static gboolean
count_rows (HwCall *call, GError **error)
{
  HwConnection *connection = hw_call_get_connection (call, error);
  g_autoptr (HwQuery) query =
      hw_query_new ("SELECT count(*) FROM %I.%I", hw_call_get_string (call, "schema"),
                    hw_call_get_string (call, "table"));
  g_autoptr (HwResult) result = NULL;

  if (connection == NULL || (result = hw_connection_run (connection, query, error)) == NULL)
    return FALSE;
  hw_json_set_integer (hw_call_get_result (call), "count",
                       hw_result_get_integer (result, 0, "count"));
  return TRUE;
}

static const HwHandler handlers[] = {
  { "count_rows", count_rows },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "example", .summary = "An example to copy",
                  .get_resource = example_get_resource, .handlers = handlers)
