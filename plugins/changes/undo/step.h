/* Takes back one step of a change. */
#pragma once

#include "restore.h"

/* @unseen is a list of the foreign keys that must turn out to have cascaded to no row. */
gboolean undo_step (Restoration *restoration, const GPtrArray *reversals, const GPtrArray *unseen,
                    GError **error);
