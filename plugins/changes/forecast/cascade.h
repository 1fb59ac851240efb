/* Follows what foreign keys do to other rows, as further effects. */
#pragma once

#include "match.h"

/* What one foreign key does. */
typedef struct {
  const ForeignKey *key;
  const char *action; /* "delete", "update", "set_null" or "set_default" */
  gint64 count;
  gboolean
      may_be_more; /* the role cannot see all the rows, or cannot keep others from adding some */
} Cascade;

/* Adds to @overlay all that its effects from @first on bring about. Returns a list of Cascade. */
GPtrArray *cascade_follow (Overlay *overlay, guint first, gboolean sums_keys, Digest *digest,
                           GError **error);
