/* The wording by which a title or a footer gives itself away. */
#pragma once

#include <glib.h>

/* Whether it begins as a remark does: "Generated on ...", "Source: ...", "* estimated", "3 rows".
 */
gboolean remarks_is_evident (const char *text);
/* Whether it names a detail of a report: "Account number", "Exported by". */
gboolean remarks_is_label (const char *text);
/* Whether it has the small words or the full stop of a sentence, unlike a name. */
gboolean remarks_is_sentence (const char *text);
guint remarks_count_words (const char *text);
