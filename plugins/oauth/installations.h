/* What members have allowed clients to do. consent.c makes an installation. */
#pragma once

#include "oauth.h"

typedef struct {
  HwJson *row; /* what the members below point into */
  const char *id;
  const char *client_id;
  const char *parameters; /* of the approved URL, or NULL until they are known */
  const char *scope;
  const char *code_challenge;
  const char *redirect_uri;
  gboolean revoked;
  gboolean expired;
} Installation;

void installation_free (Installation *installation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Installation, installation_free)

/* Finds one by any of the hashes that is not NULL. Sets *installation, to NULL if there is none. */
gboolean installation_find (const OAuth *oauth, const char *code_hash, const char *family_hash,
                            const char *access_hash, Installation **installation, GError **error);
/* Ends its access and refresh tokens. For the audit trail, @by is who asked and @cause, which may
 * be NULL, is why. */
gboolean installation_revoke (const OAuth *oauth, const char *id, const char *by, const char *cause,
                              GError **error);
