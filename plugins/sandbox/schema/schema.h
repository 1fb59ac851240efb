/* What is inside a sandbox. */
#pragma once

#include "life/life.h"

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

/* diff.c */

/* Sets schema_diff's members. A section that @before lacks is not compared. */
void compare_digests (const HwJson *before, const HwJson *after, HwJson *result);
/* Returns the contract's DIFF, and sets the job's changed objects. */
HwJson *list_changed_objects (Job *job, const HwJson *before, const HwJson *after);
