/* Finds out who is behind a request, and what its URL narrows them to. */
#pragma once

#include "doors/http/exchange.h"

/* Sets the exchange's view and calls @next, now or later; or else answers the request.
 * @query is the connection's parameters, or NULL for none. */
void hw_identify (HwHttpExchange *exchange, const char *query, HwExchangeFunc next);
/* Adds the WWW-Authenticate header. @problem is RFC 6750's error or NULL; NULL @scopes are all. */
void hw_identify_challenge (HwHttpExchange *exchange, const char *problem, const char *scopes);
