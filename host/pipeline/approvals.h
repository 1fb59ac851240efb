/* Proposals that wait for a person. Nothing that MCP can reach decides one. */
#pragma once

#include "pipeline/pipeline.h"

/* Marks the tools that [approval] holds for a person. */
gboolean hw_approvals_apply_policy (const HwConfig *config, HwRegistry *registry, GError **error);
/* Those that are pending, or with an @id, that one whatever its status. */
HwJson *hw_approvals_list (HwServer *server, const char *id, GError **error);
/* Returns the approval as it now is. */
HwJson *hw_approvals_decide (HwServer *server, const HwCaller *person, const char *id,
                             gboolean approved, GError **error);
