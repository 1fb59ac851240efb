/* The audit trail: who did what and how it ended, never with arguments or results. */
#pragma once

#include "pipeline/pipeline.h"

/* Records a change, a proposal or a denial. An ordinary read leaves nothing. */
void hw_audit_note_call (const HwInvocation *invocation);
/* Records a change that one of the host's own commands made to @subject. */
void hw_audit_note_command (HwServer *server, const char *command, const char *project_id,
                            const char *subject);
