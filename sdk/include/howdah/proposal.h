/* What a tool's `check` tells the person who is asked to agree to a call.
 *
 * The check runs for the proposal, and again for the confirmed call. Elsewhere these functions do
 * nothing. A tool that gives no summary gets one from its name and its arguments. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

/**
 * HW_CODE_OUTDATED:
 *
 * A handler has found that a pinned fact no longer holds, and has changed nothing. The host then
 * runs the check again, so that the caller gets a new proposal. Only if that happens three times in
 * one call does the caller see this error.
 *
 * Since: 1.2
 */
#define HW_CODE_OUTDATED "PROPOSAL_OUTDATED"

/**
 * hw_call_needs_summary:
 *
 * The operator can put any tool that writes under confirmation, whatever its manifest says.
 *
 * Returns: whether this call must be confirmed, so that a summary is worth its queries
 * Since: 1.2
 */
HW_API gboolean hw_call_needs_summary (HwCall *call);

/**
 * hw_call_summarize:
 * @format: one or more whole sentences in plain words, which give the names and counts of what
 *   will be made, changed or lost; they hold no secret and no masked value
 *
 * Adds to the proposal's `summary`. The host escapes line breaks and invisible characters, so that
 * a name cannot pose as other text.
 *
 * Since: 1.2
 */
HW_API void hw_call_summarize (HwCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * hw_call_pin:
 * @format: a fact that the summary rests on and that the arguments do not settle, such as the
 *   identity of a table that will be dropped; not a figure that ordinary writes change
 *
 * If the pinned facts differ when the call is confirmed, it does not run, and is proposed anew.
 *
 * Since: 1.2
 */
HW_API void hw_call_pin (HwCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * hw_call_was_pinned:
 * @format: a fact of one line, worded as for hw_call_pin()
 *
 * The check holds no lock, so a fact can change before the handler runs. A handler that must rule
 * this out finds the fact again under its locks, and fails with %HW_CODE_OUTDATED if it differs.
 *
 * Returns: whether the check of this confirmed call pinned that fact
 * Since: 1.2
 */
HW_API gboolean hw_call_was_pinned (HwCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * hw_call_answer_as_before:
 *
 * For the check of a tool that keeps its own idempotency keys, once it has filled in the result
 * that the call had before. The caller gets that result in place of a proposal.
 *
 * Since: 1.2
 */
HW_API void hw_call_answer_as_before (HwCall *call);

/**
 * hw_format_count:
 * @singular: such as "row"
 * @plural: such as "rows"
 *
 * Returns: (transfer full): words such as "1 row" or "12,500 rows"
 * Since: 1.2
 */
HW_API char *hw_format_count (gint64 count, const char *singular, const char *plural);

G_END_DECLS
