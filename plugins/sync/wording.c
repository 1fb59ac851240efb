/* Names and counts, for the sentences that people read. */
#include "sync.h"

#define MAX_NAMED 20

HwJson *
dup_table_name (const HwJson *table)
{
  HwJson *name = hw_json_new_object ();

  hw_json_carry (name, table, "schema_name table_name");
  return name;
}

void
add_name (HwJson *names, const HwJson *table, const char *column)
{
  g_autofree char *name = g_strjoin (".", NAME_OF (table), column, NULL);

  hw_json_append_string (names, name);
}

char *
dup_enumeration (const HwJson *names)
{
  guint count = hw_json_length (names);
  GString *text = g_string_new (hw_json_string_at (names, 0));

  for (guint i = 1; i < MIN (count, MAX_NAMED); i++)
    g_string_append_printf (text, i + 1 < count ? ", %s" : " and %s", hw_json_string_at (names, i));
  if (count > MAX_NAMED)
    g_string_append_printf (text, " and %u more", count - MAX_NAMED);
  return g_string_free (text, FALSE);
}

char *
dup_counted (const HwJson *names, const char *singular, const char *plural)
{
  g_autofree char *count = hw_format_count (hw_json_length (names), singular, plural);
  g_autofree char *listed = dup_enumeration (names);

  return g_strdup_printf ("%s (%s)", count, listed);
}

char *
dup_source_name (const HwJson *source)
{
  const char *database = hw_json_get_string (source, "dbname");
  const char *host = hw_json_get_string (source, "host") ?: hw_json_get_string (source, "hostaddr");

  return g_strdup_printf ("the database%s%s on %s", database != NULL ? " " : "", database ?: "",
                          host ?: "the source");
}

char *
dup_given_source_name (HwCall *call, GError **error)
{
  const char *url = hw_call_get_url (call, "url", error);
  g_autoptr (HwJson) settings = NULL;

  if (url == NULL)
    return NULL;
  settings = hw_url_describe (url, NULL);
  return dup_source_name (settings);
}

void
pin_json (HwCall *call, const HwJson *facts)
{
  g_autofree char *text = hw_json_to_string (facts, HW_JSON_CANONICAL);

  hw_call_pin (call, "%s", text);
}
