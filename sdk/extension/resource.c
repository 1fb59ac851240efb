/* Text that is compiled into a GResource. */
#include "private/resource-private.h"
#include "sdk-resources.h"

const char *
hw_resource_get_text (GResource *resource, const char *folder, const char *file)
{
  g_autofree char *path = g_strconcat (folder, "/", file, NULL);
  g_autoptr (GBytes) bytes = NULL;
  guint32 flags = 0;

  if (resource == NULL || !g_resource_get_info (resource, path, 0, NULL, &flags, NULL)
      || (flags & G_RESOURCE_FLAGS_COMPRESSED) != 0)
    return NULL;
  bytes = g_resource_lookup_data (resource, path, 0, NULL);
  return g_bytes_get_size (bytes) > 0 ? g_bytes_get_data (bytes, NULL) : "";
}

static int
compare_names (const void *first, const void *second)
{
  return strcmp (*(char *const *) first, *(char *const *) second);
}

GStrv
hw_resource_list (GResource *resource, const char *folder)
{
  GStrv names = resource != NULL ? g_resource_enumerate_children (resource, folder, 0, NULL) : NULL;

  if (names == NULL)
    return g_new0 (char *, 1);
  qsort (names, g_strv_length (names), sizeof *names, compare_names);
  return names;
}

const char *
hw_sdk_get_text (const char *folder, const char *file)
{
  g_autofree char *path = g_strconcat ("/org/howdah/sdk/", folder, NULL);

  return hw_resource_get_text (sdk_get_resource (), path, file);
}
