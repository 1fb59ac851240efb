#pragma once

#include "../request/step.h"

/* Moves sequences past the values that @step gives to their columns. A proposal only finds out
 * whether it could. No rollback undoes a move, so a write calls this last. */
gboolean sequences_keep_ahead (Session *session, const Step *step, GError **error);
