/* The names that SQL really uses. Unlike names.c, this reads the text as PostgreSQL's scanner does,
 * so that a word in a string or a comment is no reason to refuse a query. */
#include "reading/reading.h"

Mentions
mentions_new (void)
{
  return (Mentions){ names_new (), names_new (), names_new () };
}

void
mentions_clear (Mentions *mentions)
{
  names_free (mentions->words);
  names_free (mentions->calls);
  names_free (mentions->fields);
}

static void
add_name (Mentions *mentions, const Patterns *patterns, const Token *token)
{
  gsize length = strlen (token->text);

  names_add (mentions->words, token->text, length);
  if (token_is (token, "set_config")
      && patterns_match (patterns, PATTERN_HARMLESS_SETTING, token->place))
    return;
  if (token_is (token + 1, "("))
    names_add (mentions->calls, token->text, length);
  else if (token_is (token - 1, "."))
    names_add (mentions->fields, token->text, length);
}

static gboolean
add_reading (Mentions *mentions, const Patterns *patterns, const char *sql, gboolean escapes,
             GString *code)
{
  g_autoptr (GArray) tokens = tokens_read (sql, escapes);

  if (tokens == NULL)
    return FALSE;
  for (const Token *token = FIRST_TOKEN (tokens); token->kind != HW_TOKEN_SPACE; token++) {
    if (token_is_name (token))
      add_name (mentions, patterns, token);
    if (token->kind == HW_TOKEN_OPERATOR)
      names_add_from (mentions->calls, token->text);
    g_string_append_c (g_string_append (code, token->text), ' ');
  }
  g_string_append_c (code, ';');
  return TRUE;
}

char *
mentions_add_from (Mentions *mentions, const Patterns *patterns, const char *sql)
{
  g_autoptr (GString) code = g_string_new (NULL);

  if (!add_reading (mentions, patterns, sql, FALSE, code))
    return NULL;
  if (tokens_depend_on_escapes (sql) && !add_reading (mentions, patterns, sql, TRUE, code))
    return NULL;
  return g_string_free (g_steal_pointer (&code), FALSE);
}
