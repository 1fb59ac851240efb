/* Keeps what operations have stored from showing a value that has been masked since. */
#pragma once

#include "app/server.h"

/* Notes the masks under which a new operation begins, in the transaction that makes it. */
gboolean hw_masking_begin_operation (HwConnection *store, const char *id, const HwProject *project,
                                     GError **error);
/* Notes them again, since one may have been lifted. Call it before and after each attempt. */
gboolean hw_masking_note_operation (HwServer *server, const char *id, const HwProject *project,
                                    GError **error);
/* Takes out of @description what may hold such a value, and says so in `withheld`. It takes
 * @description and returns it, or NULL if that is NULL. */
HwJson *hw_masking_screen_operation (HwServer *server, HwJson *description);
