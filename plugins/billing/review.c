/* Holds one project against its limits, and says how it stands. */
#include "billing.h"

#define STORAGE_WARNING_PERCENT 90

gboolean
review_run (Review *review, const Billing *billing, const char *project_id,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (HwProject) project =
      hw_host_read_project (billing->host, project_id, cancellable, error);

  if (project == NULL)
    return FALSE;
  if (!account_read (&review->account, billing, project, cancellable, error))
    return FALSE;
  review->storage = (Storage){ .bytes = -1, .limit_mib = review->account.limits[STORAGE] };
  /* A database that is down is no failure here: its size is reported as unknown. */
  if (review->storage.limit_mib > 0)
    review->storage.bytes = storage_measure (project, cancellable, NULL);
  review->project = storage_enforce (review->storage, billing, project, cancellable, error);
  return review->project != NULL;
}

void
review_clear (Review *review)
{
  account_clear (&review->account);
  hw_project_unref (review->project);
}

void
review_log_failure (const GError *error)
{
  /* Calls report a store that is away, and a project may be deleted at any moment. */
  if (hw_error_is (error, HW_CODE_UNAVAILABLE) || hw_error_is (error, "PROJECT_NOT_FOUND")
      || hw_error_is (error, HW_CODE_CANCELLED))
    return;
  g_warning (_ ("the projects' capacity could not be checked: %s"), error->message);
}

static const char *
classify_units (const Billing *billing, gint64 used, gint64 limit)
{
  if (limit == 0 || used < limit - billing->warning_units)
    return "healthy";
  if (used < limit)
    return "approaching";
  return used - limit < billing->grace_units ? "grace" : "paused";
}

static const char *
classify_storage (Storage storage)
{
  if (storage.limit_mib == 0)
    return "healthy";
  if (storage.bytes < 0)
    return "unknown";
  if (storage.bytes < storage.limit_mib * MIB / 100 * STORAGE_WARNING_PERCENT)
    return "healthy";
  return storage_is_full (storage) ? "read_only" : "approaching";
}

static HwJson *
describe_usage (gint64 used, gint64 limit, const char *state)
{
  HwJson *usage = hw_json_new_object ();

  if (used >= 0)
    hw_json_set_integer (usage, "used", used);
  if (limit > 0)
    hw_json_set_integer (usage, "limit", limit);
  hw_json_set_string (usage, "state", state);
  return usage;
}

static gboolean
is_unlimited (const Account *account)
{
  for (guint i = 0; i < MAX_RESOURCES; i++)
    if (account->limits[i] > 0)
      return FALSE;
  return TRUE;
}

static HwJson *
describe (const Billing *billing, const Review *review)
{
  const Account *account = &review->account;
  const Resources *resources = &billing->resources;
  Storage storage = review->storage;
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "plan", account->plan);
  hw_json_set_boolean (description, "unlimited", is_unlimited (account));
  hw_json_set_integer (description, "monthly_price_cents", account->monthly_cents);
  hw_json_set_copy (description, "paid_until", account->paid_until);
  hw_json_set_string (description, "lapsed_plan", account->lapsed_plan);
  hw_json_set (description, resources->items[STORAGE].name,
               describe_usage (storage.bytes, storage.limit_mib * MIB, classify_storage (storage)));
  for (guint i = FIRST_UNIT; i < resources->count; i++) {
    gint64 used = account->used[i], limit = account->limits[i];

    hw_json_set (description, resources->items[i].name,
                 describe_usage (used, limit, classify_units (billing, used, limit)));
  }
  hw_json_set_string (description, "project_status", hw_project_get_status (review->project));
  hw_json_set_string (description, "project_status_reason",
                      hw_project_get_status_reason (review->project));
  return description;
}

HwJson *
review_describe_project (const HwBillingInterface *self, const HwProject *project,
                         GCancellable *cancellable, GError **error)
{
  g_auto (Review) review = { 0 };

  if (!review_run (&review, BILLING (self), hw_project_get_id (project), cancellable, error))
    return NULL;
  return describe (BILLING (self), &review);
}
