/* What leads a client from the MCP URL to the authorization server, and that URL as `resource`. */
#pragma once

#include "request.h"

/* As the member of HwSignInInterface. */
char *metadata_dup_challenge (const OAuth *oauth, const char *base, const char *query,
                              const char *scopes);
/* Reads the query of @resource, which may be NULL. Fails unless it is this server's URL. */
gboolean metadata_read_resource (const Request *request, const char *resource, HwMcpQuery *query,
                                 GError **error);

gboolean serve_resource_metadata (Request *request, GError **error);
gboolean serve_server_metadata (Request *request, GError **error);
