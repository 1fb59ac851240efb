/* /healthz, /readyz and /compatibility, which need no token. */
#pragma once

#include "doors/http/exchange.h"

/* FALSE if @path is none of them. */
gboolean hw_status_serve (HwHttpExchange *exchange, const char *path);
