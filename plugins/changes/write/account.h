/* Holds what a step has really written against its forecast. */
#pragma once

#include "../base/meter.h"
#include "../forecast/forecast.h"

typedef struct {
  const Forecast *forecast;
  HwRowTally *tally; /* only if a trigger may divert rows */
  Meter *meter;      /* only if a cascade may differ from its forecast */
} Account;

/* Call it just before the step's statement. */
Account *account_open (const Forecast *forecast, GError **error);
/* Fails if the statement's count is not the forecast's and no trigger explains that. If one does,
 * corrects @outline, which is from forecast_outline(). Sets *obstacle if the record is not whole.
 */
gboolean account_close (const Account *account, gint64 written, HwJson *outline,
                        const char **obstacle, GError **error);
