/* A restored store is older than everything outside the backup. This makes it safe to use. */
#pragma once

#include "base/config.h"
#include "base/home.h"

/* For a store that is migrated and not yet in use. It does its work once for each restore.
 * @plugins holds the HwPlugin of each that is loaded. */
gboolean hw_store_rewind (HwConnection *store, const HwHome *home, const HwConfig *config,
                          const GPtrArray *plugins, GError **error);
