/* Reads lists of patterns. Whatever could be meant in two ways is an error, since a pattern that
 * is misread hides nothing and says nothing. */
#include "masking.h"

#include <glib/gi18n-lib.h>

#define GROUP "masking"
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
    if (**text == '"')
      (*text)++;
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

/* Returns what is wrong, or NULL with *globs set. */
static const char *
read_pattern (const char **text, GStrv *globs)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  gboolean complete = TRUE;

  do {
    GString *glob = g_string_new (NULL);
    const char *fault;

    if (parts->len > 0)
      (*text)++;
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
  g_ptr_array_add (parts, NULL);
  *globs = g_strdupv ((GStrv) parts->pdata);
  return NULL;
}

static char *
dup_project_name (const char *group)
{
  g_autofree char *name = g_strstrip (hw_mask_fold (group + strcspn (group, " ")));
  gsize length = strlen (name);

  if (length >= 2 && *name == '"' && name[length - 1] == '"')
    return g_strndup (name + 1, length - 2);
  return length > 0 ? g_steal_pointer (&name) : NULL;
}

/* Takes @globs. */
static Pattern *
new_pattern (const char *group, const char *text, GStrv globs)
{
  g_autofree char *schema = hw_mask_fold (globs[0]), *table = hw_mask_fold (globs[1]),
                  *column = hw_mask_fold (globs[2]);
  Pattern *pattern = g_atomic_rc_box_new (Pattern);

  pattern->group = g_strdup (group);
  pattern->project = dup_project_name (group);
  pattern->text = g_strchomp (g_strdup (text));
  pattern->globs = globs;
  /* No UTF-8 name holds this byte. */
  pattern->key = g_strjoin ("\xFF", schema, table, column, NULL);
  return pattern;
}

static const char *
skip_separators (const char *list)
{
  return list + strspn (list, SEPARATORS BLANKS);
}

gboolean
patterns_parse (const char *group, const char *list, GPtrArray *patterns, GError **error)
{
  for (list = skip_separators (list); *list != '\0'; list = skip_separators (list)) {
    const char *start = list;
    GStrv globs = NULL;
    const char *fault = read_pattern (&list, &globs);
    g_autofree char *text = g_strndup (start, (gsize) (list - start) + strcspn (list, SEPARATORS));

    if (globs == NULL)
      return hw_fail (
          error, HW_CODE_VALIDATION,
          _ ("Write schema.table.column, with * for any text and double quotes around an unusual "
             "name, as in: columns=public.users.email;*.*.*_token;hr.\"Pay slips\".amount"),
          _ ("[%s] columns: %s %s"), group, text, fault);
    g_ptr_array_add (patterns, new_pattern (group, text, globs));
  }
  return TRUE;
}

static gboolean
read_group (const HwConfiguration *configuration, const char *group, GPtrArray *patterns,
            GError **error)
{
  static const HwSettingSpec keys[] = { { .key = "columns", .kind = HW_SETTING_TEXT }, { NULL } };
  GKeyFile *file = hw_configuration_get_key_file (configuration);
  /* Other values lose the quotes around them; here those belong to the first and the last name. */
  g_autofree char *list = g_key_file_get_value (file, group, "columns", NULL);
  g_autofree char *unquoted = NULL;

  if (!hw_configuration_read_group (configuration, group, keys, &unquoted, error))
    return FALSE;
  if (!patterns_parse (group, list ?: "", patterns, error))
    return hw_configuration_blame (configuration, error);
  return TRUE;
}

GPtrArray *
patterns_read (const HwConfiguration *configuration, GError **error)
{
  g_auto (GStrv) groups =
      g_key_file_get_groups (hw_configuration_get_key_file (configuration), NULL);
  g_autoptr (GPtrArray) patterns = patterns_new ();

  for (GStrv group = groups; *group != NULL; group++) {
    if (strcmp (*group, GROUP) != 0 && !g_str_has_prefix (*group, GROUP " "))
      continue;
    if (!read_group (configuration, *group, patterns, error))
      return NULL;
  }
  return g_steal_pointer (&patterns);
}

static void
clear_pattern (gpointer data)
{
  Pattern *pattern = data;

  g_free (pattern->key);
  g_strfreev (pattern->globs);
  g_free (pattern->text);
  g_free (pattern->project);
  g_free (pattern->group);
}

static void
unref_pattern (gpointer pattern)
{
  g_atomic_rc_box_release_full (pattern, clear_pattern);
}

GPtrArray *
patterns_new (void)
{
  return g_ptr_array_new_with_free_func (unref_pattern);
}

void
patterns_add (GPtrArray *patterns, const Pattern *pattern)
{
  g_ptr_array_add (patterns, g_atomic_rc_box_acquire ((Pattern *) pattern));
}

static gboolean
are_alike (gconstpointer first, gconstpointer second)
{
  const Pattern *one = first, *other = second;

  return g_strcmp0 (one->project, other->project) == 0 && strcmp (one->key, other->key) == 0;
}

static void
add_missing (GPtrArray *patterns, const GPtrArray *candidates, const GPtrArray *present)
{
  for (guint i = 0; i < candidates->len; i++)
    if (!g_ptr_array_find_with_equal_func ((GPtrArray *) present, candidates->pdata[i], are_alike,
                                           NULL))
      patterns_add (patterns, candidates->pdata[i]);
}

GPtrArray *
patterns_subtract (const GPtrArray *first, const GPtrArray *second)
{
  GPtrArray *rest = patterns_new ();

  add_missing (rest, first, second);
  return rest;
}

GPtrArray *
patterns_unite (const GPtrArray *first, const GPtrArray *second)
{
  GPtrArray *both = patterns_new ();

  add_missing (both, first, both);
  add_missing (both, second, both);
  return both;
}

GPtrArray *
patterns_compile (const GPtrArray *patterns)
{
  GPtrArray *masks = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_mask_free);

  for (guint i = 0; i < patterns->len; i++) {
    const Pattern *pattern = patterns->pdata[i];

    g_ptr_array_add (masks, hw_mask_new (pattern->globs[0], pattern->globs[1], pattern->globs[2]));
  }
  return masks;
}

gboolean
patterns_have_project (const GPtrArray *patterns, const char *project)
{
  for (guint i = 0; i < patterns->len; i++)
    if (g_strcmp0 (((const Pattern *) patterns->pdata[i])->project, project) == 0)
      return TRUE;
  return FALSE;
}

gboolean
pattern_names_project (const Pattern *pattern, const HwProject *project)
{
  g_autofree char *name = hw_mask_fold (hw_project_get_name (project));

  if (g_strcmp0 (pattern->project, hw_project_get_id (project)) == 0
      || g_strcmp0 (pattern->project, name) == 0)
    return TRUE;
  /* Spaces around a project's name are hard to see, and a group's name loses them. */
  return g_strcmp0 (pattern->project, g_strstrip (name)) == 0;
}
