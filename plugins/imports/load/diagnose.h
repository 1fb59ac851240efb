/* Finds the bad rows of a file that failed to load. */
#pragma once

#include "plan/plan.h"
#include "storage-meter.h"

#define CODE_BAD_ROWS "CSV_VALIDATION_FAILED"

/* Whether it may be a row's fault. */
gboolean diagnose_applies (const GError *failure);
/* Replaces *failure with an error that lists the first bad rows, if it can find any. It changes
 * nothing, and leaves no transaction open. */
void diagnose (Plan *plan, HwConnection *connection, StorageMeter *meter, GError **failure);
