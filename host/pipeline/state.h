/* A dialogue that is between rounds, as text for the client to keep. */
#pragma once

#include "pipeline/pipeline.h"

#define HW_CODE_STATE_INVALID "REQUEST_STATE_INVALID"

char *hw_state_seal (HwInvocation *invocation, GError **error);
/* Takes up the invocation's request_state, if it has one. Its arguments must have been checked. */
gboolean hw_state_open (HwInvocation *invocation, GError **error);
