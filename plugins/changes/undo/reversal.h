/* The effects that take back one recorded step. */
#pragma once

#include "../forecast/violations.h"
#include "record.h"

typedef struct {
  Effect *effect;
  const RecordEntry *entry;
  GPtrArray *images;  /* what each of the effect's rows should become */
  GPtrArray *present; /* for an update, what each is now */
} Reversal;

/* Adds them to @overlay, and returns a list of Reversal. Fails with CHANGE_CONFLICT if a row is
 * gone, or has changed since. @verified is the set of the rows that a later step's reversal has
 * found unchanged, which this adds to; with NULL, all have been found so. */
GPtrArray *reversal_plan (Overlay *overlay, const GPtrArray *entries, guint step,
                          GHashTable *verified, GError **error);
/* Locks the rows of all the steps before @step that are still to be found. */
gboolean reversal_lock_earlier (Session *session, const GPtrArray *entries, guint step,
                                GError **error);

/* These fail with CHANGE_CONFLICT, and name the rows. @rows is a list of RecordRow. */
gboolean conflict_fail_changed (Session *session, const RecordEntry *entry, const GPtrArray *rows,
                                GError **error);
gboolean conflict_fail_violation (Session *session, const Violation *violation, GError **error);
