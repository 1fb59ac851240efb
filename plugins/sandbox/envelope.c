/* The envelope that every answer comes in. */
#include "servers/servers.h"

void
job_init (Job *job, State *state, HwCall *call, GCancellable *cancellable)
{
  *job = (Job){ .state = state,
                .call = call,
                .arguments = call != NULL ? hw_call_get_arguments (call) : NULL,
                .cancellable = cancellable,
                .caller = call != NULL ? hw_call_get_remote_caller (call) : NULL,
                .result = hw_json_new_object (),
                .warnings = hw_json_new_array (),
                .handles = hw_json_new_array () };
}

void
job_clear (Job *job)
{
  g_free (job->summary);
  hw_json_free (job->result);
  hw_json_free (job->warnings);
  hw_json_free (job->handles);
  hw_json_free (job->changed_objects);
}

gboolean
job_succeed (Job *job, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_free (job->summary);
  job->summary = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return TRUE;
}

void
job_warn (Job *job, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  hw_json_append_string (job->warnings, text);
}

HwJson *
job_add_handle (Job *job, const char *type)
{
  HwJson *handle = hw_json_append (job->handles, hw_json_new_object ());

  hw_json_set_string (handle, "type", type);
  return handle;
}

/* The renderer has only the error, so the error carries what the job knew. */
static void
add_error_details (Job *job, GError **failure)
{
  hw_error_set_detail (failure, "detectedVersions", list_versions (job->state));
  hw_error_set_detail (failure, "detailHandles", hw_json_copy (job->handles));
  if (job->profile == NULL)
    return;
  hw_error_set_detail (failure, "resolvedProfile", hw_json_new_string (job->profile->name));
  if (profile_get_major (job->profile) != 0)
    hw_error_set_detail (failure, "resolvedPostgresVersion",
                         hw_json_new_string (HW_DIGITS (profile_get_major (job->profile))));
}

static void
open_envelope (HwJson *envelope, const char *summary, const GError *failure)
{
  hw_json_set_boolean (envelope, "ok", failure == NULL);
  hw_json_set_string (envelope, "summary", failure != NULL ? failure->message : summary);
  hw_json_set_array (envelope, "warnings");
  hw_json_set_array (envelope, "errors");
  hw_json_set_array (envelope, "detailHandles");
}

gboolean
job_answer (Job *job, ToolFunc func, gboolean workflow, GError **error)
{
  HwJson *envelope = hw_call_get_result (job->call);
  g_autoptr (GError) failure = NULL;

  if (!func (job, &failure) && !(workflow && is_workflow_failure (failure))) {
    if (failure->domain == HW_ERROR)
      add_error_details (job, &failure);
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  open_envelope (envelope, job->summary, failure);
  hw_json_set (envelope, "warnings", g_steal_pointer (&job->warnings));
  hw_json_set (envelope, "detailHandles", g_steal_pointer (&job->handles));
  if (failure != NULL)
    hw_json_append (hw_json_edit (envelope, "errors"), describe_failure (failure));
  if (workflow)
    hw_json_set (envelope, "changedObjects",
                 g_steal_pointer (&job->changed_objects) ?: hw_json_new_null ());
  hw_json_set_string (envelope, "changedObjectsUnsupportedReason", job->changes_unknown);
  if (failure == NULL || hw_json_length (job->result) > 0)
    hw_json_set (envelope, "result", g_steal_pointer (&job->result));
  return TRUE;
}

char *
render_envelope (G_GNUC_UNUSED const char *tool, const HwJson *result, const GError *error)
{
  g_autoptr (HwJson) envelope = NULL;
  HwJson *failure;

  if (error == NULL)
    return hw_json_to_string (result, HW_JSON_PRETTY);
  envelope = hw_json_new_object ();
  open_envelope (envelope, NULL, error);
  failure = hw_json_append (hw_json_edit (envelope, "errors"), describe_failure (error));
  hw_json_set_array (failure, "detectedVersions");
  hw_json_carry (failure, hw_error_get_details (error), "detectedVersions");
  hw_json_carry (envelope, hw_error_get_details (error), "detailHandles");
  return hw_json_to_string (envelope, HW_JSON_PRETTY);
}
