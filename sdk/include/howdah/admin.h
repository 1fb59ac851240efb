/* The interface "admin", through which the plugin of that name makes tokens for other plugins'
 * commands. Its functions block, and check no rights. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_ADMIN_INTERFACE "admin"

/**
 * HwAdminInterface:
 * @create_token: makes a bearer token on behalf of the local user, and returns `{id, token}`; with
 *   a `project_id`, the token reaches only that project
 * @dup_starter_token: returns the token that `howdah setup` shows, which stays the same until it
 *   is revoked
 *
 * The caller owns what is returned. A new token is recorded in the audit trail. Later versions add
 * members at the end.
 *
 * Since: 1.2
 */
typedef struct HwAdminInterface HwAdminInterface;

struct HwAdminInterface {
  HwJson *(*create_token) (const HwAdminInterface *self, const char *name, const char *role,
                           const char *project_id, gboolean read_only, GError **error);
  char *(*dup_starter_token) (const HwAdminInterface *self, GError **error);
};

G_END_DECLS
