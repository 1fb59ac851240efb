/* Values that are words. */
#pragma once

#include <glib.h>

typedef enum {
  TRUTH_NONE,
  TRUTH_FALSE,
  TRUTH_TRUE,
} Truth;

/* TRUE and FALSE, as spreadsheets write them in several languages. */
Truth words_read_truth (const char *text);
/* Also yes, no, 1, 0 and the like, which mean it only where a boolean is expected. */
Truth words_read_answer (const char *text);
/* NULL and \N, which database dumps write, and which only text could mean literally. */
gboolean words_is_null (const char *text);
/* N/A, a dash and the like, which people write where they have no value. */
gboolean words_is_missing (const char *text);
/* Whether @text is one of @words, which ends in NULL, in any letter case. */
gboolean words_contain (const char *const *words, const char *text);
