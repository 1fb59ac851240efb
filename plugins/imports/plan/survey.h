/* A pass over a file that gathers evidence, and can stop and go on. */
#pragma once

#include "evidence.h"
#include "read/rows.h"

typedef struct {
  Input *input;
  Rows *rows;
  const Heading *heading;
  GArray *evidence; /* one for each header */
  gboolean thorough;
  guint64 row_count;
  gboolean complete;
} Survey;

/* @expected is as for layout_find(). */
gboolean survey_open (Survey *survey, Input *input, GHashTable *expected, GError **error);
void survey_clear (Survey *survey);
gboolean survey_read (Survey *survey, guint64 max_rows, GError **error);
const Evidence *survey_get (const Survey *survey, guint source);

/* These narrow the marks or orders that a column may have, by its own values and then by those of
 * the other columns. They return a line that is still ambiguous, or 0. */
guint64 survey_settle_marks (const Survey *survey, guint source, guint *marks);
guint64 survey_settle_orders (const Survey *survey, guint source, guint *orders);
