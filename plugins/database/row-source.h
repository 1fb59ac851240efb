/* The rows that a read is about: a table, under the alias t, and the call's filter. */
#pragma once

#include <howdah/howdah.h>

/* Finds a column that the argument @field names, and that the role may read. */
const HwColumn *row_source_find_column (const HwTable *table, const char *name, const char *field,
                                        GError **error);
/* Appends FROM and WHERE. @filter may be NULL. */
gboolean row_source_append (const HwTable *table, const HwJson *filter, HwQuery *query,
                            GError **error);
/* The same rows, in an order that does not depend on the query around them. It has no WHERE. */
gboolean row_source_append_fenced (const HwTable *table, const HwJson *filter, HwQuery *query,
                                   GError **error);
