/* Dotted paths into Kubernetes' deep objects. */
#include "clusters.h"

const HwJson *
get_path (const HwJson *object, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (GStrv key = keys; *key != NULL; key++)
    object = hw_json_get (object, *key);
  return hw_json_kind (object) != HW_JSON_NULL ? object : NULL;
}

HwJson *
ensure_path (HwJson *object, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (GStrv key = keys; *key != NULL; key++)
    object = hw_json_ensure_object (object, *key);
  return object;
}

void
copy_path (HwJson *object, const char *key, const HwJson *source, const char *path)
{
  hw_json_set_copy (object, key, get_path (source, path));
}
