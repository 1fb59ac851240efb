/* What a selection of capacity would cost. */
#include "capacity/internal.h"
#include "store/directory.h"

gboolean
hw_capacity_check_market (const HwCapacity *capacity, const HwProject *project, GError **error)
{
  if (capacity->default_plan == NULL
      || hw_directory_is_unrecorded (capacity->server->directory, project->id)) {
    hw_fail (error, HW_CODE_CAPACITY_INVALID, "Go on without an upgrade: nothing is limited.",
             "the project is unlimited, since no plan applies to it, so there is nothing to buy");
    hw_error_set_detail (error, "unlimited", hw_json_new_boolean (TRUE));
    return FALSE;
  }
  return capacity->upgrade_plan != NULL
         || hw_fail (error, HW_CODE_CAPACITY_INVALID, "Only the operator can raise the limits.",
                     "this deployment has no plan for sale");
}

/* Sets *amount to what is bought, and returns how many steps that is above the plan, or -1. */
static gint64
count_steps (const HwPlan *plan, HwResource resource, gint64 *amount, GError **error)
{
  gint64 included = plan->included[resource], maximum = plan->maximum[resource];
  gint64 step = hw_resources[resource].step, steps;

  if (*amount <= included || included == 0) {
    *amount = included;
    return 0;
  }
  if (*amount > (maximum ?: G_MAXINT32)) {
    hw_fail (error, HW_CODE_CAPACITY_INVALID, "Ask for less, or for another plan.",
             "the plan %s allows a %s of at most %" G_GINT64_FORMAT, plan->name,
             hw_resources[resource].key, maximum ?: G_MAXINT32);
    hw_error_set_detail (error, "resource", hw_json_new_string (hw_resources[resource].name));
    hw_error_set_detail (error, "limit", hw_json_new_integer (maximum ?: G_MAXINT32));
    return -1;
  }
  steps = (*amount - included + step - 1) / step;
  *amount = MIN (included + steps * step, maximum ?: G_MAXINT32);
  return steps;
}

gboolean
hw_offer_price (HwOffer *offer, const HwProject *project, const HwStanding *standing,
                GError **error)
{
  const HwPlan *plan = offer->plan;
  gint64 paid = standing->subscribed ? hw_result_get_integer (standing->row, 0, "paid_cents") : 0;

  offer->monthly_cents = plan->price_cents != HW_NOT_FOR_SALE ? plan->price_cents : 0;
  for (int i = 0; i < HW_N_RESOURCES; i++) {
    gint64 steps = 0;

    /* An attached database has no limit on storage, and so pays for none. */
    if (i == HW_RESOURCE_STORAGE && project->profile == NULL)
      offer->amounts[i] = 0;
    else if ((steps = count_steps (plan, i, &offer->amounts[i], error)) < 0)
      return FALSE;
    offer->monthly_cents += steps * plan->step_cents[i];
  }
  offer->due_cents = MAX (offer->monthly_cents - paid, 0);
  return TRUE;
}

gboolean
hw_offer_check_fit (const HwOffer *offer, const HwProject *project, const HwStanding *standing,
                    GCancellable *cancellable, GError **error)
{
  for (int i = 0; i < HW_N_RESOURCES; i++) {
    gint64 amount = offer->amounts[i], used = standing->used[i];

    if (amount == 0 || (standing->limits[i] > 0 && amount >= standing->limits[i]))
      continue;
    if (i == HW_RESOURCE_STORAGE) {
      if ((used = hw_capacity_measure (project, cancellable, error)) < 0)
        return FALSE;
      used = used / HW_MIB + 1;
    }
    if (used > amount) {
      hw_fail (error, "CAPACITY_DECREASE_REQUIRES_CLEANUP", "Remove some first, or ask for more.",
               "the project uses a %s of %" G_GINT64_FORMAT ", which is more than was asked for",
               hw_resources[i].key, used);
      hw_error_set_detail (error, "resource", hw_json_new_string (hw_resources[i].name));
      return FALSE;
    }
  }
  return TRUE;
}

