/* Bearer tokens. The store holds only their hashes. */
#pragma once

#include "access/access.h"
#include "app/server.h"

typedef struct {
  const char *name;
  const char *role;          /* NULL to follow the member's */
  const char *member_id;     /* whose rights bound the token's, or NULL */
  const char *const *scopes; /* NULL for all that the role allows */
  const char *project_id;
  gboolean read_only;
  const char *maker_id; /* a member, whose rights bound it too; or NULL for the local user */
  gboolean service;     /* it is free of its maker */
} HwTokenRights;

/* Returns {id, token, ...}: the one time that the token can be seen. */
HwJson *hw_tokens_create (HwServer *server, const HwTokenRights *rights, GError **error);
/* The token that `howdah setup` shows. It stays the same until it is revoked. */
char *hw_tokens_dup_starter (HwServer *server, GError **error);
gboolean hw_tokens_revoke (HwServer *server, const char *id, GError **error);
