/* Offers the interface, and keeps watch over projects if any plan is configured. */
#include "billing-resources.h"
#include "billing.h"

static const HwBillingInterface interface = {
  .quote = quote_make,
  .buy = purchase_make,
  .measure_headroom = storage_measure_headroom,
  .hold = holdings_set,
  .review = review_describe_project,
  .describe_plans = plans_describe,
  .spend_credit = ledger_spend,
  .describe_credit = ledger_describe,
};

static void
free_billing (gpointer data)
{
  Billing *billing = data;

  plans_clear (billing);
  meter_free (billing->meter);
  g_free (billing);
}

static gboolean
init (HwPlugin *plugin, GError **error)
{
  Billing *billing = g_new0 (Billing, 1);

  billing->interface = interface;
  billing->plugin = plugin;
  billing->host = hw_plugin_get_host (plugin);
  billing->meter = meter_new ();
  hw_plugin_set_data (plugin, billing, free_billing);
  if (!plans_read (billing, error))
    return FALSE;

  hw_plugin_add_interface (plugin, HW_BILLING_INTERFACE, 1, &billing->interface);
  add_credit_commands (plugin);
  if (billing->default_plan == NULL)
    return TRUE;
  hw_plugin_set_write_hook (plugin, meter_note_write);
  /* A session on stdio may be shorter than the interval. */
  hw_plugin_add_immediate_task (plugin, "sample capacity", billing->sample_interval * 1000,
                                sample_projects);
  return TRUE;
}

HW_DEFINE_PLUGIN (.name = "billing", .summary = "Plans, limits and the credit ledger",
                  .get_resource = billing_get_resource, .init = init)
