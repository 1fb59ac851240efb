/* One column of a grouped read: what the rows are grouped by, or an aggregate of each group. */
#pragma once

#include <howdah/howdah.h>

typedef struct {
  const char *function;   /* such as "sum" or "month", or NULL for a column as it is */
  const HwColumn *source; /* NULL for a count of rows */
  char *sql;
  HwColumn *column; /* as the query around the groups sees it */
  char *name;       /* in the result */
} Term;

/* @place numbers the terms of one query. @text is a column, or a period such as month(placed). */
Term *term_new_group (const HwTable *table, const char *text, guint place, GError **error);
/* @name is the function's. @column is NULL for a count of rows. @field is the argument, for errors.
 */
Term *term_new_aggregate (const HwTable *table, const char *name, const char *column, guint place,
                          const char *field, GError **error);
void term_free (Term *term);

/* Whether @text spells it as a call, such as SUM(total) or count(*). */
gboolean term_is_spelt (const Term *term, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Term, term_free)
