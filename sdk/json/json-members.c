/* Shorthands for the members of objects and the items of arrays. */
#include <howdah/json.h>

gint64
hw_json_get_integer (const HwJson *object, const char *key)
{
  return hw_json_as_integer (hw_json_get (object, key), 0);
}

gboolean
hw_json_get_boolean (const HwJson *object, const char *key)
{
  return hw_json_as_boolean (hw_json_get (object, key));
}

gboolean
hw_json_has_string (const HwJson *object, const char *key, const char *text)
{
  return g_strcmp0 (hw_json_get_string (object, key), text) == 0;
}

HwJson *
hw_json_ensure_array (HwJson *object, const char *key)
{
  return hw_json_edit (object, key) ?: hw_json_set_array (object, key);
}

HwJson *
hw_json_ensure_object (HwJson *object, const char *key)
{
  return hw_json_edit (object, key) ?: hw_json_set_object (object, key);
}

const char *
hw_json_string_at (const HwJson *array, guint index)
{
  return hw_json_as_string (hw_json_at (array, index));
}

void
hw_json_set_copy (HwJson *object, const char *key, const HwJson *value)
{
  if (value != NULL)
    hw_json_set (object, key, hw_json_copy (value));
}

void
hw_json_carry (HwJson *object, const HwJson *source, const char *keys)
{
  g_auto (GStrv) names = g_strsplit (keys, " ", -1);

  for (GStrv name = names; *name != NULL; name++)
    hw_json_set_copy (object, *name, hw_json_get (source, *name));
}

void
hw_json_append_string (HwJson *array, const char *text)
{
  hw_json_append (array, hw_json_new_string (text));
}

void
hw_json_set_nullable (HwJson *object, const char *key, const char *text)
{
  hw_json_set (object, key, hw_json_new_string (text));
}

void
hw_json_set_now (HwJson *object, const char *key)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *text = g_date_time_format_iso8601 (now);

  hw_json_set_string (object, key, text);
}

char *
hw_json_join (const HwJson *strings, const char *separator)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < hw_json_length (strings); i++)
    g_string_append_printf (text, "%s%s", i > 0 ? separator : "", hw_json_string_at (strings, i));
  return g_string_free (text, FALSE);
}
