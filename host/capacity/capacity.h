/* Plans, limits and the credit ledger, as the server sees them. Plugins go through the SDK. */
#pragma once

#include "app/server.h"

/* Reads [capacity] and each [plan NAME]. */
HwCapacity *hw_capacity_new (HwServer *server, GError **error);
void hw_capacity_free (HwCapacity *capacity);
/* How often to call hw_capacity_sample(), or 0 if there is no plan. */
guint hw_capacity_get_sample_milliseconds (const HwCapacity *capacity);
/* After a call has written @arguments to @project: makes it read-only if that has filled it. */
void hw_capacity_note_write (HwCapacity *capacity, const HwProject *project,
                             const HwJson *arguments);
/* Renews what is due, measures every project, and changes the status of those that need it. */
gboolean hw_capacity_sample (HwCapacity *capacity, GCancellable *cancellable, GError **error);
