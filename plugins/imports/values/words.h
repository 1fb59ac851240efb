/* Values that are words. */
#pragma once

#include <glib.h>

typedef enum {
  BOOLEAN_NONE,
  BOOLEAN_FALSE,
  BOOLEAN_TRUE,
} Boolean;

/* TRUE and FALSE, as spreadsheets write them in several languages. */
Boolean words_parse_boolean (const char *text);
/* Also yes, no, 1, 0 and the like, which mean it only where a boolean is expected. */
Boolean words_parse_lenient_boolean (const char *text);
/* NULL and \N, which database dumps write, and which only text could mean literally. */
gboolean words_is_null (const char *text);
/* N/A, a dash and the like, which people write where they have no value. */
gboolean words_is_missing (const char *text);
/* Whether @text is one of @words, which ends in NULL, in any letter case. */
gboolean words_contain (const char *const *words, const char *text);
