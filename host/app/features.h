/* Which features a process loads, and which of their tools it keeps. */
#pragma once

#include "loader/registry.h"

typedef struct {
  GStrv only; /* NULL for the configured ones, or else the defaults */
  GStrv also;
  gboolean serving;  /* over HTTP, which has more defaults */
  gboolean is_guest; /* on the database of --database-url-env, which has fewer */
  gboolean allows_privileged_login;
  HwOccasion occasion;
} HwFeatureChoice;

GStrv hw_features_choose (const HwConfig *config, const HwFeatureChoice *choice);
/* Drops the tools and prompts that were loaded only along with a guest's few. */
void hw_features_narrow (HwRegistry *registry, const HwFeatureChoice *choice);
