/* What a proposal says about the undo. */
#pragma once

#include "../forecast/forecast.h"
#include "../forecast/violations.h"

/* What a proposal pins if a foreign key is in the way, and what the caller can do about it. */
#define REFUSAL_PIN "a foreign key refuses it"
#define REFUSAL_HINT "Delete or update those rows first, as an earlier step of apply_changes."

/* Sets `undo`. @forecasts is a list of Forecast, and @refusal is NULL or what will refuse one. */
void outlook_describe (Session *session, const GPtrArray *forecasts, const Violation *refusal);
