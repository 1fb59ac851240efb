/* The names that SQL really uses. Unlike names.c, this reads the text as PostgreSQL's scanner does,
 * so that a word in a string or a comment is no reason to refuse a query. */
#include "reading/reading.h"

typedef struct {
  Mentions *mentions;
  const Patterns *patterns;
  GString *code;
  gboolean always_escapes; /* as with standard_conforming_strings off */
  gboolean escapes;        /* in the next string, which may also continue the last */
  gboolean after_dot;
} Scanner;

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

static gboolean
is_letter (char byte)
{
  return g_ascii_isalpha (byte) || byte == '_' || (guchar) byte >= 0x80;
}

static gboolean
is_comment (const char *text)
{
  return g_str_has_prefix (text, "--") || g_str_has_prefix (text, "/*");
}

static const char *
skip_space (const char *text)
{
  while (g_ascii_isspace (*text) || *text == '\v' || is_comment (text))
    text = is_comment (text) ? hw_script_skip_literal (text, FALSE) : text + 1;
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

static const char *
read_quoted_name (const char *quote, GString *name)
{
  const char *end = hw_script_skip_literal (quote, FALSE);

  g_string_append_len (name, quote + 1, MAX (end - quote - 2, 0));
  g_string_replace (name, "\"\"", "\"", 0);
  return end;
}

/* Returns what follows the name, or NULL if it cannot be read. */
static const char *
read_name (const char *text, GString *name)
{
  if (*text == '"')
    return read_quoted_name (text, name);
  if (g_ascii_strncasecmp (text, "u&\"", 3) == 0) {
    text = read_quoted_name (text + 2, name);
    if (g_ascii_strncasecmp (skip_space (text), "uescape", strlen ("uescape")) == 0)
      return NULL;
    return decode_escapes (name) ? text : NULL;
  }
  for (; is_letter (*text) || g_ascii_isdigit (*text) || *text == '$'; text++)
    g_string_append_c (name, g_ascii_tolower (*text));
  return text;
}

static const char *
scan_name (Scanner *scanner, const char *text)
{
  g_autoptr (GString) name = g_string_new (NULL);
  const char *end = read_name (text, name);
  Mentions *mentions = scanner->mentions;

  if (end == NULL)
    return NULL;
  g_string_append (scanner->code, name->str);
  names_add (mentions->words, name->str, name->len);
  if (strcmp (name->str, "set_config") == 0
      && patterns_match (scanner->patterns, PATTERN_HARMLESS_SETTING, text))
    return end;
  if (*skip_space (end) == '(')
    names_add (mentions->calls, name->str, name->len);
  else if (scanner->after_dot)
    names_add (mentions->fields, name->str, name->len);
  return end;
}

static const char *
scan_operator (Scanner *scanner, const char *text)
{
  gsize length = 1;
  g_autofree char *signs = NULL;

  while (text[length] != '\0' && strchr (OPERATOR_BYTES, text[length]) != NULL
         && !is_comment (text + length))
    length++;
  signs = g_strndup (text, length);
  names_add_from (scanner->mentions->calls, signs);
  g_string_append (scanner->code, signs);
  return text + length;
}

static const char *
scan_token (Scanner *scanner, const char *text)
{
  const char *end;

  if (g_ascii_tolower (*text) == 'e' && text[1] == '\'') {
    scanner->escapes = TRUE;
    return text + 1;
  }
  if (*text == '\'')
    return hw_script_skip_literal (text, scanner->escapes || scanner->always_escapes);
  scanner->escapes = FALSE;
  if (is_letter (*text) || *text == '"')
    return scan_name (scanner, text);
  if (strchr (OPERATOR_BYTES, *text) != NULL)
    return scan_operator (scanner, text);
  end = hw_script_skip_literal (text, FALSE);
  if (end != text)
    return end;
  g_string_append_c (scanner->code, *text);
  return text + 1;
}

static gboolean
scan (Scanner *scanner, const char *sql)
{
  for (const char *text = skip_space (sql); *text != '\0';) {
    const char *end = scan_token (scanner, text);

    if (end == NULL)
      return FALSE;
    g_string_append_c (scanner->code, ' ');
    scanner->after_dot = *text == '.';
    text = skip_space (end);
  }
  g_string_append_c (scanner->code, ';');
  return TRUE;
}

char *
mentions_add_from (Mentions *mentions, const Patterns *patterns, const char *sql)
{
  g_autoptr (GString) code = g_string_new (NULL);

  if (!scan (&(Scanner){ mentions, patterns, code, .always_escapes = FALSE }, sql))
    return NULL;
  /* Where such a string ends depends on a setting, so both readings count. */
  if (strstr (sql, "\\'") != NULL
      && !scan (&(Scanner){ mentions, patterns, code, .always_escapes = TRUE }, sql))
    return NULL;
  return g_string_free (g_steal_pointer (&code), FALSE);
}
