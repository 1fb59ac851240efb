/* Runs a call once for its idempotency key or its digest, across every host on the store. */
#pragma once

#include "pipeline/pipeline.h"

HwExecutions *hw_executions_new (HwStore *store);
void hw_executions_free (HwExecutions *executions);

/* If the call has been made before, gives it the result that it had. */
gboolean hw_executions_recall (HwInvocation *invocation, GError **error);
/* Looks once more after *error. TRUE if the call now has a result in its place. */
gboolean hw_executions_recall_instead (HwInvocation *invocation, GError **error);
/* Wins the right to run the handler, or else the result of whoever did. */
gboolean hw_executions_claim (HwInvocation *invocation, GError **error);
/* After the handler: keeps the result, or on @failure frees the key for another try. */
void hw_executions_settle (HwInvocation *invocation, const GError *failure);
