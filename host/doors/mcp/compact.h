/* Compact mode: four tools that stand in for all the others. */
#pragma once

#include "doors/mcp/request.h"

extern const char hw_compact_instructions[];

/* Call it on the main context. What it returns is immutable. */
HwCompact *hw_compact_ensure (HwMcp *mcp);
void hw_compact_free (HwCompact *compact);
/* Replaces the @visible tools with those that stand in for them. */
void hw_compact_stand_in (const HwCompact *compact, GPtrArray *visible);
/* Returns the tool that a call of @name comes to, with *arguments made that tool's, or NULL for an
 * unknown name. If *refusal is set as well, it is that tool's answer. */
const HwTool *hw_compact_resolve (const HwCompact *compact, const HwView *view, const char *name,
                                  HwJson **arguments, GError **refusal);
