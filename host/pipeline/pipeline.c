/* identify -> catalog -> validate -> idempotency lookup -> confirm -> handler -> bound -> audit */
#include "pipeline/pipeline.h"
#include "base/log.h"
#include "pipeline/arguments.h"
#include "pipeline/audit.h"
#include "pipeline/catalog.h"
#include "pipeline/executions.h"
#include "pipeline/handler.h"
#include "pipeline/proposals.h"
#include "pipeline/provenance.h"
#include "pipeline/recheck.h"
#include "pipeline/state.h"
#include "pipeline/statistics.h"
#include "private/error-private.h"
#include "store/directory.h"
#include "store/projects.h"

#include <glib/gi18n-lib.h>

/* A mask holds within two seconds, so an answer that took less than this may be older than one. */
#define MASK_GRACE G_TIME_SPAN_SECOND
#define MAX_OUTDATED_RUNS 3

HwPipeline *
hw_pipeline_new (const HwRegistry *registry, HwSecrets *secrets, HwDirectory *directory)
{
  HwPipeline *pipeline = g_new (HwPipeline, 1);

  pipeline->config = registry->config;
  pipeline->secrets = secrets;
  pipeline->store = hw_directory_get_store (directory);
  pipeline->directory = directory;
  pipeline->registry = registry;
  pipeline->executions = hw_executions_new (pipeline->store);
  pipeline->waiters = hw_waiters_new ();
  pipeline->rates = hw_rates_new (pipeline->config);
  return pipeline;
}

void
hw_pipeline_close (HwPipeline *pipeline)
{
  g_clear_pointer (&pipeline->executions, hw_executions_free);
}

void
hw_pipeline_free (HwPipeline *pipeline)
{
  hw_pipeline_close (pipeline);
  hw_waiters_free (pipeline->waiters);
  hw_rates_free (pipeline->rates);
  g_free (pipeline);
}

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
hw_invocation_new (HwPipeline *pipeline, const HwView *view, const HwTool *tool, HwJson *arguments,
                   GCancellable *cancellable)
{
  HwInvocation *invocation = g_new0 (HwInvocation, 1);

  invocation->pipeline = pipeline;
  invocation->view = hw_view_ref (view);
  invocation->tool = tool;
  invocation->arguments = arguments != NULL ? arguments : hw_json_new_object ();
  invocation->cancellable = g_object_ref (cancellable);
  invocation->request_id = hw_new_request_id ();
  invocation->began = g_get_monotonic_time ();
  return invocation;
}

static void
forget_round (HwInvocation *invocation)
{
  g_clear_pointer (&invocation->dialogue.questions, hw_json_free);
  g_clear_pointer (&invocation->dialogue.topic, g_free);
  g_clear_pointer (&invocation->project, hw_project_unref);
  g_clear_pointer (&invocation->grounds, hw_json_free);
  g_clear_pointer (&invocation->binding, g_free);
  g_clear_pointer (&invocation->approval_id, g_free);
  g_clear_pointer (&invocation->execution_id, g_free);
  invocation->dialogue.cannot_ask = 0;
  invocation->dialogue.error_cancels = FALSE;
}

void
hw_invocation_free (HwInvocation *invocation)
{
  forget_round (invocation);
  hw_json_free (invocation->dialogue.answers);
  hw_json_free (invocation->dialogue.memory);
  hw_view_unref (invocation->view);
  hw_json_free (invocation->arguments);
  g_object_unref (invocation->cancellable);
  g_free (invocation->request_id);
  hw_json_free (invocation->envelope);
  g_free (invocation->audit_position);
  hw_json_free (invocation->result);
  g_clear_error (&invocation->error);
  g_free (invocation);
}

const char *
hw_invocation_get_lane (const HwInvocation *invocation)
{
  const char *id = invocation->view->project_id ?: hw_arguments_peek_project_id (invocation);

  return invocation->tool->target == HW_TARGET_PROJECT && id != NULL && hw_projects_is_id (id)
             ? id
             : hw_plugin_get_name (invocation->tool->plugin);
}

static gboolean
writes (const HwInvocation *invocation)
{
  return invocation->tool->effect == HW_EFFECT_WRITE;
}

/* The transport identified the caller from a cache. Neither a write nor a later round rests on
 * that. */
static gboolean
identify (HwInvocation *invocation, GError **error)
{
  return (!writes (invocation) && invocation->envelope == NULL)
         || hw_recheck_view (invocation->pipeline->directory, &invocation->view,
                             writes (invocation) ? HW_LOOKUP_CURRENT : HW_LOOKUP_RECENT,
                             invocation->cancellable, error);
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
  if (!hw_caller_reaches (invocation->view->caller, fixed ?: given)
      && hw_projects_is_id (fixed ?: given))
    return hw_fail_no_project (error);
  invocation->project = hw_directory_find_project (
      invocation->pipeline->directory, fixed != NULL ? fixed : given,
      writes (invocation) ? HW_LOOKUP_CURRENT : HW_LOOKUP_RECENT, invocation->cancellable, error);
  return invocation->project != NULL
         && hw_catalog_allows (invocation->view, invocation->tool, invocation->project, error);
}

static gboolean
admit (HwInvocation *invocation, GError **error)
{
  gboolean first_round = invocation->envelope == NULL;

  return identify (invocation, error)
         && hw_catalog_allows (invocation->view, invocation->tool, NULL, error)
         && (!first_round || hw_arguments_unwrap (invocation, error))
         && find_project (invocation, error)
         && (!first_round || invocation->choosing
             || (hw_arguments_validate (invocation, error) && hw_state_open (invocation, error)));
}

