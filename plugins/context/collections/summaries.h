/* Each gives the call its summary and its pins. @parameters are those of the operation. */
#pragma once

#include "collection.h"

/* @collection is as it would be. */
void summarize_creation (HwCall *call, const Collection *collection);
void summarize_update (HwCall *call, const Collection *collection, const HwJson *parameters);
void summarize_filter (HwCall *call, const Collection *collection, const HwJson *parameters);
void summarize_reconciling (HwCall *call, const Collection *collection, const HwJson *parameters);
void summarize_reindexing (HwCall *call, const Collection *collection, const HwJson *parameters);
void summarize_deletion (HwCall *call, const Collection *collection, const HwJson *parameters);
void summarize_points (HwCall *call, const Collection *collection, guint count, gboolean mapping);
