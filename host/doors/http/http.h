/* The HTTP server. All of it is called on the main context. */
#pragma once

#include "app/server.h"

#define HW_MCP_PATH "/mcp"

HwHttp *hw_http_new (HwServer *server, const char *address, gboolean authenticate, GError **error);
void hw_http_free (HwHttp *http);
/* The MCP endpoint at the address that the server listens on. */
const char *hw_http_get_url (const HwHttp *http);
/* The MCP endpoint as the configuration has clients know it, which may be a proxy's URL. */
char *hw_http_dup_configured_url (const HwConfig *config);
/* Takes no new requests, and ends the streams. */
void hw_http_drain (HwHttp *http);
void hw_http_abort (HwHttp *http);
gboolean hw_http_is_idle (const HwHttp *http);
