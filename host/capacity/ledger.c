/* The deployment's credit: one balance, its entries, and what each project may spend of it. */
#include "capacity/internal.h"

char *
hw_format_credits (gint64 microcredits)
{
  char *text = g_strdup_printf ("%s%" G_GINT64_FORMAT ".%06d", microcredits < 0 ? "-" : "",
                                ABS (microcredits / HW_MICROCREDITS_PER_CENT),
                                (int) ABS (microcredits % HW_MICROCREDITS_PER_CENT));
  char *last = text + strlen (text) - 1;

  while (*last == '0')
    last--;
  last[*last == '.' ? 0 : 1] = '\0';
  return text;
}

static gboolean
lock (HwLedger *ledger, GError **error)
{
  g_autoptr (HwResult) balance = hw_connection_query (
      ledger->store, "SELECT microcredits FROM howdah.balance FOR UPDATE", HW_NO_PARAMETERS, error);

  if (balance != NULL)
    ledger->balance = hw_result_get_integer (balance, 0, "microcredits");
  return balance != NULL;
}

gboolean
hw_ledger_open (HwLedger *ledger, HwServer *server, GCancellable *cancellable, GError **error)
{
  return (ledger->store = hw_store_connect (server->store, cancellable, error)) != NULL
         && hw_connection_begin (ledger->store, HW_ACCESS_WRITE, error) && lock (ledger, error);
}

void
hw_ledger_close (HwLedger *ledger)
{
  hw_connection_release (ledger->store);
}

static gboolean
refuse (GError **error, const char *variant, const char *cause, gint64 microcredits)
{
  g_autofree char *credits = hw_format_credits (microcredits);

  hw_fail (error, HW_CODE_PAYMENT_FAILED, NULL, "%s credits are due, and %s", credits, cause);
  hw_error_set_variant (error, variant);
  return FALSE;
}

gboolean
hw_ledger_check (const HwLedger *ledger, const char *project_id, gint64 microcredits,
                 GError **error)
{
  g_autoptr (HwResult) room = NULL;

  if (microcredits == 0)
    return TRUE;
  if (microcredits > ledger->balance) {
    refuse (error, "credit_insufficient_balance", "the deployment has too little credit",
            microcredits);
    hw_error_set_hint (error, "Nothing was charged. The operator adds credit with `howdah credits "
                              "grant CREDITS`.");
    return FALSE;
  }
  room = hw_connection_query (ledger->store,
                              "SELECT limit_microcredits - spent_microcredits AS room "
                              "FROM howdah.spending WHERE project_id = $1",
                              HW_PARAMETERS (project_id), error);
  if (room == NULL)
    return FALSE;
  if (hw_result_count_rows (room) == 0)
    refuse (error, "credit_spending_disabled", "the project has no permission to spend",
            microcredits);
  else if (microcredits > hw_result_get_integer (room, 0, "room"))
    refuse (error, "credit_limit_exceeded", "that is beyond the project's limit for the month",
            microcredits);
  else
    return TRUE;
  hw_error_set_hint (error,
                     "Nothing was charged. The operator permits it with `howdah credits allow "
                     "CREDITS --project %s`.",
                     project_id);
  return FALSE;
}

gboolean
hw_ledger_enter (HwLedger *ledger, const char *kind, gint64 microcredits, const char *project_id,
                 const char *note, GError **error)
{
  g_autoptr (HwResult) entered =
      hw_connection_query (ledger->store, hw_capacity_sql ("enter.sql"),
                           HW_PARAMETERS (kind, HW_DIGITS (microcredits), project_id, note), error);

  if (entered != NULL)
    ledger->balance += microcredits;
  return entered != NULL;
}

gboolean
hw_ledger_spend (HwConnection *store, const char *project_id, gint64 microcredits, const char *kind,
                 GError **error)
{
  HwLedger ledger = { .store = store };

  return microcredits == 0
         || (lock (&ledger, error)
             && hw_ledger_check (&ledger, project_id, MAX (microcredits, 0), error)
             && hw_ledger_enter (&ledger, kind, -microcredits, project_id, NULL, error));
}

HwJson *
hw_ledger_describe (HwHost *host, const HwProject *project, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (HwResult) row = hw_store_query (
      HW_SERVER (host)->store, cancellable,
      "SELECT microcredits AS balance, limit_microcredits AS limit, spent_microcredits AS spent "
      "FROM howdah.balance LEFT JOIN howdah.spending ON project_id = $1",
      HW_PARAMETERS (project->id), error);

  return row != NULL ? hw_result_get_object (row, 0) : NULL;
}
