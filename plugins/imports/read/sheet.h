/* Reads one sheet of an .xlsx workbook. A record's line is its row's number. */
#pragma once

#include "reader.h"

Reader *sheet_open (Input *input, GError **error);
