/* Allowances, and the reservations against them. Each request to a model is reserved for before it
 * is made, and settled when its outcome is known. */
#pragma once

#include "context.h"

#define CODE_QUOTA_EXHAUSTED "EMBEDDING_QUOTA_EXHAUSTED"
#define USAGE_AS_RESERVED (-1)

typedef struct {
  HwPlugin *plugin;
  const HwProject *project;
  const Model *model;
  Allowance allowance;
  gint64 tokens;
  guint requests;
  gboolean use_credits;
  gboolean prepaid; /* an operator has settled an earlier try as charged */
  const char *configuration_id;
  const char *query_key, *request_hash;
} Charge;

/* @id is a new UUID. The caller makes it, so that it can be noted before the reservation exists. */
gboolean usage_reserve (const Charge *charge, const char *id, GError **error);
/* @tokens may be 0, if the work was not done. @vector is remembered for a query's key. */
gboolean usage_settle (HwPlugin *plugin, const char *id, gint64 tokens, const char *vector,
                       GError **error);
/* Leaves it for an operator to settle. *held says whether it was still open. */
gboolean usage_hold (HwPlugin *plugin, const char *id, gboolean *held, GError **error);
HwJson *usage_describe (HwCall *call, GError **error);

/* queries.c: returns the vector as pgvector reads it. */
char *embed_query (Charge *charge, const char *text, guint dimensions, GCancellable *cancellable,
                   GError **error);
