/* Passes over SQL's comments and quoted texts, as PostgreSQL's own scanner does. */
#include "internal.h"

gboolean
hw_scan_is_name_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

const char *
hw_scan_comment (const char *text)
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

const char *
hw_scan_dollar_quoted (const char *text)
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

const char *
hw_script_skip_literal (const char *text, gboolean escapes)
{
  if (*text == '\'' || *text == '"')
    return hw_scan_quoted (text, escapes && *text == '\'', NULL);
  return *text == '$' ? hw_scan_dollar_quoted (text) : hw_scan_comment (text);
}
