/* Exchanges whose answer is not ready, or not whole. */
#pragma once

#include "http/exchange.h"

void hw_pauses_begin (HwHttpExchange *exchange);
/* Lets libsoup send what a stream has so far, after which it pauses again by itself. */
void hw_pauses_interrupt (HwHttpExchange *exchange);
/* Lets libsoup finish the exchange, if it was paused. */
void hw_pauses_end (HwHttpExchange *exchange);
void hw_pauses_forget (HwHttpExchange *exchange);
