/* What a person reads before an import is started or cancelled, and the table that they meant. */
#pragma once

#include <howdah/howdah.h>

/* @request is what locate_file() gives. */
gboolean summarize_start (HwCall *call, const HwJson *request, GError **error);
/* @operation is a description. */
void summarize_cancel (HwCall *call, const HwJson *operation);
/* Notes in a replace's @parameters which table has the target's name at this moment. */
gboolean note_target_identity (HwCall *call, HwJson *parameters, GError **error);
/* Fails if another table has taken that name since. Call it while the table is locked. */
gboolean check_target_identity (HwConnection *connection, const HwJson *parameters, GError **error);
