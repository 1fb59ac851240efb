/* Finds the ends of statements. A wrong cut can only make PostgreSQL refuse a statement, since each
 * goes by the extended protocol, which takes one at a time. */
#include "internal.h"

typedef struct {
  guint parentheses;
  guint blocks; /* BEGIN ATOMIC, and each CASE inside it */
  gboolean after_begin;
} Nesting;

static const char *
skip_word (const char *text, Nesting *nesting)
{
  gsize length = 0;
  gboolean after_begin = nesting->after_begin;

  while (hw_scan_is_name_byte (text[length]) || text[length] == '$')
    length++;
#define IS(word) (length == strlen (word) && g_ascii_strncasecmp (text, word, length) == 0)
  nesting->after_begin = IS ("begin");
  if (after_begin ? IS ("atomic") : nesting->blocks > 0 && IS ("case"))
    nesting->blocks++;
  else if (nesting->blocks > 0 && IS ("end"))
    nesting->blocks--;
  return IS ("e") && text[1] == '\'' ? hw_scan_quoted (text + 1, TRUE, NULL) : text + length;
#undef IS
}

static const char *
skip_token (const char *text, Nesting *nesting)
{
  if (hw_scan_is_name_byte (*text))
    return skip_word (text, nesting);
  nesting->after_begin = FALSE;
  if (*text == '\'' || *text == '"')
    return hw_scan_quoted (text, FALSE, NULL);
  if (*text == '$') {
    const char *end = hw_scan_dollar_quoted (text);

    return end != text ? end : text + 1;
  }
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
      start = NULL;
      nesting = (Nesting){ 0 };
      after = text + 1;
      continue;
    }
    after = g_ascii_isspace (*text) ? text + 1 : hw_scan_comment (text);
    if (after == text) {
      start = start ?: text;
      after = skip_token (text, &nesting);
    }
  }
}
