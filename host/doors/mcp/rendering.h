/* The reply to a call whose invocation has ended. Safe on any thread. */
#pragma once

#include "doors/mcp/request.h"

/* Sets the request's text and status. */
void hw_rendering_render (HwRpcRequest *request);
