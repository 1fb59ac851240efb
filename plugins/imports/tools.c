/* The tools that follow imports. Each import is an operation. */
#include "imports.h"
#include "load/storage-meter.h"
#include "summary.h"

static const char *
translate (const char *code)
{
  static const char *const codes[][2] = {
    { HW_CODE_OPERATION_NOT_FOUND, "IMPORT_JOB_NOT_FOUND" },
    { HW_CODE_OPERATION_NOT_CANCELLABLE, "IMPORT_NOT_CANCELLABLE" },
    { HW_CODE_OPERATION_CANCELLED, "IMPORT_CANCELLED" },
    { HW_CODE_OPERATION_LIMIT, "IMPORT_CONCURRENCY_LIMIT" },
    { "STORAGE_READ_ONLY", CODE_STORAGE_FULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    if (g_strcmp0 (code, codes[i][0]) == 0)
      return codes[i][1];
  return code;
}

gboolean
translate_error (GError **error)
{
  const char *code = translate (hw_error_get_code (*error));

  if (!hw_error_is (*error, code))
    hw_error_set_code (error, code);
  return FALSE;
}

static void
add_failure (HwJson *import, const HwJson *failure)
{
  hw_json_set_string (import, "error_code", translate (hw_json_get_string (failure, "code")));
  hw_json_set_copy (import, "error_variant", hw_json_get (failure, "variant"));
  hw_json_set_copy (import, "error_message", hw_json_get (failure, "message"));
  hw_json_set_copy (import, "error_hint", hw_json_get (failure, "hint"));
  hw_json_set_copy (import, "row_errors",
                    hw_json_get (hw_json_get (failure, "details"), "row_errors"));
}

HwJson *
present_import (const HwJson *operation)
{
  static const char *const kept[] = { "id",         "status",      "unattended", "created_at",
                                      "started_at", "finished_at", "updated_at", "withheld" };
  HwJson *import = hw_json_new_object (), *progress;

  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    hw_json_set_copy (import, kept[i], hw_json_get (operation, kept[i]));
  hw_json_merge (import, hw_json_get (operation, "details"));
  hw_json_merge (import, hw_json_get (operation, "result"));
  hw_json_set_string (import, "import_type",
                      hw_json_get_string (hw_json_get (import, "file"), "format"));
  /* The contract's imports have no status for this. */
  if (hw_operation_read_state (operation) == HW_OPERATION_CANCEL_REQUESTED) {
    hw_json_set_string (import, "status", "running");
    hw_json_set_boolean (import, "cancel_requested", TRUE);
  }
  progress = hw_json_set_object (import, "progress");
  hw_json_set_copy (progress, "stage", hw_json_get (operation, "stage"));
  hw_json_set_copy (progress, "bytes_read", hw_json_get (operation, "processed_units"));
  hw_json_set_copy (progress, "bytes_total", hw_json_get (operation, "total_units"));
  hw_json_set (progress, "rows_read",
               hw_json_steal (import, "rows_read") ?: hw_json_new_integer (0));
  hw_json_set (progress, "rows_imported",
               hw_json_steal (import, "rows_imported") ?: hw_json_new_integer (0));
  add_failure (import, hw_json_get (operation, "error"));
  return import;
}

gboolean
answer_with_import (HwCall *call, HwJson *operation, GError **error)
{
  g_autoptr (HwJson) owned = operation;

  if (operation == NULL)
    return translate_error (error);
  hw_json_set (hw_call_get_result (call), "import", present_import (operation));
  return TRUE;
}

gboolean
list_imports (HwCall *call, GError **error)
{
  g_autoptr (HwJson) operations = hw_call_list_operations (call, FAMILY, NULL, error);
  HwJson *imports = hw_json_set_array (hw_call_get_result (call), "imports");

  for (guint i = 0; i < hw_json_length (operations); i++) {
    HwJson *import = hw_json_append (imports, present_import (hw_json_at (operations, i)));

    hw_json_free (hw_json_steal (import, "columns"));
  }
  return operations != NULL;
}

gboolean
get_import (HwCall *call, GError **error)
{
  return answer_with_import (call,
                             hw_host_get_operation (hw_call_get_host (call),
                                                    hw_call_get_project (call), FAMILY,
                                                    hw_call_get_string (call, "job_id"),
                                                    hw_call_get_cancellable (call), error),
                             error);
}

gboolean
check_cancel_import (HwCall *call, GError **error)
{
  HwJson *operation =
      hw_host_check_operation (hw_call_get_host (call), hw_call_get_project (call), FAMILY,
                               hw_call_get_string (call, "job_id"), HW_OPERATION_CANCEL,
                               hw_call_get_cancellable (call), error);

  if (operation != NULL)
    summarize_cancel (call, operation);
  return answer_with_import (call, operation, error);
}

gboolean
cancel_import (HwCall *call, GError **error)
{
  return answer_with_import (call,
                             hw_host_cancel_operation (hw_call_get_host (call),
                                                       hw_call_get_project (call), FAMILY,
                                                       hw_call_get_string (call, "job_id"),
                                                       hw_call_get_cancellable (call), error),
                             error);
}
