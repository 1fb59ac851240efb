/* The statements that make a step. Each fails unless it writes just the rows of the forecast. */
#pragma once

#include "../forecast/forecast.h"

/* Sets `keys` and `returned` in @outcome. With @row_sql, sets *record to what that gives for all
 * the rows. */
gboolean statements_insert (const Forecast *forecast, const char *row_sql, const char **record,
                            HwJson *outcome, GError **error);
gboolean statements_update_or_delete (const Forecast *forecast, GError **error);
