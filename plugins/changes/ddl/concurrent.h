/* Statements with CONCURRENTLY commit in stages, so a failure or a crash leaves something behind.
 */
#pragma once

#include "migration.h"
#include "target.h"

/* Notes which indexes there are before @statement begins, as text for the ledger. */
char *ddl_concurrent_note_indexes (const DdlTarget *target, const DdlStatement *statement,
                                   GError **error);
/* Drops the invalid indexes that have appeared since @note. */
gboolean ddl_concurrent_clean_up (const DdlTarget *target, const char *note, GError **error);
/* Finds out whether @statement, which began outside a transaction, has finished. It completes a
 * detachment that is half done. Fails if there is no telling, and it must not run twice. */
gboolean ddl_concurrent_settle (const DdlTarget *target, const DdlStatement *statement,
                                const char *note, gboolean *finished, GError **error);
/* Waits for the transactions that use the statement's tables, and fails as a lock would. */
gboolean ddl_concurrent_await_tables (const DdlTarget *target, const DdlStatement *statement,
                                      GError **error);
/* Says in @error who has held the tables of @statement, which may be NULL, for too long. */
void ddl_error_name_lock_holders (GError **error, const DdlTarget *target,
                                  const DdlStatement *statement);
