/* PostgreSQL's programs on this machine. howdah/managed.h describes these functions. */
#pragma once

#include "managed.h"

const char *binaries_get_advice (void);
GArray *binaries_list (const Managed *managed);
/* pgvector counts before newness. */
gboolean binaries_find (const Managed *managed, guint major, HwBinaries *binaries, GError **error);
gboolean binaries_install (const Managed *managed, guint major, HwBinaries *binaries,
                           GCancellable *cancellable, GError **error);
