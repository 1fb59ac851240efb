/* The routes that plugins add. */
#pragma once

#include "doors/http/exchange.h"

/* Answers 404 if no route has @path. */
void hw_routes_serve (HwHttpExchange *exchange, const char *path);
