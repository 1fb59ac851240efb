/* What leads a client from the MCP URL to the authorization server, and that URL as `resource`. */
#pragma once

#include "doors/http/parameters.h"
#include "oauth/visit.h"

/* Reads the parameters of @resource, which may be NULL. Fails unless it is this server's URL. */
gboolean hw_metadata_read_resource (const HwVisit *visit, const char *resource,
                                    HwConnectionParameters *parameters, GError **error);

/* Endpoints. */
gboolean hw_metadata_describe_resource (HwVisit *visit, GError **error);
gboolean hw_metadata_describe_server (HwVisit *visit, GError **error);
