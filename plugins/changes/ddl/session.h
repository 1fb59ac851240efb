/* What a running migration does to its session, and learns from it. A pooler may lend the session
 * to others between transactions, so each transaction leaves it as it was. */
#pragma once

#include "migration.h"
#include "target.h"

typedef struct {
  HwConnection *holder; /* a second connection that holds the turn, or NULL */
  gboolean waited;
} DdlTurn;

/* Waits until no other migration runs in the database. For an atomic migration, it begins the
 * transaction, whose end gives the turn up. Otherwise it lasts until the connections close. */
gboolean ddl_session_take_turn (const DdlTarget *target, gboolean atomic, DdlTurn *turn,
                                GError **error);
/* Refuses what cannot be done safely behind a pooler. */
gboolean ddl_session_check_pooler (const DdlTarget *target, const DdlMigration *migration,
                                   GError **error);
/* Makes the settings of the first @count statements, in a transaction or for the session. */
gboolean ddl_session_enter (const DdlTarget *target, const DdlMigration *migration, guint count,
                            gboolean in_transaction, GError **error);
/* Goes back to the login's own role and settings. */
gboolean ddl_session_leave (const DdlTarget *target, gboolean in_transaction, GError **error);
/* Brings timeouts that a statement has lifted back to the operator's. */
gboolean ddl_session_limit (const DdlTarget *target, GError **error);
/* Runs a statement of the migration, and discards its rows. */
gboolean ddl_session_execute (const DdlTarget *target, const DdlStatement *statement,
                              GError **error);
