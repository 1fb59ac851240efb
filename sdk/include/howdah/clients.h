/* The interface "clients", which the plugin of that name offers. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_CLIENTS_INTERFACE "clients"

/**
 * HwClientsInterface:
 * @configure: returns a configuration that most MCP clients understand, for the endpoint at `url`;
 *   if `with_token` is set, it holds the token of `howdah setup`. The caller owns it.
 *
 * Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct HwClientsInterface HwClientsInterface;

struct HwClientsInterface {
  HwJson *(*configure) (const HwClientsInterface *self, const char *url, gboolean with_token,
                        GError **error);
};

G_END_DECLS
