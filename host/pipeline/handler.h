/* Runs a plugin's code for a call, and holds what it returns to the bounds. */
#pragma once

#include "pipeline/pipeline.h"

/* Each sets the invocation's result. */
gboolean hw_handler_run (HwInvocation *invocation, GError **error);
gboolean hw_handler_run_choices (HwInvocation *invocation, GError **error);
/* Runs the manifest's `check`, which fills in @proposal unless that is NULL. */
gboolean hw_handler_check (HwInvocation *invocation, HwProposal *proposal, GError **error);
/* Runs the manifest's `replayCheck` on the invocation's result, which is gone if that fails. */
gboolean hw_handler_check_replay (HwInvocation *invocation, GError **error);
gboolean hw_handler_bound_result (HwInvocation *invocation, GError **error);
