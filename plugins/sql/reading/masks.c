/* Keeps masked columns from a query that runs as a role which may read them.
 *
 * The SDK's examination of plans is for SQL that an author wrote in good faith: a plan leaves out
 * some expressions, and lets a query rename columns. So here the text decides. SQL gets at a column
 * only by its name, by a star, by a natural join, by a list of new names, or through the whole row,
 * and each is refused wherever it may be meant. guard.c follows views and functions. */
#include "reading/reading.h"

#define HINT_NAME_COLUMNS                                                                          \
  "Name the columns that list_tables does not mark as masked, each after its table's alias."
/* Those of the reserved words that may follow a table or a column. */
#define RESERVED                                                                                   \
  "and|asc|cross|desc|else|end|except|fetch|for|from|full|group|having|ilike|in|inner|intersect|"  \
  "is|join|left|like|limit|natural|not|offset|on|or|order|right|tablesample|then|union|using|"     \
  "when|where|window"
/* Their arguments can have a FROM that begins no list of tables. */
#define SPECIAL_FUNCTIONS "extract|overlay|substring|trim|xmlelement|xmlpi"

/* One masked table or view, as one statement uses it. */
typedef struct {
  const GArray *tokens;
  const char *table;
  const HwJson *masked;     /* the names of those columns */
  GHashTable *ranges;       /* all the names that its rows may go by */
  GHashTable *declarations; /* the tokens that give those aliases */
  GHashTable *levels;       /* the opener of each token that may be the table */
  HwJson *columns;          /* the statement's names that are its columns */
  HwJson *functions;        /* those that are not, but could be called on its row */
} Use;

