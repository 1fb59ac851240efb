/* The statements that make a step. Each sets *written to how many of its rows it has written. */
#pragma once

#include "../forecast/forecast.h"

/* Sets `keys` and `returned` in @outcome. With @row_sql, sets *record to what that gives for all
 * the rows. */
gboolean statements_insert (const Forecast *forecast, const char *row_sql, const char **record,
                            HwJson *outcome, gint64 *written, GError **error);
gboolean statements_update_or_delete (const Forecast *forecast, gint64 *written, GError **error);
