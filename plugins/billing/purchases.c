/* Buying and renewing. Each is one transaction under the ledger's lock, so neither a race nor a
 * crash can charge twice, or charge without giving. */
#include "billing.h"

#define CODE_PRICE_CHANGED "PAID_PROJECT_PRICE_CHANGED"

static HwResult *
fail_no_quote (GError **error)
{
  hw_fail (error, "CAPACITY_QUOTE_NOT_FOUND", "Get a new quote.",
           "there is no such quote for this project");
  return NULL;
}

static HwResult *
find_quote (const Ledger *ledger, const HwPurchase *purchase, GError **error)
{
  g_autoptr (HwResult) quote = NULL;

  if (!g_uuid_string_is_valid (purchase->quote_id))
    return fail_no_quote (error);
  quote = hw_connection_query (
      ledger->store,
      "SELECT *, expires_at <= clock_timestamp () AS expired FROM howdah.quotes "
      "WHERE id = $1 AND project_id = $2",
      HW_PARAMETERS (purchase->quote_id, hw_project_get_id (purchase->project)), error);
  if (quote == NULL)
    return NULL;
  if (hw_result_count_rows (quote) == 0)
    return fail_no_quote (error);
  return g_steal_pointer (&quote);
}

/* The quote binds only while the same question would still get the same answer. */
static gboolean
has_same_price (const Billing *billing, const Offer *quoted, const HwProject *project,
                const Account *account)
{
  Offer now = *quoted;

  if (now.plan == NULL || !plan_is_for_sale (now.plan))
    return FALSE;
  if (!offer_price (&now, &billing->resources, is_attached (project), account->paid_cents, NULL))
    return FALSE;
  return offer_equal (&now, quoted);
}

static gboolean
check_maximum (gint64 due_cents, gint64 maximum_cents, GError **error)
{
  if (due_cents <= maximum_cents)
    return TRUE;
  hw_fail (error, CODE_PRICE_CHANGED,
           "Raise the maximum if the user agrees to the amount. Nothing was charged.",
           "the amount due is %" G_GINT64_FORMAT " cents, which is above the maximum charge",
           due_cents);
  hw_error_set_variant (error, "maximum_charge_exceeded");
  hw_error_set_detail (error, "amount_due_cents", hw_json_new_integer (due_cents));
  return FALSE;
}

static gboolean
check_quote (const Ledger *ledger, const HwPurchase *purchase, const HwResult *quote,
             GCancellable *cancellable, GError **error)
{
  const Billing *billing = ledger->billing;
  Offer offer = quote_read_offer (billing, quote);
  g_auto (Account) account = { 0 };

  if (hw_result_get_boolean (quote, 0, "expired"))
    return hw_fail (error, "CAPACITY_QUOTE_EXPIRED", "Get a new quote. Nothing was charged.",
                    "the quote has expired");
  if (!account_read_on (&account, billing, purchase->project, ledger->store, error))
    return FALSE;
  if (!has_same_price (billing, &offer, purchase->project, &account)
      || strcmp (billing->currency, hw_result_get_text (quote, 0, "currency")) != 0)
    return hw_fail (error, CODE_PRICE_CHANGED, "Get a new quote. Nothing was charged.",
                    "the price has changed since the quote was made");
  if (!check_maximum (offer.due_cents, purchase->maximum_cents, error))
    return FALSE;
  return check_fit (billing, &offer, purchase->project, &account, cancellable, error);
}

static gboolean
pay (Ledger *ledger, const HwPurchase *purchase, gint64 microcredits, GError **error)
{
  const char *id = hw_project_get_id (purchase->project);
  g_autoptr (HwResult) subscribed = NULL;

  if (!ledger_check (ledger, id, microcredits, error))
    return FALSE;
  if (purchase->only_check)
    return TRUE;
  subscribed = hw_connection_query (ledger->store,
                                    hw_plugin_get_sql (ledger->billing->plugin, "subscribe.sql"),
                                    HW_PARAMETERS (purchase->quote_id), error);
  if (subscribed == NULL)
    return FALSE;
  if (!ledger_enter (ledger, "capacity", -microcredits, id, purchase->quote_id, error))
    return FALSE;
  return hw_connection_commit (ledger->store, error);
}

HwJson *
purchase_make (const HwBillingInterface *self, const HwPurchase *purchase,
               GCancellable *cancellable, GError **error)
{
  const Billing *billing = BILLING (self);
  g_auto (Ledger) ledger = { 0 };
  g_autoptr (HwResult) quote = NULL;
  gint64 microcredits;

  if (!check_for_sale (billing, purchase->project, error))
    return NULL;
  if (!ledger_open (&ledger, billing, cancellable, error))
    return NULL;
  quote = find_quote (&ledger, purchase, error);
  if (quote == NULL)
    return NULL;
  if (hw_result_get_text (quote, 0, "bought_at") != NULL) {
    HwJson *replay = quote_describe (billing, quote);

    hw_json_set_boolean (replay, "replayed", TRUE);
    return replay;
  }
  if (!check_quote (&ledger, purchase, quote, cancellable, error))
    return NULL;
  microcredits = hw_result_get_integer (quote, 0, "due_cents") * MICROCREDITS_PER_CENT;
  if (!pay (&ledger, purchase, microcredits, error))
    return NULL;
  return quote_describe (billing, quote);
}

static gboolean
update_subscription (Ledger *ledger, const char *sql, const char *project_id, GError **error)
{
  g_autoptr (HwResult) changed =
      hw_connection_query (ledger->store, sql, HW_PARAMETERS (project_id), error);

  if (changed == NULL)
    return FALSE;
  return hw_connection_commit (ledger->store, error);
}

static gboolean
charge_month (Ledger *ledger, const char *project_id, gint64 microcredits, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  ledger_check (ledger, project_id, microcredits, &refusal);
  if (hw_error_is (refusal, CODE_PAYMENT_FAILED))
    return update_subscription (
        ledger,
        "UPDATE howdah.subscriptions SET lapsed = true WHERE project_id = $1 AND NOT lapsed",
        project_id, error);
  if (refusal != NULL) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  }
  if (!ledger_enter (ledger, "renewal", -microcredits, project_id, NULL, error))
    return FALSE;
  return update_subscription (ledger, hw_plugin_get_sql (ledger->billing->plugin, "renew.sql"),
                              project_id, error);
}

gboolean
subscription_renew (const Billing *billing, const char *project_id, GCancellable *cancellable,
                    GError **error)
{
  g_auto (Ledger) ledger = { 0 };
  g_autoptr (HwResult) due = NULL;
  gint64 microcredits;

  if (!ledger_open (&ledger, billing, cancellable, error))
    return FALSE;
  due = hw_connection_query (ledger.store,
                             "SELECT monthly_cents FROM howdah.subscriptions "
                             "WHERE project_id = $1 AND paid_until <= now ()",
                             HW_PARAMETERS (project_id), error);
  if (due == NULL)
    return FALSE;
  if (hw_result_count_rows (due) == 0)
    return TRUE;
  microcredits = hw_result_get_integer (due, 0, "monthly_cents") * MICROCREDITS_PER_CENT;
  return charge_month (&ledger, project_id, microcredits, error);
}
