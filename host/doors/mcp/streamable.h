/* MCP over Streamable HTTP. */
#pragma once

#include "wire/exchange.h"

void hw_streamable_serve (HwHttpExchange *exchange);
