/* Learning what became of a commit whose answer was lost. No transaction spans a project's database
 * and the store, so keep the transaction's id in the store before the commit, and settle it later.
 */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HwTransactionOutcome:
 * @HW_TRANSACTION_RUNNING: it has not ended, so ask again later
 * @HW_TRANSACTION_UNKNOWN: it is too old, or a restart may have given its id to another
 *
 * Since: 1.2
 */
typedef enum {
  HW_TRANSACTION_COMMITTED,
  HW_TRANSACTION_ABORTED,
  HW_TRANSACTION_RUNNING,
  HW_TRANSACTION_UNKNOWN,
} HwTransactionOutcome;

/**
 * hw_transaction_identify:
 * @connection: in a transaction that may write
 * @store: where the caller will keep the two strings, in a transaction that begins afterwards
 * @id: (out) (transfer full): the transaction's id
 * @incarnation: (out) (transfer full): the run of the server in which that id holds
 *
 * Returns: whether both were set
 * Since: 1.2
 */
HW_API gboolean hw_transaction_identify (HwConnection *connection, HwConnection *store, char **id,
                                         char **incarnation, GError **error);

/**
 * hw_transaction_settle:
 * @connection: to the same database, in any transaction or in none
 * @outcome: (out): what became of the transaction that hw_transaction_identify() named
 *
 * Returns: whether the database answered
 * Since: 1.2
 */
HW_API gboolean hw_transaction_settle (HwConnection *connection, const char *id,
                                       const char *incarnation, HwTransactionOutcome *outcome,
                                       GError **error);

G_END_DECLS
