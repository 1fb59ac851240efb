/* What a selection of capacity would cost. */
#include "billing.h"

#define MIB_PER_GIB 1024

gboolean
check_for_sale (const Billing *billing, const HwProject *project, GError **error)
{
  if (billing->default_plan == NULL || !is_recorded (project)) {
    hw_fail (error, CODE_INVALID, "Go on without an upgrade: nothing is limited.",
             "the project is unlimited, since no plan applies to it, so there is nothing to buy");
    hw_error_set_detail (error, "unlimited", hw_json_new_boolean (TRUE));
    return FALSE;
  }
  if (billing->upgrade_plan == NULL)
    return hw_fail (error, CODE_INVALID, "Only the operator can raise the limits.",
                    "this deployment has no plan for sale");
  return TRUE;
}

static gboolean
lowers_limit (gint64 amount, gint64 limit)
{
  return amount > 0 && (limit == 0 || amount < limit);
}

gboolean
check_fit (const Billing *billing, const Offer *offer, const HwProject *project,
           const Account *account, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < billing->resources.count; i++) {
    const Resource *resource = &billing->resources.items[i];
    gint64 used = account->used[i];

    if (!lowers_limit (offer->amounts[i], account->limits[i]))
      continue;
    if (i == STORAGE) {
      gint64 bytes = storage_measure (project, cancellable, error);

      if (bytes < 0)
        return FALSE;
      used = bytes / MIB + 1;
    }
    if (used > offer->amounts[i]) {
      hw_fail (error, "CAPACITY_DECREASE_REQUIRES_CLEANUP", "Remove some first, or ask for more.",
               "the project uses a %s of %" G_GINT64_FORMAT ", which is more than was asked for",
               resource->key, used);
      hw_error_set_detail (error, "resource", hw_json_new_string (resource->name));
      return FALSE;
    }
  }
  return TRUE;
}

static HwJson *
describe_amounts (const Resources *resources, const gint64 *amounts)
{
  HwJson *description = hw_json_new_object ();

  if (amounts[STORAGE] > 0 && amounts[STORAGE] % MIB_PER_GIB == 0)
    hw_json_set_integer (description, "storage_gib", amounts[STORAGE] / MIB_PER_GIB);
  for (guint i = 0; i < resources->count; i++)
    if (amounts[i] > 0)
      hw_json_set_integer (description, resources->items[i].key, amounts[i]);
  return description;
}

static HwJson *
describe_offer (const Billing *billing, const Offer *offer, const char *plan, const char *currency)
{
  HwJson *quote = hw_json_new_object ();

  hw_json_set_string (quote, "plan", plan);
  hw_json_set (quote, "capacity", describe_amounts (&billing->resources, offer->amounts));
  hw_json_set_integer (quote, "monthly_price_cents", offer->monthly_cents);
  hw_json_set_integer (quote, "amount_due_cents", offer->due_cents);
  hw_json_set_string (quote, "currency", currency);
  return quote;
}

Offer
quote_read_offer (const Billing *billing, const HwResult *row)
{
  Offer offer = {
    .plan = plans_find (billing, hw_result_get_text (row, 0, "plan")),
    .monthly_cents = hw_result_get_integer (row, 0, "monthly_cents"),
    .due_cents = hw_result_get_integer (row, 0, "due_cents"),
  };

  for (guint i = 0; i < billing->resources.count; i++)
    offer.amounts[i] = hw_result_get_integer (row, 0, billing->resources.items[i].key);
  return offer;
}

HwJson *
quote_describe (const Billing *billing, const HwResult *row)
{
  Offer offer = quote_read_offer (billing, row);
  HwJson *quote = describe_offer (billing, &offer, hw_result_get_text (row, 0, "plan"),
                                  hw_result_get_text (row, 0, "currency"));

  hw_json_set_string (quote, "quote_id", hw_result_get_text (row, 0, "id"));
  hw_json_set (quote, "expires_at", hw_result_get_json (row, 0, "expires_at"));
  return quote;
}

/* Unless it names another, a project stays on the plan that it has bought. */
static const Plan *
choose_plan (const Billing *billing, const char *name, const Account *account)
{
  const Plan *own = account->subscribed ? plans_find (billing, account->plan) : NULL;

  if (name != NULL)
    return plans_find (billing, name);
  if (own != NULL && plan_is_for_sale (own))
    return own;
  return billing->upgrade_plan;
}

static gboolean
read_selection (Offer *offer, const Billing *billing, const HwJson *selection,
                const Account *account, GError **error)
{
  offer->plan = choose_plan (billing, hw_json_get_string (selection, "plan"), account);
  if (offer->plan == NULL || !plan_is_for_sale (offer->plan))
    return hw_fail_field (error, CODE_INVALID, "plan",
                          "Leave it out, or see the plans that a preview lists.",
                          "no plan of that name is for sale");
  for (guint i = 0; i < billing->resources.count; i++) {
    const HwJson *selected = hw_json_get (selection, billing->resources.items[i].key);
    gint64 present = MIN (account->limits[i], plan_get_maximum (offer->plan, i));

    offer->amounts[i] = hw_json_as_integer (selected, present);
  }
  return TRUE;
}

static HwJson *
record_quote (const Billing *billing, const Offer *offer, const HwProject *project,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (HwJson) amounts = describe_amounts (&billing->resources, offer->amounts);
  g_autofree char *columns = hw_json_to_string (amounts, HW_JSON_COMPACT);
  g_autoptr (HwResult) row = hw_host_write_store (
      billing->host, cancellable, hw_plugin_get_sql (billing->plugin, "add-quote.sql"),
      HW_PARAMETERS (hw_project_get_id (project), offer->plan->name, columns,
                     HW_DIGITS (offer->monthly_cents), HW_DIGITS (offer->due_cents),
                     billing->currency, HW_DIGITS (billing->quote_lifetime)),
      error);

  if (row == NULL)
    return NULL;
  return quote_describe (billing, row);
}

HwJson *
quote_make (const HwBillingInterface *self, const HwProject *project, const HwJson *selection,
            gboolean binding, GCancellable *cancellable, GError **error)
{
  const Billing *billing = BILLING (self);
  g_auto (Account) account = { 0 };
  Offer offer = { 0 };

  if (!check_for_sale (billing, project, error))
    return NULL;
  if (!account_read (&account, billing, project, cancellable, error))
    return NULL;
  if (!read_selection (&offer, billing, selection, &account, error))
    return NULL;
  if (!offer_price (&offer, &billing->resources, is_attached (project), account.paid_cents, error))
    return NULL;
  if (!check_fit (billing, &offer, project, &account, cancellable, error))
    return NULL;
  if (binding)
    return record_quote (billing, &offer, project, cancellable, error);
  return describe_offer (billing, &offer, offer.plan->name, billing->currency);
}
