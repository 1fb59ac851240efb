/* Client ID metadata documents, kept for as long as their headers allow. Safe on any thread. */
#pragma once

#include "oauth/oauth.h"

HwDocuments *hw_documents_new (void);
void hw_documents_free (HwDocuments *documents);
/* Returns a JSON object of the caller's own. It blocks. */
HwJson *hw_documents_get (const HwOAuth *oauth, const char *url, GCancellable *cancellable,
                          GError **error);
