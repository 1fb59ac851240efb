/* Changes to what a member has allowed an OAuth client. */
#pragma once

#include "app/server.h"

/* Ends its access and refresh tokens. For the audit trail, @by is who asked and @cause, which may
 * be NULL, is why. */
gboolean hw_installations_revoke (HwServer *server, const char *id, const char *by,
                                  const char *cause, GError **error);
/* Makes @parameters those of the approved URL, unless it has some. Returns the ones that hold. */
char *hw_installations_fix_url (HwServer *server, const char *id, const char *parameters,
                                GError **error);
