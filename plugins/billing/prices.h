/* The arithmetic of plans, offers and credits. None of it needs a host. */
#pragma once

#include <howdah/howdah.h>

#define CODE_INVALID "CAPACITY_CONFIGURATION_INVALID"
#define MICROCREDITS_PER_CENT ((gint64) 1000000)
#define NOT_FOR_SALE G_MAXUINT

/* Storage is the first resource, and is counted in MiB. The units that plugins declare follow. */
#define STORAGE 0
#define FIRST_UNIT 1
#define MAX_RESOURCES 8

/* Its strings are interned. */
typedef struct {
  const char *name;
  const char *key; /* in the configuration, in a selection and in the store */
  gint64 step;     /* how much of it a step's price buys */
} Resource;

typedef struct {
  Resource items[MAX_RESOURCES];
  guint count;
} Resources;

/* Here and wherever else there is one for each resource, an amount of 0 is no limit. */
typedef struct {
  char *name;
  guint price_cents;
  guint included[MAX_RESOURCES];
  guint maximum[MAX_RESOURCES];
  guint step_cents[MAX_RESOURCES];
} Plan;

typedef struct {
  const Plan *plan;
  gint64 amounts[MAX_RESOURCES];
  gint64 monthly_cents;
  gint64 due_cents;
} Offer;

/* A plan that includes no limit, and has no price. */
Plan plan_new (const char *name);
gboolean plan_is_for_sale (const Plan *plan);
gint64 plan_get_price (const Plan *plan);
/* The most of a resource that can be bought. */
gint64 plan_get_maximum (const Plan *plan, guint resource);

/* Takes the offer's plan and amounts, rounds the amounts up to whole steps, and sets the prices.
 * @paid_cents is what this month has already cost. An attached database pays for no storage. */
gboolean offer_price (Offer *offer, const Resources *resources, gboolean attached,
                      gint64 paid_cents, GError **error);
gboolean offer_equal (const Offer *first, const Offer *second);

/* Reads a number of credits such as 1600 or 0.25. */
gboolean credits_parse (const char *text, gint64 *microcredits);
/* In credits, with as many decimals as it takes. */
char *credits_format (gint64 microcredits);
