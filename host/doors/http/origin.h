/* The Host and Origin checks, which keep web pages away from a server on their reader's machine. */
#pragma once

#include "doors/http/exchange.h"

/* FALSE means that the request has been answered. */
gboolean hw_origin_admit (HwHttpExchange *exchange);
