/* Makes a tool's tokens into statements with numbered parameters. */
#include "internal.h"

typedef struct {
  const HwSqlToken *first, *end;
} Span;

void
hw_sql_statement_free (HwSqlStatement *statement)
{
  g_array_unref (statement->integer_casts);
  g_array_unref (statement->slots);
  g_string_free (statement->wording, TRUE);
  g_string_free (statement->sql, TRUE);
  g_free (statement);
}

/* A colon also parts the bounds of a slice, and a key from its value in JSON_OBJECT. */
static gboolean
is_separator (const HwSqlToken *token, gboolean is_declared)
{
  const HwSqlToken *before = token - 1, *opener = token->opener;

  if (before->kind == HW_SQL_LITERAL)
    return TRUE;
  if (opener == NULL || opener->kind != '[' || hw_sql_token_is (opener - 1, "array"))
    return FALSE;
  if (before->kind == HW_SQL_WORD)
    return !is_declared || before->text + before->length == token->text;
  if (before == opener)
    return !is_declared;
  return before->kind != HW_SQL_OPERATOR;
}

/* Goes back over the rows before this one. */
static gboolean
opens_row_of_values (const HwSqlToken *opener)
{
  while (opener[-1].kind == ',' && opener[-2].kind == ')') {
    const HwSqlToken *last = opener - 3;

    opener = last->kind == '(' ? last : last->opener;
  }
  return hw_sql_token_is (opener - 1, "values");
}

/* Where a string is compared or stored whole, it is left to take the column's type as a literal
 * would. As text it would not suit an enum, and would mind the case of a citext. */
static gboolean
can_be_inferred (const HwSqlParameter *parameter, const HwSqlToken *token)
{
  const HwSqlToken *before = token - 1, *after = token + 1;

  if (strcmp (parameter->type->cast, "text") != 0)
    return FALSE;
  if (after->kind == HW_SQL_OPERATOR || after->kind == '[' || hw_sql_token_is (after, "collate"))
    return FALSE;
  if (hw_sql_token_is (before, "= <> !="))
    return TRUE;
  if (!hw_sql_token_is (before, "( ,") || !hw_sql_token_is (after, ") ,") || token->opener == NULL)
    return FALSE;
  if (parameter->is_array && hw_sql_token_is (token->opener - 1, "any all"))
    return TRUE;
  return hw_sql_token_is (token->opener - 1, "in") || opens_row_of_values (token->opener);
}

/* The uses that have a cast share a number, so that GROUP BY can tell that two are the same. */
static guint
ensure_slot (HwSqlStatement *statement, HwSqlSlot slot)
{
  for (guint i = 0; !slot.is_inferred && i < statement->slots->len; i++) {
    const HwSqlSlot *known = &g_array_index (statement->slots, HwSqlSlot, i);

    if (known->parameter == slot.parameter && !known->is_inferred)
      return i + 1;
  }
  g_array_append_val (statement->slots, slot);
  return statement->slots->len;
}

static gboolean
append_token (const HwSqlTool *tool, HwSqlStatement *statement, const HwSqlToken *token,
              GError **error)
{
  HwSqlParameter *parameter =
      hw_sql_tool_find_parameter (tool, token->text + 1, (gsize) token->length - 1);
  HwSqlSlot slot = { parameter, FALSE };
  HwSqlCast cast;

  if (token->kind != HW_SQL_PARAMETER || is_separator (token, parameter != NULL)) {
    g_string_append_len (statement->sql, token->text, token->length);
    return TRUE;
  }
  if (parameter == NULL)
    return hw_sql_token_refuse (
        tool, token, _ ("is not declared"),
        _ ("Add `-- @param NAME TYPE` at the top of the file, or mend the name."), error);
  parameter->is_used = TRUE;
  slot.is_inferred = can_be_inferred (parameter, token);
  cast.slot = ensure_slot (statement, slot) - 1;
  g_string_append_printf (statement->sql, "($%u", cast.slot + 1);
  if (!slot.is_inferred)
    g_string_append_printf (statement->sql, "::%s", parameter->type->cast);
  cast.offset = statement->sql->len - 1;
  if (parameter->type->form == HW_FORM_INTEGER)
    g_array_append_val (statement->integer_casts, cast);
  g_string_append (statement->sql, parameter->is_array && !slot.is_inferred ? "[])" : ")");
  return TRUE;
}

