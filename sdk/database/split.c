/* Finds the ends of statements. A wrong cut can only make PostgreSQL refuse a statement, since each
 * goes by the extended protocol, which takes one at a time. */
#include "internal.h"

typedef struct {
  guint parentheses;
  guint blocks; /* BEGIN ATOMIC, and each CASE inside it */
  gboolean after_begin;
} Nesting;

static gboolean
is_word_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* Returns @text itself if no comment begins there. */
static const char *
skip_comment (const char *text)
{
  guint depth = 0;

  if (g_str_has_prefix (text, "--"))
    return text + strcspn (text, "\r\n");
  do {
    if (text[0] == '/' && text[1] == '*')
      depth++, text += 2;
    else if (depth > 0 && text[0] == '*' && text[1] == '/')
      depth--, text += 2;
    else if (depth > 0)
      text++;
  } while (depth > 0 && *text != '\0');
  return text;
}

static const char *
skip_quoted (const char *text, gboolean escapes)
{
  char quote = *text++;

  for (; *text != '\0'; text++)
    if ((escapes && *text == '\\' && text[1] != '\0') || (*text == quote && text[1] == quote))
      text++;
    else if (*text == quote)
      return text + 1;
  return text;
}

static const char *
skip_dollars (const char *text)
{
  gsize length = 1;
  const char *closing;

  while (is_word_byte (text[length]) && !g_ascii_isdigit (text[1]))
    length++;
  if (text[length++] != '$')
    return text + 1;
  closing = memmem (text + length, strlen (text + length), text, length);
  return closing != NULL ? closing + length : text + strlen (text);
}

static const char *
skip_word (const char *text, Nesting *nesting)
{
  gsize length = 0;
  gboolean after_begin = nesting->after_begin;

  while (is_word_byte (text[length]) || text[length] == '$')
    length++;
#define IS(word) (length == strlen (word) && g_ascii_strncasecmp (text, word, length) == 0)
  nesting->after_begin = IS ("begin");
  if (after_begin ? IS ("atomic") : nesting->blocks > 0 && IS ("case"))
    nesting->blocks++;
  else if (nesting->blocks > 0 && IS ("end"))
    nesting->blocks--;
  return IS ("e") && text[1] == '\'' ? skip_quoted (text + 1, TRUE) : text + length;
#undef IS
}

static const char *
skip_token (const char *text, Nesting *nesting)
{
  if (is_word_byte (*text))
    return skip_word (text, nesting);
  nesting->after_begin = FALSE;
  if (*text == '\'' || *text == '"')
    return skip_quoted (text, FALSE);
  if (*text == '$')
    return skip_dollars (text);
  nesting->parentheses += *text == '(';
  nesting->parentheses -= *text == ')' && nesting->parentheses > 0;
  return text + 1;
}

HwJson *
hw_script_split (const char *script)
{
  HwJson *statements = hw_json_new_array ();
  const char *start = NULL;
  Nesting nesting = { 0 };

  for (const char *text = script, *after;; text = after) {
    if (*text == '\0' || (*text == ';' && nesting.parentheses == 0 && nesting.blocks == 0)) {
      g_autofree char *statement = start != NULL ? g_strndup (start, (gsize) (text - start)) : NULL;

      if (statement != NULL)
        hw_json_append_string (statements, statement);
      if (*text == '\0')
        return statements;
      start = NULL, nesting = (Nesting){ 0 }, after = text + 1;
    } else if ((after = g_ascii_isspace (*text) ? text + 1 : skip_comment (text)) == text) {
      start = start ?: text;
      after = skip_token (text, &nesting);
    }
  }
}
