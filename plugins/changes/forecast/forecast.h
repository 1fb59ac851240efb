/* All that one step would do. The proposal makes a forecast of each step in one overlay. The write
 * makes it again, under locks and just before the step's statement, and compares. */
#pragma once

#include "../request/step.h"
#include "cascade.h"

typedef struct {
  const Step *step;
  guint number; /* counted from 1 */
  Overlay *overlay;
  guint first, end;    /* its effects in the overlay */
  GPtrArray *cascades; /* of Cascade */
  Digest digest;
  gboolean policy_hides_rows; /* that it inserts, so the insert cannot return them */
  gboolean policy_bars_undo;
} Forecast;

Forecast *forecast_step (Overlay *overlay, const Step *step, guint number, GError **error);

/* @after_triggers says that triggers of earlier steps may have changed its rows' values. */
void forecast_pin (const Forecast *forecast, gboolean after_triggers);
/* Fails with HW_CODE_OUTDATED unless the proposal made the same forecast. */
gboolean forecast_check_pins (const Forecast *forecast, GError **error);

gboolean forecast_fires_triggers (const Forecast *forecast);
/* Returns why the step could not be undone, as a clause, or NULL if it could. */
const char *forecast_find_obstacle (const Forecast *forecast);
/* Sets `action`, `schema`, `table`, `row_count` and `cascades`. */
void forecast_outline (const Forecast *forecast, HwJson *object);
