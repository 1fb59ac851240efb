/* Finds tools by what someone wants to do. */
#pragma once

#include "loader/tool.h"

/* Leaves in @tools at most @limit that match @query, best first. */
void hw_intent_select (GPtrArray *tools, const char *query, guint limit);
