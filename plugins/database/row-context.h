/* The option `context` of a row write, which also brings a collection up to date with the row. */
#pragma once

#include <howdah/howdah.h>

/* Sets *resolved if the call has the option, and fails if that could not be done. */
gboolean row_context_resolve (HwCall *call, const HwTable *table, HwJson **resolved,
                              GError **error);
/* The row has been committed, so a failure is only told in the result. */
void row_context_reconcile (HwCall *call, const HwJson *resolved);
void row_context_report (HwCall *call, const char *collection_id, const GError *failure);
