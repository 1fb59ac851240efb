/* Splits SQL into words, to learn which names it mentions. It knows no grammar. */
#include "internal.h"

static const char *
read_word (const char *text, HwWord *word)
{
  g_autoptr (GString) content = g_string_new (NULL);
  gboolean escapes = g_ascii_tolower (*text) == 'e' && text[1] == '\'';
  const char *end = *text == '$' ? hw_scan_dollar_quoted (text) : text;

  *word = (HwWord){ .kind = HW_WORD_LITERAL };
  if (end != text)
    return end;
  if (*text == '\'' || escapes)
    return hw_scan_quoted (text + escapes, escapes, NULL);
  if (g_ascii_isdigit (*text))
    return text + strspn (text, "0123456789.");
  if (*text != '"' && !hw_scan_is_name_byte (*text)) {
    word->kind = *text;
    return text + (g_str_has_prefix (text, "::") ? 2 : 1);
  }

  word->kind = HW_WORD_NAME;
  word->quoted = *text == '"';
  if (word->quoted)
    end = hw_scan_quoted (text, FALSE, content);
  for (; !word->quoted && (hw_scan_is_name_byte (*end) || *end == '$'); end++)
    g_string_append_c (content, g_ascii_tolower (*end));
  word->name = g_string_free (g_steal_pointer (&content), FALSE);
  return end;
}

HwWord *
hw_words_split (const char *sql)
{
  GArray *words = g_array_new (TRUE, TRUE, sizeof (HwWord));

  g_array_set_size (words, 1);
  while (*sql != '\0')
    if (g_ascii_isspace (*sql)) {
      sql++;
    } else if (g_str_has_prefix (sql, "--") || g_str_has_prefix (sql, "/*")) {
      sql = hw_scan_comment (sql);
    } else {
      HwWord word;

      sql = read_word (sql, &word);
      g_array_append_val (words, word);
    }
  return (HwWord *) g_array_free (words, FALSE) + 1;
}

void
hw_words_free (HwWord *words)
{
  for (HwWord *word = words; word->kind != HW_WORD_END; word++)
    g_free (word->name);
  g_free (words - 1);
}

gboolean
hw_word_is (const HwWord *word, const char *keyword)
{
  return !word->quoted && g_strcmp0 (word->name, keyword) == 0;
}

const char *
hw_word_get_qualifier (const HwWord *word)
{
  return word[-1].kind == '.' ? word[-2].name : NULL;
}

gboolean
hw_words_contain (const HwWord *words, const char *keyword)
{
  while (words->kind != HW_WORD_END && !hw_word_is (words, keyword))
    words++;
  return words->kind != HW_WORD_END;
}
