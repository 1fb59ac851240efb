#include "freshness.h"

static gint64
read_seconds (const char *text)
{
  return (gint64) MIN (g_ascii_strtoull (text + strspn (text, " \""), NULL, 10), G_MAXINT);
}

gint64
hw_read_freshness (const char *cache_control, const char *age)
{
  g_auto (GStrv) directives = g_strsplit (cache_control ?: "", ",", -1);
  gint64 seconds = -1;

  for (GStrv directive = directives; *directive != NULL; directive++) {
    gsize length = strcspn (*directive, "=");
    g_autofree char *name = g_strstrip (g_ascii_strdown (*directive, (gssize) length));
    const char *value = *directive + length + ((*directive)[length] == '=');

    if (strcmp (name, "no-store") == 0 || strcmp (name, "no-cache") == 0)
      return 0;
    if (strcmp (name, "max-age") == 0)
      seconds = MAX (read_seconds (value) - read_seconds (age ?: ""), 0);
  }
  return seconds;
}
