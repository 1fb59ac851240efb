/* Lets a command find the servers that run in its home, wherever --listen has put them. */
#pragma once

#include "core/home.h"

typedef struct HwPresence HwPresence;

/* NULL if the home cannot be written to, which costs only the convenience. */
HwPresence *hw_presence_announce (const HwHome *home, const char *base);
void hw_presence_withdraw (HwPresence *presence);
/* The base URL of a running server: @preferred, unless only others run. */
char *hw_presence_dup_base (const HwHome *home, const char *preferred);
