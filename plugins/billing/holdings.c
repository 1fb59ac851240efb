/* The units that plugins report, and the limit on their growth. */
#include "billing.h"

/* Returns the unit's index among the resources, or -1 if no plugin declares it. */
static int
find_unit (const Resources *resources, const char *name)
{
  for (guint i = FIRST_UNIT; i < resources->count; i++)
    if (strcmp (resources->items[i].name, name) == 0)
      return (int) i;
  return -1;
}

static gboolean
refuse_growth (const char *unit, gint64 used, gint64 limit, gint64 ceiling, GError **error)
{
  hw_fail (error, used > ceiling ? "CAPACITY_CAPABILITY_PAUSED" : "CAPACITY_GRACE_CEILING_EXCEEDED",
           "Remove what is not needed, or upgrade the project's capacity.",
           "the project uses %" G_GINT64_FORMAT " of a %s capacity of %" G_GINT64_FORMAT
           ", and cannot grow beyond %" G_GINT64_FORMAT,
           used, unit, limit, ceiling);
  hw_error_set_detail (error, "resource", hw_json_new_string (unit));
  hw_error_set_detail (error, "used", hw_json_new_integer (used));
  hw_error_set_detail (error, "limit", hw_json_new_integer (limit));
  hw_error_set_detail (error, "ceiling", hw_json_new_integer (ceiling));
  return FALSE;
}

static gboolean
check_growth (const Billing *billing, const HwHolding *holding, HwConnection *store, GError **error)
{
  int unit = find_unit (&billing->resources, holding->unit);
  g_auto (Account) account = { 0 };
  g_autoptr (HwResult) before = NULL;
  gint64 growth, ceiling;

  if (unit < 0)
    return TRUE;
  if (!account_read_on (&account, billing, holding->project, store, error))
    return FALSE;
  if (account.limits[unit] == 0)
    return TRUE;
  before = hw_connection_query (
      store,
      "SELECT sum (units) AS units FROM howdah.holdings "
      "WHERE (project_id, resource, holder) = ($1, $2, $3)",
      HW_PARAMETERS (hw_project_get_id (holding->project), holding->unit, holding->holder), error);
  if (before == NULL)
    return FALSE;
  growth = holding->count - hw_result_get_integer (before, 0, "units");
  ceiling = account.limits[unit] + billing->grace_units - 1;
  if (growth <= MAX (ceiling - account.used[unit], 0))
    return TRUE;
  return refuse_growth (holding->unit, account.used[unit], account.limits[unit], ceiling, error);
}

gboolean
holdings_set (const HwBillingInterface *self, const HwHolding *holding, GCancellable *cancellable,
              GError **error)
{
  const Billing *billing = BILLING (self);
  const char *id = hw_project_get_id (holding->project);
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) held = NULL;

  if (!is_recorded (holding->project))
    return TRUE;
  store = store_begin (billing, cancellable, error);
  if (store == NULL)
    return FALSE;
  /* Without the lock, two holders could each take the same last room. */
  if (!hw_connection_execute (
          store, error, "SELECT pg_advisory_xact_lock (hashtext ('holdings'), hashtext (%V))", id))
    return FALSE;
  if (holding->refusable && !check_growth (billing, holding, store, error))
    return FALSE;
  held = hw_connection_query (
      store, hw_plugin_get_sql (billing->plugin, "hold.sql"),
      HW_PARAMETERS (id, holding->unit, holding->holder, HW_DIGITS (holding->count)), error);
  if (held == NULL)
    return FALSE;
  return hw_connection_commit (store, error);
}
