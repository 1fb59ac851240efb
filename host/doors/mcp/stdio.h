/* MCP over a pair of descriptors, one message a line. */
#pragma once

#include "access/access.h"
#include "app/server.h"

/* The end of @input stops the server. The descriptors stay the caller's. */
HwStdio *hw_stdio_new (HwServer *server, const HwView *view, int input, int output);
void hw_stdio_free (HwStdio *stdio);
/* Reads no more. */
void hw_stdio_drain (HwStdio *stdio);
/* Whether every reply has been written. */
gboolean hw_stdio_is_idle (const HwStdio *stdio);
