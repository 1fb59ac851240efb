/* The user's database. Howdah reads its catalog, and keeps a publication and a slot there. */
#pragma once

#include "sync.h"

#define CODE_AUTH_FAILED "SOURCE_AUTH_FAILED"
#define CODE_SLOT_IN_USE "SOURCE_SLOT_IN_USE"
#define CODE_TLS_REQUIRED "SOURCE_TLS_REQUIRED"
#define CODE_URL_INVALID "SOURCE_URL_INVALID"

/* connect.c */

/* Fails with one of the contract's SOURCE_ codes. */
HwConnection *source_connect (const char *url, GCancellable *cancellable, GError **error);
/* The same for the `secret` of an attempt or a record. */
HwConnection *source_connect_sealed (HwPlugin *plugin, const char *secret,
                                     GCancellable *cancellable, GError **error);
/* The rows of describe-tables.sql for @wanted. @publication may be NULL. @accepted names the
 * tables whose row-level security is accepted, and may be NULL too. */
HwJson *source_describe (HwPlugin *plugin, HwConnection *source, const HwJson *wanted,
                         const char *publication, const HwJson *accepted, GError **error);
/* The same for the @limit tables that follow @after. A NULL stands for the start, or for all. */
HwJson *source_list (HwPlugin *plugin, HwConnection *source, const HwJson *after, const char *limit,
                     const HwJson *accepted, GError **error);
/* Whether the settings of a URL lead to this machine, and nowhere else. */
gboolean is_local (const HwJson *settings);

/* checks.c */

/* What the operator is willing to bear. */
typedef enum {
  RISK_NONE = 0,
  RISK_UNLIMITED_WAL = 1 << 0,
  RISK_ROW_SECURITY = 1 << 1,
} Risks;

/* Returns `{source, checks[], accepted}`; a source that is away is an answer too. */
HwJson *source_check (HwPlugin *plugin, const char *url, Risks risks, GCancellable *cancellable);
/* The names of those of @tables that have row-level security, as `accepted` holds them. */
HwJson *list_protected (const HwJson *tables);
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
const HwJson *find_named_column (const HwJson *table, const char *name);
gboolean check_eligible (const HwJson *table, GError **error);
HwJson *mirror_table (const HwJson *table, const HwJson *choice, GError **error);
/* The entry for @table as it is now, with as much of the choice of @entry as still applies. */
HwJson *mirror_again (const HwJson *table, const HwJson *entry, GError **error);
/* What a snapshot would copy now: @mirror without the tables that are gone. */
HwJson *mirror_renew (const HwJson *mirror, const HwJson *tables, GError **error);
HwJson *list_column_names (const HwJson *table);
/* What has become of @column of @old in @entry, if it is still there. */
const HwJson *find_column_successor (const HwJson *entry, const HwJson *old, const HwJson *column);
/* Copies @items, with @replacement or nothing in the place of @old. */
HwJson *replace_item (const HwJson *items, const HwJson *old, const HwJson *replacement);

/* drift.c */

typedef enum {
  CHANGE_TABLE_DROPPED,
  CHANGE_TABLE_REPLACED,
  CHANGE_TABLE_RENAMED,
  CHANGE_TABLE_UNPUBLISHED,
  CHANGE_TABLE_UNCHECKED,
  CHANGE_KEY_LOST,
  CHANGE_KEY_CHANGED,
  CHANGE_ROWS_DIFFER,
  CHANGE_COLUMN_ADDED,
  CHANGE_COLUMN_DROPPED,
  CHANGE_COLUMN_RENAMED,
  CHANGE_COLUMN_TYPE_CHANGED,
  CHANGE_COLUMN_REWRITTEN,
  CHANGE_COLUMN_UNCHECKED,
  CHANGE_LABEL_ADDED,
  CHANGE_LABEL_RENAMED,
} ChangeKind;

/* What it takes for the project to follow a change. */
typedef enum {
  RECOVERY_AUTOMATIC,
  RECOVERY_RETRY,
  RECOVERY_RESNAPSHOT,
} Recovery;

/* One way in which the source differs from the mirror. */
typedef struct {
  ChangeKind kind;
  Recovery recovery;
  HwJson *table; /* of dup_table_name() */
  char *column;  /* NULL if it is about the whole table */
  char *fix;     /* what to do on the source first, or NULL */
} Change;

/* Returns an array of Change. @tables is NULL while the source is away. */
GPtrArray *list_changes (const HwJson *mirror, const HwJson *tables);
const char *get_change_name (ChangeKind kind);
HwJson *change_to_json (const Change *change);
/* Whether it only says that the copy has yet to be compared with the source. */
gboolean is_unchecked (const Change *change);
gboolean has_changes (const GPtrArray *changes, const HwJson *table);
/* For these two, a NULL @table stands for any. */
const Change *find_change (const GPtrArray *changes, const HwJson *table, Recovery recovery);
gboolean needs_snapshot (const GPtrArray *changes, const HwJson *table);

/* publication.c */

/* Returns the publication's oid, and leaves the transaction for the caller to commit. */
HwJson *publish (HwConnection *source, const char *name, const HwJson *mirror, GError **error);
/* With a NULL @table, drops the publication. */
gboolean unpublish (HwConnection *source, const char *name, const HwJson *table, GError **error);
/* It waits for the transactions that are open on the source. */
gboolean create_slot (HwConnection *source, const char *name, GError **error);
/* @copy_slots is a regular expression, or NULL. @evict ends a slot's reader. Fails with
 * CODE_SLOT_IN_USE if one stays. */
gboolean drop_slots (HwConnection *source, const char *name, const char *copy_slots, gboolean evict,
                     GError **error);
