/* Works out how a file is delimited and quoted, from its beginning. */
#pragma once

#include "split.h"
#include "text.h"

/* What @options says holds. */
void dialect_detect (Dialect *dialect, const Options *options, const Text *text);
