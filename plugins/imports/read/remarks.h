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
/* Of an evident remark: whether a column of text could hold it too. */
gboolean remarks_may_be_value (const char *text);
/* Of a sentence: whether it speaks of a table, as "All figures are estimates." does. */
gboolean remarks_is_about_data (const char *text);
/* Whether it is a usual name of a column, such as "City" or "first_name". */
gboolean remarks_is_column_name (const char *text);
guint remarks_count_words (const char *text);
