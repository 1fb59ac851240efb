/* Puts a forecast into words and figures for the person who is asked to agree. */
#pragma once

#include "forecast.h"
#include "ledger.h"

/* Adds to the forecast what is left of @migration after its @entry, which may be NULL. Fails if it
 * could not run or be recorded. */
gboolean ddl_report_add_migration (DdlForecast *forecast, const DdlMigration *migration,
                                   const DdlEntry *entry, GError **error);
/* Measures tables and counts rows, within about two seconds, and then falls back on estimates. */
HwJson *ddl_report_make_preview (DdlForecast *forecast, GError **error);
/* What follows the sentence that names the migrations. */
char *ddl_report_summarize (const HwJson *preview);
/* Stands for what would be lost, and not for how many rows that is. "" if nothing would be. */
char *ddl_report_dup_pin (const DdlForecast *forecast);
/* Appends `{table, mode, blocks}` to @locks, unless that has enough. */
void ddl_report_add_lock (HwJson *locks, const char *table, DdlLockMode mode);
