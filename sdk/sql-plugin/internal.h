/* What the files that read and run a folder of SQL share. */
#pragma once

#include "database/internal.h"
#include "private/sql-plugin-private.h"

#include <glib/gi18n-lib.h>

/* The most rows that a tool returns. A page may be full before that. */
#define HW_SQL_MAX_ROWS 1000

/* Files */

typedef struct {
  char *path;
  char *text; /* UTF-8 with no byte order mark, in which every line ends in \n */
} HwSqlSource;

gboolean hw_sql_source_read (HwSqlSource *source, const char *path, GError **error);
void hw_sql_source_clear (HwSqlSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwSqlSource, hw_sql_source_clear)
/* The number of the line that @place is on, if @text begins on line 1. */
guint hw_sql_find_line (const char *text, const char *place);
/* Reports a mistake at @place in the source's text. */
gboolean hw_sql_source_fail (const HwSqlSource *source, const char *place, GError **error,
                             const char *hint, const char *format, ...) G_GNUC_PRINTF (5, 6);

typedef struct {
  char *description;
  char *scope; /* the word between `mcp:` and `:read` or `:write` */
} HwSqlManifest;

gboolean hw_sql_manifest_read (HwSqlManifest *manifest, const HwSqlSource *source, GError **error);

/* Tokens. A bracket, a comma, a dot or a semicolon is its own kind. */

enum {
  HW_SQL_END = 0,
  HW_SQL_WORD = 'w',
  HW_SQL_QUOTED_NAME = 'q',
  HW_SQL_LITERAL = 'l',
  HW_SQL_OPERATOR = 'o', /* also a cast, and a colon that no name follows */
  HW_SQL_PARAMETER = ':',
  HW_SQL_POSITIONAL = '$',
  HW_SQL_COMMENT = 'c',
  HW_SQL_SPACE = ' ',
};

typedef struct HwSqlToken {
  char kind;
  const char *text;
  int length;
  const struct HwSqlToken *opener; /* the innermost bracket that it lies in, or NULL */
} HwSqlToken;

typedef struct {
  GArray *code;     /* with two semicolons before the first, and HW_SQL_END after the last */
  GArray *comments; /* those that run to the end of their line */
} HwSqlTokens;

#define HW_SQL_FIRST_TOKEN(tokens) (&g_array_index ((tokens)->code, HwSqlToken, 2))

gboolean hw_sql_tokens_read (HwSqlTokens *tokens, const HwSqlSource *source, GError **error);
void hw_sql_tokens_clear (HwSqlTokens *tokens);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwSqlTokens, hw_sql_tokens_clear)
/* Whether it is one of the words or operators in @choices, which spaces separate. */
gboolean hw_sql_token_is (const HwSqlToken *token, const char *choices);
/* The name as PostgreSQL reads it, or NULL if the token is none. */
char *hw_sql_token_dup_name (const HwSqlToken *token);

/* Parameters */

typedef struct {
  const char *name;
  const char *cast;
  const char *json_type;
  HwForm form;
  const char *pattern;
  const char *example;
} HwSqlType;

typedef struct {
  char *name;
  const char *place; /* of its declaration, in the source's text */
  const HwSqlType *type;
  gboolean is_array;
  gboolean is_required;
  gboolean is_used;
  HwJson *choices;  /* of an enum, or NULL */
  HwJson *fallback; /* or NULL */
  GString *description;
} HwSqlParameter;

/* Reads what follows @param. The error has no place yet. */
HwSqlParameter *hw_sql_parameter_parse (const char *declaration, GError **error);
void hw_sql_parameter_free (HwSqlParameter *parameter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSqlParameter, hw_sql_parameter_free)
HwJson *hw_sql_parameter_to_schema (const HwSqlParameter *parameter);
/* Sets *text to what is bound for @value, which fits the schema; to NULL if that is absent. */
gboolean hw_sql_parameter_encode (const HwSqlParameter *parameter, const HwJson *value, char **text,
                                  GError **error);

/* Statements and tools */

/* One of $1, $2 and so on. */
typedef struct {
  const HwSqlParameter *parameter;
  gboolean
      is_inferred; /* it has no cast, and takes the type of what it is compared or stored with */
} HwSqlSlot;

/* Where a statement says int4, which a larger value makes int8. */
typedef struct {
  guint slot;
  gsize offset; /* of the digit */
} HwSqlCast;

typedef struct {
  guint line;
  GString *sql;          /* with the lines of the file */
  gsize own_length;      /* of the part of it that the author wrote */
  GString *wording;      /* as it was written, on one line and without comments */
  GArray *slots;         /* of HwSqlSlot */
  GArray *integer_casts; /* of HwSqlCast */
  gboolean changes_rows;
  gboolean makes_table;
} HwSqlStatement;

typedef struct {
  char *name;
  HwSqlSource source;
  char *label; /* the plugin's name and the file's, since a caller must not learn of paths */
  GString *description;
  char *role; /* or NULL */
  gboolean writes;
  gboolean destroys;
  GPtrArray *parameters;
  GPtrArray *statements;
  HwJson *names; /* all that the statements hold, each with the first line that has it */

  GMutex mutex;
  GHashTable *reviews; /* by a project's id, until when the last review holds */
} HwSqlTool;

/* These fill in the tool from its source, in this order. */
gboolean hw_sql_header_read (HwSqlTool *tool, const HwSqlTokens *tokens, GError **error);
gboolean hw_sql_statements_read (HwSqlTool *tool, const HwSqlTokens *tokens, GError **error);

/* The tokens with which a query begins. */
#define HW_SQL_QUERIES "( select with values table"

gboolean hw_sql_check_beginning (const HwSqlTool *tool, const HwSqlToken *first, GError **error);
/* Refuses the token, or notes in @tool and @statement what it does. */
gboolean hw_sql_examine_token (HwSqlTool *tool, HwSqlStatement *statement, const HwSqlToken *token,
                               GError **error);
/* Reports a mistake whose message is the token and then @reason. */
gboolean hw_sql_token_refuse (const HwSqlTool *tool, const HwSqlToken *token, const char *reason,
                              const char *hint, GError **error);

HwSqlParameter *hw_sql_tool_find_parameter (const HwSqlTool *tool, const char *name, gsize length);
void hw_sql_statement_free (HwSqlStatement *statement);
/* Gives an error that @statement met its place in the file. Returns FALSE. */
gboolean hw_sql_statement_fail (const HwSqlTool *tool, const HwSqlStatement *statement,
                                GError **error);

/* Refuses a tool that reaches something with which a caller could get around a policy. */
gboolean hw_sql_tool_review (const HwSqlTool *tool, HwConnection *connection, GError **error);
/* The same, unless it passed in this project a moment ago. */
gboolean hw_sql_tool_review_if_due (HwSqlTool *tool, const HwProject *project,
                                    HwConnection *connection, GError **error);

gboolean hw_sql_tool_read (HwSqlTool *tool, HwCall *call, GError **error);
gboolean hw_sql_tool_propose (HwSqlTool *tool, HwCall *call, GError **error);
gboolean hw_sql_tool_write (HwSqlTool *tool, HwCall *call, GError **error);
