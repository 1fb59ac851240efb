/* What a table's first rows are like, to tell by it the lines that are none of its rows. */
#pragma once

#include "layout.h"

typedef struct {
  guint8 classes[MAX_COLUMNS]; /* a ValueClass for each column */
  guint named_width;           /* up to the last column that has a header */
  gboolean header_fits;        /* a row could have the very values of the header */

  /* Of the rows that pattern_learn() was given. */
  guint usual_filled;
  guint most_words; /* in a first cell */
  gboolean has_remarks;
} Pattern;

/* @sample is as for layout_find(). */
void pattern_init (Pattern *pattern, const GPtrArray *sample, const Layout *layout);
void pattern_learn (Pattern *pattern, const Record *row);

/* Whether it has a few words in its first cell and nothing else, as a remark has. */
gboolean pattern_allows_remark (const Pattern *pattern, const Record *record);
/* Of such a record: whether it is too unlike the rows to be one. */
gboolean pattern_proves_remark (const Pattern *pattern, const Record *record);
/* Whether it is mostly the usual names of columns, whatever the rows are like. */
gboolean pattern_names_columns (const Record *record);
/* Whether it looks like the header of another table, of which @next is a row. */
gboolean pattern_suggests_header (const Pattern *pattern, const Record *record, const Record *next);
