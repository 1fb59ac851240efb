/* The tools that price and buy capacity. The host keeps the plans and the ledger. */
#include "projects.h"

#define MIB_PER_GIB 1024
#define CODE_INVALID "CAPACITY_CONFIGURATION_INVALID"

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
quote (HwCall *call, gboolean binding, GError **error)
{
  g_autoptr (HwJson) selection = hw_json_new_object ();
  HwJson *made;

  hw_json_set_string (selection, "plan", hw_call_get_string (call, "plan"));
  if (!select_amount (call, "storage_gib", selection, "storage_mib", MIB_PER_GIB, error)
      || !select_amount (call, "context_capacity", selection, "context_capacity", 1, error)
      || !select_amount (call, "graph_capacity", selection, "graph_capacity", 1, error))
    return FALSE;
  made = hw_host_quote_capacity (hw_call_get_host (call), hw_call_get_project (call), selection,
                                 binding, hw_call_get_cancellable (call), error);
  return made != NULL && hw_json_set (hw_call_get_result (call), "quote", made) != NULL;
}

static gboolean
add_current (HwCall *call, GError **error)
{
  HwJson *review = hw_host_review_capacity (hw_call_get_host (call), hw_call_get_project (call),
                                            hw_call_get_cancellable (call), error);

  return review != NULL && hw_json_set (hw_call_get_result (call), "current", review) != NULL;
}

gboolean
preview_capacity_upgrade (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  g_autoptr (HwJson) plans = hw_host_describe_plans (hw_call_get_host (call));
  g_autoptr (GError) failure = NULL;
  gboolean quoted = quote (call, FALSE, &failure);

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

gboolean
check_capacity_upgrade_quote (HwCall *call, GError **error)
{
  return quote (call, FALSE, error);
}

gboolean
create_capacity_upgrade_quote (HwCall *call, GError **error)
{
  return quote (call, TRUE, error);
}

static gboolean
buy (HwCall *call, HwPurchaseFlags flags, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  HwJson *bought = hw_host_buy_capacity (hw_call_get_host (call), hw_call_get_project (call),
                                         hw_call_get_string (call, "quote_id"),
                                         hw_call_get_integer (call, "maximum_charge_cents"), flags,
                                         hw_call_get_cancellable (call), error);

  if (bought == NULL)
    return FALSE;
  hw_json_set (result, "capacity", hw_json_copy (hw_json_get (bought, "capacity")));
  hw_json_set (result, "quote", bought);
  return TRUE;
}

gboolean
check_project_capacity_upgrade (HwCall *call, GError **error)
{
  return buy (call, HW_PURCHASE_CHECK, error);
}

gboolean
upgrade_project_capacity (HwCall *call, GError **error)
{
  if (!buy (call, HW_PURCHASE_DEFAULT, error))
    return FALSE;
  /* The review makes a full project writable again. The money is spent, so its failure must not
   * look like the purchase's; the sampler would catch up. */
  add_current (call, NULL);
  return TRUE;
}
