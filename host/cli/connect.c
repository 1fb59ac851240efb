#include "cli/cli.h"

const HwCommandEntry hw_connect_commands[] = { { 0 } };
