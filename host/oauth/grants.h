/* The token endpoint, and the revocation endpoint of RFC 7009. */
#pragma once

#include "oauth/visit.h"

gboolean hw_grants_issue (HwVisit *visit, GError **error);
gboolean hw_grants_revoke (HwVisit *visit, GError **error);
