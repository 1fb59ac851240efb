/* What is inside a sandbox. */
#pragma once

#include "lifecycle/lifecycle.h"

#define DIGEST_VERSION 3

/* A list that digests have beside tables, whose items are compared whole. */
typedef struct {
  const char *key, *title, *kind;
} Section;

/* Extensions, and then those that PGSandbox's digests lack. It ends with a NULL key. */
extern const Section sections[];

/* digest.c */

HwJson *take_digest (const Job *job, const Sandbox *sandbox, GError **error);
char *dup_hash (const HwJson *value, HwJsonStyle style);

/* snapshots.c */

/* Sets @saved_at to when the snapshot @name was saved, or to NULL if there is none. */
gboolean find_snapshot_time (const Job *job, const Sandbox *sandbox, const char *name,
                             char **saved_at, GError **error);

/* diff.c */

/* Sets schema_diff's members. A section that @before lacks is not compared. */
void compare_digests (const HwJson *before, const HwJson *after, HwJson *result);
/* Returns the contract's DIFF, and sets the job's changed objects. */
HwJson *list_changed_objects (Job *job, const HwJson *before, const HwJson *after);
