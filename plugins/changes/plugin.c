#include "base/session.h"
#include "changes-resources.h"
#include "changes.h"
#include "ddl/ddl.h"
#include "history/history.h"

#define PURGE_MILLISECONDS (10 * 60 * 1000)

#define NUMBER(name, fallback, minimum, maximum)                                                   \
  {                                                                                                \
#name, G_STRUCT_OFFSET(Settings, name), HW_SETTING_NUMBER, fallback, minimum, maximum          \
  }

static const HwSettingSpec specs[] = {
  NUMBER (max_rows, "5000000", 1000, 20000000),
  NUMBER (undo_days, "7", 1, 3650),
  NUMBER (undo_rows, "100000", 0, 1000000),
  NUMBER (undo_bytes, "67108864", 1024, 134217728),
  NUMBER (total_bytes, "1073741824", 4096, G_MAXUINT),
  NUMBER (history_days, "90", 1, 3650),
  NUMBER (statement_seconds, "60", 1, 3600),
  { 0 },
};

static gboolean
init (HwPlugin *plugin, GError **error)
{
  Settings *settings = g_new0 (Settings, 1);

  hw_plugin_set_data (plugin, settings, g_free);
  if (!hw_plugin_read_settings (plugin, specs, settings, error))
    return FALSE;
  settings->history_days = MAX (settings->history_days, settings->undo_days);
  /* A record must fit, though quoting may double it and sealing adds a third. */
  settings->undo_bytes = MIN (settings->undo_bytes, settings->total_bytes / 3);
  hw_plugin_add_immediate_task (plugin, "purging changes", PURGE_MILLISECONDS, history_purge);
  return ddl_init (plugin, error);
}

static const HwHandler handlers[] = {
  { "propose_changes", changes_propose },
  { "make_changes", changes_make },
  { "propose_undo", changes_propose_undo },
  { "undo_change", changes_undo },
  { "list_changes", changes_list },
  { "check_migration", ddl_check_migration },
  { "apply_migration", ddl_apply_migration },
  { "list_migrations", ddl_list_migrations },
  { NULL, NULL },
};

HW_DEFINE_PLUGIN (.name = "changes",
                  .summary = "Changes with a preview and an undo, and migrations",
                  .get_resource = changes_get_resource, .handlers = handlers, .init = init)
