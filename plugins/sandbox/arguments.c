/* The small forms that arguments and results share. */
#include "sandbox.h"

#define MAX_NAME_LENGTH 80

const char *
job_get_text (const Job *job, const char *name)
{
  const char *text = hw_json_get_string (job->arguments, name);

  return text != NULL && text[strspn (text, " \t\r\n")] != '\0' ? text : NULL;
}

gint64
job_get_seconds (const Job *job, gint64 fallback)
{
  const HwJson *given = hw_json_get (job->arguments, "timeoutSeconds");

  return given != NULL ? CLAMP (hw_json_as_integer (given, fallback), 1, MAX_TIMEOUT_SECONDS)
                       : fallback;
}

gboolean
is_artifact_name (const char *name)
{
  gsize length = strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");

  return name[length] == '\0' && length > 0 && length <= MAX_NAME_LENGTH && strcmp (name, ".") != 0
         && strcmp (name, "..") != 0;
}

const char *
job_get_artifact_name (const Job *job, const char *argument, GError **error)
{
  const char *name = hw_json_get_string (job->arguments, argument);

  if (is_artifact_name (name))
    return name;
  hw_fail (error, "invalid_artifact_name",
           "Use 1 to 80 letters, digits, dots, dashes or underscores.", "%s is not a valid name",
           argument);
  return NULL;
}

guint
parse_major (const char *text)
{
  while (text != NULL && g_ascii_isspace (*text))
    text++;
  return text != NULL && g_ascii_isdigit (*text)
             ? (guint) MIN (g_ascii_strtoull (text, NULL, 10), G_MAXINT)
             : 0;
}

gint64
deadline_after (gint64 seconds)
{
  return g_get_monotonic_time () + seconds * G_TIME_SPAN_SECOND;
}

void
set_major (HwJson *object, const char *key, guint major)
{
  hw_json_set_nullable (object, key, major != 0 ? HW_DIGITS (major) : NULL);
}

static gboolean
append_key (gpointer name, G_GNUC_UNUSED gpointer value, gpointer names)
{
  hw_json_append_string (names, name);
  return FALSE;
}

HwJson *
sort_names (const HwJson *names)
{
  g_autoptr (GTree) tree = g_tree_new ((GCompareFunc) strcmp);
  HwJson *sorted = hw_json_new_array ();

  for (guint i = 0; i < hw_json_length (names); i++)
    g_tree_insert (tree, (char *) hw_json_string_at (names, i), NULL);
  g_tree_foreach (tree, append_key, sorted);
  return sorted;
}

char *
join_first_names (const HwJson *names, guint limit)
{
  guint count = hw_json_length (names);
  GString *text = g_string_new (count > 0 ? NULL : "none");

  for (guint i = 0; i < MIN (count, limit); i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", hw_json_string_at (names, i));
  if (count > limit)
    g_string_append_printf (text, " and %u more", count - limit);
  return g_string_free (text, FALSE);
}

char *
join_names (const HwJson *names)
{
  return join_first_names (names, G_MAXUINT);
}
