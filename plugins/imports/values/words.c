#include "words.h"

#include <string.h>

static const char *const trues[] = { "true",       "wahr", "vrai", "verdadero",
                                     "verdadeiro", "vero", "waar", NULL };
static const char *const falses[] = { "false", "falsch", "faux", "falso", "onwaar", NULL };
static const char *const yeses[] = { "t",   "1",  "y",  "yes", "on", "ja",
                                     "oui", "si", "sí", "sim", NULL };
static const char *const noes[] = { "f", "0", "n", "no", "off", "nein", "non", "nee", "não", NULL };
static const char *const gaps[] = { "-",       "?",         "n/a",       "na",
                                    "#n/a",    "none",      "null",      "unknown",
                                    "(n/a)",   "(none)",    "(null)",    "(blank)",
                                    "(empty)", "(missing)", "(unknown)", NULL };

gboolean
words_contain (const char *const *words, const char *text)
{
  for (; *words != NULL; words++)
    if ((**words | 0x20) == (*text | 0x20) && g_ascii_strcasecmp (*words, text) == 0)
      return TRUE;
  return FALSE;
}

Boolean
words_parse_boolean (const char *text)
{
  return words_contain (trues, text)    ? BOOLEAN_TRUE
         : words_contain (falses, text) ? BOOLEAN_FALSE
                                        : BOOLEAN_NONE;
}

Boolean
words_parse_lenient_boolean (const char *text)
{
  if (words_contain (yeses, text))
    return BOOLEAN_TRUE;
  if (words_contain (noes, text))
    return BOOLEAN_FALSE;
  return words_parse_boolean (text);
}

gboolean
words_is_missing (const char *text)
{
  return words_contain (gaps, text);
}

gboolean
words_is_null (const char *text)
{
  return (*text == '\\' && strcmp (text, "\\N") == 0)
         || ((*text | 0x20) == 'n' && g_ascii_strcasecmp (text, "null") == 0);
}
