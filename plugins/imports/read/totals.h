/* Tells a row of totals from a company called Total. */
#pragma once

#include "reader.h"

/* Whether it has a word such as Total, and after that only numbers. Returns that word's cell, or
 * -1. */
int totals_find_label (const Record *record);
/* Sets *@proven if one of its numbers is the sum of the rows above it, which are read
 * once more for that. @expected is as for layout_find(). */
gboolean totals_prove (Input *input, GHashTable *expected, const Record *totals, gboolean *proven,
                       GError **error);
