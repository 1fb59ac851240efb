/* MCP over Streamable HTTP. */
#pragma once

#include "doors/http/exchange.h"

void hw_streamable_serve (HwHttpExchange *exchange);