static HwJson *
describe (const char *plan, const gint64 *amounts, gint64 monthly_cents, gint64 due_cents,
          const char *currency)
{
  HwJson *quote = hw_json_new_object ();

  hw_json_set_string (quote, "plan", plan);
  hw_json_set (quote, "capacity", hw_capacity_describe_amounts (amounts));
  hw_json_set_integer (quote, "monthly_price_cents", monthly_cents);
  hw_json_set_integer (quote, "amount_due_cents", due_cents);
  hw_json_set_string (quote, "currency", currency);
  return quote;
}

HwJson *
hw_quote_describe (const HwResult *row)
{
  gint64 amounts[HW_N_RESOURCES];
  HwJson *quote;

  for (int i = 0; i < HW_N_RESOURCES; i++)
    amounts[i] = hw_result_get_integer (row, 0, hw_resources[i].key);
  quote = describe (
      hw_result_get_text (row, 0, "plan"), amounts, hw_result_get_integer (row, 0, "monthly_cents"),
      hw_result_get_integer (row, 0, "due_cents"), hw_result_get_text (row, 0, "currency"));
  hw_json_set_string (quote, "quote_id", hw_result_get_text (row, 0, "id"));
  hw_json_set (quote, "expires_at", hw_result_get_json (row, 0, "expires_at"));
  return quote;
}

static gint64
get_selected (const HwJson *selection, HwResource resource, gint64 fallback)
{
  return hw_json_as_integer (hw_json_get (selection, hw_resources[resource].key), fallback);
}

static gboolean
choose (HwOffer *offer, const HwCapacity *capacity, const HwJson *selection,
        const HwStanding *standing, GError **error)
{
  const char *name = hw_json_get_string (selection, "plan");
  const HwPlan *own =
      standing->subscribed ? hw_capacity_find_plan (capacity, standing->plan) : NULL;

  if (name != NULL)
    offer->plan = hw_capacity_find_plan (capacity, name);
  else
    offer->plan = own != NULL && hw_plan_is_for_sale (own) ? own : capacity->upgrade_plan;
  if (offer->plan == NULL || !hw_plan_is_for_sale (offer->plan))
    return hw_fail_field (error, HW_CODE_CAPACITY_INVALID, "plan",
                          "Leave it out, or see the plans that a preview lists.",
                          "no plan of that name is for sale");
  for (int i = 0; i < HW_N_RESOURCES; i++)
    offer->amounts[i] = get_selected (
        selection, i, MIN (standing->limits[i], offer->plan->maximum[i] ?: G_MAXINT32));
  return TRUE;
}

static HwJson *
record (HwCapacity *capacity, const HwOffer *offer, const HwProject *project,
        GCancellable *cancellable, GError **error)
{
  g_autoptr (HwResult) row =
      hw_store_write (capacity->server->store, cancellable, hw_capacity_sql ("add-quote.sql"),
                      HW_PARAMETERS (project->id, offer->plan->name,
                                     HW_DIGITS (offer->amounts[HW_RESOURCE_STORAGE]),
                                     HW_DIGITS (offer->amounts[HW_RESOURCE_CONTEXT]),
                                     HW_DIGITS (offer->amounts[HW_RESOURCE_GRAPH]),
                                     HW_DIGITS (offer->monthly_cents), HW_DIGITS (offer->due_cents),
                                     capacity->currency, HW_DIGITS (capacity->quote_lifetime)),
                      error);

  return row != NULL ? hw_quote_describe (row) : NULL;
}

HwJson *
hw_capacity_quote (HwHost *host, const HwProject *project, const HwJson *selection,
                   gboolean binding, GCancellable *cancellable, GError **error)
{
  HwCapacity *capacity = HW_SERVER (host)->capacity;
  g_auto (HwStanding) standing = { 0 };
  HwOffer offer = { 0 };

  if (!hw_capacity_check_market (capacity, project, error)
      || !hw_standing_read (&standing, capacity, project, NULL, cancellable, error)
      || !choose (&offer, capacity, selection, &standing, error)
      || !hw_offer_price (&offer, project, &standing, error)
      || !hw_offer_check_fit (&offer, project, &standing, cancellable, error))
    return NULL;
  return binding ? record (capacity, &offer, project, cancellable, error)
                 : describe (offer.plan->name, offer.amounts, offer.monthly_cents, offer.due_cents,
                             capacity->currency);
}
