/* The user's database. Howdah reads its catalog, and keeps a publication and a slot there. */
#pragma once

#include "sync.h"

#define CODE_AUTH_FAILED "SOURCE_AUTH_FAILED"
#define CODE_TLS_REQUIRED "SOURCE_TLS_REQUIRED"
#define CODE_URL_INVALID "SOURCE_URL_INVALID"

/* connect.c */

/* Fails with one of the contract's SOURCE_ codes. */
HwConnection *source_connect (const char *url, GCancellable *cancellable, GError **error);
/* The same for the `secret` of an attempt or a record. */
HwConnection *source_connect_sealed (HwPlugin *plugin, const HwJson *holder,
                                     GCancellable *cancellable, GError **error);
/* The rows of describe-tables.sql for @wanted. @publication may be NULL. */
HwJson *source_describe (HwPlugin *plugin, HwConnection *source, const HwJson *wanted,
                         const char *publication, GError **error);

/* checks.c */

/* Returns `{source, checks[]}`; a source that is away is an answer too. */
HwJson *source_check (HwPlugin *plugin, const char *url, GCancellable *cancellable);
const HwJson *find_failed_check (const HwJson *checks);

/* mirror.c: a mirror has an entry for each selected table. That is its description, cut down to the
 * columns and keys of its `choice`, which is an item of select_synchronized_tables. */

const HwJson *find_item (const HwJson *items, const char *member, const HwJson *value);
gboolean is_same_table (const HwJson *first, const HwJson *second);
const HwJson *find_table (const HwJson *tables, const HwJson *like);
/* By name, or else wherever the same table has been moved to. */
const HwJson *find_successor (const HwJson *tables, const HwJson *entry);
/* By "name" or by "number". */
const HwJson *find_column (const HwJson *table, const char *member, const HwJson *value);
gboolean check_eligible (const HwJson *table, GError **error);
HwJson *mirror_table (const HwJson *table, const HwJson *choice, GError **error);
/* The entry for @table as it is now, with as much of the choice of @entry as still applies. */
HwJson *mirror_again (const HwJson *table, const HwJson *entry, GError **error);
/* What a snapshot would copy now: @mirror without the tables that are gone. */
HwJson *mirror_renew (const HwJson *mirror, const HwJson *tables, GError **error);
HwJson *list_column_names (const HwJson *table);

/* drift.c */

/* Returns `[{schema_name, table_name, change, column?, recovery}]`. `recovery` is "automatic",
 * "retry" or "resnapshot". */
HwJson *list_changes (const HwJson *mirror, const HwJson *tables);
gboolean is_change (const HwJson *change, const char *kind);
/* The first of @changes in @table with that @recovery. NULL stands for any. */
const HwJson *find_change (const HwJson *changes, const HwJson *table, const char *recovery);

/* publication.c */

gboolean publish (HwConnection *source, const char *name, const HwJson *mirror, GError **error);
/* With a NULL @table, drops the publication. */
gboolean unpublish (HwConnection *source, const char *name, const HwJson *table, GError **error);
/* It waits for the transactions that are open on the source. */
gboolean create_slot (HwConnection *source, const char *name, GError **error);
/* @copy_slots is a regular expression, or NULL. */
gboolean drop_slots (HwConnection *source, const char *name, const char *copy_slots,
                     GError **error);
