/* One schema.table.column of a [masking] group. */
#pragma once

#include "masking/masking.h"
#include "private/mask-private.h"

typedef struct {
  char *group;
  char *project; /* NULL for all */
  char *text;
  HwMask *mask;
} HwPattern;

struct HwMasking {
  GPtrArray *patterns;
};

/* Adds those of a group's `columns` to @patterns. */
gboolean hw_patterns_parse (const char *group, const char *project, const char *list,
                            GPtrArray *patterns, GError **error);
void hw_pattern_free (HwPattern *pattern);
gboolean hw_pattern_concerns (const HwPattern *pattern, const HwProject *project);
