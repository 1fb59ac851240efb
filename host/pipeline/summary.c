/* The words in which a proposal is put to a person. */
#include "pipeline/summary.h"
#include "private/json-private.h"

#define MAX_CHARACTERS 4000
#define MAX_VALUE_CHARACTERS 80

static void
append_value (GString *text, const HwJson *value)
{
  g_autofree char *whole = hw_json_to_string (value, HW_JSON_COMPACT);
  glong length = g_utf8_strlen (whole, -1);
  g_autofree char *words = NULL;

  if (length <= MAX_VALUE_CHARACTERS) {
    g_string_append (text, whole);
    return;
  }
  if (hw_json_kind (value) == HW_JSON_ARRAY)
    words = hw_format_count (hw_json_length (value), "item", "items");
  else if (hw_json_kind (value) == HW_JSON_OBJECT)
    words = hw_format_count (hw_json_length (value), "field", "fields");
  else
    words = hw_format_count (length - 2, "character", "characters");
  g_string_append_printf (text, "of %s", words);
}

static char *
describe_call (const char *tool, const char *project_name, const HwJson *arguments)
{
  GString *text = g_string_new (NULL);
  const char *separator = ", with ";

  g_string_printf (text, "Run the tool %s", tool);
  if (project_name != NULL)
    g_string_append_printf (text, " in the project \"%s\"", project_name);
  for (guint i = 0; i < hw_json_length (arguments); i++) {
    const char *name = hw_json_key_at (arguments, i);

    if (strcmp (name, "idempotency_key") == 0)
      continue;
    g_string_append_printf (text, "%s%s ", separator, name);
    append_value (text, hw_json_at (arguments, i));
    separator = ", ";
  }
  return g_string_free (g_string_append_c (text, '.'), FALSE);
}

/* Names come from agents and from databases. A line break, a terminal's escape or a change of
 * direction in one could hide the rest of the sentence, or add to it. */
char *
hw_summary_compose (const char *own_words, const char *tool, const char *project_name,
                    const HwJson *arguments)
{
  g_autofree char *words = own_words != NULL && *own_words != '\0'
                               ? g_utf8_make_valid (own_words, -1)
                               : describe_call (tool, project_name, arguments);
  gboolean too_long = g_utf8_strlen (words, -1) > MAX_CHARACTERS;
  GString *shown = g_string_new (NULL);

  if (too_long)
    *g_utf8_offset_to_pointer (words, MAX_CHARACTERS) = '\0';
  hw_append_visible (shown, words, FALSE);
  if (too_long)
    g_string_append (shown, "... (There is more: read the arguments too.)");
  return g_string_free (shown, FALSE);
}
