#pragma once

#include "pipeline/pipeline.h"

/* Counts a call that has ended, and logs it if the configuration says so. */
void hw_tally_note (const HwInvocation *invocation);
HwJson *hw_tally_describe (HwHost *host);
