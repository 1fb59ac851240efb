/* OAuth clients, known by a registration or by the URL of their metadata document. */
#pragma once

#include "oauth/visit.h"

gboolean hw_clients_is_document_url (const char *client_id);
/* Returns {client_name, redirect_uris}. It may fetch a document. */
HwJson *hw_clients_find (HwVisit *visit, const char *client_id, GError **error);
/* Returns the id of the client that posted the form, once it has shown any secret that it has. */
char *hw_clients_authenticate (HwVisit *visit, GError **error);

/* The endpoint of RFC 7591. */
gboolean hw_clients_register (HwVisit *visit, GError **error);
