/* What revision 2026-07-28 asks of every request, and adds to every result. */
#pragma once

#include "mcp/protocol.h"

gboolean hw_modern_applies (const HwJson *message, const char *version_header);
/* Returns the error reply if the request's _meta or headers are wrong, or NULL. */
GString *hw_modern_check (const HwPeer *peer, const HwJson *message);
/* The members to add to a result, each followed by a comma. */
const char *hw_modern_get_result_members (void);
/* Says that a listing depends on the caller, and for how long it may be kept. */
void hw_modern_add_caching (HwJson *result);
