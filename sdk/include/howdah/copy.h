/* Bulk loading with COPY FROM STDIN. Like any statement, a copy ends when the connection's
 * cancellable is cancelled or its time limit passes. The connection can do nothing else until the
 * copy is finished or freed. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwCopy:
 *
 * A bulk load into a table that is under way.
 *
 * Since: 1.1
 */
typedef struct HwCopy HwCopy;

/**
 * hw_copy_begin:
 * @connection: in a transaction that was begun with %HW_ACCESS_WRITE; it must outlive the copy
 * @table_sql: the table's quoted name, as for `%S`
 * @columns: the names of the columns, unquoted and ending in NULL
 * @options_sql: (nullable): COPY's options, such as `FORMAT csv`, as for `%S`
 *
 * Returns: (transfer full) (nullable): a copy that is ready for rows
 * Since: 1.1
 */
HW_API HwCopy *hw_copy_begin (HwConnection *connection, const char *table_sql,
                              const char *const *columns, const char *options_sql, GError **error);

/**
 * hw_copy_write:
 * @data: the next bytes, which need not end with a row
 *
 * Blocks while the server lags, so memory stays bounded. A refused row may come to light only in
 * hw_copy_finish().
 *
 * Returns: FALSE if the copy has failed, after which it can only be freed
 * Since: 1.1
 */
HW_API gboolean hw_copy_write (HwCopy *copy, const char *data, gsize length, GError **error);

/**
 * hw_copy_finish:
 *
 * Where PostgreSQL refused a value, the error has `details.column`, and its message may quote the
 * value.
 *
 * Returns: the number of rows that were stored, or -1 with @error set
 * Since: 1.1
 */
HW_API gint64 hw_copy_finish (HwCopy *copy, GError **error);

/**
 * hw_copy_free:
 * @copy: (transfer full) (nullable): a copy
 *
 * Abandons the copy unless it was finished, which fails the transaction.
 *
 * Since: 1.1
 */
HW_API void hw_copy_free (HwCopy *copy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCopy, hw_copy_free)

G_END_DECLS
