/* Remembers which failures of some repeated work have been logged, so that each is logged once. */
#pragma once

#include <glib.h>

/* It is empty when zeroed. */
typedef struct {
  GHashTable *logged;
} HwFailureLog;

/* Adds @error, and returns whether it is worth a line in the log. */
gboolean hw_failure_log_add (HwFailureLog *log, const GError *error);
/* Empties @log, and returns whether it held any failure. */
gboolean hw_failure_log_clear (HwFailureLog *log);
