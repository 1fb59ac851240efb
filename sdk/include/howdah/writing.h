/* What a plugin owes a user's table when it writes rows: that no sequence is left behind, and a
 * true account of what was written. All of it runs inside the write's own transaction. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_CODE_SEQUENCE:
 *
 * The role may not move the sequence, the move would all but use it up, or nobody can tell which
 * number a value stands for.
 *
 * Since: 1.2
 */
#define HW_CODE_SEQUENCE "SEQUENCE_NOT_MOVABLE"

/**
 * HwRowTally:
 *
 * The counting of what one write does.
 *
 * Since: 1.2
 */
typedef struct HwRowTally HwRowTally;

/**
 * hw_sequence_advance:
 * @value: (nullable): the text that was written to @column, or NULL for the furthest in @table
 *
 * Moves the sequence that fills @column, if any, so that it will not give @value. It never moves
 * one backwards, whatever others do meanwhile. No rollback undoes the move, so call it last before
 * the commit.
 *
 * Returns: TRUE, or FALSE with %HW_CODE_SEQUENCE if the role may not, or with another error
 * Since: 1.2
 */
HW_API gboolean hw_sequence_advance (HwConnection *connection, const HwTable *table,
                                     const HwColumn *column, const char *value, GError **error);

/**
 * hw_sequence_check:
 *
 * Like hw_sequence_advance(), but changes nothing and needs no transaction.
 *
 * Returns: FALSE if the role is known to lack the privilege for the move
 * Since: 1.2
 */
HW_API gboolean hw_sequence_check (HwConnection *connection, const HwTable *table,
                                   const HwColumn *column, const char *value, GError **error);

/**
 * hw_row_tally_begin:
 * @connection: in a transaction; it must outlive the tally
 *
 * PostgreSQL reports no row for one that a trigger or a rule stores elsewhere. A tally counts what
 * was written to any table from here to hw_row_tally_finish(). A row that a trigger stores and then
 * takes back by catching an error is counted too.
 *
 * Returns: (transfer full) (nullable): a tally
 * Since: 1.2
 */
HW_API HwRowTally *hw_row_tally_begin (HwConnection *connection, const HwTable *table,
                                       GError **error);

/**
 * HwRowCounts:
 * @inserted: how many rows went into the table, its partitions and its inheritance children
 * @changed: how many rows of those same tables were updated or deleted
 * @others: an array of `{table, inserted, changed}` for the other tables that were written, but for
 *   Howdah's own; `table` is quoted and has its schema
 * @complete: FALSE if more may have been written than was counted, because the transaction wrote to
 *   a foreign table or `track_counts` is off
 *
 * What a write did. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct {
  gint64 inserted;
  gint64 changed;
  HwJson *others;
  gboolean complete;
} HwRowCounts;

/**
 * hw_row_tally_finish:
 *
 * Call it once, after the write.
 *
 * Returns: (transfer none) (nullable): the counts, which last as long as @tally
 * Since: 1.2
 */
HW_API const HwRowCounts *hw_row_tally_finish (HwRowTally *tally, GError **error);

/**
 * hw_row_tally_free:
 * @tally: (transfer full) (nullable): a tally
 *
 * Since: 1.2
 */
HW_API void hw_row_tally_free (HwRowTally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwRowTally, hw_row_tally_free)

G_END_DECLS
