/* What an import does to its table, apart from sending the rows. */
#pragma once

#include "plan/plan.h"

/* Begins the transaction, and creates or empties the table as the mode has it. */
gboolean table_prepare (const Plan *plan, HwConnection *connection, GError **error);
gboolean table_add_key (const Plan *plan, HwConnection *connection, GError **error);
/* Gives a new table its key, which may change the plan's, and checks what was deferred. */
gboolean table_complete (Plan *plan, HwConnection *connection, guint64 row_count, GError **error);
/* No rollback undoes it, so it comes last. */
gboolean table_advance_sequences (const Plan *plan, HwConnection *connection, GError **error);
