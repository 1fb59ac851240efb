/* An operation that works on a clone of its project. After a crash it starts over on a new one. */
#include "trial.h"

#define INTERFACE_VERSION 2

static const HwSandboxInterface *
find_sandbox (HwPlugin *plugin, GError **error)
{
  const HwSandboxInterface *sandbox =
      hw_host_get_interface (hw_plugin_get_host (plugin), HW_SANDBOX_INTERFACE, INTERFACE_VERSION);

  if (sandbox == NULL)
    hw_fail (error, HW_CODE_UNAVAILABLE, "Give all hosts of this store the same features.",
             "this host lacks the feature sandbox");
  return sandbox;
}

/* What passes on another version may fail on the project's, so no other will do. */
static HwCloneFlags
choose_flags (const HwJson *parameters)
{
  if (hw_json_get_boolean (parameters, "accept_partial"))
    return HW_CLONE_SAME_VERSION | HW_CLONE_ACCEPT_PARTIAL;
  return HW_CLONE_SAME_VERSION;
}

static gboolean
explain_refusal (GError **error)
{
  if (hw_error_is (*error, HW_CODE_CLONE_PARTIAL))
    hw_error_set_hint (error,
                       "Set accept_partial to try it on what can be read, which proves less, "
                       "or give the project a role that may read it all.");
  return FALSE;
}

gboolean
trial_check (HwCall *call, const char *work, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  const HwSandboxInterface *sandbox = find_sandbox (hw_call_get_plugin (call), error);
  g_autoptr (HwJson) preview = NULL;
  g_autofree char *size = NULL;
  const char *caveat;

  if (sandbox == NULL)
    return FALSE;
  preview = sandbox->preview (sandbox, project, choose_flags (hw_call_get_arguments (call)),
                              hw_call_get_cancellable (call), error);
  if (preview == NULL)
    return explain_refusal (error);
  size = g_format_size ((guint64) hw_json_get_integer (preview, "size_bytes"));
  hw_call_summarize (
      call,
      "Copy the project \"%s\", which has %s, to a throwaway database on PostgreSQL "
      "%s, and %s there. The project is only read, and the copy is deleted afterwards.",
      hw_project_get_name (project), size,
      hw_json_as_digits (hw_json_get (preview, "postgres_version")), work);
  caveat = hw_json_get_string (preview, "caveat");
  if (caveat != NULL) {
    hw_call_summarize (call, "The copy will be partial, so the result will not be conclusive. %s",
                       caveat);
    hw_call_pin (call, "%s", caveat);
  }
  return TRUE;
}

gboolean
trial_start (HwCall *call, const HwJson *parameters, GError **error)
{
  g_autoptr (HwJson) all = hw_json_copy (parameters);
  HwJson *operation;

  hw_json_carry (all, hw_call_get_arguments (call), "timeout_seconds accept_partial");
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
    operation,
    hw_operation_get_parameters (operation),
    hw_operation_get_result (operation),
    .sandbox = find_sandbox (hw_operation_get_plugin (operation), error),
  };
  if (trial->sandbox == NULL)
    return FALSE;
  hw_operation_set_stage (operation, "cloning");
  trial->clone = trial->sandbox->open_with (trial->sandbox, hw_operation_get_project (operation),
                                            choose_flags (trial->parameters), trial->result,
                                            hw_operation_get_cancellable (operation), error);
  if (trial->clone == NULL)
    return explain_refusal (error);
  if (trial_is_partial (trial))
    hw_json_append_string (hw_json_edit (trial->result, "warnings"),
                           "The result is not conclusive: the project has what this clone lacked.");
  trial->connection = trial->sandbox->connect (trial->clone, error);
  if (trial->connection == NULL)
    return FALSE;
  hw_connection_set_timeouts (
      trial->connection, (guint) hw_json_get_integer (trial->parameters, "timeout_seconds") * 1000,
      0);
  /* Else autovacuum would do it in the middle of a measurement. */
  return hw_connection_execute_alone (trial->connection, error, "VACUUM");
}

gboolean
trial_is_partial (const Trial *trial)
{
  return hw_json_get_boolean (trial->result, "partial");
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
