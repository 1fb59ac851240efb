/* The page on which a member decides what a client may do, and the installation that comes of it.
 */
#pragma once

#include "oauth/authorize.h"

gboolean hw_consent_ask (HwVisit *visit, const HwAuthorization *authorization, GError **error);
/* Returns the authorization code. */
char *hw_consent_record (HwVisit *visit, const HwAuthorization *authorization, GError **error);
/* Sets @refusal to what the client is told. */
void hw_consent_decline (HwVisit *visit, const HwAuthorization *authorization, GError **refusal);
