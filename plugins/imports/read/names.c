#include "names.h"

#include <string.h>

/* Every table has these already. */
static const char *const system_columns[] = { "tableoid", "xmin", "cmin", "xmax",
                                              "cmax",     "ctid", NULL };

static void
append_letter (GString *name, gunichar letter)
{
  char text[8] = "";
  g_autofree char *ascii = NULL;

  letter = g_unichar_tolower (letter);
  g_unichar_to_utf8 (letter, text);
  if (letter > 0x7F && g_unichar_get_script (letter) == G_UNICODE_SCRIPT_LATIN)
    ascii = g_str_to_ascii (text, "C");
  g_string_append (name, ascii != NULL && g_ascii_isalpha (*ascii) ? ascii : text);
}

char *
names_from_header (const char *header)
{
  g_autofree char *normal = g_utf8_normalize (header, -1, G_NORMALIZE_NFKC);
  GString *name = g_string_new (NULL);
  gboolean parted = FALSE;

  for (const char *next = normal ?: ""; *next != '\0' && name->len < 4 * MAX_NAME_BYTES;
       next = g_utf8_next_char (next)) {
    gunichar character = g_utf8_get_char (next);

    if (character == '_' || g_unichar_isalnum (character) || g_unichar_ismark (character)) {
      if (parted && name->len > 0 && character != '_' && name->str[name->len - 1] != '_')
        g_string_append_c (name, '_');
      append_letter (name, character);
      parted = FALSE;
    } else {
      parted = parted || (character != '\'' && character != 0x2019);
    }
  }
  if (g_ascii_isdigit (name->str[0]))
    g_string_prepend_c (name, '_');
  return g_string_free (name, FALSE);
}

static char *
join_within_limit (const char *stem, const char *suffix)
{
  gsize length = MIN (strlen (stem), MAX_NAME_BYTES - strlen (suffix));

  while ((stem[length] & 0xC0) == 0x80)
    length--;
  return g_strdup_printf ("%.*s%s", (int) length, stem, suffix);
}

char *
names_make_unique (const char *header, guint index, const GPtrArray *taken)
{
  g_autofree char *stem = names_from_header (header);
  char *name;

  if (*stem == '\0') {
    g_free (stem);
    stem = g_strdup_printf ("column_%u", index + 1);
  }
  name = join_within_limit (stem, g_strv_contains (system_columns, stem) ? "_" : "");
  for (guint repeat = 2;
       g_ptr_array_find_with_equal_func ((GPtrArray *) taken, name, g_str_equal, NULL); repeat++) {
    g_autofree char *suffix = g_strdup_printf ("_%u", repeat);

    g_free (name);
    name = join_within_limit (stem, suffix);
  }
  return name;
}

char *
names_dup_match_key (const char *text)
{
  char *name = names_from_header (text), *to = name;

  for (const char *from = name; *from != '\0'; from++)
    if (*from != '_')
      *to++ = *from;
  *to = '\0';
  return name;
}
