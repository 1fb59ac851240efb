/* The tools that price and buy capacity. The plugin "billing" keeps the plans and the ledger. */
#include "projects.h"

#include <howdah/billing.h>

#define MIB_PER_GIB 1024
#define CODE_INVALID "CAPACITY_CONFIGURATION_INVALID"

/* The tools' manifests require it. */
static const HwBillingInterface *
get_billing (HwCall *call)
{
  return hw_host_get_interface (hw_call_get_host (call), HW_BILLING_INTERFACE, 1);
}

/* The contract spells each amount in two ways: inside `capacity`, and flat with a prefix. */
static gboolean
select_amount (HwCall *call, const char *name, HwJson *selection, const char *key, gint64 factor,
               GError **error)
{
  g_autofree char *flat_name = g_strconcat ("configured_", name, NULL);
  gint64 nested = hw_json_get_integer (hw_call_get (call, "capacity"), name);
  gint64 flat = hw_call_get_integer (call, flat_name);

  if (nested != 0 && flat != 0 && nested != flat)
    return hw_fail_field (error, CODE_INVALID, flat_name, "Give only one.",
                          "capacity.%s and %s disagree", name, flat_name);
  if (nested != 0 || flat != 0)
    hw_json_set_integer (selection, key, MAX (nested, flat) * factor);
  return TRUE;
}

static gboolean
add_quote (HwCall *call, gboolean binding, GError **error)
{
  const HwBillingInterface *billing = get_billing (call);
  g_autoptr (HwJson) selection = hw_json_new_object ();
  HwJson *quote;

  hw_json_set_string (selection, "plan", hw_call_get_string (call, "plan"));
  if (!select_amount (call, "storage_gib", selection, "storage_mib", MIB_PER_GIB, error))
    return FALSE;
  if (!select_amount (call, "context_capacity", selection, "context_capacity", 1, error))
    return FALSE;
  if (!select_amount (call, "graph_capacity", selection, "graph_capacity", 1, error))
    return FALSE;
  quote = billing->quote (billing, hw_call_get_project (call), selection, binding,
                          hw_call_get_cancellable (call), error);
  if (quote == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "quote", quote);
  return TRUE;
}

static gboolean
add_current (HwCall *call, GError **error)
{
  HwJson *review = hw_host_review_capacity (hw_call_get_host (call), hw_call_get_project (call),
                                            hw_call_get_cancellable (call), error);

  if (review == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "current", review);
  return TRUE;
}

gboolean
preview_capacity_upgrade (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_autoptr (HwJson) plans = hw_host_describe_plans (hw_call_get_host (call));
  g_autoptr (GError) failure = NULL;
  gboolean quoted = add_quote (call, FALSE, &failure);

  if (!quoted && !hw_json_get_boolean (hw_error_get_details (failure), "unlimited")) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  hw_json_set_boolean (result, "unlimited", !quoted);
  if (quoted)
    hw_json_set (result, "plans", hw_json_steal (plans, "plans"));
  else
    hw_json_set_string (result, "message", failure->message);
  return add_current (call, error);
}

static char *
format_limit (const HwJson *capacity, const char *key, const char *unit)
{
  if (hw_json_get (capacity, key) == NULL)
    return g_strconcat ("unlimited ", unit, NULL);
  return hw_format_count (hw_json_get_integer (capacity, key), unit, unit);
}

static char *
format_money (const HwJson *quote, const char *key)
{
  gint64 cents = hw_json_get_integer (quote, key);
  g_autofree char *currency = g_ascii_strup (hw_json_get_string (quote, "currency"), -1);

  return g_strdup_printf ("%s.%02d %s", HW_DIGITS (cents / 100), (int) (cents % 100), currency);
}

/* Follows @opening with what the quote in the call's result gives and costs. */
static void
summarize_quote (HwCall *call, const char *opening)
{
  const HwJson *quote = hw_json_get (hw_call_get_result (call), "quote");
  const HwJson *capacity = hw_json_get (quote, "capacity");
  g_autofree char *storage = format_limit (capacity, "storage_mib", "MiB of storage");
  g_autofree char *points = format_limit (capacity, "context_capacity", "search points");
  g_autofree char *units = format_limit (capacity, "graph_capacity", "graph units");
  g_autofree char *monthly = format_money (quote, "monthly_price_cents");
  g_autofree char *due = format_money (quote, "amount_due_cents");

  hw_call_summarize (call,
                     "%s the plan \"%s\" for the project \"%s\", with %s, %s and %s. It costs %s a "
                     "month, and buying it charges %s at once.",
                     opening, hw_json_get_string (quote, "plan"),
                     hw_project_get_name (hw_call_get_project (call)), storage, points, units,
                     monthly, due);
}

gboolean
check_capacity_upgrade_quote (HwCall *call, GError **error)
{
  if (!add_quote (call, FALSE, error))
    return FALSE;
  summarize_quote (call, "Buy nothing yet, and record a quote of");
  return TRUE;
}

gboolean
create_capacity_upgrade_quote (HwCall *call, GError **error)
{
  return add_quote (call, TRUE, error);
}

static gboolean
buy (HwCall *call, gboolean only_check, GError **error)
{
  const HwBillingInterface *billing = get_billing (call);
  HwJson *result = hw_call_get_result (call);
  HwPurchase purchase = {
    .project = hw_call_get_project (call),
    .quote_id = hw_call_get_string (call, "quote_id"),
    .maximum_cents = hw_call_get_integer (call, "maximum_charge_cents"),
    .only_check = only_check,
  };
  HwJson *bought = billing->buy (billing, &purchase, hw_call_get_cancellable (call), error);

  if (bought == NULL)
    return FALSE;
  hw_json_set (result, "capacity", hw_json_copy (hw_json_get (bought, "capacity")));
  hw_json_set (result, "quote", bought);
  return TRUE;
}

gboolean
check_project_capacity_upgrade (HwCall *call, GError **error)
{
  if (!buy (call, TRUE, error))
    return FALSE;
  summarize_quote (call, "Buy");
  return TRUE;
}

gboolean
upgrade_project_capacity (HwCall *call, GError **error)
{
  if (!buy (call, FALSE, error))
    return FALSE;
  /* The review makes a full project writable again. The money is spent, so its failure must not
   * look like the purchase's; the sampler would catch up. */
  add_current (call, NULL);
  return TRUE;
}
