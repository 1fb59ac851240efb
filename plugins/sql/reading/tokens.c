/* SQL as a list of tokens, with each name as PostgreSQL reads it. */
#include "reading/reading.h"

static const char *
skip_space (const char *text)
{
  while (*text != '\0') {
    HwTokenKind kind;
    const char *end = hw_script_scan (text, FALSE, &kind);

    if (kind != HW_TOKEN_SPACE && kind != HW_TOKEN_COMMENT)
      break;
    text = end;
  }
  return text;
}

static gboolean
decode_escapes (GString *name)
{
  for (gsize i = 0; i < name->len; i++) {
    const char *escape = name->str + i;
    gsize mark = escape[1] == '+' ? 2 : 1, n_digits = escape[1] == '+' ? 6 : 4;
    g_autofree char *digits = NULL;
    guint64 character;

    if (*escape != '\\')
      continue;
    if (escape[1] == '\\') {
      g_string_erase (name, (gssize) i, 1);
      continue;
    }
    digits = g_strndup (escape + mark, n_digits);
    if (strlen (digits) < n_digits
        || !g_ascii_string_to_unsigned (digits, 16, 1, G_MAXUINT32, &character, NULL)
        || !g_unichar_validate ((gunichar) character))
      return FALSE;
    g_string_erase (name, (gssize) i, (gssize) (mark + n_digits));
    g_string_insert_unichar (name, (gssize) i, (gunichar) character);
  }
  return TRUE;
}

/* Returns NULL for a name whose escapes cannot be read. */
static char *
dup_text (const char *start, const char *end, HwTokenKind kind, gboolean is_escaped)
{
  g_autoptr (GString) name = NULL;

  if (kind == HW_TOKEN_LITERAL)
    return g_strdup ("");
  if (kind != HW_TOKEN_QUOTED_NAME)
    return g_ascii_strdown (start, end - start);
  name = g_string_new_len (start + 1, MAX (end - start - 2, 0));
  g_string_replace (name, "\"\"", "\"", 0);
  if (is_escaped && g_ascii_strncasecmp (skip_space (end), "uescape", strlen ("uescape")) == 0)
    return NULL;
  if (is_escaped && !decode_escapes (name))
    return NULL;
  return g_string_free (g_steal_pointer (&name), FALSE);
}

/* Returns what follows the token, or NULL if it cannot be read. */
static const char *
read_token (const char *text, gboolean escapes, Token *token)
{
  gboolean is_escaped = g_ascii_strncasecmp (text, "u&\"", 3) == 0;
  const char *start = is_escaped ? text + 2 : text;
  const char *end = hw_script_scan (start, escapes, &token->kind);

  token->place = text;
  token->text = dup_text (start, end, token->kind, is_escaped);
  if (token->text == NULL)
    return NULL;
  if (token_is_name (token))
    names_clip (token->text);
  return end;
}

static void
clear_token (gpointer token)
{
  g_free (((Token *) token)->text);
}

static void
add_edge (GArray *tokens)
{
  for (guint i = 0; i < TOKENS_AT_EDGE; i++) {
    Token edge = { HW_TOKEN_SPACE, g_strdup (""), "", 0 };

    g_array_append_val (tokens, edge);
  }
}

GArray *
tokens_read (const char *sql, gboolean escapes)
{
  g_autoptr (GArray) tokens = g_array_new (FALSE, FALSE, sizeof (Token));
  guint opener = 0;

  g_array_set_clear_func (tokens, clear_token);
  add_edge (tokens);
  for (const char *text = skip_space (sql); *text != '\0'; text = skip_space (text)) {
    Token token;

    text = read_token (text, escapes, &token);
    if (text == NULL)
      return NULL;
    if (token_is (&token, ")|]"))
      opener = g_array_index (tokens, Token, opener).opener;
    token.opener = opener;
    if (token_is (&token, "(|["))
      opener = tokens->len;
    g_array_append_val (tokens, token);
  }
  add_edge (tokens);
  return g_steal_pointer (&tokens);
}

gboolean
tokens_depend_on_escapes (const char *sql)
{
  return strstr (sql, "\\'") != NULL;
}

gboolean
token_is_name (const Token *token)
{
  return token->kind == HW_TOKEN_WORD || token->kind == HW_TOKEN_QUOTED_NAME;
}

gboolean
token_is (const Token *token, const char *choices)
{
  return token->kind != HW_TOKEN_QUOTED_NAME
         && is_among (token->text, strlen (token->text), choices);
}
