/* Reads lists of patterns. Whatever could be meant in two ways is an error, since a pattern that
 * is misread hides nothing and says nothing. */
#include "masking/pattern.h"

#include <glib/gi18n-lib.h>

#define PARTS 3
#define SEPARATORS ";,"
#define BLANKS " \t"
#define MAX_NAME_BYTES 63

static gboolean
is_bare (const char *text)
{
  return g_unichar_isalnum (g_utf8_get_char (text)) || g_unichar_ismark (g_utf8_get_char (text))
         || (*text != '\0' && strchr ("_$-*", *text) != NULL);
}

/* Reads one name into @glob. Returns what is wrong with it, or NULL. */
static const char *
read_part (const char **text, GString *glob)
{
  gboolean quoted = FALSE;
  gsize bytes = 0;

  for (; **text != '\0' && (quoted || **text == '"' || is_bare (*text));
       *text = g_utf8_next_char (*text)) {
    gssize length = g_utf8_next_char (*text) - *text;

    if (**text == '"' && (!quoted || (*text)[1] != '"')) {
      quoted = !quoted;
      continue;
    }
    *text += **text == '"';
    if (quoted && strchr ("\\*?[", **text) != NULL)
      g_string_append_c (glob, '\\');
    g_string_append_len (glob, *text, length);
    bytes += quoted || **text != '*' ? (gsize) length : 0;
  }
  if (quoted)
    return _ ("has a double quote that is never closed");
  if (bytes > MAX_NAME_BYTES)
    return _ ("has a name of over 63 bytes, which PostgreSQL would have cut short");
  return NULL;
}

static gboolean
is_at_end (const char *text)
{
  return strchr (SEPARATORS, text[strspn (text, BLANKS)]) != NULL;
}

/* Returns what is wrong, or NULL with *mask set. */
static const char *
read_pattern (const char **text, HwMask **mask)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  gboolean complete = TRUE;

  do {
    GString *glob = g_string_new (NULL);
    const char *fault;

    *text += parts->len > 0;
    fault = read_part (text, glob);
    complete = complete && glob->len > 0;
    g_ptr_array_add (parts, g_string_free (glob, FALSE));
    if (fault != NULL)
      return fault;
  } while (**text == '.');

  if (!is_at_end (*text))
    return _ ("has a space or another character that needs double quotes, or lacks a semicolon");
  if (!complete || parts->len != PARTS)
    return _ ("is not three names with dots between them");
  *mask = hw_mask_new (parts->pdata[0], parts->pdata[1], parts->pdata[2]);
  return NULL;
}

gboolean
hw_patterns_parse (const char *group, const char *project, const char *list, GPtrArray *patterns,
                   GError **error)
{
  while (*(list += strspn (list, SEPARATORS BLANKS)) != '\0') {
    const char *start = list;
    HwMask *mask = NULL;
    const char *fault = read_pattern (&list, &mask);
    g_autofree char *text = g_strndup (start, (gsize) (list - start) + strcspn (list, SEPARATORS));
    HwPattern *pattern;

    if (fault != NULL)
      return hw_fail (
          error, HW_CODE_VALIDATION,
          _ ("Write schema.table.column, with * for any text and double quotes around an unusual "
             "name, as in: columns=public.users.email;*.*.*_token;hr.\"Pay slips\".amount"),
          _ ("[%s] columns: %s %s"), group, text, fault);
    pattern = g_new (HwPattern, 1);
    *pattern =
        (HwPattern){ g_strdup (group), g_strdup (project), g_strdup (g_strchomp (text)), mask };
    g_ptr_array_add (patterns, pattern);
  }
  return TRUE;
}

void
hw_pattern_free (HwPattern *pattern)
{
  hw_mask_unref (pattern->mask);
  g_free (pattern->text);
  g_free (pattern->project);
  g_free (pattern->group);
  g_free (pattern);
}

static gboolean
is_same_name (const char *first, const char *second)
{
  g_autofree char *folded = g_utf8_casefold (first, -1), *other = g_utf8_casefold (second, -1);

  return strcmp (folded, other) == 0;
}

gboolean
hw_pattern_concerns (const HwPattern *pattern, const HwProject *project)
{
  /* A database that is given by its URL alone could be any project's. */
  return pattern->project == NULL || project->created_at == NULL
         || is_same_name (pattern->project, project->id)
         || is_same_name (pattern->project, project->name);
}