static void
run_write_hooks (const HwInvocation *invocation)
{
  const GPtrArray *plugins = invocation->pipeline->registry->plugins;

  for (guint i = 0; i < plugins->len; i++) {
    HwPlugin *plugin = plugins->pdata[i];

    if (plugin->write_hook != NULL)
      plugin->write_hook (plugin, invocation->project, invocation->arguments);
  }
}

/* Leaves a result, which may be an earlier one or a proposal. */
static gboolean
answer_once (HwInvocation *invocation, GError **error)
{
  g_autoptr (HwProposal) proposal = hw_proposal_new (invocation->tool);
  gboolean succeeded;

  if (!hw_executions_recall (invocation, error))
    return FALSE;
  if (invocation->result != NULL)
    return TRUE;
  /* A twin of this call may have run meanwhile, and be the very thing that the check minds. */
  if (!hw_handler_check (invocation, proposal, error))
    return hw_executions_recall_instead (invocation, error);
  if (invocation->result != NULL)
    return TRUE;
  if (!hw_proposals_confirm (invocation, proposal, error)
      || (invocation->result == NULL && !hw_executions_claim (invocation, error)))
    return FALSE;
  if (invocation->result != NULL)
    return TRUE;
  hw_audit_begin_call (invocation);
  invocation->pins = proposal != NULL ? proposal->pins->str : NULL;
  succeeded = hw_handler_run (invocation, error);
  invocation->pins = NULL;
  hw_executions_settle (invocation, *error);
  if (succeeded && writes (invocation) && invocation->project != NULL)
    run_write_hooks (invocation);
  return succeeded;
}

/* If the handler finds that what was confirmed no longer holds, the check will propose anew. */
static gboolean
answer (HwInvocation *invocation, GError **error)
{
  for (guint run = 1; !answer_once (invocation, error); run++) {
    if (run == MAX_OUTDATED_RUNS || !hw_error_is (*error, HW_CODE_OUTDATED))
      return FALSE;
    g_clear_pointer (&invocation->execution_id, g_free);
    g_clear_pointer (&invocation->approval_id, g_free);
    g_clear_error (error);
  }
  return TRUE;
}

static gboolean
is_overtaken (const HwInvocation *invocation, const GError *failure)
{
  return !invocation->replayed && !hw_error_is (failure, HW_CODE_PAUSED)
         && hw_provenance_lack_masks (invocation->pipeline, invocation->grounds,
                                      invocation->project);
}

/* A mask may be added while a call runs. A plain read is then made once more, under it. */
static gboolean
answer_under_masks (HwInvocation *invocation, GError **error)
{
  gint64 began = g_get_monotonic_time ();
  gboolean repeatable, succeeded;

  hw_provenance_begin (invocation);
  succeeded = answer (invocation, error);
  if (!is_overtaken (invocation, *error))
    return succeeded;

  repeatable = invocation->proposed || (!writes (invocation) && invocation->execution_id == NULL);
  if (repeatable) {
    g_clear_pointer (&invocation->result, hw_json_free);
    g_clear_pointer (&invocation->execution_id, g_free);
    g_clear_pointer (&invocation->approval_id, g_free);
    invocation->proposed = FALSE;
    g_clear_error (error);
    hw_provenance_begin (invocation);
    return answer (invocation, error);
  }
  if (succeeded && g_get_monotonic_time () - began > MASK_GRACE)
    return hw_provenance_withhold_result (invocation, error);
  return succeeded;
}

static gboolean
produce (HwInvocation *invocation, GError **error)
{
  if (invocation->choosing)
    return hw_handler_run_choices (invocation, error);
  return answer_under_masks (invocation, error) && hw_handler_bound_result (invocation, error);
}

static gboolean
step (HwInvocation *invocation)
{
  HwDialogue *dialogue = &invocation->dialogue;
  GError **error = &invocation->error;

  forget_round (invocation);
  invocation->wake_clock = hw_waiters_read_clock (invocation->pipeline->waiters);
  dialogue->waited =
      invocation->last_round
          ? G_MAXUINT
          : (guint) ((g_get_monotonic_time () - invocation->began) / G_TIME_SPAN_MILLISECOND);
  if (g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
    return TRUE;
  if (!admit (invocation, error) || !produce (invocation, error)) {
    g_clear_pointer (&invocation->result, hw_json_free);
    hw_arguments_locate_error (invocation, error);
  }
  if (hw_error_is (*error, HW_CODE_INTERNAL)
      || g_strcmp0 (hw_error_get_variant (*error), "output_invalid") == 0)
    g_warning (_ ("%s failed in request %s: %s"), invocation->tool->name, invocation->request_id,
               (*error)->message);
  hw_audit_note_call (invocation);

  if (!hw_error_is (*error, HW_CODE_PAUSED)
      || (dialogue->questions == NULL && dialogue->topic == NULL))
    return TRUE;
  g_clear_error (error);
  return FALSE;
}

gboolean
hw_invocation_step (HwInvocation *invocation)
{
  gboolean ended;

  hw_log_set_request (invocation->request_id);
  ended = step (invocation);
  if (ended)
    hw_statistics_note (invocation);
  hw_log_set_request (NULL);
  return ended;
}

HwWaitTerms
hw_invocation_get_wait (const HwInvocation *invocation)
{
  return (HwWaitTerms){ invocation->dialogue.topic, invocation->wake_clock,
                        invocation->dialogue.wait_milliseconds, invocation->cancellable };
}

/* Nobody can be asked here, so only a wait can pause it. */
void
hw_invocation_run (HwInvocation *invocation)
{
  while (!hw_invocation_step (invocation))
    hw_waiters_block (invocation->pipeline->waiters, hw_invocation_get_wait (invocation));
}