/* A LIMIT in brackets that end the statement may be the whole query's own. */
static gboolean
has_limit (Span span)
{
  const HwSqlToken *last = span.end - 1;

  while (last->kind == ')' && last > span.first)
    last--;
  for (const HwSqlToken *token = span.first; token < span.end; token++)
    for (const HwSqlToken *level = last; hw_sql_token_is (token, "limit fetch") && level != NULL;
         level = level->opener)
      if (token->opener == level->opener)
        return TRUE;
  return FALSE;
}

static gboolean
read_statement (HwSqlTool *tool, Span span, GError **error)
{
  HwSqlStatement *statement = g_new (HwSqlStatement, 1);

  *statement = (HwSqlStatement){
    .line = hw_sql_find_line (tool->source.text, span.first->text),
    .sql = g_string_new (NULL),
    .wording = g_string_new (NULL),
    .slots = g_array_new (FALSE, FALSE, sizeof (HwSqlSlot)),
    .integer_casts = g_array_new (FALSE, FALSE, sizeof (HwSqlCast)),
    .makes_table = hw_sql_token_is (span.first, "create"),
  };
  g_ptr_array_add (tool->statements, statement);
  if (!hw_sql_check_beginning (tool, span.first, error))
    return FALSE;
  if (!tool->writes && tool->statements->len > 1)
    return hw_sql_token_refuse (tool, span.first,
                                _ ("begins a second statement, and a reading tool has one"),
                                _ ("Join them with WITH, or give each a file of its own."), error);
  for (const HwSqlToken *token = span.first; token < span.end; token++) {
    const char *gap = token > span.first ? token[-1].text + token[-1].length : token->text;

    g_string_append_len (statement->sql, gap, token->text - gap);
    g_string_append_printf (statement->wording, "%s%.*s", gap < token->text ? " " : "",
                            token->length, token->text);
    if (!hw_sql_examine_token (tool, statement, token, error))
      return FALSE;
    if (!append_token (tool, statement, token, error))
      return FALSE;
  }
  statement->own_length = statement->sql->len;
  /* Not around a subquery, through which no masked column may pass. */
  if (!tool->writes && hw_sql_token_is (span.first, HW_SQL_QUERIES) && !has_limit (span))
    g_string_append_printf (statement->sql, " LIMIT %d", HW_SQL_MAX_ROWS + 1);
  return TRUE;
}

gboolean
hw_sql_statements_read (HwSqlTool *tool, const HwSqlTokens *tokens, GError **error)
{
  for (Span span = { HW_SQL_FIRST_TOKEN (tokens), NULL }; span.first->kind != HW_SQL_END;
       span.first = span.end + (span.end->kind == ';')) {
    span.end = span.first;
    while (span.end->kind != HW_SQL_END && span.end->kind != ';')
      span.end++;
    if (span.end > span.first && !read_statement (tool, span, error))
      return FALSE;
  }
  if (tool->statements->len == 0)
    return hw_sql_source_fail (&tool->source, tool->source.text, error,
                               _ ("Write it below the comments."), _ ("the tool has no statement"));
  for (guint i = 0; i < tool->parameters->len; i++) {
    const HwSqlParameter *parameter = tool->parameters->pdata[i];

    if (!parameter->is_used)
      return hw_sql_source_fail (&tool->source, parameter->place, error,
                                 _ ("Write it with its colon and without quotes, or remove it."),
                                 _ ("the parameter :%s is never used"), parameter->name);
  }
  return TRUE;
}
