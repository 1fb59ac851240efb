/* The row that a write would leave, worked out in read-only queries. */
#pragma once

#include "row-lookup.h"

typedef struct RowCandidate RowCandidate;

typedef enum {
  ROW_HOLDS,
  ROW_FAILS,
  ROW_UNKNOWN, /* only the write itself can tell */
} RowVerdict;

RowCandidate *row_candidate_new (HwPlugin *plugin, HwConnection *connection, const RowPlan *plan,
                                 RowPlace place, GError **error);
void row_candidate_free (RowCandidate *candidate);
/* Allows for what the rows of list-triggers.sql may do to it. */
void row_candidate_add_triggers (RowCandidate *candidate, const HwResult *triggers);

/* The cell that the write would store in a column, if any. */
const RowCell *row_candidate_find_cell (const RowCandidate *candidate, const char *name);
/* Whether a trigger may set that column. */
gboolean row_candidate_is_touched (const RowCandidate *candidate, const char *name);
/* Whether a trigger may set any of those columns, or do something else to the row. */
gboolean row_candidate_may_be_changed (const RowCandidate *candidate, const HwJson *names);
/* Whether a column that the call leaves alone could end up NULL. A default that must be run to be
 * known, such as a sequence's, is taken to give a value. */
gboolean row_candidate_may_be_left_null (const RowCandidate *candidate, const char *name);
/* Evaluates @condition, outside a transaction. It may read the columns @names of a row called
 * `candidate`, and "$table" and "$row" for where that is stored, if it is. */
gboolean row_candidate_test (const RowCandidate *candidate, HwConnection *connection,
                             const char *condition, const HwJson *names, RowVerdict *verdict,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (RowCandidate, row_candidate_free)
