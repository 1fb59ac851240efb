/* Where the table lies among a file's first records, and which records are not part of it. */
#pragma once

#include "reader.h"

typedef struct {
  int header;       /* an index into the sample, or -1 */
  guint first_data; /* another */
} Layout;

/* @sample holds Records, none of them blank. @expected, which may be NULL, is the set of the
 * likenesses of an existing table's columns. */
gboolean layout_find (Layout *layout, Input *input, const GPtrArray *sample, GHashTable *expected,
                      GError **error);

guint layout_count_filled (const Record *record);
/* One more than the index of the last cell that is not empty. */
guint layout_measure_extent (const Record *record);
/* Whether it is a number, a date, a time or a boolean. */
gboolean layout_is_typed (const Cell *cell);
/* Whether it has a word such as Total, and after that only numbers. */
gboolean layout_looks_like_totals (const Record *record);
