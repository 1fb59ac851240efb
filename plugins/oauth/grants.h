/* The token endpoint, and the revocation endpoint of RFC 7009. */
#pragma once

#include "request.h"

gboolean serve_token (Request *request, GError **error);
gboolean serve_revocation (Request *request, GError **error);
