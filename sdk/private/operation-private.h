/* The kinds of operation that a plugin has registered. */
#pragma once

#include "private/extension-private.h"

/* The strings are interned. */
typedef struct {
  HwPlugin *plugin;
  const char *family;
  const char *name;
  HwOperationFlags flags;
  guint max_active;
  HwOperationFunc run;
  HwOperationCleanFunc clean_up;
} HwOperationKind;
