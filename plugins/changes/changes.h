/* The handlers of the row tools. */
#pragma once

#include <howdah/howdah.h>

gboolean changes_propose (HwCall *call, GError **error);
gboolean changes_make (HwCall *call, GError **error);
gboolean changes_propose_undo (HwCall *call, GError **error);
gboolean changes_undo (HwCall *call, GError **error);
gboolean changes_list (HwCall *call, GError **error);
