/* Client ID metadata documents, kept for as long as their headers allow. Safe on any thread. */
#pragma once

#include "oauth.h"

DocumentCache *document_cache_new (void);
void document_cache_free (DocumentCache *cache);
/* Returns a JSON object of the caller's own. It blocks for five seconds at most. */
HwJson *documents_get (const OAuth *oauth, const char *url, GCancellable *cancellable,
                       GError **error);
