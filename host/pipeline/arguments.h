/* Brings a call's arguments, in either of the contract's forms, to the one that handlers see. */
#pragma once

#include "pipeline/pipeline.h"

/* Also before anything has been checked. */
const char *hw_arguments_peek_project_id (const HwInvocation *invocation);
/* Checks the bounds, flattens the nested form, and moves the host's own to the envelope. */
gboolean hw_arguments_unwrap (HwInvocation *invocation, GError **error);
gboolean hw_arguments_validate (HwInvocation *invocation, GError **error);
/* Makes `details.field` a path in the form that the caller used. */
void hw_arguments_locate_error (const HwInvocation *invocation, GError **error);
