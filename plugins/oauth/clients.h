/* OAuth clients, known by a registration or by the URL of their metadata document. */
#pragma once

#include "request.h"

typedef struct {
  char *name;
  GStrv redirect_uris; /* at least one, and only those that we would use */
} Client;

void client_free (Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Client, client_free)

gboolean client_id_is_url (const char *client_id);
/* It may fetch a document. */
Client *client_find (Request *request, const char *client_id, GError **error);
/* Returns the id of the client that posted the form, once it has shown any secret that it has. */
char *client_authenticate (Request *request, GError **error);

/* The endpoint of RFC 7591. */
gboolean serve_registration (Request *request, GError **error);
