/* What the files of the projects plugin share. */
#pragma once

#include <howdah/howdah.h>

extern const HwHandler projects_handlers[];

void projects_add_commands (HwPlugin *plugin);
