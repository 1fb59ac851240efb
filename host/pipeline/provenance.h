/* What an answer rests on, so that it can be judged again later: when the call ends, when it is
 * replayed, and when a person is shown its preview.
 *
 * Grounds are an object that is stored as it is. `projects` has a record of masks by project id,
 * and the keys of `scopes` are those that the handler required. NULL stands for an empty one. */
#pragma once

#include "pipeline/pipeline.h"

/* Call it before the handler can read anything. */
void hw_provenance_begin (HwInvocation *invocation);
/* Whether @project, which may be NULL, or one in @grounds has gained a mask since. */
gboolean hw_provenance_lack_masks (HwPipeline *pipeline, const HwJson *grounds,
                                   const HwProject *project);
/* Fails as the handler would have, had the caller lacked then what they lack now. */
gboolean hw_provenance_check_rights (const HwInvocation *invocation, const HwJson *grounds,
                                     GError **error);
/* Fails in place of the invocation's result, for want of masks. */
gboolean hw_provenance_withhold_result (HwInvocation *invocation, GError **error);
/* Takes the `grounds` out of an approval, and its preview too if they lack masks. */
void hw_provenance_screen_approval (HwPipeline *pipeline, HwJson *approval);
