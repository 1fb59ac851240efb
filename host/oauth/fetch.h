/* Fetches a small document from an HTTPS URL that a stranger chose. */
#pragma once

#include <howdah/howdah.h>

/* @ca_file, unless NULL, is trusted beside the system's authorities. *fresh_seconds is how long
 * the document may be kept. Blocks for five seconds at most. */
GString *hw_fetch (const char *url, gboolean allow_private, const char *ca_file,
                   gint64 *fresh_seconds, GCancellable *cancellable, GError **error);
