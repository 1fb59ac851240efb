/* The streams that plugins' routes have opened. */
#pragma once

#include "doors/http/exchange.h"

/* Answers @exchange with @stream, which it takes. */
void hw_streams_begin (HwHttpExchange *exchange, HwStream *stream);
/* Once the server drains, has each end with what has been written to it. */
void hw_streams_end_all (HwHttpServer *http);
