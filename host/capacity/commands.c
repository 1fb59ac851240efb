#include "cli/cli.h"

const HwCommandEntry hw_credit_commands[] = { { 0 } };
