/* Profiles: the PostgreSQL servers on which Howdah makes databases. */
#pragma once

#include "app/server.h"

gboolean hw_profile_is_managed (const char *profile);
/* The names, as an array with the default first. */
HwJson *hw_profile_list (HwServer *server);
HwJson *hw_profile_describe (HwServer *server, const char *profile, GError **error);
/* Starts the managed server, if that is the profile. */
gboolean hw_profile_wake (HwServer *server, const char *profile, GError **error);
/* Fails if its server is a managed one that was stopped on purpose, so that waiting is of no use.
 */
gboolean hw_profile_check_not_stopped (HwServer *server, const char *profile, GError **error);
/* The profile's URL. NULL for any of the last three keeps the administrator's own. */
char *hw_profile_dup_url (HwServer *server, const char *profile, const char *database,
                          const char *role, const char *password, GError **error);
/* Connects as the administrator; to the URL's own database for NULL. */
HwConnection *hw_profile_connect (HwServer *server, const char *profile, const char *database,
                                  GCancellable *cancellable, GError **error);
