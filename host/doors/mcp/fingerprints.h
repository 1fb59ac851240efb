/* What a subscriber can see at one moment. Comparing two shows what it must be told. */
#pragma once

#include "pipeline/pipeline.h"

/* Each blocks. */

/* Returns an array with a fingerprint of each HwListing, and brings *view up to date. */
HwJson *hw_fingerprint_listings (HwPipeline *pipeline, HwView **view, GCancellable *cancellable,
                                 GError **error);
/* Reads the resource as @view, and returns a fingerprint of it. */
char *hw_fingerprint_resource (HwPipeline *pipeline, const HwView *view, const char *uri,
                               GCancellable *cancellable, GError **error);
/* Whether its manifest asks the host to notice changes by reading it again. It does not block. */
gboolean hw_fingerprint_is_watched (const HwRegistry *registry, const char *uri);
