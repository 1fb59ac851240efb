/* SQL that a caller wrote. Only the connection's role and PostgreSQL limit what it does. */
#pragma once

#include <howdah/connection.h>

G_BEGIN_DECLS

/**
 * hw_script_split:
 *
 * Cuts where psql would: at semicolons outside quotes, comments, parentheses and BEGIN ATOMIC.
 *
 * Returns: (transfer full): an array of the statements, without the empty ones
 * Since: 1.1
 */
HW_API HwJson *hw_script_split (const char *script);

/**
 * HwTokenKind:
 * @HW_TOKEN_SPACE: white space
 * @HW_TOKEN_COMMENT: without the end of its line
 * @HW_TOKEN_WORD: a keyword, or a name without quotes
 * @HW_TOKEN_QUOTED_NAME: with its quotes
 * @HW_TOKEN_LITERAL: a number, or a string in any kind of quotes
 * @HW_TOKEN_POSITIONAL: a parameter, such as `$1`
 * @HW_TOKEN_OPERATOR: a run of the signs that operators are made of
 * @HW_TOKEN_MARK: `::`, or any other single byte
 *
 * Since: 1.2
 */
typedef enum {
  HW_TOKEN_SPACE,
  HW_TOKEN_COMMENT,
  HW_TOKEN_WORD,
  HW_TOKEN_QUOTED_NAME,
  HW_TOKEN_LITERAL,
  HW_TOKEN_POSITIONAL,
  HW_TOKEN_OPERATOR,
  HW_TOKEN_MARK,
} HwTokenKind;

/**
 * hw_script_scan:
 * @text: SQL that is not empty
 * @escapes: whether a backslash escapes in every string, as with standard_conforming_strings off
 * @kind: (out): that of the token at @text
 *
 * Reads one token as PostgreSQL does. A quote or a comment that is never closed runs to the end.
 *
 * Returns: (transfer none): what follows the token
 * Since: 1.2
 */
HW_API const char *hw_script_scan (const char *text, gboolean escapes, HwTokenKind *kind);

/**
 * hw_error_locate:
 * @script: all of the text that the caller wrote
 * @index: which of hw_script_split()'s statements has failed, counted from 0
 * @prefix: what was sent in front of that statement, or ""
 *
 * Says that @error is about a statement of the caller's. It then gets PostgreSQL's `position`, in
 * characters of @script and counted from 1, and its `detail` on a connection that is no project's.
 *
 * Returns: FALSE
 * Since: 1.2
 */
HW_API gboolean hw_error_locate (GError **error, const char *script, guint index,
                                 const char *prefix);

/**
 * hw_connection_encode_parameters:
 * @values: (nullable): an array with the caller's value for each of @sql's parameters
 *
 * A null is SQL NULL, and any other scalar is its text. An array becomes PostgreSQL's literal if
 * the parameter is an array, and stays JSON, as an object does, if it is json, jsonb or a vector.
 * For any other type they fail with %HW_CODE_VALUE. Only such values cost a round trip.
 *
 * Returns: (transfer full) (element-type utf8) (nullable): the texts to bind
 * Since: 1.2
 */
HW_API GPtrArray *hw_connection_encode_parameters (HwConnection *connection, const char *sql,
                                                   const HwJson *values, GError **error);

/**
 * HwScriptLimits:
 * @read_only: all in one transaction that cannot write, and that no statement may end
 * @milliseconds: for the whole script, whatever it sets itself
 * @max_rows: for each statement
 * @max_bytes: for the rows of all
 * @depth: as for hw_page_read_row()
 *
 * This structure will never grow.
 *
 * Since: 1.1
 */
typedef struct {
  gboolean read_only;
  guint milliseconds;
  guint max_rows;
  gsize max_bytes;
  guint depth;
} HwScriptLimits;

/**
 * hw_connection_run_script:
 * @connection: from hw_connection_open(); afterwards it can only be released
 *
 * Each statement commits by itself, unless the script begins a transaction. The first that fails
 * ends it, and the error's `statement` is its number. Rows past the limits are not kept, but the
 * statement runs to its end, as it may write; a read-only script's last one is stopped.
 *
 * Returns: (transfer full) (nullable): `{results[{rows?, truncated?, affected?}], left_open}`; the
 *   last says that a transaction was not ended, and so is rolled back
 * Since: 1.1
 */
HW_API HwJson *hw_connection_run_script (HwConnection *connection, const char *script,
                                         HwScriptLimits limits, GError **error);

/**
 * hw_connection_read_undone:
 * @connection: outside a transaction
 * @sql: one statement, which must be no PREPARE
 * @more: (out): whether there were rows that @func did not take
 *
 * Runs it read-only, and leaves no setting or lock behind. Then @func gets up to @max_rows of its
 * rows, or fewer if they are long. A row of more than 8 MiB is given up while it comes. On a
 * project's own connection, a value that is computed from a masked column is refused.
 *
 * Returns: whether the statement succeeded
 * Since: 1.1
 */
HW_API gboolean hw_connection_read_undone (HwConnection *connection, const char *sql,
                                           gsize n_parameters, const char *const *parameters,
                                           guint max_rows, HwRowFunc func, gpointer data,
                                           gboolean *more, GError **error);

G_END_DECLS
