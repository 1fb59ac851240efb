/* The arguments of a call, as steps that have been held against their tables. */
#pragma once

#include "../forecast/effect.h"

typedef struct {
  Effect *effect;       /* an update or a delete has no rows until it is forecast */
  guint n_given;        /* how many of its values, the first ones, the call gives */
  guint n_rows;         /* of an insert */
  const HwJson *filter; /* NULL for all rows */
  GPtrArray *returning; /* of Column */
  const char *prefix;   /* where it lies in a batch, such as "changes.2", or NULL */
} Step;

/* Needs no database, so it can come before a repeated call is answered. */
gboolean steps_check_scopes (HwCall *call, GError **error);
/* Returns a list of Step. */
GPtrArray *steps_read (Session *session, GError **error);
/* Has PostgreSQL read the given values. After a refusal the transaction is over. */
gboolean step_check_values (Session *session, const Step *step, GError **error);
/* Puts *error into the terms of rows, and says which step it is about. Returns FALSE. */
gboolean step_blame (Session *session, const Step *step, GError **error);
