/* Buying and renewing. Each is one transaction under the ledger's lock, so neither a race nor a
 * crash can charge twice, or charge without giving. */
#include "capacity/internal.h"

#define CODE_PRICE_CHANGED "PAID_PROJECT_PRICE_CHANGED"

static HwResult *
find_quote (const HwLedger *ledger, const HwPurchase *purchase, GError **error)
{
  g_autoptr (HwResult) quote = NULL;

  if (g_uuid_string_is_valid (purchase->quote_id)
      && (quote = hw_connection_query (
              ledger->store,
              "SELECT *, expires_at <= clock_timestamp () AS expired FROM howdah.quotes "
              "WHERE id = $1 AND project_id = $2",
              HW_PARAMETERS (purchase->quote_id, purchase->project->id), error))
             == NULL)
    return NULL;
  if (quote != NULL && hw_result_count_rows (quote) > 0)
    return g_steal_pointer (&quote);
  hw_fail (error, "CAPACITY_QUOTE_NOT_FOUND", "Get a new quote.",
           "there is no such quote for this project");
  return NULL;
}

/* The quote binds only while the same question would still get the same answer. */
static gboolean
check_price (HwCapacity *capacity, const HwLedger *ledger, const HwPurchase *purchase,
             const HwResult *quote, GCancellable *cancellable, GError **error)
{
  HwOffer offer = { .plan =
                        hw_capacity_find_plan (capacity, hw_result_get_text (quote, 0, "plan")) };
  const HwProject *project = purchase->project;
  g_auto (HwStanding) standing = { 0 };
  gboolean same;

  if (!hw_standing_read (&standing, capacity, project, ledger->store, cancellable, error))
    return FALSE;
  for (int i = 0; i < HW_N_RESOURCES; i++)
    offer.amounts[i] = hw_result_get_integer (quote, 0, hw_resources[i].key);
  same = offer.plan != NULL && hw_plan_is_for_sale (offer.plan)
         && hw_offer_price (&offer, project, &standing, NULL)
         && offer.monthly_cents == hw_result_get_integer (quote, 0, "monthly_cents")
         && offer.due_cents == hw_result_get_integer (quote, 0, "due_cents")
         && strcmp (capacity->currency, hw_result_get_text (quote, 0, "currency")) == 0;
  for (int i = 0; i < HW_N_RESOURCES; i++)
    same = same && offer.amounts[i] == hw_result_get_integer (quote, 0, hw_resources[i].key);
  if (!same)
    return hw_fail (error, CODE_PRICE_CHANGED, "Get a new quote. Nothing was charged.",
                    "the price has changed since the quote was made");
  if (offer.due_cents <= purchase->maximum_cents)
    return hw_offer_check_fit (&offer, project, &standing, cancellable, error);
  hw_fail (error, CODE_PRICE_CHANGED,
           "Raise the maximum if the user agrees to the amount. Nothing was charged.",
           "the amount due is %" G_GINT64_FORMAT " cents, which is above the maximum charge",
           offer.due_cents);
  hw_error_set_variant (error, "maximum_charge_exceeded");
  hw_error_set_detail (error, "amount_due_cents", hw_json_new_integer (offer.due_cents));
  return FALSE;
}

static gboolean
subscribe (HwLedger *ledger, const HwPurchase *purchase, gint64 microcredits, GError **error)
{
  const char *id = purchase->project->id;
  g_autoptr (HwResult) subscribed = hw_connection_query (
      ledger->store, hw_capacity_sql ("subscribe.sql"), HW_PARAMETERS (purchase->quote_id), error);

  return subscribed != NULL
         && hw_ledger_enter (ledger, "capacity", -microcredits, id, purchase->quote_id, error)
         && hw_connection_commit (ledger->store, error);
}

HwJson *
hw_capacity_buy (HwHost *host, const HwPurchase *purchase, GCancellable *cancellable,
                 GError **error)
{
  HwCapacity *capacity = HW_SERVER (host)->capacity;
  g_auto (HwLedger) ledger = { 0 };
  g_autoptr (HwResult) quote = NULL;
  g_autoptr (HwJson) description = NULL;
  gint64 microcredits;

  if (!hw_capacity_check_market (capacity, purchase->project, error)
      || !hw_ledger_open (&ledger, capacity->server, cancellable, error)
      || (quote = find_quote (&ledger, purchase, error)) == NULL)
    return NULL;
  description = hw_quote_describe (quote);
  if (hw_result_get_text (quote, 0, "bought_at") != NULL) {
    hw_json_set_boolean (description, "replayed", TRUE);
    return g_steal_pointer (&description);
  }
  if (hw_result_get_boolean (quote, 0, "expired")) {
    hw_fail (error, "CAPACITY_QUOTE_EXPIRED", "Get a new quote. Nothing was charged.",
             "the quote has expired");
    return NULL;
  }
  microcredits = hw_result_get_integer (quote, 0, "due_cents") * HW_MICROCREDITS_PER_CENT;
  if (!check_price (capacity, &ledger, purchase, quote, cancellable, error)
      || !hw_ledger_check (&ledger, purchase->project->id, microcredits, error)
      || (!purchase->only_check && !subscribe (&ledger, purchase, microcredits, error)))
    return NULL;
  return g_steal_pointer (&description);
}

gboolean
hw_capacity_renew (HwCapacity *capacity, const char *project_id, GCancellable *cancellable,
                   GError **error)
{
  g_auto (HwLedger) ledger = { 0 };
  g_autoptr (HwResult) due = NULL, changed = NULL;
  g_autoptr (GError) refusal = NULL;
  gint64 microcredits;

  if (!hw_ledger_open (&ledger, capacity->server, cancellable, error)
      || (due = hw_connection_query (ledger.store,
                                     "SELECT * FROM howdah.subscriptions "
                                     "WHERE project_id = $1 AND paid_until <= now ()",
                                     HW_PARAMETERS (project_id), error))
             == NULL)
    return FALSE;
  if (hw_result_count_rows (due) == 0)
    return TRUE;
  microcredits = hw_result_get_integer (due, 0, "monthly_cents") * HW_MICROCREDITS_PER_CENT;
  if (hw_ledger_check (&ledger, project_id, microcredits, &refusal)) {
    if (hw_ledger_enter (&ledger, "renewal", -microcredits, project_id, NULL, error))
      changed = hw_connection_query (ledger.store, hw_capacity_sql ("renew.sql"),
                                     HW_PARAMETERS (project_id), error);
  } else if (hw_error_is (refusal, HW_CODE_PAYMENT_FAILED)) {
    changed = hw_connection_query (
        ledger.store,
        "UPDATE howdah.subscriptions SET lapsed = true WHERE project_id = $1 AND NOT lapsed",
        HW_PARAMETERS (project_id), error);
  } else {
    g_propagate_error (error, g_steal_pointer (&refusal));
  }
  return changed != NULL && hw_connection_commit (ledger.store, error);
}
