/* Keeps something that was made from a table in step with it, through the change feed. */
#pragma once

#include "source.h"

typedef struct {
  const char *record_table; /* of ours, whose row @id keeps the position */
  const char *id;
  const Source *source;
  const char *const *columns; /* whose changes count; NULL for no watch */

  /* Runs in a transaction that holds the subject's lock. It must bear rows that have not changed.
   */
  gboolean (*apply) (const HwJson *keys, gpointer data, GError **error);
  gpointer data;
} Follower;

/* Applies every row. A table that the role cannot watch is left without a position. */
gboolean follower_rescan (const Follower *follower, HwConnection *connection, GError **error);
/* Applies what has changed, or every row if the feed cannot tell. Without a position it does
 * nothing. */
gboolean follower_catch_up (const Follower *follower, HwConnection *connection, GError **error);
gboolean follower_stop (HwConnection *connection, const char *id, GError **error);
/* Whether there are changes after @position, which may be NULL. */
gboolean follower_is_behind (HwConnection *connection, const char *position);
