/* identify -> catalog -> validate -> idempotency lookup -> confirm -> handler -> bound -> audit */
#include "pipeline/pipeline.h"
#include "pipeline/arguments.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/executions.h"
#include "pipeline/proposals.h"
#include "private/error-private.h"
#include "store/directory.h"
#include "store/projects.h"

#include <glib/gi18n-lib.h>

char *
hw_new_request_id (void)
{
  return hw_random_text ("req_", 24);
}

HwJson *
hw_error_to_envelope (const GError *error, const char *request_id)
{
  g_autofree char *new_id = request_id == NULL ? hw_new_request_id () : NULL;
  HwJson *envelope = hw_json_new_object ();

  hw_json_set (envelope, "error", hw_error_to_json (error));
  hw_json_set_string (envelope, "request_id", request_id != NULL ? request_id : new_id);
  return envelope;
}

HwInvocation *
hw_invocation_new (HwServer *server, const HwView *view, const HwTool *tool, HwJson *arguments,
                   GCancellable *cancellable)
{
  HwInvocation *invocation = g_new0 (HwInvocation, 1);

  invocation->server = server;
  invocation->view = hw_view_ref (view);
  invocation->tool = tool;
  invocation->arguments = arguments != NULL ? arguments : hw_json_new_object ();
  invocation->cancellable = g_object_ref (cancellable);
  invocation->request_id = hw_new_request_id ();
  return invocation;
}

void
hw_invocation_free (HwInvocation *invocation)
{
  hw_view_unref (invocation->view);
  hw_json_free (invocation->arguments);
  g_object_unref (invocation->cancellable);
  g_free (invocation->request_id);
  hw_json_free (invocation->envelope);
  hw_project_unref (invocation->project);
  g_free (invocation->binding);
  g_free (invocation->execution_id);
  hw_json_free (invocation->result);
  g_clear_error (&invocation->error);
  g_free (invocation);
}

const char *
hw_invocation_get_lane (const HwInvocation *invocation)
{
  const char *id = invocation->view->project_id != NULL ? invocation->view->project_id
                                                        : hw_arguments_peek_project_id (invocation);

  return invocation->tool->target == HW_TARGET_PROJECT && id != NULL && hw_projects_is_id (id)
             ? id
             : hw_plugin_get_name (invocation->tool->plugin);
}

static gboolean
writes (const HwInvocation *invocation)
{
  return invocation->tool->effect == HW_EFFECT_WRITE;
}

/* The transport identified the caller from a cache. A write does not rest on that. */
static gboolean
identify (HwInvocation *invocation, GError **error)
{
  const char *token_hash = invocation->view->caller->token_hash;
  g_autoptr (HwCaller) current = NULL;

  if (!writes (invocation) || token_hash == NULL)
    return TRUE;
  current = hw_directory_find_caller (invocation->server->directory, token_hash, HW_LOOKUP_CURRENT,
                                      invocation->cancellable, error);
  return current != NULL
         && (hw_json_equal (current->record, invocation->view->caller->record)
             || hw_fail_invalid_token (error));
}

static gboolean
find_project (HwInvocation *invocation, GError **error)
{
  const char *fixed = invocation->view->project_id;
  const char *given = hw_json_get_string (invocation->envelope, "project_id");

  if (invocation->tool->target != HW_TARGET_PROJECT)
    return TRUE;
  if (fixed == NULL && given == NULL) {
    hw_fail_field (error, HW_CODE_DENIED, "project_id",
                   "List the projects, and pass the id of one.",
                   "\"project_id\" is required, since this connection is not fixed to a project");
    hw_error_set_variant (error, "project_id_is_required_in_multi_project_mode");
    return FALSE;
  }
  if (fixed != NULL && given != NULL && strcmp (fixed, given) != 0) {
    hw_fail_field (error, HW_CODE_DENIED, "project_id", "Leave project_id out.",
                   "this connection is fixed to another project");
    hw_error_set_variant (error, "project_id_is_not_accepted_in_fixed_project_mode");
    hw_error_set_detail (error, "fixed_project_id", hw_json_new_string (fixed));
    return FALSE;
  }
  if (hw_projects_is_id (fixed ?: given)
      && !hw_caller_reaches (invocation->view->caller, fixed ?: given))
    return hw_fail_no_project (error);
  invocation->project = hw_directory_find_project (
      invocation->server->directory, fixed != NULL ? fixed : given,
      writes (invocation) ? HW_LOOKUP_CURRENT : HW_LOOKUP_RECENT, invocation->cancellable, error);
  return invocation->project != NULL
         && hw_catalog_allows (invocation->view, invocation->tool, invocation->project, error);
}

