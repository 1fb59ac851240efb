/* What a project may hold and spend. Plans are the operator's. If none is configured, or the plugin
 * "billing" is left out, nothing is limited. Functions with a GCancellable block, and check no
 * rights. */
#pragma once

#include <howdah/types.h>

G_BEGIN_DECLS

#define HW_CAPACITY_UNLIMITED G_MAXINT64

/**
 * HwUnits:
 * @HW_UNITS_CONTEXT: points
 * @HW_UNITS_GRAPH: nodes, and a tenth for each edge
 *
 * Since: 1.1
 */
typedef enum {
  HW_UNITS_CONTEXT,
  HW_UNITS_GRAPH,
} HwUnits;

/**
 * hw_host_measure_headroom:
 *
 * Measures the project's database now, unless it has no limit. What an open transaction has written
 * counts as used, so long work may call this as it goes.
 *
 * Returns: how many bytes it may still grow, %HW_CAPACITY_UNLIMITED, or -1 with @error set
 * Since: 1.1
 */
HW_API gint64 hw_host_measure_headroom (HwHost *host, const HwProject *project,
                                        GCancellable *cancellable, GError **error);

/**
 * hw_host_reserve_units:
 * @holder: what holds them, such as a collection's id
 * @count: all that @holder is to hold, not the increase, so that a repeat changes nothing
 *
 * Call it before growing. Growth fails with CAPACITY_GRACE_CEILING_EXCEEDED if it would take the
 * project beyond its limit and the grace above that, and with CAPACITY_CAPABILITY_PAUSED if the
 * project is there already.
 *
 * Returns: whether @holder may hold that many, which is then recorded
 * Since: 1.1
 */
HW_API gboolean hw_host_reserve_units (HwHost *host, const HwProject *project, HwUnits units,
                                       const char *holder, gint64 count, GCancellable *cancellable,
                                       GError **error);

/**
 * hw_host_record_units:
 * @count: 0 once @holder is gone
 *
 * Like hw_host_reserve_units() for what is already so, which no limit can refuse.
 *
 * Returns: whether it was recorded
 * Since: 1.1
 */
HW_API gboolean hw_host_record_units (HwHost *host, const HwProject *project, HwUnits units,
                                      const char *holder, gint64 count, GCancellable *cancellable,
                                      GError **error);

/**
 * hw_host_review_capacity:
 *
 * Measures storage that has a limit, and makes the project "read_only" or "ready" to suit.
 * `storage`, `context` and `graph` are each `{used?, limit?, state}`, the first in bytes.
 *
 * Returns: (transfer full) (nullable): `{plan, unlimited, monthly_price_cents, paid_until?,
 *   lapsed_plan?, storage, context, graph, project_status, project_status_reason?}`
 * Since: 1.1
 */
HW_API HwJson *hw_host_review_capacity (HwHost *host, const HwProject *project,
                                        GCancellable *cancellable, GError **error);

/**
 * hw_host_describe_plans:
 *
 * Returns: (transfer full): `{unlimited, currency?, default_plan?, upgrade_plan?, plans[]?}`
 * Since: 1.1
 */
HW_API HwJson *hw_host_describe_plans (HwHost *host);

/**
 * hw_call_check_capacity_selection:
 *
 * For a tool that creates a project, with the fragment `howdah:capacity-selection` as its argument
 * `capacity_selection`. It may add `warnings` to the call's result.
 *
 * Returns: whether the default plan has what was selected
 * Since: 1.1
 */
HW_API gboolean hw_call_check_capacity_selection (HwCall *call, GError **error);

/**
 * hw_host_spend_credit:
 * @store: in a transaction that writes, with which the entry commits
 * @microcredits: millionths of a cent; below zero to give back what was not used
 * @kind: what the ledger is to call it
 *
 * Fails with CAPACITY_PAYMENT_FAILED, and the variant `credit_insufficient_balance`,
 * `credit_spending_disabled` or `credit_limit_exceeded`. Without the plugin "billing" there is
 * no ledger, so spending is disabled.
 *
 * Returns: whether it was entered
 * Since: 1.1
 */
HW_API gboolean hw_host_spend_credit (HwHost *host, HwConnection *store, const char *project_id,
                                      gint64 microcredits, const char *kind, GError **error);

/**
 * hw_host_describe_credit:
 *
 * The amounts are microcredits, as strings. The last two are for this month, and are there only if
 * the project may spend.
 *
 * Returns: (transfer full) (nullable): `{balance, limit?, spent?}`
 * Since: 1.1
 */
HW_API HwJson *hw_host_describe_credit (HwHost *host, const HwProject *project,
                                        GCancellable *cancellable, GError **error);

G_END_DECLS
