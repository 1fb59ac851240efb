/* The HTTP server. All of it is called on the main context. */
#pragma once

#include "core/server.h"

#define HW_MCP_PATH "/mcp"

HwHttp *hw_http_new (HwServer *server, const char *address, gboolean authenticate, GError **error);
void hw_http_free (HwHttp *http);
const char *hw_http_get_url (const HwHttp *http);
/* Takes no new requests, and ends the streams. */
void hw_http_drain (HwHttp *http);
void hw_http_abort (HwHttp *http);
gboolean hw_http_is_idle (const HwHttp *http);
