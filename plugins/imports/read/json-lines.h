/* Reads JSON objects, one to a line or else as the items of one array. */
#pragma once

#include "reader.h"
#include "text.h"

/* Takes @text. */
Reader *json_lines_open (Text *text);
