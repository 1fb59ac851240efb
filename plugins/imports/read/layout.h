/* Where the table lies among a file's first records. */
#pragma once

#include "reader.h"

typedef enum {
  CLASS_EMPTY,
  CLASS_TEXT,
  CLASS_NUMBER,
  CLASS_MOMENT,
  CLASS_BOOLEAN,
  N_CLASSES,
} ValueClass;

typedef struct {
  int header;         /* an index into the sample, or -1 */
  guint first_data;   /* another */
  gboolean like_rows; /* the header was guessed, and is text above nothing but text */
} Layout;

/* @sample holds Records, none of them blank. @expected, which may be NULL, is the set of the
 * match keys of an existing table's columns. */
gboolean layout_find (Layout *layout, Input *input, const GPtrArray *sample, GHashTable *expected,
                      GError **error);

guint layout_count_filled (const Record *record);
/* The cells that hold a usual name of a column. */
guint layout_count_column_names (const Record *record);
/* One more than the index of the last cell that is not empty. */
guint layout_measure_extent (const Record *record);
/* Whether it is a number, a date, a time or a boolean. */
gboolean layout_is_typed (const Cell *cell);
ValueClass layout_classify_cell (const Cell *cell);
/* What most of the rows from @first on hold in @column. */
ValueClass layout_classify_column (const GPtrArray *sample, guint first, guint column);
