/* The channel to a client over HTTP: plain JSON, or events if anything comes before the reply. */
#pragma once

#include "doors/http/exchange.h"
#include "doors/mcp/protocol.h"

HwChannel hw_events_get_channel (HwHttpExchange *exchange);
/* Begins the stream now, rather than with its first message. */
void hw_events_begin (HwHttpExchange *exchange);
