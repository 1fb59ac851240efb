/* All that one step would do. The proposal makes a forecast of each step in one overlay. The write
 * makes it again, under locks and just before the step's statement, and compares. */
#pragma once

#include "../request/step.h"
#include "cascade.h"

/* What a proposal pins if the write can compare some step only by its keys or its counts. */
#define WEAK_PINS "earlier steps may alter the rows of later ones"

typedef struct {
  const Step *step;
  guint number; /* counted from 1 */
  Overlay *overlay;
  guint first, end;    /* its effects in the overlay */
  GPtrArray *cascades; /* of Cascade */
  Digest digest;
  gboolean policy_hides_rows; /* that it inserts, so the insert cannot return them */
  const char *obstacle;       /* why it could not be undone, as a clause */
} Forecast;

Forecast *forecast_step (Overlay *overlay, const Step *step, guint number, GError **error);

/* @after_triggers says that triggers of earlier steps may have changed its rows' values. */
void forecast_pin (const Forecast *forecast, gboolean after_triggers);
/* Fails with HW_CODE_OUTDATED unless the proposal made the same forecast. @strictly is for one
 * that was made as the proposal's was, in one overlay with the earlier steps. */
gboolean forecast_check_pins (const Forecast *forecast, gboolean strictly, GError **error);

gboolean forecast_fires_triggers (const Forecast *forecast);
gboolean forecast_may_be_diverted (const Forecast *forecast);
/* Returns one that may reach more rows than were found, or NULL. */
const Cascade *forecast_find_open_cascade (const Forecast *forecast);
/* Sets its obstacle, if there is one. */
gboolean forecast_find_obstacle (Forecast *forecast, GError **error);
/* Sets `action`, `schema`, `table`, `row_count` and `cascades`. */
void forecast_outline (const Forecast *forecast, HwJson *object);
