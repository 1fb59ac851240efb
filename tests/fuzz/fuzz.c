#include "fuzz.h"

int LLVMFuzzerTestOneInput (const char *data, size_t size);

const char *
put_file (const char *name, const char *content, gsize size)
{
  if (!g_file_set_contents_full (name, content, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL))
    g_error ("cannot write %s", name);
  return name;
}

HwJson *
parse_argument (const char *text, gsize size)
{
  g_autoptr (HwJson) value = hw_json_parse (text, (gssize) size, NULL);

  return value != NULL && hw_json_check_bounds (value, NULL) ? g_steal_pointer (&value) : NULL;
}

int
LLVMFuzzerTestOneInput (const char *data, size_t size)
{
  g_autofree char *text = g_malloc0 (size + 1);
  const Target *target = targets;

  while (target->name != NULL && g_strcmp0 (target->name, g_getenv ("HOWDAH_FUZZ_TARGET")) != 0)
    target++;
  if (target->name == NULL)
    g_error ("HOWDAH_FUZZ_TARGET names no target");
  target->func (memcpy (text, data, size), size);
  return 0;
}
