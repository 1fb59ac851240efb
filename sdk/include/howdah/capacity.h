/* What a project may hold. Plans are the operator's; with none configured, nothing is limited and
 * these functions ask no database. They block, and check no rights. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_CAPACITY_UNLIMITED G_MAXINT64

/**
 * hw_host_measure_headroom:
 *
 * Measures the project's database now. What an open transaction has written counts as used, so
 * long work may call this as it goes.
 *
 * Returns: how many bytes it may still grow, %HW_CAPACITY_UNLIMITED, or -1 with @error set
 * Since: 1.1
 */
HW_API gint64 hw_host_measure_headroom (HwHost *host, const HwProject *project,
                                        GCancellable *cancellable, GError **error);

G_END_DECLS
