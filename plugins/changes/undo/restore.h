/* Writes reversals, and checks that every value has come back. */
#pragma once

#include "reversal.h"

typedef struct {
  Session *session;
  const GPtrArray *entries; /* the whole record */
  HwJson *altered;          /* {schema, table, columns[], count} for what triggers have replaced */
  const char *aliases;      /* of those rows, as record_apply_aliases() takes them, or NULL */

  /* In a step that fires triggers, a RecordEntry for the rows with a key that each reversal has
   * written, to be compared once all triggers have run. Otherwise NULL. */
  GPtrArray *inserted;
  GPtrArray *updated;
} Restoration;

gboolean restore_together (Restoration *restoration, const GPtrArray *reversals, GError **error);
/* Ends a step. Repairs what triggers have done to inserted rows, and notes what remains altered. */
gboolean restore_settle (Restoration *restoration, GError **error);
