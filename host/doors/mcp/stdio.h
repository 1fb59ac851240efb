/* MCP over a pair of descriptors, one message a line. */
#pragma once

#include "doors/mcp/protocol.h"

typedef struct HwStdio HwStdio;
/* The client has gone. Calls that are still running deserve @grace_seconds to finish. */
typedef void (*HwStdioEndFunc) (guint grace_seconds, gpointer data);

/* The descriptors stay the caller's. */
HwStdio *hw_stdio_new (HwMcp *mcp, const HwView *view, int input, int output, HwStdioEndFunc on_end,
                       gpointer data);
void hw_stdio_free (HwStdio *stdio);
/* Reads no more. */
void hw_stdio_drain (HwStdio *stdio);
/* Whether every reply has been written. */
gboolean hw_stdio_is_idle (const HwStdio *stdio);
