#include "imports-resources.h"
#include "imports.h"

#define MAX_ACTIVE 3

static gboolean
init (HwPlugin *plugin, G_GNUC_UNUSED GError **error)
{
  HwOperationFlags flags = HW_OPERATION_LOCAL | HW_OPERATION_EXCLUSIVE | HW_OPERATION_FOREGROUND
                           | HW_OPERATION_VALUE_FREE;

  hw_plugin_add_operation_kind (plugin, FAMILY, KIND, flags, MAX_ACTIVE, run_import,
                                uploads_clean_up);
  imports_add_command (plugin);
  return TRUE;
}

static const HwHandler handlers[] = {
  { "list_imports", list_imports },
  { "get_import", get_import },
  { "check_cancel_import", check_cancel_import },
  { "cancel_import", cancel_import },
  { "check_upload_import_file", check_upload_import_file },
  { "upload_import_file", upload_import_file },
  { "preview_import", preview_import },
  { "check_start_import", check_start_import },
  { "start_import", start_import },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "imports", .summary = "Tables from CSV, JSON Lines and Excel files",
                  .get_resource = imports_get_resource, .handlers = handlers, .init = init)
