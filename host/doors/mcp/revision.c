/* The revisions of MCP. */
#include "doors/mcp/revision.h"

/* It predates Streamable HTTP. */
#define STDIO_ONLY "2024-11-05"

static const char *const legacy[] = { HW_REVISION_NEWEST_LEGACY, "2025-06-18", HW_REVISION_ASSUMED,
                                      STDIO_ONLY };

const char *
hw_revision_find_legacy (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (legacy); i++)
    if (g_strcmp0 (name, legacy[i]) == 0)
      return legacy[i];
  return NULL;
}

const char *
hw_revision_negotiate (const char *requested, gboolean over_http)
{
  const char *known = hw_revision_find_legacy (requested);

  return known == NULL || (over_http && strcmp (known, STDIO_ONLY) == 0) ? HW_REVISION_NEWEST_LEGACY
                                                                         : known;
}

HwJson *
hw_revision_list (void)
{
  HwJson *list = hw_json_new_array ();

  hw_json_append_string (list, HW_REVISION_MODERN);
  for (gsize i = 0; i < G_N_ELEMENTS (legacy); i++)
    hw_json_append_string (list, legacy[i]);
  return list;
}

gboolean
hw_revision_has_annotations (const char *revision)
{
  return strcmp (revision, "2025-03-26") >= 0;
}

gboolean
hw_revision_has_structure (const char *revision)
{
  return strcmp (revision, "2025-06-18") >= 0;
}
