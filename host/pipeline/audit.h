/* The audit trail: who did what and how it ended, never with arguments or results. */
#pragma once

#include "pipeline/pipeline.h"

/* Records a change before it is made, so that a crash cannot hide it. */
void hw_audit_begin_call (HwInvocation *invocation);
/* Records how a change, a proposal or a denial ended. An ordinary read leaves nothing. */
void hw_audit_note_call (HwInvocation *invocation);
/* See hw_host_audit(). */
void hw_audit_record (HwPipeline *pipeline, const HwAuditRecord *change);
/* Whom this thread's commands act for; NULL for the local user. */
void hw_audit_set_operator (const HwCaller *caller);
/* For a request that is turned away on the main context. It never blocks. Anyone can cause these,
 * so only so many a minute are kept. @caller may be NULL. */
void hw_audit_note_refusal (HwPipeline *pipeline, HwScheduler *scheduler, const HwCaller *caller,
                            const char *action, const GError *error);
