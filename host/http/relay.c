#include "http/exchange.h"
