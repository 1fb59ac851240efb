/* Reads CSV, TSV and their relatives. */
#pragma once

#include "reader.h"
#include "text.h"

/* Takes @text. */
Reader *delimited_open (Input *input, Text *text);
