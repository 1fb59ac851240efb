/* Finds the unique key that a write's conflict_columns name. */
#pragma once

#include "row-plan.h"

/* Sets the plan's conflict_key, and what goes with a partial index. The plan has its cells. */
gboolean row_key_find (RowPlan *plan, HwPlugin *plugin, HwConnection *connection,
                       const HwJson *names, GError **error);