static gboolean
call_handler (HwInvocation *invocation, GError **error)
{
  const HwTool *tool = invocation->tool;
  g_autoptr (HwJson) result = hw_json_new_object ();
  g_autoptr (GError) failure = NULL;
  HwCall call = {
    .plugin = tool->plugin,
    .tool_name = tool->name,
    .request_id = invocation->request_id,
    .cancellable = invocation->cancellable,
    .view = invocation->view,
    .arguments = invocation->arguments,
    .result = result,
    .page_bytes = invocation->server->config->page_size,
    .project = invocation->project,
  };
  gboolean succeeded = tool->handler != NULL
                           ? tool->handler (&call, &failure)
                           : hw_call_answer_with_rows (&call, tool->sql_file, &failure);

  hw_connection_release (call.connection);
  if (succeeded)
    invocation->result = g_steal_pointer (&result);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    hw_fail (error, HW_CODE_INTERNAL, NULL, "%s failed without giving a cause", tool->name);
  return succeeded;
}

/* Leaves a result, which may be an earlier one or a proposal. */
static gboolean
answer (HwInvocation *invocation, GError **error)
{
  gboolean succeeded;

  if (!hw_executions_recall (invocation, error)
      || (invocation->result == NULL && !hw_proposals_confirm (invocation, error))
      || (invocation->result == NULL && !hw_executions_claim (invocation, error)))
    return FALSE;
  if (invocation->result != NULL)
    return TRUE;
  succeeded = call_handler (invocation, error);
  hw_executions_settle (invocation, *error);
  return succeeded;
}

static gboolean
refuse_oversized (const HwInvocation *invocation, const GError *broken, GError **error)
{
  const char *bound = hw_error_get_variant (broken);
  gboolean pageable = hw_json_get (invocation->arguments, "limit") != NULL
                      && (strstr (bound, "mib") != NULL || strstr (bound, "items") != NULL);
  g_autofree char *variant = g_strconcat (bound,
                                          writes (invocation) ? "_write"
                                          : pageable          ? "_page"
                                                              : "_read",
                                          NULL);

  hw_fail (error, HW_CODE_VALIDATION,
           writes (invocation) ? "The change may have been made: read before you repeat it."
           : pageable          ? "Lower the limit."
                               : "Ask for less.",
           "the result cannot be sent: %s", broken->message);
  hw_error_set_variant (error, g_str_has_prefix (bound, "payload_") ? variant : "output_invalid");
  hw_error_set_detail (error, "direction", hw_json_new_string ("output"));
  return FALSE;
}

static gboolean
bound_result (HwInvocation *invocation, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!invocation->tool->own_rendering || invocation->proposed)
    hw_json_set_string (invocation->result, "request_id", invocation->request_id);
  if (!hw_json_check_bounds (invocation->result, &failure))
    return refuse_oversized (invocation, failure, error);
  if (invocation->proposed
      || hw_schema_check (invocation->tool->output, invocation->result, &failure))
    return TRUE;
  hw_fail (error, HW_CODE_VALIDATION,
           "This is a fault in the tool; give the request_id to the operator.",
           "the result breaks the tool's output schema: %s", failure->message);
  hw_error_set_variant (error, "output_invalid");
  return FALSE;
}

void
hw_invocation_run (HwInvocation *invocation)
{
  GError **error = &invocation->error;

  if (g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
    return;
  if (!identify (invocation, error)
      || !hw_catalog_allows (invocation->view, invocation->tool, NULL, error)
      || !hw_arguments_unwrap (invocation, error) || !find_project (invocation, error)
      || !hw_arguments_validate (invocation, error) || !answer (invocation, error)
      || !bound_result (invocation, error)) {
    g_clear_pointer (&invocation->result, hw_json_free);
    hw_arguments_locate_error (invocation, error);
  }
  if (hw_error_is (*error, HW_CODE_INTERNAL)
      || g_strcmp0 (hw_error_get_variant (*error), "output_invalid") == 0)
    g_warning (_("%s failed in request %s: %s"), invocation->tool->name, invocation->request_id,
                  (*error)->message);
  hw_audit_note_call (invocation);
}
