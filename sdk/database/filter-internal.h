/* What the files of the filter compiler share. */
#pragma once

#include "internal.h"

gboolean hw_filter_is_clause (const char *name);
/* Whether the member at @index is a clause that is null or empty. */
gboolean hw_filter_lacks_clause (const HwJson *filter, guint index);
/* Counts the members that say something, other than @ignored. Sets *name if there is just one. */
guint hw_filter_count_given (const HwJson *object, const char *ignored, const char **name);

/* NULL without a @path. It binds @path once, however often the expression is used. */
char *hw_column_dup_path_sql (HwQuery *query, const HwColumn *column, const HwJson *path);

/* Appends the condition that @subject has @text in it, in any case. */
void hw_subject_append_search (const HwSubject *subject, const char *text, gboolean at_start);
