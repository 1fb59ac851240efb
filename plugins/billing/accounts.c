/* A project's plan, its limits, and the units that it holds. */
#include "billing.h"

/* What a project is said to be on when no plan applies to it. */
#define UNLIMITED_PLAN "free"

static void
read_usage (Account *account, const Resources *resources, const HwResult *row)
{
  g_autoptr (HwJson) held = hw_result_get_json (row, 0, "held");

  for (guint i = FIRST_UNIT; i < resources->count; i++)
    account->used[i] = hw_json_get_integer (held, resources->items[i].name);
}

static void
read_subscription (Account *account, const Resources *resources, const HwResult *row)
{
  account->subscribed = TRUE;
  account->plan = g_strdup (hw_result_get_text (row, 0, "plan"));
  account->paid_until = hw_result_get_json (row, 0, "paid_until");
  account->monthly_cents = hw_result_get_integer (row, 0, "monthly_cents");
  account->paid_cents = hw_result_get_integer (row, 0, "paid_cents");
  for (guint i = 0; i < resources->count; i++)
    account->limits[i] = hw_result_get_integer (row, 0, resources->items[i].key);
}

static void
apply_default_plan (Account *account, const Plan *plan, const char *lapsed_plan)
{
  account->plan = g_strdup (plan->name);
  account->lapsed_plan = g_strdup (lapsed_plan);
  for (guint i = 0; i < MAX_RESOURCES; i++)
    account->limits[i] = plan->included[i];
}

gboolean
account_read_on (Account *account, const Billing *billing, const HwProject *project,
                 HwConnection *store, GError **error)
{
  g_autoptr (HwResult) row =
      hw_connection_query (store, hw_plugin_get_sql (billing->plugin, "read-account.sql"),
                           HW_PARAMETERS (hw_project_get_id (project)), error);
  const char *bought;

  if (row == NULL)
    return FALSE;
  read_usage (account, &billing->resources, row);
  bought = hw_result_get_text (row, 0, "plan");
  if (billing->default_plan == NULL)
    account->plan = g_strdup (UNLIMITED_PLAN);
  else if (bought == NULL || hw_result_get_boolean (row, 0, "lapsed"))
    apply_default_plan (account, billing->default_plan, bought);
  else
    read_subscription (account, &billing->resources, row);
  if (is_attached (project))
    account->limits[STORAGE] = 0;
  return TRUE;
}

gboolean
account_read (Account *account, const Billing *billing, const HwProject *project,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) store = NULL;

  if (!is_recorded (project)) {
    account->plan = g_strdup (UNLIMITED_PLAN);
    return TRUE;
  }
  store = hw_host_connect_store (billing->host, cancellable, error);
  if (store == NULL)
    return FALSE;
  return account_read_on (account, billing, project, store, error);
}

void
account_clear (Account *account)
{
  g_free (account->plan);
  g_free (account->lapsed_plan);
  hw_json_free (account->paid_until);
}
