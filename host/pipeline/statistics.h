#pragma once

#include "pipeline/pipeline.h"

/* Counts a call that has ended, and logs it if the configuration says so. */
void hw_statistics_note (const HwInvocation *invocation);
HwJson *hw_statistics_describe (const HwRegistry *registry);
