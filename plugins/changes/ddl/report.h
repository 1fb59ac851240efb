/* Puts a forecast into words and figures for the person who is asked to agree. */
#pragma once

#include "forecast.h"
#include "ledger.h"

/* In each list of a preview or a result. */
#define DDL_MAX_ITEMS 100

/* Fails if nothing could be recorded, and notes a ledger that would be made. */
gboolean ddl_report_add_ledger (DdlForecast *forecast, GError **error);
/* Adds to the forecast what is left of @migration after its @entry, which may be NULL. Fails if it
 * could not run. */
gboolean ddl_report_add_migration (DdlForecast *forecast, const DdlMigration *migration,
                                   const DdlEntry *entry, GError **error);
/* Measures tables and counts rows, within about two seconds, and then falls back on estimates. */
HwJson *ddl_report_make_preview (DdlForecast *forecast, GError **error);
/* What follows the sentence that names the migrations. @every_loss is for a reader who does not get
 * the preview as well. */
char *ddl_report_summarize (const HwJson *preview, gboolean every_loss);
/* Stands for what would be lost, and not for how many rows that is. "" if nothing would be. */
char *ddl_report_dup_pin (const DdlForecast *forecast);
/* Appends `{table, mode, blocks}` to @locks, unless that has enough. */
void ddl_report_add_lock (HwJson *locks, const char *table, DdlLockMode mode);
