/* The PostgreSQL servers of a deployment. Beside those of hw_host_list_profiles(), "local" always
 * names the managed server, and "local-pg15" and so on a further one of that major version. These
 * block, and check no rights. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/* A plugin may make logins for a project, named as the project's own role with `_` and a word after
 * it. A managed server admits them if they are in this group. They are dropped with the project if
 * they are in the group or have this comment, since a name alone does not say who made a role. */
#define HW_HELPER_COMMENT "Made by Howdah, and dropped with its project"
#define HW_HELPER_GROUP "howdah_helpers"

/**
 * hw_host_describe_profile:
 *
 * It starts and connects to nothing. A managed server has its other members once it has been made.
 *
 * Returns: (transfer full) (nullable): `{managed, running?, version?, port?, data_directory?,
 *   state_file?}`
 * Since: 1.1
 */
HW_API HwJson *hw_host_describe_profile (HwHost *host, const char *profile, GError **error);

/**
 * hw_host_dup_profile_url:
 *
 * Returns: (transfer full) (nullable): the administrator's URL, with its password
 * Since: 1.1
 */
HW_API char *hw_host_dup_profile_url (HwHost *host, const char *profile, GError **error);

/**
 * hw_host_wake_profile:
 *
 * Makes and starts a managed server, if need be, from programs that are there.
 *
 * Returns: whether it runs, or is not Howdah's to start
 * Since: 1.1
 */
HW_API gboolean hw_host_wake_profile (HwHost *host, const char *profile, GError **error);

G_END_DECLS
