/* Plans, limits and the credit ledger, as the server sees them. Plugins go through the SDK. */
#pragma once

#include "core/server.h"

/* Reads [capacity] and each [plan NAME]. */
HwCapacity *hw_capacity_new (HwServer *server, GError **error);
void hw_capacity_free (HwCapacity *capacity);
/* How often to call hw_capacity_sample(), or 0 if there is no plan. */
guint hw_capacity_get_sample_milliseconds (const HwCapacity *capacity);
/* Renews what is due, measures every project, and changes the status of those that need it. */
gboolean hw_capacity_sample (HwCapacity *capacity, GCancellable *cancellable, GError **error);
