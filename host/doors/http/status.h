/* /healthz, /readyz and /compatibility, which need no token. */
#pragma once

#include "wire/exchange.h"

gboolean hw_status_has_path (const char *path);
/* FALSE if @path is none of them. */
gboolean hw_status_serve (HwHttpExchange *exchange, const char *path);
