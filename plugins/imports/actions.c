/* The operator action that starts an import. */
#include "imports.h"
#include "summary.h"

HwJson *
locate_file (HwCall *call, GError **error)
{
  const char *given = hw_call_get_string (call, "path"),
             *id = hw_call_get_string (call, "upload_id");
  g_autofree char *path = NULL, *name = NULL;
  HwJson *arguments;

  if ((given != NULL) == (id != NULL))
    hw_fail_field (error, HW_CODE_VALIDATION, "upload_id", "upload_import_file gives an upload_id.",
                   "give either \"upload_id\" or \"path\"");
  else if (id != NULL)
    path = uploads_find (call, id, error);
  else if (hw_call_get_remote_caller (call) != NULL)
    hw_fail_field (error, HW_CODE_VALIDATION, "path", "Upload the file instead.",
                   "only the command line may name a file of the server");
  else
    path = g_canonicalize_filename (given, NULL);
  if (path == NULL)
    return NULL;
  arguments = hw_json_copy (hw_call_get_arguments (call));
  name = given != NULL ? g_path_get_basename (given) : NULL;
  hw_json_set_string (arguments, "path", path);
  if (hw_json_get (arguments, "original_filename") == NULL)
    hw_json_set_string (arguments, "original_filename", name);
  return arguments;
}

static HwJson *
describe_request (const HwJson *parameters, const Input *input)
{
  static const char *const shown[] = { "target_schema", "target_table", "mode",
                                       "original_filename" };
  HwJson *details = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (shown); i++)
    hw_json_set_string (details, shown[i], hw_json_get_string (parameters, shown[i]));
  hw_json_set_string (details, "import_type", hw_json_get_string (input->findings, "format"));
  return details;
}

static gboolean
share_target (const HwJson *first, const HwJson *second)
{
  return hw_json_equal (hw_json_get (first, "target_schema"), hw_json_get (second, "target_schema"))
         && hw_json_equal (hw_json_get (first, "target_table"),
                           hw_json_get (second, "target_table"));
}

/* An import whose server died would otherwise come to life with the next one, and repeat what the
 * operator has imported since. */
static void
cancel_abandoned (HwCall *call, const HwJson *details, const char *subject, const char *status)
{
  g_autoptr (HwJson) filter = hw_json_new_object ();
  g_autoptr (HwJson) earlier = NULL;

  hw_json_set_string (filter, "status", status);
  earlier = hw_call_list_operations (call, FAMILY, filter, NULL);
  hw_json_free (hw_json_steal (hw_call_get_result (call), "has_more"));
  for (guint i = 0; i < hw_json_length (earlier); i++) {
    const HwJson *other = hw_json_at (earlier, i);

    if (hw_json_get_boolean (other, "unattended")
        && share_target (hw_json_get (other, "details"), details)
        && !hw_json_has_string (other, "subject", subject))
      hw_json_free (hw_host_cancel_operation (hw_call_get_host (call), hw_call_get_project (call),
                                              FAMILY, hw_json_get_string (other, "id"), NULL,
                                              NULL));
  }
}

/* The subject stands for the whole request, so that asking again for an import that is unfinished,
 * as after a crash, joins it and does not load the rows twice. */
static HwJson *
start_or_join (HwCall *call, HwJson *parameters, const HwJson *details, GError **error)
{
  g_autofree char *text = hw_json_to_string (parameters, HW_JSON_CANONICAL);
  g_autofree char *subject = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  gboolean replaces = hw_json_has_string (parameters, "mode", "replace_existing");
  g_autofree char *running_id = NULL;
  HwJson *started;

  if (replaces && !note_target_identity (call, parameters, error))
    return NULL;
  cancel_abandoned (call, details, subject, "queued");
  cancel_abandoned (call, details, subject, "running");
  started = hw_plugin_start_operation_with_flags (
      hw_call_get_plugin (call), hw_call_get_project (call), KIND,
      replaces ? HW_OPERATION_ONCE : HW_OPERATION_DEFAULT, subject, parameters, details,
      hw_call_get_cancellable (call), error);
  if (!hw_error_is (*error, HW_CODE_OPERATION_CONFLICT))
    return started;
  running_id = g_strdup (hw_json_get_string (hw_error_get_details (*error), "operation_id"));
  g_clear_error (error);
  hw_json_set_boolean (hw_call_get_result (call), "joined", TRUE);
  return hw_host_get_operation (hw_call_get_host (call), hw_call_get_project (call), FAMILY,
                                running_id, hw_call_get_cancellable (call), error);
}

/* No tool lets a developer delete rows, so an import must not either. */
static gboolean
check_mode (HwCall *call, GError **error)
{
  g_autoptr (HwJson) caller = hw_call_describe_caller (call);

  if (strcmp (hw_call_get_string (call, "mode"), "replace_existing") != 0
      || !hw_json_has_string (caller, "role", "developer"))
    return TRUE;
  return hw_fail_field (error, "MCP_REQUEST_DENIED", "mode", "Ask an admin, or make a new table.",
                        "replacing a table's rows needs the role admin");
}

gboolean
check_start_import (HwCall *call, GError **error)
{
  g_autoptr (HwJson) request = NULL;

  if (!check_mode (call, error))
    return FALSE;
  request = locate_file (call, error);
  if (request == NULL)
    return FALSE;
  return summarize_start (call, request, error);
}

gboolean
start_import (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = locate_file (call, error);
  g_autoptr (HwJson) details = NULL;
  g_auto (Input) input = { 0 };
  g_autoptr (Reader) reader = NULL;
  g_autofree char *stamp = NULL;
  Options options;

  if (parameters == NULL)
    return FALSE;
  if (!options_read (&options, parameters, error))
    return FALSE;
  if (!input_open (&input, hw_json_get_string (parameters, "path"), &options,
                   hw_call_get_cancellable (call), error))
    return FALSE;
  /* Opening it tells the format, and refuses what is no table before anything is queued. */
  reader = reader_open (&input, error);
  if (reader == NULL)
    return FALSE;
  stamp = input_dup_stamp (&input);
  hw_json_set_string (parameters, "stamp", stamp);
  details = describe_request (parameters, &input);
  return answer_with_import (call, start_or_join (call, parameters, details, error), error);
}
