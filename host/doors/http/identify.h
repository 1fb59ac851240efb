/* Finds out who is behind a request, and what its URL narrows them to. */
#pragma once

#include "wire/exchange.h"

/* Sets the exchange's view and calls @next, now or later; or else answers the request.
 * @query is the connection's parameters, or NULL for none. */
void hw_identify (HwHttpExchange *exchange, const char *query, HwExchangeFunc next);
