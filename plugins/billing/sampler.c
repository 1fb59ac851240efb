/* The round that keeps limits in force while a host serves. */
#include "billing.h"

/* One connection to each server in turn. Through the projects' own pools, a round would keep a
 * connection open to every project for good. */
typedef struct {
  const Billing *billing;
  GCancellable *cancellable;
  char *profile;
  HwConnection *admin; /* NULL if that server is down */
} Sampler;

static void
clear_sampler (Sampler *sampler)
{
  g_clear_pointer (&sampler->profile, g_free);
  g_clear_pointer (&sampler->admin, hw_connection_release);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sampler, clear_sampler)

/* Returns -1 if the server is down or the database is not there, which calls report. */
static gint64
measure (Sampler *sampler, const HwProject *project)
{
  const char *profile = hw_project_get_profile (project);
  g_autoptr (HwResult) size = NULL;

  if (g_strcmp0 (sampler->profile, profile) != 0) {
    clear_sampler (sampler);
    sampler->profile = g_strdup (profile);
    sampler->admin =
        hw_host_administer (sampler->billing->host, profile, NULL, sampler->cancellable, NULL);
  }
  if (sampler->admin == NULL)
    return -1;
  size = hw_connection_query (sampler->admin,
                              "SELECT pg_catalog.pg_database_size ('howdah_' || $1) AS bytes",
                              HW_PARAMETERS (hw_project_get_id (project)), NULL);
  if (size == NULL)
    return -1;
  return hw_result_get_integer (size, 0, "bytes");
}

static gboolean
check_storage (Sampler *sampler, const char *id, gint64 limit_mib, GError **error)
{
  const Billing *billing = sampler->billing;
  g_autoptr (HwProject) project =
      hw_host_find_project (billing->host, id, sampler->cancellable, error);
  Storage storage = { .bytes = -1, .limit_mib = limit_mib };
  g_auto (Review) review = { 0 };

  if (project == NULL)
    return FALSE;
  if (is_attached (project))
    return TRUE;
  if (limit_mib > 0)
    storage.bytes = measure (sampler, project);
  if (!storage_needs_change (storage, project))
    return TRUE;
  /* The limit may be older than an upgrade, so the decision is made afresh. */
  return review_run (&review, billing, id, sampler->cancellable, error);
}

static gboolean
sample_project (Sampler *sampler, const HwResult *projects, guint row, GError **error)
{
  const Billing *billing = sampler->billing;
  const char *id = hw_result_get_text (projects, row, "id");

  if (!hw_host_tends_project (billing->host, id))
    return TRUE;
  /* The next round sees the limit that results. */
  if (hw_result_get_boolean (projects, row, "due")
      && !subscription_renew (billing, id, sampler->cancellable, error))
    return FALSE;
  return check_storage (sampler, id, hw_result_get_integer (projects, row, "limit_mib"), error);
}

/* Fails with the first failure, but one project's must not leave those after it unmeasured. */
static gboolean
sample_all (const Billing *billing, GCancellable *cancellable, GError **error)
{
  g_auto (Sampler) sampler = { .billing = billing, .cancellable = cancellable };
  g_autoptr (HwResult) projects = hw_host_query_store (
      billing->host, cancellable, hw_plugin_get_sql (billing->plugin, "list-sampled.sql"),
      HW_PARAMETERS (HW_DIGITS (billing->default_plan->included[STORAGE])), error);
  gboolean succeeded = TRUE;

  if (projects == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (projects); row++)
    if (!sample_project (&sampler, projects, row, succeeded ? error : NULL))
      succeeded = FALSE;
  return succeeded;
}

gboolean
sample_projects (HwPlugin *plugin, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  const Billing *billing = hw_plugin_get_data (plugin);
  g_autoptr (GError) failure = NULL;

  if (hw_host_is_read_only (billing->host) || !hw_host_has_store (billing->host))
    return TRUE;
  if (!sample_all (billing, cancellable, &failure))
    review_log_failure (failure);
  return TRUE;
}
