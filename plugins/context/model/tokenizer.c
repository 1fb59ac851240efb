#include "tokenizer.h"

#define CONTINUATION "##"
#define MAX_WORD_CHARACTERS 100
#define ESTIMATED_TOKEN_BYTES 5

/* A word as it is looked up, and for each of its bytes where that came from in the text. */
typedef struct {
  const Tokenizer *tokenizer;
  GArray *tokens;
  GString *word;
  GArray *starts;
  guint32 end;
} Splitter;

static gboolean
find (const Tokenizer *tokenizer, const char *piece, guint32 *id)
{
  gpointer value;
  gboolean found = g_hash_table_lookup_extended (tokenizer->vocabulary, piece, NULL, &value);

  *id = found ? GPOINTER_TO_UINT (value) : 0;
  return found;
}

static gboolean
read_switch (const HwJson *normalizer, const char *name, gboolean fallback)
{
  const HwJson *value = hw_json_get (normalizer, name);

  return hw_json_kind (value) == HW_JSON_BOOLEAN ? hw_json_as_boolean (value) : fallback;
}

gboolean
tokenizer_init (Tokenizer *tokenizer, const HwJson *definition, GError **error)
{
  const HwJson *normalizer = hw_json_get (definition, "normalizer");
  const HwJson *model = hw_json_get (definition, "model"), *pieces = hw_json_get (model, "vocab");

  tokenizer->vocabulary = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  tokenizer->lowercase = read_switch (normalizer, "lowercase", TRUE);
  tokenizer->strip_accents = read_switch (normalizer, "strip_accents", tokenizer->lowercase);
  tokenizer->split_ideographs = read_switch (normalizer, "handle_chinese_chars", TRUE);
  for (guint i = 0; hw_json_key_at (pieces, i) != NULL; i++) {
    guint32 id =
        (guint32) CLAMP (hw_json_as_integer (hw_json_at (pieces, i), G_MAXINT32), 0, G_MAXINT32);

    g_hash_table_insert (tokenizer->vocabulary, g_strdup (hw_json_key_at (pieces, i)),
                         GUINT_TO_POINTER (id));
    tokenizer->size = MAX (tokenizer->size, id + 1);
  }
  if (!hw_json_has_string (normalizer, "type", "BertNormalizer")
      || !find (tokenizer, "[UNK]", &tokenizer->unknown)
      || !find (tokenizer, "[CLS]", &tokenizer->first)
      || !find (tokenizer, "[SEP]", &tokenizer->last))
    return hw_fail (error, CODE_MODEL_UNAVAILABLE, NULL,
                    "tokenizer.json is not BERT's WordPiece tokenizer");
  return TRUE;
}

void
tokenizer_clear (Tokenizer *tokenizer)
{
  g_clear_pointer (&tokenizer->vocabulary, g_hash_table_unref);
}

/* Returns the end of the longest piece that begins at @start, or @start. */
static gsize
match_piece (const Splitter *splitter, gsize start, guint32 *id)
{
  char piece[sizeof CONTINUATION + 4 * MAX_WORD_CHARACTERS] = CONTINUATION;
  char *text = piece + (start > 0 ? strlen (CONTINUATION) : 0);
  gsize end = splitter->word->len;

  memcpy (text, splitter->word->str + start, end - start);
  for (; end > start; end--) {
    text[end - start] = '\0';
    if ((splitter->word->str[end] & 0xC0) != 0x80 && find (splitter->tokenizer, piece, id))
      break;
  }
  return end;
}

/* A word of which any part is unknown is unknown as a whole. */
static void
end_word (Splitter *splitter)
{
  const guint32 *starts = (const guint32 *) splitter->starts->data;
  gsize length = splitter->word->len, start = 0;
  guint before = splitter->tokens->len;
  gboolean short_enough = g_utf8_strlen (splitter->word->str, -1) <= MAX_WORD_CHARACTERS;

  while (short_enough && start < length) {
    Token token = { .start = starts[start], .begins_word = start == 0 };
    gsize end = match_piece (splitter, start, &token.id);

    if (end <= start)
      break;
    token.end = end < length ? starts[end] : splitter->end;
    g_array_append_val (splitter->tokens, token);
    start = end;
  }
  if (start < length) {
    Token unknown = { splitter->tokenizer->unknown, starts[0], splitter->end, TRUE };

    g_array_append_val (g_array_set_size (splitter->tokens, before), unknown);
  }
  g_string_truncate (splitter->word, 0);
  g_array_set_size (splitter->starts, 0);
}

