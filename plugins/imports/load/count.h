/* How many of a file's rows were imported, where triggers and rules have a say. */
#pragma once

#include "plan/plan.h"

/* Of the rows that were @sent, PostgreSQL has @reported that many as stored. Notes what became of
 * the others. */
gint64 count_imported (const Plan *plan, const HwRowCounts *counts, gint64 sent, gint64 reported);
