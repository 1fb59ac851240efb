/* Finds the ends of statements. A wrong cut can only make PostgreSQL refuse a statement, since each
 * goes by the extended protocol, which takes one at a time. */
#include "internal.h"

typedef struct {
  guint parentheses;
  guint blocks; /* BEGIN ATOMIC, and each CASE inside it */
  gboolean after_begin;
} Nesting;

static gboolean
is_word (const char *text, const char *end, const char *word)
{
  return (gsize) (end - text) == strlen (word)
         && g_ascii_strncasecmp (text, word, strlen (word)) == 0;
}

static void
note_token (Nesting *nesting, const char *text, const char *end)
{
  if (nesting->after_begin ? is_word (text, end, "atomic")
                           : nesting->blocks > 0 && is_word (text, end, "case"))
    nesting->blocks++;
  else if (nesting->blocks > 0 && is_word (text, end, "end"))
    nesting->blocks--;
  nesting->after_begin = is_word (text, end, "begin");
  nesting->parentheses += *text == '(';
  nesting->parentheses -= *text == ')' && nesting->parentheses > 0;
}

HwJson *
hw_script_split (const char *script)
{
  HwJson *statements = hw_json_new_array ();
  const char *start = NULL;
  Nesting nesting = { 0 };
  HwTokenKind kind;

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
    after = hw_script_scan (text, FALSE, &kind);
    if (kind != HW_TOKEN_SPACE && kind != HW_TOKEN_COMMENT) {
      start = start ?: text;
      note_token (&nesting, text, after);
    }
  }
}
