/* Writes the reversals of one step, and checks that every value has come back. */
#pragma once

#include "reversal.h"

typedef struct {
  Session *session;
  HwJson *altered;   /* {schema, table, columns[], count} for what triggers have replaced */
  GPtrArray *images; /* in turn, what each such row should have become and what it has */
} Restoration;

/* @unseen is a list of the foreign keys that must turn out to have cascaded to no row. */
gboolean restore_step (Restoration *restoration, const GPtrArray *reversals,
                       const GPtrArray *unseen, GError **error);
/* Sets *aliases as record_apply_aliases() takes them, or to NULL if no row was altered. */
gboolean restore_list_aliases (const Restoration *restoration, const char **aliases,
                               GError **error);
