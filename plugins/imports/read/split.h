/* Cuts delimited text into records, as RFC 4180 says and as spreadsheets forgive. */
#pragma once

#include "reader.h"

typedef struct {
  char delimiter; /* NUL for one column */
  char quote;     /* NUL for none */
  char escape;    /* NUL if only doubling escapes a quote */
  guint8 classes[256];
} Dialect;

typedef struct {
  char *next;   /* the beginning of the next record */
  guint lines;  /* how many line ends the record holds, its own included */
  guint strays; /* fields that begin with a quote and yet are not quoted */
} Split;

void dialect_init (Dialect *dialect, char delimiter, char quote, char escape);

/* Finds the record at @start without changing the text, in which *@end is NUL. Returns FALSE if
 * the record may go on after @end, which it cannot if @last. */
gboolean split_record (const Dialect *dialect, char *start, const char *end, gboolean last,
                       Record *record, Split *split);
/* Ends each cell with NUL and removes its escapes, in place. */
void split_finish (const Dialect *dialect, Record *record);
