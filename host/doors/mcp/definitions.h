/* Tools, prompts and resources as clients see them listed. */
#pragma once

#include "loader/tool.h"

/* The entry in tools/list, with what a peer of that protocol revision understands. */
HwJson *hw_tool_define (const HwTool *tool, gboolean fixed_project, const char *revision);
/* The entry in prompts/list, resources/list or resources/templates/list. */
HwJson *hw_offer_define (const HwTool *offer, gboolean fixed_project, const char *revision);
