/* From a source's URL to a project. An attempt is a row of howdah.sync_attempts. */
#pragma once

#include "handlers.h"
#include "target/target.h"

#define SEE_PREFLIGHT "Call get_synchronized_project_preflight, and decide again."
#define CODE_SELECTION_CONFLICT "SYNC_SELECTION_GENERATION_CONFLICT"

/* attempts.c */

/* Fails unless its source is ready and, if the call expects a selection_generation, it has that. */
HwJson *attempt_load_ready (HwCall *call, const char *id, GError **error);
gboolean answer_with_attempt (HwCall *call, const char *id, GError **error);

/* selection.c */

/* Returns the mirror of @choices, if they can be synced now and fit a new project. */
HwJson *plan_mirror (HwCall *call, const HwJson *attempt, const HwJson *choices, GError **error);
/* Adds that mirror to the call's proposal, and pins it. */
void summarize_selection (HwCall *call, const HwJson *attempt, const HwJson *mirror);
