#include "cli/cli.h"

const HwCommandEntry hw_approval_commands[] = { { 0 } };
