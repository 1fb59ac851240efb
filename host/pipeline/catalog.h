/* The one place that decides what a connection may see. Listing and calling both ask it. */
#pragma once

#include "pipeline/pipeline.h"

/* @project is the call's, or NULL while there is none to consider. The error's details give the
 * contract's `reason`. */
gboolean hw_catalog_allows (const HwView *view, const HwTool *tool, const HwProject *project,
                            GError **error);
/* Fails with "@tool is not available: @cause@subject". */
gboolean hw_catalog_deny (GError **error, const char *tool, const char *reason, const char *hint,
                          const char *cause, const char *subject);
gboolean hw_error_is_hidden_tool (const GError *error);
/* How to get a bundled tool that is not loaded, or NULL if @name is no such tool. */
char *hw_catalog_dup_loading_hint (const HwRegistry *registry, const char *name);
gboolean hw_catalog_require_scope (const HwView *view, const char *tool, const char *scope,
                                   GError **error);
/* The HwTools that @view may call. It blocks to look up a fixed project. */
GPtrArray *hw_catalog_list (HwPipeline *pipeline, const HwView *view, HwListing listing,
                            GCancellable *cancellable, GError **error);
/* See hw_call_describe_caller(). */
HwJson *hw_catalog_describe_view (const HwRegistry *registry, const HwView *view);
