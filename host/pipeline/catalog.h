/* The one place that decides what a connection may see. Listing and calling both ask it. */
#pragma once

#include "plugins/registry.h"

/* @project is the call's, or NULL while there is none to consider. The error's details give the
 * contract's `reason`. */
gboolean hw_catalog_allows (const HwView *view, const HwTool *tool, const HwProject *project,
                            GError **error);
/* The definitions of the tools that @view may call. It blocks to look up a fixed project. */
HwJson *hw_catalog_list (HwServer *server, const HwView *view, const char *revision,
                         GCancellable *cancellable, GError **error);
/* See hw_call_describe_caller(). */
HwJson *hw_catalog_describe_view (const HwRegistry *registry, const HwView *view);
