/* What the proposals of a change and of an undo have in common. */
#pragma once

#include "../forecast/overlay.h"

/* Sets `before` and `after` to the same few rows of @effect, at the depths @first and @end. */
gboolean preview_add_samples (const Overlay *overlay, const Effect *effect, guint first, guint end,
                              guint n_rows, HwJson *object, GError **error);
/* Adds a sentence to the preview's `not_undone` and to the summary, and pins it. */
void preview_add_caveat (Session *session, const char *sentence);
/* Sets *names to words such as `the trigger "audit"`, or to NULL if @effect fires none. */
gboolean preview_name_triggers (Session *session, const Effect *effect, const char **names,
                                GError **error);
/* Adds a caveat, which begins with @opening, on the triggers that an undo's @effect fires. */
gboolean preview_add_undo_caveat (Session *session, const Effect *effect, const char *opening,
                                  GError **error);
/* Words such as `Update 3 rows of "public"."orders", setting "total".` */
const char *preview_word_effect (Session *session, const Effect *effect, gboolean all_rows);
