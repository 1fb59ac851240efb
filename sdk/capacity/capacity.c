/* The way to the interface "billing", and what holds when the operator has left that plugin out. */
#include <howdah/billing.h>
#include <howdah/howdah.h>
#include <howdah/lifecycle.h>

/* What each of HwUnits is declared as. */
static const char *const unit_names[] = {
  [HW_UNITS_CONTEXT] = "context",
  [HW_UNITS_GRAPH] = "graph",
};

static const HwBillingInterface *
find_billing (HwHost *host)
{
  return hw_host_get_interface (host, HW_BILLING_INTERFACE, 1);
}

gint64
hw_host_measure_headroom (HwHost *host, const HwProject *project, GCancellable *cancellable,
                          GError **error)
{
  const HwBillingInterface *billing = find_billing (host);

  if (billing == NULL)
    return HW_CAPACITY_UNLIMITED;
  return billing->measure_headroom (billing, project, cancellable, error);
}

static gboolean
hold (HwHost *host, const HwHolding *holding, GCancellable *cancellable, GError **error)
{
  const HwBillingInterface *billing = find_billing (host);

  g_return_val_if_fail (holding->holder != NULL && holding->count >= 0, FALSE);

  if (billing == NULL)
    return TRUE;
  return billing->hold (billing, holding, cancellable, error);
}

gboolean
hw_host_reserve_units (HwHost *host, const HwProject *project, HwUnits units, const char *holder,
                       gint64 count, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (units < G_N_ELEMENTS (unit_names), FALSE);

  return hold (host, &(HwHolding){ project, unit_names[units], holder, count, .refusable = TRUE },
               cancellable, error);
}

gboolean
hw_host_record_units (HwHost *host, const HwProject *project, HwUnits units, const char *holder,
                      gint64 count, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (units < G_N_ELEMENTS (unit_names), FALSE);

  return hold (host, &(HwHolding){ project, unit_names[units], holder, count, .refusable = FALSE },
               cancellable, error);
}

/* A project that filled up while limits held must not stay read-only for good. */
static HwProject *
lift_limit (HwHost *host, const char *id, GCancellable *cancellable, GError **error)
{
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  g_autoptr (HwProject) project = hw_host_read_project (host, id, cancellable, error);
  HwAuditRecord record = { .action = "make writable", .caller = "capacity", .project_id = id };
  g_autoptr (GError) failure = NULL;
  HwProject *changed;

  if (project == NULL)
    return NULL;
  if (hw_project_get_state (project) != HW_PROJECT_READ_ONLY
      || g_strcmp0 (hw_project_get_status_reason (project), HW_BILLING_FULL_REASON) != 0)
    return g_steal_pointer (&project);
  changed = lifecycle->set_state (host, project, HW_PROJECT_READY, NULL, cancellable, &failure);
  /* Another process has changed it first, and that stands. */
  if (hw_error_is (failure, "PROJECT_NOT_READY"))
    return hw_host_read_project (host, id, cancellable, error);
  if (changed == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  hw_host_audit (host, &record);
  return changed;
}

static HwJson *
describe_unlimited (const HwProject *project)
{
  HwJson *review = hw_json_new_object ();

  hw_json_set_string (review, "plan", "free");
  hw_json_set_boolean (review, "unlimited", TRUE);
  hw_json_set_integer (review, "monthly_price_cents", 0);
  hw_json_set_string (hw_json_set_object (review, "storage"), "state", "healthy");
  for (gsize i = 0; i < G_N_ELEMENTS (unit_names); i++)
    hw_json_set_string (hw_json_set_object (review, unit_names[i]), "state", "healthy");
  hw_json_set_string (review, "project_status", hw_project_get_status (project));
  hw_json_set_string (review, "project_status_reason", hw_project_get_status_reason (project));
  return review;
}

HwJson *
hw_host_review_capacity (HwHost *host, const HwProject *project, GCancellable *cancellable,
                         GError **error)
{
  const HwBillingInterface *billing = find_billing (host);
  g_autoptr (HwProject) current = NULL;

  if (billing != NULL)
    return billing->review (billing, project, cancellable, error);
  current = lift_limit (host, hw_project_get_id (project), cancellable, error);
  if (current == NULL)
    return NULL;
  return describe_unlimited (current);
}

HwJson *
hw_host_describe_plans (HwHost *host)
{
  const HwBillingInterface *billing = find_billing (host);
  HwJson *plans;

  if (billing != NULL)
    return billing->describe_plans (billing);
  plans = hw_json_new_object ();
  hw_json_set_boolean (plans, "unlimited", TRUE);
  return plans;
}

gboolean
hw_host_spend_credit (HwHost *host, HwConnection *store, const char *project_id,
                      gint64 microcredits, const char *kind, GError **error)
{
  const HwBillingInterface *billing = find_billing (host);

  if (billing != NULL)
    return billing->spend_credit (billing, store, project_id, microcredits, kind, error);
  if (microcredits <= 0)
    return TRUE;
  hw_fail (error, "CAPACITY_PAYMENT_FAILED",
           "Nothing was charged. The operator has turned billing off, with [server] without.",
           "credit is due, and this deployment keeps no ledger");
  hw_error_set_variant (error, "credit_spending_disabled");
  return FALSE;
}

HwJson *
hw_host_describe_credit (HwHost *host, const HwProject *project, GCancellable *cancellable,
                         GError **error)
{
  const HwBillingInterface *billing = find_billing (host);
  HwJson *credit;

  if (billing != NULL)
    return billing->describe_credit (billing, project, cancellable, error);
  credit = hw_json_new_object ();
  hw_json_set_string (credit, "balance", "0");
  return credit;
}
