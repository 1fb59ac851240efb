/* A restored store is older than everything outside the backup. This makes it safe to use. */
#pragma once

#include "app/server.h"

/* Notes in the home that it was restored. */
gboolean hw_rewind_mark (const HwHome *home, GError **error);
/* For a store that is migrated and not yet in use. It does its work once for each restore. */
gboolean hw_rewind_settle (HwServer *server, HwConnection *store, GError **error);
