/* What the console's files share. */
#pragma once

#include <howdah/howdah.h>

#define FRONT_PAGE "/console/"

void add_api_routes (HwPlugin *plugin);

/* @markdown as nested `{tag, href?, children[]}` and strings, so that no browser parses it. */
HwJson *markdown_to_tree (const char *markdown);
