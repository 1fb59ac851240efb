/* The deployment's credit: one balance, its entries, and what each project may spend of it. */
#include "billing.h"

static gboolean
lock_balance (Ledger *ledger, GError **error)
{
  g_autoptr (HwResult) balance = hw_connection_query (
      ledger->store, "SELECT microcredits FROM howdah.balance FOR UPDATE", HW_NO_PARAMETERS, error);

  if (balance == NULL)
    return FALSE;
  ledger->balance = hw_result_get_integer (balance, 0, "microcredits");
  return TRUE;
}

gboolean
ledger_open (Ledger *ledger, const Billing *billing, GCancellable *cancellable, GError **error)
{
  ledger->billing = billing;
  ledger->store = store_begin (billing, cancellable, error);
  if (ledger->store == NULL)
    return FALSE;
  return lock_balance (ledger, error);
}

void
ledger_close (Ledger *ledger)
{
  g_clear_pointer (&ledger->store, hw_connection_release);
}

static gboolean
refuse (gint64 microcredits, const char *variant, const char *cause, const char *hint,
        GError **error)
{
  g_autofree char *credits = credits_format (microcredits);

  hw_fail (error, CODE_PAYMENT_FAILED, hint, "%s credits are due, and %s", credits, cause);
  hw_error_set_variant (error, variant);
  return FALSE;
}

static gboolean
check_allowance (const Ledger *ledger, const char *project_id, gint64 microcredits, GError **error)
{
  g_autofree char *hint = g_strdup_printf ("Nothing was charged. The operator permits it with "
                                           "`howdah credits allow CREDITS --project %s`.",
                                           project_id);
  g_autoptr (HwResult) allowance =
      hw_connection_query (ledger->store,
                           "SELECT limit_microcredits - spent_microcredits AS remaining "
                           "FROM howdah.spending WHERE project_id = $1",
                           HW_PARAMETERS (project_id), error);

  if (allowance == NULL)
    return FALSE;
  if (hw_result_count_rows (allowance) == 0)
    return refuse (microcredits, "credit_spending_disabled",
                   "the project has no permission to spend", hint, error);
  if (microcredits > hw_result_get_integer (allowance, 0, "remaining"))
    return refuse (microcredits, "credit_limit_exceeded",
                   "that is beyond the project's limit for the month", hint, error);
  return TRUE;
}

gboolean
ledger_check (const Ledger *ledger, const char *project_id, gint64 microcredits, GError **error)
{
  if (microcredits <= 0)
    return TRUE;
  if (microcredits > ledger->balance)
    return refuse (
        microcredits, "credit_insufficient_balance", "the deployment has too little credit",
        "Nothing was charged. The operator adds credit with `howdah credits grant CREDITS`.",
        error);
  return check_allowance (ledger, project_id, microcredits, error);
}

gboolean
ledger_enter (Ledger *ledger, const char *kind, gint64 microcredits, const char *project_id,
              const char *note, GError **error)
{
  g_autoptr (HwResult) entered =
      hw_connection_query (ledger->store, hw_plugin_get_sql (ledger->billing->plugin, "enter.sql"),
                           HW_PARAMETERS (kind, HW_DIGITS (microcredits), project_id, note), error);

  if (entered == NULL)
    return FALSE;
  ledger->balance += microcredits;
  return TRUE;
}

gboolean
ledger_spend (const HwBillingInterface *self, HwConnection *store, const char *project_id,
              gint64 microcredits, const char *kind, GError **error)
{
  /* The transaction is the caller's, so this ledger is not closed. */
  Ledger ledger = { .billing = BILLING (self), .store = store };

  if (microcredits == 0)
    return TRUE;
  if (!lock_balance (&ledger, error))
    return FALSE;
  if (!ledger_check (&ledger, project_id, microcredits, error))
    return FALSE;
  return ledger_enter (&ledger, kind, -microcredits, project_id, NULL, error);
}

HwJson *
ledger_describe (const HwBillingInterface *self, const HwProject *project,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (HwResult) row = hw_host_query_store (
      BILLING (self)->host, cancellable,
      "SELECT microcredits AS balance, limit_microcredits AS limit, spent_microcredits AS spent "
      "FROM howdah.balance LEFT JOIN howdah.spending ON project_id = $1",
      HW_PARAMETERS (hw_project_get_id (project)), error);

  if (row == NULL)
    return NULL;
  return hw_result_get_object (row, 0);
}
