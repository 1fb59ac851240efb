/* Splits SQL into words, to learn which names it mentions. It knows no grammar. */
#include "internal.h"

static void
add_token (GArray *words, const char *text, const char *end, HwTokenKind kind)
{
  HwWord word = { .kind = *text };

  if (kind == HW_TOKEN_WORD || kind == HW_TOKEN_QUOTED_NAME)
    word = (HwWord){ HW_WORD_NAME, *text == '"', hw_scan_dup_name (text, end) };
  else if (kind == HW_TOKEN_LITERAL || kind == HW_TOKEN_POSITIONAL)
    word.kind = HW_WORD_LITERAL;
  g_array_append_val (words, word);
  while (kind == HW_TOKEN_OPERATOR && ++text < end) {
    word.kind = *text;
    g_array_append_val (words, word);
  }
}

HwWord *
hw_words_split (const char *sql)
{
  GArray *words = g_array_new (TRUE, TRUE, sizeof (HwWord));

  g_array_set_size (words, 1);
  while (*sql != '\0') {
    HwTokenKind kind;
    const char *end = hw_script_scan (sql, FALSE, &kind);

    if (kind != HW_TOKEN_SPACE && kind != HW_TOKEN_COMMENT)
      add_token (words, sql, end, kind);
    sql = end;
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
