/* Splits a tool's file into tokens that keep their places. It knows no grammar. */
#include "internal.h"

#define OPERATOR_BYTES "+-*/<>=~!@#%^&|`?"

static const char *
skip_name (const char *text, gboolean with_dollars)
{
  while (hw_scan_is_name_byte (*text) || (with_dollars && *text == '$'))
    text++;
  return text;
}

static const char *
skip_operator (const char *text)
{
  while (*text != '\0' && strchr (OPERATOR_BYTES, *text) != NULL && hw_scan_comment (text) == text)
    text++;
  return text;
}

/* Returns what follows the token at @text. */
static const char *
read_token (const char *text, char *kind)
{
  gboolean escapes = g_ascii_tolower (*text) == 'e' && text[1] == '\'';
  const char *end = hw_scan_comment (text);

  *kind = HW_SQL_COMMENT;
  if (end != text)
    return end;
  if (*text == '$') {
    end = hw_scan_dollar_quoted (text);
    *kind = end != text ? HW_SQL_LITERAL : HW_SQL_POSITIONAL;
    return end != text ? end : skip_name (text + 1, FALSE);
  }
  if (*text == '\'' || *text == '"' || escapes) {
    *kind = *text == '"' ? HW_SQL_QUOTED_NAME : HW_SQL_LITERAL;
    return hw_scan_quoted (text + escapes, escapes, NULL);
  }
  if (hw_scan_is_name_byte (*text)) {
    *kind = g_ascii_isdigit (*text) ? HW_SQL_LITERAL : HW_SQL_WORD;
    return skip_name (text, TRUE);
  }
  if (*text == ':' && hw_scan_is_name_byte (text[1]) && !g_ascii_isdigit (text[1])) {
    *kind = HW_SQL_PARAMETER;
    return skip_name (text + 1, FALSE);
  }
  *kind = HW_SQL_OPERATOR;
  if (strchr ("()[],.;", *text) != NULL)
    *kind = *text;
  if (g_str_has_prefix (text, "::"))
    return text + 2;
  return MAX (skip_operator (text), text + 1);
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

    if (g_ascii_isspace (*text)) {
      text++;
      continue;
    }
    text = read_token (text, &token.kind);
    token.length = (int) (text - token.text);
    /* Nothing else takes in the last line's end. */
    if (*text == '\0')
      return hw_sql_source_fail (source, token.text, error, _ ("Close it."),
                                 _ ("a quote or a comment begins here and never ends"));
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
  GString *name;

  if (token->kind == HW_SQL_WORD)
    return g_ascii_strdown (token->text, token->length);
  if (token->kind != HW_SQL_QUOTED_NAME)
    return NULL;
  name = g_string_new (NULL);
  hw_scan_quoted (token->text, FALSE, name);
  return g_string_free (name, FALSE);
}
