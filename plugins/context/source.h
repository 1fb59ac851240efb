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
} Source;

/* Fails with @code if the table or a key column is gone. */
gboolean source_open (Source *source, HwConnection *connection, const char *schema,
                      const char *table, const HwJson *key_columns, const char *code,
                      GError **error);
/* The same for a description that outlives @source. */
gboolean source_init (Source *source, const HwTable *table, const HwJson *key_columns,
                      const char *code, GError **error);
void source_clear (Source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Source, source_clear)

/* Returns a column that may be read and is not masked, or fails with @code. */
const HwColumn *source_require_column (const Source *source, const char *name, const char *use,
                                       const char *code, GError **error);
gboolean column_holds_text (const HwColumn *column);
/* Returns the dimensions of a type of pgvector, 0 if it declares none, or -1 for any other type. */
int count_dimensions (const char *type_sql, gboolean *half);

/* The key's columns, separated by commas; without an alias for NULL. */
const char *source_keys (const Source *source, const char *alias);
const char *source_key_definitions (const Source *source);
/* A key as tools show it: its text, or a JSON array of texts if it has several columns. */
const char *source_key_text (const Source *source, const char *alias);
/* A key as a member of a set. */
const char *source_key_json (const Source *source, const char *alias);
/* The values of the key's columns in @member, which is SQL for a member of a set. */
const char *source_key_values (const Source *source, const char *member);
/* The condition that two aliases have the same key. */
const char *source_join (const Source *source, const char *first, const char *second);
const char *source_text (const Source *source, const char *column);
/* What tells whether a copy was made from the text as it is now. */
const char *source_hash (const Source *source, const char *column);
/* Appends the condition that @alias has one of @keys. */
void source_append_scope (const Source *source, HwQuery *query, const char *alias,
                          const HwJson *keys);
