/* Confirmation: a call that changes things is first proposed, then repeated with a digest. */
#pragma once

#include "pipeline/pipeline.h"

/* NULL for a tool that needs no confirmation. */
HwProposal *hw_proposal_new (const HwTool *tool);
void hw_proposal_free (HwProposal *proposal);

/* Sets the invocation's binding. */
gboolean hw_proposals_bind (HwInvocation *invocation, GError **error);
/* The digest that the caller confirmed, or NULL. */
const char *hw_proposals_get_digest (const HwInvocation *invocation);
/* Unless the call needs no digest or has a good one, approved if need be, makes a proposal its
 * result. */
gboolean hw_proposals_confirm (HwInvocation *invocation, const HwProposal *proposal,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProposal, hw_proposal_free)
