#include "changes-resources.h"
#include "ddl/ddl.h"

static gboolean
init (HwPlugin *plugin, GError **error)
{
  return ddl_init (plugin, error);
}

static const HwHandler handlers[] = {
  DDL_HANDLERS
};

HW_DEFINE_PLUGIN (.name = "changes", .summary = "Changes with a preview and an undo, and migrations",
                  .get_resource = changes_get_resource, .handlers = handlers, .init = init)
