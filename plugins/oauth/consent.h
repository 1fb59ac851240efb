/* The page on which a member decides what a client may do, and the installation that results. */
#pragma once

#include "authorize.h"

gboolean consent_show (Request *request, const Authorization *authorization, GError **error);
/* Returns the authorization code. */
char *consent_grant (Request *request, const Authorization *authorization, GError **error);
/* Sets @refusal to what the client is told. */
void consent_decline (Request *request, const Authorization *authorization, GError **refusal);
