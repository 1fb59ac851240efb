/* A response that is sent a piece at a time. All of it is called on the main context. */
#pragma once

#include "doors/http/exchange.h"

void hw_relay_begin (HwHttpExchange *exchange);
gboolean hw_relay_has_begun (const HwHttpExchange *exchange);
/* Takes @bytes. A client that has fallen too far behind is cut off, which cancels its cancellable.
 */
void hw_relay_write (HwHttpExchange *exchange, GBytes *bytes);
void hw_relay_end (HwHttpExchange *exchange);
