/* The interface "billing", which the plugin of that name offers. An operator can leave that plugin
 * out, so prefer the functions of capacity.h, which work without it too. Functions with a
 * GCancellable block, and check no rights.
 *
 * A quote is `{quote_id?, plan, capacity{storage_mib?, storage_gib?, UNIT_capacity?},
 * monthly_price_cents, amount_due_cents, currency, expires_at?}`. What `capacity` leaves out is
 * unlimited. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_BILLING_INTERFACE "billing"

/* The status reason of a project that is read-only because it is full, and for no other cause. */
#define HW_BILLING_FULL_REASON "its storage is full; free some space, or upgrade its capacity"

/**
 * HwHolding:
 * @project: the project that holds the units
 * @unit: the name under which a plugin has declared the unit, as `[capacity NAME]` in its file
 *   NAME.plugin
 * @holder: what holds them, such as a collection's id
 * @count: all that @holder is to hold
 * @refusable: whether a limit may refuse it
 *
 * This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const HwProject *project;
  const char *unit;
  const char *holder;
  gint64 count;
  gboolean refusable;
} HwHolding;

/**
 * HwPurchase:
 * @project: the project that buys
 * @quote_id: a binding quote for that project
 * @maximum_cents: the most that may be charged now
 * @only_check: whether to fail as the purchase would, but change nothing
 *
 * This structure will never grow.
 *
 * Since: 1.2
 */
typedef struct {
  const HwProject *project;
  const char *quote_id;
  gint64 maximum_cents;
  gboolean only_check;
} HwPurchase;

/**
 * HwBillingInterface:
 * @quote: returns a quote for `selection`, which has any of `plan`, `storage_mib` and
 *   `UNIT_capacity`. What it leaves out stays as it is, or rises to what the plan includes. A
 *   binding quote is recorded, and has an id and an expiry.
 * @buy: takes the amount due from the ledger and gives the project the capacity, in one
 *   transaction, and returns the quote. A quote is charged once; after that it comes back with
 *   `replayed`.
 * @measure_headroom: see hw_host_measure_headroom()
 * @hold: see hw_host_reserve_units() and hw_host_record_units()
 * @review: see hw_host_review_capacity()
 * @describe_plans: see hw_host_describe_plans()
 * @spend_credit: see hw_host_spend_credit()
 * @describe_credit: see hw_host_describe_credit()
 *
 * The caller owns what is returned. Later versions add members at the end.
 *
 * Since: 1.2
 */
typedef struct HwBillingInterface HwBillingInterface;

struct HwBillingInterface {
  HwJson *(*quote) (const HwBillingInterface *self, const HwProject *project,
                    const HwJson *selection, gboolean binding, GCancellable *cancellable,
                    GError **error);
  HwJson *(*buy) (const HwBillingInterface *self, const HwPurchase *purchase,
                  GCancellable *cancellable, GError **error);
  gint64 (*measure_headroom) (const HwBillingInterface *self, const HwProject *project,
                              GCancellable *cancellable, GError **error);
  gboolean (*hold) (const HwBillingInterface *self, const HwHolding *holding,
                    GCancellable *cancellable, GError **error);
  HwJson *(*review) (const HwBillingInterface *self, const HwProject *project,
                     GCancellable *cancellable, GError **error);
  HwJson *(*describe_plans) (const HwBillingInterface *self);
  gboolean (*spend_credit) (const HwBillingInterface *self, HwConnection *store,
                            const char *project_id, gint64 microcredits, const char *kind,
                            GError **error);
  HwJson *(*describe_credit) (const HwBillingInterface *self, const HwProject *project,
                              GCancellable *cancellable, GError **error);
};

G_END_DECLS
