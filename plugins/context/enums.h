/* An enum's values are stored and shown by name. Each has a list of them that ends in NULL. */
#pragma once

#include <glib.h>

/* Returns the first value for a name that is unknown or NULL. */
static inline guint
enum_from_name (const char *const *names, const char *name)
{
  for (guint value = 0; names[value] != NULL; value++)
    if (g_strcmp0 (names[value], name) == 0)
      return value;
  return 0;
}
