/* Lets a command find the servers that run in its home, wherever --listen has put them. */
#pragma once

#include "base/config.h"
#include "base/home.h"

typedef struct HwPresence HwPresence;

/* NULL if the home cannot be written to, which costs only the convenience. */
HwPresence *hw_presence_announce (const HwHome *home, const char *base);
void hw_presence_withdraw (HwPresence *presence);
/* The base URL to give a person: the configured one, unless servers run only elsewhere. */
char *hw_presence_dup_client_base (const HwConfig *config, const HwHome *home, GError **error);
