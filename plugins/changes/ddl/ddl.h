/* What the plugin's descriptor needs of migrations.
 *
 * A migration's text becomes statements (migration.h). A forecast reads them against a model of the
 * schema (forecast.h, model.h), while a guard may refuse them (guard.h). Once the report has been
 * confirmed (report.h), they run and go into the database's ledger (run.h, ledger.h). */
#pragma once

#include <howdah/howdah.h>

gboolean ddl_init (HwPlugin *plugin, GError **error);
gboolean ddl_check_migration (HwCall *call, GError **error);
gboolean ddl_apply_migration (HwCall *call, GError **error);
gboolean ddl_list_migrations (HwCall *call, GError **error);
