/* Removes from cells what their writer added and nobody meant, and checks that they are text. */
#pragma once

#include "reader.h"

typedef struct {
  Input *input;
  gboolean empty_is_null; /* the writer quotes everything, so "" is all that it has for NULL */
  gboolean delimited;
  gboolean trimmed, composed; /* for the notes */
  GPtrArray *texts;           /* those of the last record that had to be rewritten */
} Normalizer;

/* Returns whether anything is left of the record. */
gboolean normalize_record (Normalizer *normalizer, Record *record);
