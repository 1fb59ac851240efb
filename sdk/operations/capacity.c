/* The way to the host's plans, limits and ledger. */
#include "private/capacity-private.h"

gint64
hw_host_measure_headroom (HwHost *host, const HwProject *project, GCancellable *cancellable,
                          GError **error)
{
  return host->capacity->measure_headroom (host, project, cancellable, error);
}

static gboolean
hold (HwHost *host, const HwHolding *holding, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (holding->units <= HW_UNITS_GRAPH, FALSE);
  g_return_val_if_fail (holding->holder != NULL && holding->count >= 0, FALSE);

  return host->capacity->hold (host, holding, cancellable, error);
}

gboolean
hw_host_reserve_units (HwHost *host, const HwProject *project, HwUnits units, const char *holder,
                       gint64 count, GCancellable *cancellable, GError **error)
{
  return hold (host, &(HwHolding){ project, units, holder, count, TRUE }, cancellable, error);
}

gboolean
hw_host_record_units (HwHost *host, const HwProject *project, HwUnits units, const char *holder,
                      gint64 count, GCancellable *cancellable, GError **error)
{
  return hold (host, &(HwHolding){ project, units, holder, count, FALSE }, cancellable, error);
}

HwJson *
hw_host_review_capacity (HwHost *host, const HwProject *project, GCancellable *cancellable,
                         GError **error)
{
  return host->capacity->review (host, project, cancellable, error);
}

HwJson *
hw_host_describe_plans (HwHost *host)
{
  return host->capacity->describe_plans (host);
}

HwJson *
hw_host_quote_capacity (HwHost *host, const HwProject *project, const HwJson *selection,
                        gboolean binding, GCancellable *cancellable, GError **error)
{
  return host->capacity->quote (host, project, selection, binding, cancellable, error);
}

HwJson *
hw_host_buy_capacity (HwHost *host, const HwProject *project, const char *quote_id,
                      gint64 maximum_cents, HwPurchaseFlags flags, GCancellable *cancellable,
                      GError **error)
{
  HwPurchase purchase = { project, quote_id, maximum_cents, (flags & HW_PURCHASE_CHECK) != 0 };

  g_return_val_if_fail (quote_id != NULL, NULL);

  return host->capacity->buy (host, &purchase, cancellable, error);
}

gboolean
hw_host_spend_credit (HwHost *host, HwConnection *store, const char *project_id,
                      gint64 microcredits, const char *kind, GError **error)
{
  return host->capacity->spend (store, project_id, microcredits, kind, error);
}

HwJson *
hw_host_describe_credit (HwHost *host, const HwProject *project, GCancellable *cancellable,
                         GError **error)
{
  return host->capacity->describe_credit (host, project, cancellable, error);
}