static gboolean
is_ideograph (gunichar character)
{
  static const gunichar ranges[][2] = { { 0x3400, 0x4DBF },   { 0x4E00, 0x9FFF },
                                        { 0xF900, 0xFAFF },   { 0x20000, 0x2A6DF },
                                        { 0x2A700, 0x2CEAF }, { 0x2F800, 0x2FA1F } };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges) && character >= ranges[i][0]; i++)
    if (character <= ranges[i][1])
      return TRUE;
  return FALSE;
}

/* GLib's own test also takes in every symbol, which BERT does only within ASCII. */
static gboolean
is_punctuation (gunichar character)
{
  GUnicodeType type = g_unichar_type (character);

  return character < 0x80
             ? g_ascii_ispunct (character)
             : type >= G_UNICODE_CONNECT_PUNCTUATION && type <= G_UNICODE_OPEN_PUNCTUATION;
}

static gboolean
is_invisible (gunichar character)
{
  GUnicodeType type = g_unichar_type (character);

  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_PRIVATE_USE
         || character == 0xFFFD;
}

static void
add_character (Splitter *splitter, gunichar character, guint32 start, guint32 end)
{
  const Tokenizer *tokenizer = splitter->tokenizer;
  gboolean alone =
      is_punctuation (character) || (tokenizer->split_ideographs && is_ideograph (character));

  if (alone)
    end_word (splitter);
  splitter->end = end;
  if (!tokenizer->strip_accents || g_unichar_type (character) != G_UNICODE_NON_SPACING_MARK)
    g_string_append_unichar (splitter->word,
                             tokenizer->lowercase ? g_unichar_tolower (character) : character);
  while (splitter->starts->len < splitter->word->len)
    g_array_append_val (splitter->starts, start);
  if (alone)
    end_word (splitter);
}

GArray *
tokenizer_split (const Tokenizer *tokenizer, const char *text)
{
  g_autoptr (GString) word = g_string_new (NULL);
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (guint32));
  Splitter splitter = { tokenizer, g_array_new (FALSE, FALSE, sizeof (Token)), word, starts, 0 };

  for (const char *next = text; *next != '\0'; next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next),
             parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH] = { character };
    gboolean invisible = is_invisible (character);
    gsize count = 1;

    if (character == '\t' || character == '\n' || character == '\r'
        || (!invisible && g_unichar_isspace (character))) {
      end_word (&splitter);
      continue;
    }
    if (tokenizer->strip_accents && character >= 0x80)
      count = g_unichar_fully_decompose (character, FALSE, parts, G_N_ELEMENTS (parts));
    for (gsize i = 0; !invisible && i < count; i++)
      add_character (&splitter, parts[i], (guint32) (next - text),
                     (guint32) (g_utf8_next_char (next) - text));
  }
  end_word (&splitter);
  return splitter.tokens;
}

GArray *
tokenizer_estimate (const char *text)
{
  GArray *tokens = g_array_new (FALSE, FALSE, sizeof (Token));

  for (const char *next = text; *next != '\0';) {
    const char *start = next;
    Token token = { 0, (guint32) (start - text), 0, start == text || !g_ascii_isalnum (start[-1]) };

    while (g_ascii_isalnum (*next) && next - start < ESTIMATED_TOKEN_BYTES)
      next++;
    if (next == start)
      next = g_utf8_next_char (next);
    token.end = (guint32) (next - text);
    if (!g_ascii_isspace (*start))
      g_array_append_val (tokens, token);
  }
  return tokens;
}
