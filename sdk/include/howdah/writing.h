/* What a plugin owes a user's table when it writes rows: that values are stored as they were meant,
 * that a refusal has the contract's ROW_ code, that no sequence is left behind, and a true account
 * of what was written. Sequences and tallies work inside the write's own transaction. */
#pragma once

#include <howdah/connection.h>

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
 * HwWriteEvents:
 *
 * The kinds of statement that write rows.
 *
 * Since: 1.2
 */
typedef enum {
  HW_WRITE_INSERT = 1 << 0,
  HW_WRITE_DELETE = 1 << 1,
  HW_WRITE_UPDATE = 1 << 2,
} HwWriteEvents;

/**
 * hw_table_check_writable:
 *
 * Returns: TRUE, or FALSE with `ROW_TARGET_UNSUPPORTED` for a view, a foreign table, or a table of
 *   PostgreSQL's, an extension's or Howdah's own
 * Since: 1.2
 */
HW_API gboolean hw_table_check_writable (const HwTable *table, GError **error);

/**
 * hw_table_require_column:
 * @field: the argument that names the column, as for hw_fail_field()
 *
 * Like hw_table_find_column(), but fails with `ROW_COLUMN_UNKNOWN` and lists the real columns.
 *
 * Returns: (transfer none) (nullable): the column
 * Since: 1.2
 */
HW_API const HwColumn *hw_table_require_column (const HwTable *table, const char *name,
                                                const char *field, GError **error);

/**
 * hw_column_encode_value:
 * @may_round: the call's `allow_rounding`
 * @field: the argument that holds @value
 * @text: (out) (transfer full) (nullable): the text to bind, or NULL for SQL NULL
 *
 * Fails with `ROW_VALUE_TYPE_INVALID` if PostgreSQL would store something other than @value. The
 * variant is `would_be_rounded` if @may_round would let it pass.
 *
 * Returns: whether @value may be written to @column
 * Since: 1.2
 */
HW_API gboolean hw_column_encode_value (const HwColumn *column, const HwJson *value,
                                        gboolean may_round, const char *field, char **text,
                                        GError **error);

/**
 * hw_column_check_value:
 * @connection: outside a transaction
 * @text: (nullable): from hw_column_encode_value()
 *
 * When PostgreSQL refuses a statement's value, it does not say whose. This has it read one value
 * alone, so that the error names the column. It changes nothing.
 *
 * Returns: whether the column's type accepts @text
 * Since: 1.2
 */
HW_API gboolean hw_column_check_value (const HwColumn *column, HwConnection *connection,
                                       const char *text, const char *field, GError **error);

/**
 * hw_error_translate_rows:
 * @access: %HW_ACCESS_WRITE if the error is that of a write
 * @field: (nullable): the argument that holds the values, to be blamed for a broken constraint or,
 *   in a read, for data that does not suit its column
 *
 * Gives an error of the SDK's or of PostgreSQL's the contract's `ROW_` code and a hint, and leaves
 * any other as it is.
 *
 * Returns: FALSE
 * Since: 1.2
 */
HW_API gboolean hw_error_translate_rows (GError **error, HwAccess access, const char *field);

/**
 * hw_connection_describe_triggers:
 * @table_sql: a table's quoted name
 *
 * Names the triggers and rules that @events set off on a table, its partitions and its inheritance
 * children. Those of foreign keys and Howdah's own are left out.
 *
 * Returns: (transfer full) (nullable): words such as `the trigger "audit" and the rule "keep"`, or
 *   an empty string if there are none
 * Since: 1.2
 */
HW_API char *hw_connection_describe_triggers (HwConnection *connection, const char *table_sql,
                                              HwWriteEvents events, GError **error);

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
