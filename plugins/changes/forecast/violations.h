/* Finds the constraints that effects would break. Where it cannot be sure it finds nothing, and the
 * write itself will tell. */
#pragma once

#include "overlay.h"

#define MAX_NAMED_ROWS 10
#define MAX_NAMING_COLUMNS 8

typedef enum {
  VIOLATION_NOT_NULL,
  VIOLATION_CHECK,
  VIOLATION_UNIQUE,
  VIOLATION_NO_PARENT,
  VIOLATION_REFERRED_TO, /* the rows are those that refer to the effect's */
} ViolationKind;

typedef struct {
  ViolationKind kind;
  const char *name; /* of the constraint, or for NOT NULL of the column */
  const Effect *effect;
  const Relation *relation; /* of the rows */
  gint64 count;
  const HwJson *rows;      /* the keys of a few */
  gboolean may_be_averted; /* by a trigger */
} Violation;

typedef struct {
  Overlay *overlay;
  gboolean undoing;  /* then no key may cascade, and triggers are not expected to mend anything */
  GPtrArray *found;  /* of Violation */
  GPtrArray *unseen; /* each ForeignKey that could cascade to rows which the role cannot see */
} Inspection;

Inspection *violations_begin (Overlay *overlay, gboolean undoing);
/* Holds one effect against the constraints that are @deferred to the commit, or against the others,
 * in the state after all of the overlay. */
gboolean violations_inspect (Inspection *inspection, const Effect *effect, gboolean deferred,
                             GError **error);
