/* An operation that works on a clone of its project. After a crash it starts over on a new one. */
#include "sql.h"

gboolean
trial_start (HwCall *call, const HwJson *parameters, GError **error)
{
  g_autoptr (HwJson) all = hw_json_copy (parameters);
  HwJson *operation;

  hw_json_carry (all, hw_call_get_arguments (call), "timeout_seconds");
  operation = hw_plugin_start_operation (hw_call_get_plugin (call), hw_call_get_project (call),
                                         hw_call_get_tool_name (call), NULL, all, NULL,
                                         hw_call_get_cancellable (call), error);
  return operation != NULL
         && hw_json_set (hw_call_get_result (call), "operation", operation) != NULL;
}

gboolean
trial_open (Trial *trial, HwOperation *operation, GError **error)
{
  *trial = (Trial){
    operation, hw_operation_get_parameters (operation), hw_operation_get_result (operation),
    .sandbox = hw_host_get_interface (hw_plugin_get_host (hw_operation_get_plugin (operation)),
                                      HW_SANDBOX_INTERFACE, 1)
  };
  if (trial->sandbox == NULL)
    return hw_fail (error, HW_CODE_UNAVAILABLE, "Give all hosts of this store the same features.",
                    "the host that took it up lacks the feature sandbox");
  hw_operation_set_stage (operation, "cloning");
  if ((trial->clone =
           trial->sandbox->open_clone (trial->sandbox, hw_operation_get_project (operation),
                                       hw_json_set_array (trial->result, "warnings"),
                                       hw_operation_get_cancellable (operation), error))
          == NULL
      || (trial->connection = trial->sandbox->connect (trial->clone, error)) == NULL)
    return FALSE;
  hw_connection_set_timeouts (
      trial->connection, (guint) hw_json_get_integer (trial->parameters, "timeout_seconds") * 1000,
      0);
  /* Else autovacuum would do it in the middle of a measurement. */
  return hw_connection_execute_alone (trial->connection, error, "VACUUM");
}

void
trial_clear (Trial *trial)
{
  hw_connection_release (trial->connection);
  if (trial->clone != NULL)
    trial->sandbox->close_clone (trial->clone);
}

HwResult *
trial_query (const Trial *trial, const char *file, gsize n_parameters,
             const char *const *parameters, GError **error)
{
  return hw_connection_query (trial->connection,
                              hw_plugin_get_sql (hw_operation_get_plugin (trial->operation), file),
                              n_parameters, parameters, error);
}
