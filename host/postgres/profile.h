/* Profiles: the PostgreSQL servers on which Howdah makes databases. An external one is a URL in
 * howdah.conf. The managed ones belong to whichever plugin offers howdah/managed.h. */
#pragma once

#include "base/config.h"

#include <howdah/managed.h>

typedef struct HwProfiles HwProfiles;

/* Runs after each call that has made sure that a managed server runs. */
typedef void (*HwProfileWokenFunc) (HwHost *host);

/* It borrows @config, and asks @host for the interface whenever it needs that. */
HwProfiles *hw_profiles_new (const HwConfig *config, HwHost *host, HwProfileWokenFunc on_woken);
void hw_profiles_free (HwProfiles *profiles);
/* The names, as an array with the default first. */
HwJson *hw_profile_list (const HwProfiles *profiles);
/* The interface, or NULL with an error that says how to get it. */
const HwManagedInterface *hw_profiles_get_managed (const HwProfiles *profiles, GError **error);
/* One round of starting the managed servers that have ended. It may block, and logs its failures.
 */
void hw_profiles_supervise (const HwProfiles *profiles, GCancellable *cancellable);
/* Says whether this thread is doing background work, which cannot start a server that was stopped
 * while its host served. */
void hw_profiles_mark_background_thread (gboolean is_background);

/* Whether @profile names the main managed server. */
gboolean hw_profile_is_managed (const char *profile);
/* As hw_host_describe_profile(). */
HwJson *hw_profile_describe (const HwProfiles *profiles, const char *profile, GError **error);
/* Whether its server is a managed one that has not been made yet. */
gboolean hw_profile_is_absent (const HwProfiles *profiles, const char *profile);
/* Fails if its server is a managed one that was stopped on purpose, so that waiting is of no use.
 */
gboolean hw_profile_check_not_stopped (const HwProfiles *profiles, const char *profile,
                                       GError **error);
/* Makes and starts its server, if that is a managed one. */
gboolean hw_profile_wake (const HwProfiles *profiles, const char *profile, GError **error);
/* The same, after installing PostgreSQL's programs if they are missing. */
gboolean hw_profile_set_up (const HwProfiles *profiles, const char *profile,
                            GCancellable *cancellable, GError **error);
/* The profile's URL. NULL for any of the last three keeps the administrator's own. */
char *hw_profile_dup_url (const HwProfiles *profiles, const char *profile, const char *database,
                          const char *role, const char *password, GError **error);
/* Connects as the administrator; to the URL's own database for NULL. */
HwConnection *hw_profile_connect (const HwProfiles *profiles, const char *profile,
                                  const char *database, GCancellable *cancellable, GError **error);