static void
clear_use (Use *use)
{
  g_hash_table_unref (use->ranges);
  g_hash_table_unref (use->declarations);
  g_hash_table_unref (use->levels);
  hw_json_free (use->columns);
  hw_json_free (use->functions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Use, clear_use)

const char *
find_masked_table (const Names *names, const HwJson *masks)
{
  for (guint i = 0; i < hw_json_length (masks); i++) {
    const char *table = hw_json_get_string (hw_json_at (masks, i), "table_name");

    if (names_has (names, table))
      return table;
  }
  return NULL;
}

static gboolean
refuse_whole_rows (const Use *use, const char *way, GError **error)
{
  return hw_fail (error, HW_CODE_MASKED, HINT_NAME_COLUMNS,
                  "%s has masked columns, and the statement could reach them by %s", use->table,
                  way);
}

static gboolean
refuse_column (const Use *use, const char *column, GError **error)
{
  hw_fail (error, HW_CODE_MASKED,
           "Leave it out. If you mean another table's column, put that table's alias before it.",
           "column \"%s\" of %s is masked, and SQL cannot use it", column, use->table);
  hw_error_set_detail (error, "column", hw_json_new_string (column));
  return FALSE;
}

static gboolean
is_identifier (const Token *token)
{
  return token_is_name (token) && (token_is (token - 1, ".") || !token_is (token, RESERVED));
}

/* The last of @keywords before @token in the same brackets, or else their opener. */
static const Token *
find_before (const Use *use, const Token *token, const char *keywords)
{
  const Token *opener = &g_array_index (use->tokens, Token, token->opener), *before = token - 1;

  while (before > opener && (before->opener != token->opener || !token_is (before, keywords)))
    before--;
  return before;
}

/* There, a table's name is often the label of a column of the result. */
static gboolean
lies_among_keys (const Use *use, const Token *token)
{
  const Token *clause = find_before (use, token, "by|from|table");

  return token_is (clause, "by") && token_is (clause - 1, "group|order")
         && !token_is (clause - 2, ".");
}

static gboolean
may_be_table (const Use *use, const Token *token)
{
  if (!is_identifier (token) || strcmp (token->text, use->table) != 0)
    return FALSE;
  return !token_is (token - 1, "as") && !token_is (token + 1, ".") && !lies_among_keys (use, token);
}

static gboolean
is_range (const Use *use, const Token *token)
{
  return is_identifier (token) && g_hash_table_contains (use->ranges, token->text);
}

static gboolean
add_range (Use *use, const Token *table, GError **error)
{
  const Token *first = table, *alias = table + 1;

  while (token_is (first - 1, ".") && token_is_name (first - 2))
    first -= 2;
  first -= token_is (first - 1, "only");
  if (token_is (first - 1, "table"))
    return refuse_whole_rows (use, "TABLE", error);
  g_hash_table_add (use->levels, GUINT_TO_POINTER (table->opener));
  alias += token_is (alias, "*");
  alias += token_is (alias, "as");
  if (!is_identifier (alias) || token_is (alias + 1, "::")) {
    g_hash_table_add (use->ranges, table->text);
    return TRUE;
  }
  if (token_is (alias + 1, "("))
    return refuse_whole_rows (use, "giving its columns new names", error);
  g_hash_table_add (use->ranges, alias->text);
  g_hash_table_add (use->declarations, (gpointer) alias);
  return TRUE;
}

static gboolean
begins_tables (const Use *use, const Token *token)
{
  const Token *opener = &g_array_index (use->tokens, Token, token->opener);

  if (!token_is (token, "from") || token_is (token - 1, ".|as|distinct"))
    return FALSE;
  if (token_is (token - 1, "rows") && token_is (token + 1, "("))
    return FALSE;
  return token->opener == 0 || !token_is (opener - 1, SPECIAL_FUNCTIONS);
}

/* Whether the FROM list is certainly the clause that @token lies in, and in no deeper bracket. */
static gboolean
lies_among_tables (const Use *use, const Token *token)
{
  const Token *clause = token;

  do
    clause = find_before (use, clause, "select|values|by|returning|from");
  while (token_is (clause, "from") && !begins_tables (use, clause));
  return token_is (clause, "from");
}

/* Whether a range's name, with no dot beside it, may stand for its row. A column goes first. */
static gboolean
may_be_whole_row (const Use *use, const Token *token)
{
  if (g_hash_table_contains (use->declarations, token)
      || hw_json_contains (use->columns, token->text))
    return FALSE;
  if (token_is (token - 1, "join|only") || begins_tables (use, token - 1))
    return FALSE;
  return !token_is (token - 1, ",") || !lies_among_tables (use, token);
}

static gboolean
check_name (const Use *use, const Token *token, GError **error)
{
  gboolean is_field = token_is (token - 1, ".");
  gboolean is_of_another = is_field && token_is_name (token - 2) && !is_range (use, token - 2);

  if (token_is (token - 1, "as"))
    return TRUE;
  if (hw_json_contains (use->masked, token->text) && !is_of_another)
    return refuse_column (use, token->text, error);
  if (!is_range (use, token))
    return TRUE;
  if (!token_is (token + 1, ".")) {
    if (!is_field && may_be_whole_row (use, token))
      return refuse_whole_rows (use, "using a whole row as a value", error);
  } else if (!token_is_name (token + 2)) {
    return refuse_whole_rows (use, "*", error);
  } else if (hw_json_contains (use->functions, token[2].text)) {
    return hw_fail (error, HW_CODE_MASKED, "If you mean another table, give it another alias.",
                    "%s has masked columns and no column \"%s\", so that would be a function of "
                    "its whole row",
                    use->table, token[2].text);
  }
  return TRUE;
}

static gboolean
check_token (const Use *use, const Token *token, GError **error)
{
  gboolean is_beside = g_hash_table_contains (use->levels, GUINT_TO_POINTER (token->opener));

  if (is_beside && token_is (token, "*") && token_is (token + 1, ",|from|into")
      && !token_is (token - 1, "."))
    return refuse_whole_rows (use, "*", error);
  if (is_beside && token_is (token, "natural"))
    return refuse_whole_rows (use, "NATURAL JOIN", error);
  /* An alias after these brackets would go unnoticed. */
  if (token_is (token, "join") && !lies_among_tables (use, token))
    return refuse_whole_rows (use, "a join in brackets", error);
  if (token_is (token, "only") && token_is (token + 1, "("))
    return refuse_whole_rows (use, "ONLY with brackets", error);
  return !is_identifier (token) || check_name (use, token, error);
}

static gboolean
look_up_names (Use *use, HwPlugin *plugin, HwConnection *login, const char *schema, GError **error)
{
  g_autoptr (Names) names = names_new ();
  g_autofree char *list = NULL;
  g_autoptr (HwResult) found = NULL;

  for (const Token *token = FIRST_TOKEN (use->tokens); token->kind != HW_TOKEN_SPACE; token++)
    if (token_is_name (token))
      names_add (names, token->text, strlen (token->text));
  list = names_take_pending (names);
  found = hw_connection_query (login, hw_plugin_get_sql (plugin, "find-fields.sql"),
                               HW_PARAMETERS (schema, use->table, list), error);
  if (found == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (found); row++)
    hw_json_append_string (hw_result_get_boolean (found, row, "is_column") ? use->columns
                                                                           : use->functions,
                           hw_result_get_text (found, row, "name"));
  return TRUE;
}

static gboolean
check_table (HwPlugin *plugin, HwConnection *login, const HwJson *mask, const GArray *tokens,
             GError **error)
{
  g_auto (Use) use = {
    .tokens = tokens,
    .table = hw_json_get_string (mask, "table_name"),
    .masked = hw_json_get (mask, "columns"),
    .ranges = g_hash_table_new (g_str_hash, g_str_equal),
    .declarations = g_hash_table_new (NULL, NULL),
    .levels = g_hash_table_new (NULL, NULL),
    .columns = hw_json_new_array (),
    .functions = hw_json_new_array (),
  };
  const char *blocked = hw_json_get_string (mask, "blocked");

  for (const Token *token = FIRST_TOKEN (tokens); token->kind != HW_TOKEN_SPACE; token++)
    if (may_be_table (&use, token) && !add_range (&use, token, error))
      return FALSE;
  if (g_hash_table_size (use.levels) == 0)
    return TRUE;
  if (blocked != NULL)
    return hw_fail (error, HW_CODE_MASKED,
                    "Read other tables, or ask the operator to narrow the mask.",
                    "%s cannot be used: %s", use.table, blocked);
  if (!look_up_names (&use, plugin, login, hw_json_get_string (mask, "schema_name"), error))
    return FALSE;
  for (const Token *token = FIRST_TOKEN (tokens); token->kind != HW_TOKEN_SPACE; token++)
    if (!check_token (&use, token, error))
      return FALSE;
  return TRUE;
}

static gboolean
check_reading (HwPlugin *plugin, HwConnection *login, const HwJson *masks, const char *sql,
               gboolean escapes, GError **error)
{
  g_autoptr (GArray) tokens = tokens_read (sql, escapes);

  g_return_val_if_fail (tokens != NULL, FALSE);

  for (guint i = 0; i < hw_json_length (masks); i++)
    if (!check_table (plugin, login, hw_json_at (masks, i), tokens, error))
      return FALSE;
  return TRUE;
}

gboolean
check_masked_columns (HwPlugin *plugin, HwConnection *login, const HwJson *masks, const char *sql,
                      GError **error)
{
  if (!check_reading (plugin, login, masks, sql, FALSE, error))
    return FALSE;
  return !tokens_depend_on_escapes (sql) || check_reading (plugin, login, masks, sql, TRUE, error);
}
