/* The way of one call, whichever door it came through. */
#pragma once

#include "loader/registry.h"
#include "pipeline/rates.h"
#include "pipeline/waiters.h"
#include "store/directory.h"

typedef struct HwExecutions HwExecutions;

/* What every call goes through. Safe on any thread. */
typedef struct {
  /* Borrowed. */
  const HwConfig *config;
  HwSecrets *secrets;
  HwStore *store;
  HwDirectory *directory;
  const HwRegistry *registry;

  HwExecutions *executions;
  HwWaiters *waiters;
  HwRates *rates;
} HwPipeline;

HwPipeline *hw_pipeline_new (const HwRegistry *registry, HwSecrets *secrets,
                             HwDirectory *directory);
/* After the last call: joins the thread that renews leases, which reaches the store through
 * plugins. */
void hw_pipeline_close (HwPipeline *pipeline);
void hw_pipeline_free (HwPipeline *pipeline);

typedef struct {
  HwPipeline *pipeline;
  HwView *view;
  const HwTool *tool;
  HwJson *arguments;
  GCancellable *cancellable;
  char *request_id;
  gboolean choosing; /* run the manifest's `choices` on whatever has been typed so far */
  HwDialogue dialogue;
  const char *request_state; /* from an earlier round; it comes with dialogue.answers set */
  gint64 began;
  gboolean last_round; /* the host is stopping */

  /* Learnt on the way. */
  HwJson *envelope; /* project_id and confirmation, taken out of the arguments */
  gboolean nested;
  HwProject *project;
  HwJson *grounds;    /* as provenance.h has it */
  char *binding;      /* a keyed hash of caller, tool, project and arguments */
  char *execution_id; /* set if the call must run only once */
  const char *pins;   /* those of the check, while the handler runs */
  char *approval_id;
  char *audit_position;
  guint64 wake_clock; /* as it stood when the round began */

  /* At the end, one of these is set. Between rounds, neither is. */
  HwJson *result;
  GError *error;
  gboolean proposed;
  gboolean replayed;
} HwInvocation;

/* Takes @arguments, which may be NULL. */
HwInvocation *hw_invocation_new (HwPipeline *pipeline, const HwView *view, const HwTool *tool,
                                 HwJson *arguments, GCancellable *cancellable);
void hw_invocation_free (HwInvocation *invocation);
/* The scheduler's lane: the project that the call will wait on, or else its plugin. */
const char *hw_invocation_get_lane (const HwInvocation *invocation);
/* Runs one round. FALSE means that the handler has questions or a topic, in the dialogue, and that
 * another round is to follow. */
gboolean hw_invocation_step (HwInvocation *invocation);
HwWaitTerms hw_invocation_get_wait (const HwInvocation *invocation);
/* Blocks until the invocation has a result or an error. */
void hw_invocation_run (HwInvocation *invocation);

char *hw_new_request_id (void);
/* The contract's {error, request_id}. A NULL @request_id gets a new one. */
HwJson *hw_error_to_envelope (const GError *error, const char *request_id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwInvocation, hw_invocation_free)
