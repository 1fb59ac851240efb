/* Splits a tool's file into tokens that keep their places. It knows no grammar. */
#include "internal.h"

#define NO_BREAK_SPACE "\xC2\xA0"

/* Returns what follows the token at @text. */
static const char *
read_token (const char *text, char *kind)
{
  static const char kinds[] = {
    [HW_TOKEN_SPACE] = HW_SQL_SPACE,       [HW_TOKEN_COMMENT] = HW_SQL_COMMENT,
    [HW_TOKEN_WORD] = HW_SQL_WORD,         [HW_TOKEN_QUOTED_NAME] = HW_SQL_QUOTED_NAME,
    [HW_TOKEN_LITERAL] = HW_SQL_LITERAL,   [HW_TOKEN_POSITIONAL] = HW_SQL_POSITIONAL,
    [HW_TOKEN_OPERATOR] = HW_SQL_OPERATOR, [HW_TOKEN_MARK] = HW_SQL_OPERATOR,
  };
  HwTokenKind scanned;
  const char *end = hw_script_scan (text, FALSE, &scanned);

  *kind = kinds[scanned];
  if (strchr ("()[],.;", *text) != NULL)
    *kind = *text;
  if (*text == ':' && hw_scan_is_name_byte (text[1]) && !g_ascii_isdigit (text[1])) {
    *kind = HW_SQL_PARAMETER;
    while (hw_scan_is_name_byte (*end))
      end++;
  }
  return end;
}

static gboolean
match_brackets (HwSqlTokens *tokens, const HwSqlSource *source, GError **error)
{
  const char *hint = _ ("Give each bracket its partner.");
  const HwSqlToken *opener = NULL;

  for (HwSqlToken *token = HW_SQL_FIRST_TOKEN (tokens); token->kind != HW_SQL_END; token++) {
    if (token->kind == ')' || token->kind == ']') {
      if (opener == NULL)
        return hw_sql_source_fail (source, token->text, error, hint, _ ("this %c closes nothing"),
                                   token->kind);
      opener = opener->opener;
    }
    token->opener = opener;
    if (token->kind == '(' || token->kind == '[')
      opener = token;
  }
  if (opener != NULL)
    return hw_sql_source_fail (source, opener->text, error, hint, _ ("this %c is never closed"),
                               opener->kind);
  return TRUE;
}

gboolean
hw_sql_tokens_read (HwSqlTokens *tokens, const HwSqlSource *source, GError **error)
{
  const HwSqlToken edge = { .kind = ';', .text = source->text };

  tokens->code = g_array_new (TRUE, TRUE, sizeof (HwSqlToken));
  tokens->comments = g_array_new (TRUE, TRUE, sizeof (HwSqlToken));
  /* So that any token's neighbours can be looked at. */
  g_array_append_val (tokens->code, edge);
  g_array_append_val (tokens->code, edge);
  for (const char *text = source->text; *text != '\0';) {
    HwSqlToken token = { .text = text };

    text = read_token (text, &token.kind);
    if (token.kind == HW_SQL_SPACE)
      continue;
    token.length = (int) (text - token.text);
    /* Nothing else takes in the last line's end. */
    if (*text == '\0')
      return hw_sql_source_fail (source, token.text, error, _ ("Close it."),
                                 _ ("a quote or a comment begins here and never ends"));
    /* Text that is pasted from a page has them, and PostgreSQL takes them for letters. */
    if (token.kind == HW_SQL_WORD
        && g_strstr_len (token.text, token.length, NO_BREAK_SPACE) != NULL)
      return hw_sql_source_fail (source, token.text, error, _ ("Type plain spaces instead."),
                                 _ ("this line has a no-break space"));
    if (token.kind != HW_SQL_COMMENT)
      g_array_append_val (tokens->code, token);
    else if (*token.text == '-')
      g_array_append_val (tokens->comments, token);
  }
  return match_brackets (tokens, source, error);
}

void
hw_sql_tokens_clear (HwSqlTokens *tokens)
{
  g_clear_pointer (&tokens->code, g_array_unref);
  g_clear_pointer (&tokens->comments, g_array_unref);
}

gboolean
hw_sql_token_is (const HwSqlToken *token, const char *choices)
{
  while (*choices != '\0') {
    gsize length = strcspn (choices, " ");

    if (length == (gsize) token->length && g_ascii_strncasecmp (choices, token->text, length) == 0)
      return TRUE;
    choices += length + (choices[length] == ' ');
  }
  return FALSE;
}

char *
hw_sql_token_dup_name (const HwSqlToken *token)
{
  if (token->kind != HW_SQL_WORD && token->kind != HW_SQL_QUOTED_NAME)
    return NULL;
  return hw_scan_dup_name (token->text, token->text + token->length);
}
