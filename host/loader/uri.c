/* URI templates. The manifest's schema has made sure that their braces pair up. */
#include "loader/uri.h"

/* Moves *template from a variable's opening brace to what follows the variable. */
static char *
take_name (const char **template)
{
  gsize length = strcspn (*template, "}");
  char *name = g_strndup (*template + 1, length - 1);

  *template += length + 1;
  return name;
}

HwJson *
hw_uri_list_variables (const char *template)
{
  HwJson *names = hw_json_new_array ();

  for (const char *next = strchr (template, '{'); next != NULL; next = strchr (next, '{')) {
    g_autofree char *name = take_name (&next);

    hw_json_append_string (names, name);
  }
  return names;
}

HwJson *
hw_uri_match (const char *template, const char *uri)
{
  g_autoptr (HwJson) values = hw_json_new_object ();

  while (*template != '\0') {
    g_autofree char *name = NULL, *value = NULL;
    const char *start = uri;

    if (*template != '{') {
      if (*template ++ != *uri++)
        return NULL;
      continue;
    }
    name = take_name (&template);
    uri += strcspn (uri, "/?#");
    value = g_uri_unescape_segment (start, uri, NULL);
    if (value == NULL || *value == '\0' || !g_utf8_validate (value, -1, NULL))
      return NULL;
    hw_json_set_string (values, name, value);
  }
  return *uri == '\0' ? g_steal_pointer (&values) : NULL;
}

char *
hw_uri_expand (const char *template, const HwJson *values)
{
  GString *uri = g_string_new (NULL);

  while (*template != '\0') {
    g_autofree char *name = *template == '{' ? take_name (&template) : NULL;

    if (name != NULL)
      g_string_append_uri_escaped (uri, hw_json_get_string (values, name) ?: "", NULL, FALSE);
    else
      g_string_append_c (uri, *template ++);
  }
  return g_string_free (uri, FALSE);
}
