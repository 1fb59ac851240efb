/* The HTTP server. All of it is called on the main context. */
#pragma once

#include "doors/mcp/protocol.h"
#include "wire/address.h"

typedef struct HwHttpServer HwHttpServer;

HwHttpServer *hw_http_server_new (HwMcp *mcp, const HwHome *home, const char *address,
                                  gboolean authenticate, GError **error);
void hw_http_server_free (HwHttpServer *http);
/* The MCP endpoint at the address that the server listens on. */
const char *hw_http_server_get_url (const HwHttpServer *http);
/* Takes no new requests, and ends the streams. */
void hw_http_server_drain (HwHttpServer *http);
void hw_http_server_abort (HwHttpServer *http);
gboolean hw_http_server_is_idle (const HwHttpServer *http);
