/* A running call's progress and log messages. */
#pragma once

#include "doors/mcp/request.h"

/* The HwLogLevel of that name, or HW_LOG_NOTHING. */
int hw_notices_parse_level (const char *name);
/* Lets the request's handler send those that its client has asked for. */
void hw_notices_enable (HwRpcRequest *request);
