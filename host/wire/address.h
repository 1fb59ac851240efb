/* Where the server listens, and the URL by which its clients know it. A "base" is such a URL up to
 * the server's own paths, with no slash at the end. */
#pragma once

#include "base/config.h"

/* The paths that the host answers itself. */
#define HW_MCP_PATH "/mcp"
#define HW_HEALTH_PATH "/healthz"
#define HW_READINESS_PATH "/readyz"
#define HW_COMPATIBILITY_PATH "/compatibility"

gboolean hw_address_is_reserved_path (const char *path);
/* Reads HOST:PORT. *host is as the operator wrote it. */
GSocketAddress *hw_address_parse (const char *text, char **host, GError **error);
/* Checks [server] public_url, and that the certificate and its key are set together. */
gboolean hw_address_check_config (const HwConfig *config, GError **error);
/* Refuses an address on which others could get in unasked, or read what is sent. */
gboolean hw_address_check_exposure (const HwConfig *config, GSocketAddress *address,
                                    gboolean authenticate, GError **error);
const char *hw_address_get_scheme (const HwConfig *config);
/* NULL unless public_url is set and sound. */
char *hw_address_dup_public_base (const HwConfig *config);
/* The base that clients should use for a server that listens on @listen, a HOST:PORT. */
char *hw_address_dup_base (const HwConfig *config, const char *listen);
/* The MCP endpoint as the configuration has clients know it, which may be a proxy's URL. */
char *hw_address_dup_mcp_url (const HwConfig *config);
/* As a browser would send it: in lower case, and without a default port. */
char *hw_address_dup_origin (GUri *uri);
