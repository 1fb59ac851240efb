/* Patterns of masked columns: what the host needs in order to put them on a project's pool. */
#pragma once

#include "pool-private.h"

typedef struct HwMask HwMask;

/* Takes the schema's, the table's and the column's part, in the syntax of fnmatch(3). */
HW_API HwMask *hw_mask_new (const char *schema, const char *table, const char *column);
HW_API void hw_mask_unref (HwMask *mask);
/* Letter case never counts, so that a slip in it hides too much rather than nothing. */
HW_API gboolean hw_mask_matches (const HwMask *mask, const char *schema, const char *table,
                                 const char *column);
/* Only before the pool is first used. */
HW_API void hw_pool_add_mask (HwPool *pool, HwMask *mask);
