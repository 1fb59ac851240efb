/* What revision 2026-07-28 asks of every request, and adds to every result. */
#pragma once

#include "doors/mcp/protocol.h"

#define HW_META_PREFIX "io.modelcontextprotocol/"
#define HW_RESULT_COMPLETE "complete"

gboolean hw_modern_applies (const HwJson *message, const char *version_header);
/* Returns the error reply if the request's _meta or headers are wrong, or NULL. */
GString *hw_modern_check (const HwPeer *peer, const HwJson *message);
/* A member of params._meta. */
const HwJson *hw_modern_get (const HwJson *message, const char *key);
/* Appends the members that every result has, each followed by a comma. */
void hw_modern_append_result_members (GString *text, const char *type);
/* Says that a listing depends on the caller, and for how long it may be kept. */
void hw_modern_add_caching (HwJson *result);
