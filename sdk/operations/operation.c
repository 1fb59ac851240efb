/* Kinds of operation, and the calls with which plugins start and follow them. */
#include "internal.h"

static const char *const state_names[] = {
  [HW_OPERATION_QUEUED] = "queued",
  [HW_OPERATION_RUNNING] = "running",
  [HW_OPERATION_CANCEL_REQUESTED] = "cancel_requested",
  [HW_OPERATION_SUCCEEDED] = "succeeded",
  [HW_OPERATION_FAILED] = "failed",
  [HW_OPERATION_CANCELLED] = "cancelled",
};

HwOperationState
hw_operation_state_parse (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (state_names); i++)
    if (g_strcmp0 (name, state_names[i]) == 0)
      return (HwOperationState) i;
  g_return_val_if_reached (HW_OPERATION_FAILED);
}

const char *
hw_operation_state_get_name (HwOperationState state)
{
  return state_names[state];
}

HwOperationState
hw_operation_read_state (const HwJson *description)
{
  return hw_operation_state_parse (hw_json_get_string (description, "status"));
}

const HwOperationKind *
hw_plugin_find_operation_kind (const HwPlugin *plugin, const char *name)
{
  for (guint i = 0; i < plugin->operation_kinds->len; i++) {
    const HwOperationKind *kind = plugin->operation_kinds->pdata[i];

    if (g_strcmp0 (kind->name, name) == 0)
      return kind;
  }
  return NULL;
}

void
hw_plugin_add_operation_kind (HwPlugin *plugin, const char *family, const char *kind,
                              HwOperationFlags flags, guint max_active, HwOperationFunc run,
                              HwOperationCleanFunc clean_up)
{
  HwOperationKind added = {
    plugin, g_intern_string (family), g_intern_string (kind), flags, max_active, run, clean_up
  };

  g_return_if_fail (plugin->registering && family != NULL && kind != NULL && run != NULL);
  g_return_if_fail (hw_plugin_find_operation_kind (plugin, kind) == NULL);

  g_ptr_array_add (plugin->operation_kinds, g_memdup2 (&added, sizeof added));
}

HwJson *
hw_plugin_start_operation (HwPlugin *plugin, const HwProject *project, const char *kind,
                           const char *subject, const HwJson *parameters, const HwJson *details,
                           GCancellable *cancellable, GError **error)
{
  return hw_plugin_start_operation_with_flags (plugin, project, kind, HW_OPERATION_DEFAULT, subject,
                                               parameters, details, cancellable, error);
}

HwJson *
hw_plugin_start_operation_with_flags (HwPlugin *plugin, const HwProject *project, const char *kind,
                                      HwOperationFlags flags, const char *subject,
                                      const HwJson *parameters, const HwJson *details,
                                      GCancellable *cancellable, GError **error)
{
  HwOperationRequest request = {
    hw_plugin_find_operation_kind (plugin, kind), project, subject, parameters, details, flags
  };

  g_return_val_if_fail (
      (flags & ~(HW_OPERATION_FOREGROUND | HW_OPERATION_ONCE | HW_OPERATION_JOIN)) == 0, NULL);

  if (request.kind == NULL) {
    hw_fail (error, HW_CODE_INTERNAL, NULL, "%s has added no kind of operation named %s",
             plugin->descriptor.name, kind);
    return NULL;
  }
  request.flags |= request.kind->flags;
  return hw_operations_start (plugin->host->operations, &request, cancellable, error);
}

HwJson *
hw_host_get_operation (HwHost *host, const HwProject *project, const char *family, const char *id,
                       GCancellable *cancellable, GError **error)
{
  const HwOperationKey key = { project, family, id };

  return hw_operations_get (host->operations, &key, cancellable, error);
}

HwJson *
hw_call_list_operations (HwCall *call, const char *family, const HwJson *filter, GError **error)
{
  HwHost *host = call->plugin->host;

  g_return_val_if_fail (call->project != NULL, NULL);

  return hw_operations_list (host->operations, call, family, filter, error);
}

HwJson *
hw_host_cancel_operation (HwHost *host, const HwProject *project, const char *family,
                          const char *id, GCancellable *cancellable, GError **error)
{
  const HwOperationKey key = { project, family, id };

  return hw_operations_cancel (host->operations, &key, cancellable, error);
}

HwJson *
hw_host_retry_operation (HwHost *host, const HwProject *project, const char *family, const char *id,
                         GCancellable *cancellable, GError **error)
{
  const HwOperationKey key = { project, family, id };

  return hw_operations_retry (host->operations, &key, cancellable, error);
}

HwJson *
hw_host_check_operation (HwHost *host, const HwProject *project, const char *family, const char *id,
                         HwOperationAction action, GCancellable *cancellable, GError **error)
{
  const HwOperationKey key = { project, family, id };

  return hw_operations_check (host->operations, &key, action, cancellable, error);
}

gboolean
hw_call_await_operation (HwCall *call, const HwJson *operation, guint milliseconds,
                         guint report_milliseconds, GError **error)
{
  HwHost *host = call->plugin->host;
  const char *id = hw_json_get_string (operation, "id");

  g_return_val_if_fail (id != NULL && g_uuid_string_is_valid (id), FALSE);

  hw_call_report_progress (call, hw_json_as_double (hw_json_get (operation, "processed_units"), 0),
                           hw_json_as_double (hw_json_get (operation, "total_units"), 0),
                           hw_json_get_string (operation, "stage"));
  hw_operations_watch (host->operations, id, milliseconds);
  if (call->dialogue->report != NULL)
    milliseconds = MIN (milliseconds, report_milliseconds);
  return hw_call_wait (call, id, milliseconds, error);
}

HwJson *
hw_command_await_operation (HwCommand *command, const HwJson *operation, GError **error)
{
  HwHost *host = command->plugin->host;
  const char *id = hw_json_get_string (operation, "id");

  g_return_val_if_fail (id != NULL, NULL);

  return hw_operations_await (host->operations, id, command->cancellable, error);
}
