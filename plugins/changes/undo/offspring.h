/* The rows that a table's triggers insert to go with its new rows, such as the profile of a user.
 */
#pragma once

#include "../forecast/effect.h"
#include "record.h"

typedef struct {
  Session *session;
  GPtrArray *keys;   /* of ForeignKey, by which no row can refer to one before it is there */
  GPtrArray *meters; /* of their tables */
} Offspring;

/* Call it just before the insert. */
Offspring *offspring_watch (Session *session, Relation *relation, GError **error);
/* Returns a list of Effect that would delete the new rows which refer to those of @inserted. If the
 * rows of some table may be older ones that were updated, leaves them out and sets *older. */
GPtrArray *offspring_find (const Offspring *offspring, RecordEntry *inserted,
                           const Relation **older, GError **error);
