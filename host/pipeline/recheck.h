/* Brings a view up to date with its caller's rights. */
#pragma once

#include "store/directory.h"

/* Replaces *view if its caller has changed. What the connection had narrowed stays narrow. */
gboolean hw_recheck_view (HwDirectory *directory, HwView **view, HwLookup lookup,
                          GCancellable *cancellable, GError **error);
