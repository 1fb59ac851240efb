/* What the files of this folder share. */
#pragma once

#include "capacity/capacity.h"
#include "private/capacity-private.h"
#include "store/store.h"

#define HW_CODE_CAPACITY_INVALID "CAPACITY_CONFIGURATION_INVALID"
#define HW_CODE_PAYMENT_FAILED "CAPACITY_PAYMENT_FAILED"

#define HW_MIB ((gint64) 1024 * 1024)
#define HW_MICROCREDITS_PER_CENT ((gint64) 1000000)
#define HW_NOT_FOR_SALE G_MAXUINT

typedef enum {
  HW_RESOURCE_STORAGE,
  HW_RESOURCE_CONTEXT,
  HW_RESOURCE_GRAPH,
  HW_N_RESOURCES,
} HwResource;

typedef struct {
  const char *name;
  const char *key; /* in the configuration, in a selection and in the store */
  gint64 step;     /* how much of it a step's price buys */
} HwResourceInfo;

extern const HwResourceInfo hw_resources[HW_N_RESOURCES];

/* Storage is in MiB. Here and below, an amount of 0 is no limit. */
typedef struct {
  char *name;
  guint price_cents;
  guint included[HW_N_RESOURCES];
  guint maximum[HW_N_RESOURCES];
  guint step_cents[HW_N_RESOURCES];
} HwPlan;

struct HwCapacity {
  HwServer *server;
  GArray *plans;
  const HwPlan *default_plan; /* NULL if there is no plan */
  const HwPlan *upgrade_plan; /* NULL if none is for sale */

  GMutex meter_mutex;
  GHashTable *rooms; /* by project, the bytes that may be written before it is measured again */

  /* [capacity] */
  char *default_plan_name;
  char *upgrade_plan_name;
  char *currency;
  guint quote_lifetime;
  guint sample_interval;
  guint warning_units;
  guint grace_units;
};

/* What a project has, and what it uses of that. */
typedef struct {
  HwResult *row; /* of read-standing.sql, or NULL if the store has nothing to say */
  gboolean subscribed;
  const char *plan;
  gint64 limits[HW_N_RESOURCES];
  gint64 used[HW_N_RESOURCES]; /* storage, which takes a measurement, is left at 0 */
} HwStanding;

typedef struct {
  const HwPlan *plan;
  gint64 amounts[HW_N_RESOURCES];
  gint64 monthly_cents;
  gint64 due_cents;
} HwOffer;

/* plans.c */

const char *hw_capacity_sql (const char *file);
const HwPlan *hw_capacity_find_plan (const HwCapacity *capacity, const char *name);
gboolean hw_plan_is_for_sale (const HwPlan *plan);
HwJson *hw_capacity_describe_amounts (const gint64 *amounts);

/* limits.c */

/* @store may be NULL, for a connection of its own. */
gboolean hw_standing_read (HwStanding *standing, HwCapacity *capacity, const HwProject *project,
                           HwConnection *store, GCancellable *cancellable, GError **error);
void hw_standing_clear (HwStanding *standing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwStanding, hw_standing_clear)

/* Returns the size of the project's database in bytes, or -1. */
gint64 hw_capacity_measure (const HwProject *project, GCancellable *cancellable, GError **error);
/* Whether the project's status is the wrong one for its size. */
gboolean hw_capacity_needs_change (const HwProject *project, gint64 bytes, gint64 limit_mib);
gint64 hw_capacity_measure_headroom (HwHost *host, const HwProject *project,
                                     GCancellable *cancellable, GError **error);
gboolean hw_capacity_hold (HwHost *host, const HwHolding *holding, GCancellable *cancellable,
                           GError **error);
HwJson *hw_capacity_review (HwHost *host, const HwProject *project, GCancellable *cancellable,
                            GError **error);

/* quotes.c */

/* Fails if there is nothing that @project could buy. */
gboolean hw_capacity_check_market (const HwCapacity *capacity, const HwProject *project,
                                   GError **error);
/* Takes the offer's plan and amounts, rounds the amounts up to whole steps, and sets the prices. */
gboolean hw_offer_price (HwOffer *offer, const HwProject *project, const HwStanding *standing,
                         GError **error);
/* Fails if the offer lowers a limit below what is in use. */
gboolean hw_offer_check_fit (const HwOffer *offer, const HwProject *project,
                             const HwStanding *standing, GCancellable *cancellable, GError **error);
/* From a row of howdah.quotes. */
HwJson *hw_quote_describe (const HwResult *row);
HwJson *hw_capacity_quote (HwHost *host, const HwProject *project, const HwJson *selection,
                           gboolean binding, GCancellable *cancellable, GError **error);

/* purchases.c */

HwJson *hw_capacity_buy (HwHost *host, const HwPurchase *purchase, GCancellable *cancellable,
                         GError **error);
/* Charges for another month if the last is over, or marks the subscription as lapsed. */
gboolean hw_capacity_renew (HwCapacity *capacity, const char *project_id, GCancellable *cancellable,
                            GError **error);

/* ledger.c */

/* A transaction that holds the ledger's lock until it ends. */
typedef struct {
  HwConnection *store;
  gint64 balance;
} HwLedger;

gboolean hw_ledger_open (HwLedger *ledger, HwServer *server, GCancellable *cancellable,
                         GError **error);
void hw_ledger_close (HwLedger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwLedger, hw_ledger_close)

/* Fails with HW_CODE_PAYMENT_FAILED if the project may not spend that much, or it is not there. */
gboolean hw_ledger_check (const HwLedger *ledger, const char *project_id, gint64 microcredits,
                          GError **error);
gboolean hw_ledger_enter (HwLedger *ledger, const char *kind, gint64 microcredits,
                          const char *project_id, const char *note, GError **error);
gboolean hw_ledger_spend (HwConnection *store, const char *project_id, gint64 microcredits,
                          const char *kind, GError **error);
HwJson *hw_ledger_describe (HwHost *host, const HwProject *project, GCancellable *cancellable,
                            GError **error);
/* In credits, with as many decimals as it takes. */
char *hw_format_credits (gint64 microcredits);
