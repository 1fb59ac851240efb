/* The URL for which a member has approved a client. */
#pragma once

#include "store/directory.h"

/* Makes @parameters those of the approved URL, unless it has some. Returns the ones that hold. */
char *hw_installations_fix_url (HwDirectory *directory, const char *id, const char *parameters,
                                GError **error);
