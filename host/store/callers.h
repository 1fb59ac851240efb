/* What the store knows of a caller who is not calling; see howdah/rights.h. */
#pragma once

#include "store/directory.h"

HwProject *hw_callers_find_project (HwDirectory *directory, const char *caller, const char *id,
                                    GCancellable *cancellable, GError **error);
HwJson *hw_callers_list_called_projects (HwDirectory *directory, const char *caller,
                                         const char *tool, const char *before,
                                         GCancellable *cancellable, GError **error);
