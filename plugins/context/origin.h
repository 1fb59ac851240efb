/* The user's table behind embeddings or a collection, and the SQL by which its rows are matched
 * with ours. Its alias is always `s`. Any other alias is of a table that has a copy of its key.
 *
 * A set of keys is a JSON array that has, for each row, an array with the text of each key column.
 * NULL stands for every row. */
#pragma once

#include "context.h"

typedef struct {
  const HwTable *table;
  HwTable *owned;
  const HwJson *key_columns;
  const char *sql;
  GStringChunk *strings; /* all that the functions below return */
} Origin;

/* Fails with @code if the table or a key column is gone. */
gboolean origin_open (Origin *origin, HwConnection *connection, const char *schema,
                      const char *table, const HwJson *key_columns, const char *code,
                      GError **error);
/* The same for a description that outlives @origin. */
gboolean origin_init (Origin *origin, const HwTable *table, const HwJson *key_columns,
                      const char *code, GError **error);
void origin_clear (Origin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Origin, origin_clear)

/* Returns a column that may be read and is not masked, or fails with @code. */
const HwColumn *origin_require_column (const Origin *origin, const char *name, const char *use,
                                       const char *code, GError **error);
gboolean column_holds_text (const HwColumn *column);
/* Returns the dimensions of a type of pgvector, 0 if it declares none, or -1 for any other type. */
int count_dimensions (const char *type_sql, gboolean *half);

/* The key's columns, separated by commas; without an alias for NULL. */
const char *origin_keys (const Origin *origin, const char *alias);
const char *origin_key_definitions (const Origin *origin);
/* A key as tools show it: its text, or a JSON array of texts if it has several columns. */
const char *origin_key_text (const Origin *origin, const char *alias);
/* A key as a member of a set. */
const char *origin_key_json (const Origin *origin, const char *alias);
/* The values of the key's columns in @member, which is SQL for a member of a set. */
const char *origin_key_values (const Origin *origin, const char *member);
/* The condition that two aliases have the same key. */
const char *origin_join (const Origin *origin, const char *first, const char *second);
const char *origin_text (const Origin *origin, const char *column);
/* What tells whether a copy was made from the text as it is now. */
const char *origin_hash (const Origin *origin, const char *column);
/* Appends the condition that @alias has one of @keys. */
void origin_append_scope (const Origin *origin, HwQuery *query, const char *alias,
                          const HwJson *keys);
