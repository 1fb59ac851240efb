/* Runs a migration, unless the ledger has it. */
#pragma once

#include "ledger.h"

typedef struct {
  const char *caller_id; /* for the audit trail; NULL for a command */
  const char *caller_name;
  /* What was confirmed rests on the schema, so fail with HW_CODE_OUTDATED after a wait for another
   * migration. */
  gboolean minds_others;
} DdlRequest;

/* Returns `{name, status, locks?, rewrites?, duration_ms?}`. Afterwards @target can only be freed.
 */
HwJson *ddl_run (const DdlTarget *target, const DdlMigration *migration, const DdlRequest *request,
                 GError **error);
/* @caller_id and @failure may be NULL. */
void ddl_audit (const DdlTarget *target, const char *action, const char *name,
                const char *caller_id, const GError *failure);
