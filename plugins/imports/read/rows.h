/* One pass over the table in a file: its header and its rows, without titles, blank lines and
 * footers. */
#pragma once

#include "reader.h"

typedef struct Rows Rows;

typedef struct {
  GPtrArray *headers; /* as the file spells them, or ""; JSON's grow as rows are read */
  GPtrArray *names;   /* for each, a name for a column, and no two the same */
  gboolean has_header;
  gboolean keyed;       /* only the whole file tells the headers */
  gboolean means_empty; /* "" is there because the value is an empty string, not out of habit */
  char delimiter;
} Heading;

/* @expected is as for layout_find(). */
Rows *rows_open (Input *input, GHashTable *expected, GError **error);
void rows_free (Rows *rows);
const Heading *rows_get_heading (const Rows *rows);
/* Returns NULL at the end, or with @error set. A row without a fault has a cell for each header. */
const Record *rows_next (Rows *rows, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rows, rows_free)
