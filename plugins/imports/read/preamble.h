/* Checks that the lines above a table are a title, and no data. */
#pragma once

#include "layout.h"

/* @sample is as for layout_find(). @may_be_short says whether a row may lack its last cells. */
gboolean preamble_check (const GPtrArray *sample, const Layout *layout, gboolean may_be_short,
                         GError **error);
