/* Splits SQL into words, to learn which names it mentions. It knows no grammar. */
#include "mask-internal.h"

static gboolean
is_name_byte (char byte)
{
  return g_ascii_isalnum (byte) || byte == '_' || (guchar) byte >= 0x80;
}

static const char *
skip_comment (const char *text)
{
  guint depth = 0;

  if (*text == '-')
    return text + strcspn (text, "\r\n");
  do {
    gboolean opens = g_str_has_prefix (text, "/*"), closes = g_str_has_prefix (text, "*/");

    depth = depth + opens - closes;
    text += opens || closes ? 2 : 1;
  } while (depth > 0 && *text != '\0');
  return text;
}

/* Returns what follows the closing quote. */
static const char *
read_quoted (const char *text, gboolean escapes, GString *content)
{
  char quote = *text++;

  for (; *text != '\0' && (*text != quote || text[1] == quote); text++) {
    if (*text == quote || (escapes && *text == '\\' && text[1] != '\0'))
      text++;
    g_string_append_c (content, *text);
  }
  return text + (*text != '\0');
}

/* Returns @text itself if its dollar sign opens no string. */
static const char *
skip_dollar_quoted (const char *text)
{
  const char *end = text + 1;
  g_autofree char *tag = NULL;

  while (is_name_byte (*end))
    end++;
  if (*end != '$' || g_ascii_isdigit (text[1]))
    return text;
  tag = g_strndup (text, (gsize) (end + 1 - text));
  end = strstr (end + 1, tag);
  return end != NULL ? end + strlen (tag) : text + strlen (text);
}

static const char *
read_word (const char *text, HwWord *word)
{
  g_autoptr (GString) content = g_string_new (NULL);
  gboolean escapes = g_ascii_tolower (*text) == 'e' && text[1] == '\'';
  const char *end = *text == '$' ? skip_dollar_quoted (text) : text;

  *word = (HwWord){ .kind = HW_WORD_LITERAL };
  if (end != text)
    return end;
  if (*text == '\'' || escapes)
    return read_quoted (text + escapes, escapes, content);
  if (g_ascii_isdigit (*text))
    return text + strspn (text, "0123456789.");
  if (*text != '"' && !is_name_byte (*text)) {
    word->kind = *text;
    return text + (g_str_has_prefix (text, "::") ? 2 : 1);
  }

  word->kind = HW_WORD_NAME;
  word->quoted = *text == '"';
  if (word->quoted)
    end = read_quoted (text, FALSE, content);
  for (; !word->quoted && (is_name_byte (*end) || *end == '$'); end++)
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
      sql = skip_comment (sql);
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
