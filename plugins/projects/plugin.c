#include "projects-resources.h"
#include "projects.h"

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  projects_add_commands (plugin);
  projects_add_psql (plugin);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "projects", .summary = "Identity, and the projects and their lives",
                  .get_resource = projects_get_resource, .handlers = projects_handlers,
                  .init = init)
