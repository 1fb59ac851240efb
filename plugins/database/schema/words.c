#include "words.h"

#include <string.h>

/* A shorter word has no plural worth trying: "a" would find "as". */
#define SHORTEST_NOUN 3

static gboolean
is_separator (gunichar character)
{
  return character == '_' || character == '-' || g_unichar_isspace (character);
}

/* As in orderId, HTTPServer and address2. */
static gboolean
begins_word (gunichar before, gunichar character, gunichar after)
{
  if (!g_unichar_isalnum (before) || !g_unichar_isalnum (character))
    return TRUE;
  if (g_unichar_isdigit (before) != g_unichar_isdigit (character))
    return TRUE;
  return g_unichar_isupper (character)
         && (!g_unichar_isupper (before) || g_unichar_islower (after));
}

void
text_init (Text *text, const char *original)
{
  g_autofree char *composed = g_utf8_normalize (original, -1, G_NORMALIZE_DEFAULT_COMPOSE);
  GString *folded = g_string_new (NULL);
  gunichar before = ' ';

  text->letters = g_string_new (NULL);
  text->starts = g_string_new (NULL);
  for (const char *at = composed ?: ""; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at), after = g_utf8_get_char (g_utf8_next_char (at));
    /* By way of the capital, since some have two small forms. */
    gunichar small = g_unichar_tolower (g_unichar_toupper (character));

    g_string_append_unichar (folded, small);
    if (!is_separator (character)) {
      g_string_append_unichar (text->letters, small);
      g_string_append_c (text->starts, (char) begins_word (before, character, after));
    }
    while (text->starts->len < text->letters->len)
      g_string_append_c (text->starts, FALSE);
    before = character;
  }
  g_string_append_c (text->starts, TRUE);
  text->folded = g_string_free (folded, FALSE);
}

void
text_clear (Text *text)
{
  g_free (text->folded);
  g_string_free (text->letters, TRUE);
  g_string_free (text->starts, TRUE);
}

/* By the regular endings of English. A wrong guess does little harm, as it counts only where it is
 * a whole word. */
static GStrv
guess_variants (const GString *word)
{
  static const char *const endings[][2] = {
    { "", "s" },    { "s", "" },    { "y", "ies" }, { "ies", "y" }, { "ses", "s" },
    { "s", "ses" }, { "x", "xes" }, { "xes", "x" }, { "h", "hes" }, { "hes", "h" },
  };
  g_autoptr (GStrvBuilder) variants = g_strv_builder_new ();

  for (gsize i = 0; word->len >= SHORTEST_NOUN && i < G_N_ELEMENTS (endings); i++) {
    g_autofree char *variant = NULL;

    if (!g_str_has_suffix (word->str, endings[i][0]))
      continue;
    variant = g_strdup_printf ("%.*s%s", (int) (word->len - strlen (endings[i][0])), word->str,
                               endings[i][1]);
    g_strv_builder_add (variants, variant);
  }
  return g_strv_builder_end (variants);
}

static void
clear_keyword (gpointer data)
{
  Keyword *keyword = data;

  text_clear (&keyword->text);
  g_strfreev (keyword->variants);
}

GArray *
keywords_parse (const char *query)
{
  g_auto (GStrv) words = g_strsplit_set (query, " \t\r\n,.", -1);
  GArray *keywords = g_array_new (FALSE, FALSE, sizeof (Keyword));

  g_array_set_clear_func (keywords, clear_keyword);
  for (guint i = 0; words[i] != NULL; i++) {
    Keyword keyword;

    if (words[i][0] == '\0')
      continue;
    text_init (&keyword.text, words[i]);
    keyword.variants = guess_variants (keyword.text.letters);
    g_array_append_val (keywords, keyword);
  }
  return keywords;
}

/* The best fit of @letters at the beginning of a word. */
static Fit
fit_words (const char *letters, const Text *text)
{
  const char *all = text->letters->str;
  gsize length = strlen (letters);
  Fit best = FIT_NONE;

  if (strcmp (all, letters) == 0)
    return FIT_WHOLE;
  for (const char *at = strstr (all, letters); at != NULL; at = strstr (at + 1, letters))
    if (text->starts->str[at - all])
      best = MAX (best, text->starts->str[at - all + length] ? FIT_WORD : FIT_BEGINNING);
  return best;
}

Fit
keyword_fit (const Keyword *keyword, const Text *text)
{
  const char *typed = keyword->text.folded;
  Fit literal = strstr (text->folded, typed) != NULL ? FIT_INSIDE : FIT_NONE;
  Fit best;

  if (keyword->text.letters->len == 0)
    return literal;
  /* At either end, as in "_id", an underscore joins no words, and so has to be there. */
  if (literal == FIT_NONE && (typed[0] == '_' || g_str_has_suffix (typed, "_")))
    return FIT_NONE;
  best = MAX (literal, fit_words (keyword->text.letters->str, text));
  for (guint i = 0; keyword->variants[i] != NULL; i++) {
    Fit fit = fit_words (keyword->variants[i], text);

    if (fit >= FIT_WORD)
      best = MAX (best, fit);
  }
  return best;
}
