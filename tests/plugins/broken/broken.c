/* Built once for each way in which a plugin can be wrong. NAME says which. */
#include "broken-resources.h"

#include <howdah/howdah.h>

#define IS(name) (strcmp (NAME, name) == 0)

#ifdef NEEDS_NEWER_HOST
void hw_function_from_the_future (void);
#endif

/* Shows that the file was opened, which a plugin that is not enabled must never be. */
__attribute__ ((constructor)) static void
announce (void)
{
  g_printerr ("opened %s\n", NAME);
}

#ifndef WITHOUT_ENTRY
static gboolean
nothing (G_GNUC_UNUSED HwCall *call, G_GNUC_UNUSED GError **error)
{
#ifdef NEEDS_NEWER_HOST
  hw_function_from_the_future ();
#endif
  return TRUE;
}

static gboolean
answer (HwRequest *request, G_GNUC_UNUSED GError **error)
{
  hw_request_respond (request, 200, "text/plain", "", 0);
  return TRUE;
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  if (IS ("takes_route"))
    hw_plugin_add_route (plugin, "POST", "/mcp", HW_ROUTE_PUBLIC, answer);
  return !IS ("failing_init") || hw_fail (error, "BROKEN", NULL, "the moon is wrong");
}

HW_API const HwPluginDescriptor *howdah_plugin_describe (void);

const HwPluginDescriptor *
howdah_plugin_describe (void)
{
  static const HwHandler handlers[] = { { "nothing", nothing }, { NULL, NULL } };
  static HwPluginDescriptor descriptor = { HW_PLUGIN_ABI, .name = NAME,
                                           .get_resource = broken_get_resource,
                                           .handlers = handlers, .init = init };

  descriptor.abi_major += IS ("wrong_major");
  descriptor.abi_minor += IS ("newer_minor");
  if (IS ("wrong_name"))
    descriptor.name = "other";
  return &descriptor;
}
#endif
