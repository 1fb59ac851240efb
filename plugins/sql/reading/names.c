/* Every name that a text could hold. It knows no grammar, and looks inside strings and comments
 * too, so no trick of quoting can hide a name from it; what it finds in excess does no harm. */
#include "reading/reading.h"

/* PostgreSQL cuts every name to this. */
#define MAX_NAME_BYTES 63
#define OPERATOR_BYTES "+-*/<>=~!@#%^&|`?"

struct Names {
  GHashTable *all;
  GPtrArray *pending; /* those of `all` that have not been taken yet */
};

Names *
names_new (void)
{
  Names *names = g_new (Names, 1);

  names->all = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  names->pending = g_ptr_array_new ();
  return names;
}

void
names_free (Names *names)
{
  g_ptr_array_unref (names->pending);
  g_hash_table_unref (names->all);
  g_free (names);
}

void
names_clip (char *name)
{
  const char *end;

  g_utf8_validate_len (name, strnlen (name, MAX_NAME_BYTES), &end);
  name[end - name] = '\0';
}

void
names_add (Names *names, const char *name, gsize length)
{
  char *copy = g_strndup (name, length);

  names_clip (copy);
  if (*copy == '\0' || g_hash_table_contains (names->all, copy)) {
    g_free (copy);
    return;
  }
  g_hash_table_add (names->all, copy);
  g_ptr_array_add (names->pending, copy);
}

static gboolean
is_letter (char byte)
{
  return g_ascii_isalpha (byte) || byte == '_' || (guchar) byte >= 0x80;
}

/* A dollar sign may be part of the name, or begin a quote. */
static void
add_word (Names *names, const char *start)
{
  char word[MAX_NAME_BYTES];
  gsize length = 0;

  while (
      length < sizeof word
      && (is_letter (start[length]) || g_ascii_isdigit (start[length]) || start[length] == '$')) {
    if (start[length] == '$')
      names_add (names, word, length);
    word[length] = g_ascii_tolower (start[length]);
    length++;
  }
  names_add (names, word, length);
}

static void
add_quoted (Names *names, const char *quote)
{
  char name[MAX_NAME_BYTES];
  gsize length = 0;

  for (const char *next = quote + 1; *next != '\0' && length < sizeof name; next++) {
    if (*next == '"' && *++next != '"')
      break;
    name[length++] = *next;
  }
  names_add (names, name, length);
}

/* A sign or a comment may follow an operator without a space. */
static void
add_operators (Names *names, const char *start)
{
  for (gsize length = 1; length <= MAX_NAME_BYTES && start[length - 1] != '\0'; length++) {
    if (strchr (OPERATOR_BYTES, start[length - 1]) == NULL)
      break;
    names_add (names, start, length);
  }
}

/* Digits belong to the word before them, if there is one. */
static gboolean
continues_word (const char *text, const char *letter)
{
  while (letter > text && g_ascii_isdigit (letter[-1]))
    letter--;
  return letter > text && is_letter (letter[-1]);
}

void
names_add_from (Names *names, const char *text)
{
  for (const char *next = text; *next != '\0'; next++) {
    gboolean within_operator =
        next > text && next[-1] != '/' && strchr (OPERATOR_BYTES, next[-1]) != NULL;

    if (is_letter (*next) && !continues_word (text, next))
      add_word (names, next);
    else if (*next == '"')
      add_quoted (names, next);
    else if (!within_operator)
      add_operators (names, next);
  }
}

gboolean
names_has (const Names *names, const char *name)
{
  return g_hash_table_contains (names->all, name);
}

char *
names_take_pending (Names *names)
{
  GString *array;

  if (names->pending->len == 0)
    return NULL;
  array = g_string_new (NULL);
  for (guint i = 0; i < names->pending->len; i++) {
    g_string_append (array, i == 0 ? "{\"" : "\",\"");
    for (const char *next = names->pending->pdata[i]; *next != '\0'; next++) {
      if (*next == '"' || *next == '\\')
        g_string_append_c (array, '\\');
      g_string_append_c (array, *next);
    }
  }
  g_ptr_array_set_size (names->pending, 0);
  return g_string_free (g_string_append (array, "\"}"), FALSE);
}
