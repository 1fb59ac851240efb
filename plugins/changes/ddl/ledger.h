/* Which migrations have run. The ledger lies in the migrated database and commits with them, so it
 * is true from any home, after a crash and in a restored dump. It is a view over constants that is
 * replaced each time: a new table would stop the subscribers of a publication FOR ALL TABLES. */
#pragma once

#include "migration.h"
#include "target.h"

#define DDL_CODE_CHANGED "MIGRATION_CHANGED"

typedef struct {
  char *name;
  char *checksum;
  gboolean applied;
  char *applied_at;
  char *applied_by;

  /* Only while a migration that is not atomic is incomplete. */
  guint done;       /* how many of its statements have finished */
  char *done_hash;  /* of those */
  char *doubt_hash; /* of those and the next, if that one has begun outside a transaction */
  char *indexes;    /* what the database had before then; see concurrent.h */
} DdlEntry;

/* Returns the entries, oldest first. It makes nothing. */
GPtrArray *ddl_ledger_read (const DdlTarget *target, GError **error);
/* A final ".sql" or ".up.sql" is no part of a name. */
gsize ddl_name_measure_stem (const char *name);
/* Returns NULL if there is none. */
const DdlEntry *ddl_ledger_find (const GPtrArray *ledger, const char *name);
/* Fails if @entry, which may be NULL, records anything that @migration no longer has. */
gboolean ddl_ledger_check (const DdlEntry *entry, const DdlMigration *migration, GError **error);
/* Fails if the login can write no ledger. If it would make one, @new_view gets its name. */
gboolean ddl_ledger_locate (const DdlTarget *target, char **new_view, GError **error);
/* In the open transaction, writes @ledger with @entries in place of those of their names, and with
 * the present time. An entry that records nothing is left out. */
gboolean ddl_ledger_write (const DdlTarget *target, const GPtrArray *ledger,
                           const DdlEntry *entries, guint n_entries, GError **error);
HwJson *ddl_entry_describe (const DdlEntry *entry);
