/* `howdah login`, `howdah logout` and `howdah installation`. */
#pragma once

#include "oauth.h"

void add_commands (HwPlugin *plugin);
