/* The routes that plugins add. */
#pragma once

#include "app/server.h"
#include "wire/exchange.h"

gboolean hw_routes_is_reserved (const char *path);
/* Answers 404 if no route has @path. */
void hw_routes_serve (HwHttpExchange *exchange, const char *path);
