/* Writes the reversals of one step, and checks that every value has come back. */
#pragma once

#include "reversal.h"

typedef struct {
  Session *session;
  HwJson *altered;     /* {schema, table, columns[], count} for what triggers have replaced */
  const char *aliases; /* of those rows, as record_apply_aliases() takes them, or NULL */
} Restoration;

/* @unseen is a list of the foreign keys that must turn out to have cascaded to no row. */
gboolean restore_step (Restoration *restoration, const GPtrArray *reversals,
                       const GPtrArray *unseen, GError **error);
