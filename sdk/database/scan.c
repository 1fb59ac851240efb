/* Cuts SQL into tokens, as PostgreSQL's own scanner does. */
#include "internal.h"

#define OPERATOR_BYTES "+-*/<>=~!@#%^&|`?"
#define SPACE_BYTES " \t\n\r\f\v"

gboolean
hw_scan_is_name_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

const char *
hw_scan_comment (const char *text)
{
  guint depth = 0;

  if (strncmp (text, "--", 2) == 0)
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

const char *
hw_scan_quoted (const char *text, gboolean escapes, GString *content)
{
  char quote = *text++;

  for (; *text != '\0' && (*text != quote || text[1] == quote); text++) {
    if (*text == quote || (escapes && *text == '\\' && text[1] != '\0'))
      text++;
    if (content != NULL)
      g_string_append_c (content, *text);
  }
  return text + (*text != '\0');
}

char *
hw_scan_dup_name (const char *text, const char *end)
{
  GString *name;

  if (*text != '"')
    return g_ascii_strdown (text, end - text);
  name = g_string_new (NULL);
  hw_scan_quoted (text, FALSE, name);
  return g_string_free (name, FALSE);
}

static const char *
skip_dollar_quoted (const char *text)
{
  gsize length = 1;
  const char *closing;

  while (hw_scan_is_name_byte (text[length]))
    length++;
  if (text[length++] != '$' || g_ascii_isdigit (text[1]))
    return text;
  closing = memmem (text + length, strlen (text + length), text, length);
  return closing != NULL ? closing + length : text + strlen (text);
}

/* A string on a later line continues it, and has escapes too. */
static const char *
skip_escaped_string (const char *quote)
{
  for (;;) {
    const char *end = hw_scan_quoted (quote, TRUE, NULL);

    quote = end + strspn (end, SPACE_BYTES);
    while (strncmp (quote, "--", 2) == 0) {
      quote = hw_scan_comment (quote);
      quote += strspn (quote, SPACE_BYTES);
    }
    if (*quote != '\'')
      return end;
  }
}

static const char *
skip_number (const char *text)
{
  const char *end = text + strspn (text, G_CSET_DIGITS ".");

  if (g_ascii_tolower (*end) == 'e' && g_ascii_isdigit (end[1]))
    return end + 1 + strspn (end + 1, G_CSET_DIGITS);
  return end;
}

static const char *
skip_literal (const char *text, gboolean escapes)
{
  if (g_ascii_tolower (*text) == 'e' && text[1] == '\'')
    return skip_escaped_string (text + 1);
  if (*text == '\'')
    return hw_scan_quoted (text, escapes, NULL);
  if (*text == '$')
    return skip_dollar_quoted (text);
  return g_ascii_isdigit (*text) ? skip_number (text) : text;
}

const char *
hw_scan_word (const char *text)
{
  while (hw_scan_is_name_byte (*text) || *text == '$')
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

const char *
hw_script_scan (const char *text, gboolean escapes, HwTokenKind *kind)
{
  const char *end = text + strspn (text, SPACE_BYTES);

  *kind = HW_TOKEN_SPACE;
  if (end != text)
    return end;
  *kind = HW_TOKEN_COMMENT;
  end = hw_scan_comment (text);
  if (end != text)
    return end;
  *kind = HW_TOKEN_LITERAL;
  end = skip_literal (text, escapes);
  if (end != text)
    return end;
  *kind = HW_TOKEN_WORD;
  if (hw_scan_is_name_byte (*text))
    return hw_scan_word (text);
  *kind = HW_TOKEN_QUOTED_NAME;
  if (*text == '"')
    return hw_scan_quoted (text, FALSE, NULL);
  *kind = HW_TOKEN_POSITIONAL;
  if (*text == '$')
    return text + 1 + strspn (text + 1, G_CSET_DIGITS);
  *kind = HW_TOKEN_OPERATOR;
  end = skip_operator (text);
  if (end != text)
    return end;
  *kind = HW_TOKEN_MARK;
  return text + (strncmp (text, "::", 2) == 0 ? 2 : 1);
}
