/* Proposals that wait for a person. Nothing that MCP can reach decides one. */
#pragma once

#include "pipeline/pipeline.h"

/* Marks the tools that [approval] holds for a person. */
gboolean hw_approvals_apply_policy (const HwConfig *config, HwRegistry *registry, GError **error);
/* See hw_host_unseal_approval(). */
gboolean hw_approvals_unseal (HwPipeline *pipeline, HwJson *approval, GError **error);
