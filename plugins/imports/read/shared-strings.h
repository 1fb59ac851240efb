/* A workbook's table of strings, which its cells refer to by number. It may be larger than memory
 * allows, so all but its beginning is kept in temporary files. */
#pragma once

#include "input.h"

typedef struct SharedStrings SharedStrings;

/* The table is empty if the workbook has no such part. */
SharedStrings *shared_strings_load (Input *input, const char *part_name, GError **error);
void shared_strings_free (SharedStrings *strings);
gboolean shared_strings_append (const SharedStrings *strings, guint64 number, GString *output,
                                GError **error);

/* Turns _x000D_ and its like, from @start on, into the characters that XML cannot hold. */
void shared_strings_unescape (GString *text, gsize start);
