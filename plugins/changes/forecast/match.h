/* Finds the rows of an update or a delete, and in a write locks them where that is needed. */
#pragma once

#include "overlay.h"

/* What is pinned of some rows. The sums are of hashes, so the rows' order does not matter. */
typedef struct {
  gint64 count;
  guint64 keys;
  guint64 values;        /* of the keys and of what is overwritten */
  gboolean has_new_rows; /* which are only counted, since their values may not be known yet */
  gint64 bytes;          /* of their record, roughly; only a proposal measures it */
} Digest;

/* Appends a condition on the rows. */
typedef gboolean (*ConditionFunc) (gconstpointer data, HwQuery *query, GError **error);

typedef struct {
  const char *alias; /* under which the condition knows the table */
  ConditionFunc append_condition;
  gconstpointer data;
  gboolean sums_keys;
} Match;

/* Gives @effect, whose values are complete, its rows, and adds them to @digest. */
gboolean match_rows (Overlay *overlay, Effect *effect, const Match *match, Digest *digest,
                     GError **error);
/* Locks those rows of @effect that are real. Fails with HW_CODE_OUTDATED if one has been replaced.
 */
gboolean match_lock (Session *session, Effect *effect, GError **error);
/* Whether the role can lock all the rows that @action can reach. */
gboolean match_can_lock (const Relation *relation, HwWriteEvents action);
