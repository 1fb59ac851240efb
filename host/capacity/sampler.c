/* The round that keeps limits in force while a host serves. */
#include "capacity/internal.h"
#include "postgres/profile.h"
#include "store/directory.h"

/* One connection to each server in turn. Through the projects' own pools, a round would keep a
 * connection open to every project for good. */
typedef struct {
  const char *profile;
  HwConnection *admin; /* NULL if that server is down */
} Gauge;

guint
hw_capacity_get_sample_milliseconds (const HwCapacity *capacity)
{
  return capacity->default_plan != NULL ? capacity->sample_interval * 1000 : 0;
}

static gint64
measure (HwServer *server, Gauge *gauge, const HwResult *projects, guint row,
         GCancellable *cancellable)
{
  const char *profile = hw_result_get_text (projects, row, "profile");
  g_autoptr (HwResult) size = NULL;

  if (g_strcmp0 (gauge->profile, profile) != 0) {
    hw_connection_release (gauge->admin);
    *gauge = (Gauge){ profile, hw_profile_connect (server, profile, NULL, cancellable, NULL) };
  }
  if (gauge->admin != NULL)
    size = hw_connection_query (gauge->admin,
                                "SELECT pg_catalog.pg_database_size ('howdah_' || $1) AS bytes",
                                HW_PARAMETERS (hw_result_get_text (projects, row, "id")), NULL);
  return size != NULL ? hw_result_get_integer (size, 0, "bytes") : -1;
}

static gboolean
sample_project (HwCapacity *capacity, Gauge *gauge, const HwResult *projects, guint row,
                GCancellable *cancellable, GError **error)
{
  HwServer *server = capacity->server;
  g_autoptr (HwProject) project = hw_directory_read_project (server->directory, projects, row);
  g_autoptr (HwJson) review = NULL;
  gint64 limit = hw_result_get_text (projects, row, "lapsed") != NULL
                         && !hw_result_get_boolean (projects, row, "lapsed")
                     ? hw_result_get_integer (projects, row, "storage_mib")
                     : capacity->default_plan->included[HW_RESOURCE_STORAGE];

  /* The next round sees the limit that results. */
  if (hw_result_get_boolean (projects, row, "due")
      && !hw_capacity_renew (capacity, project->id, cancellable, error))
    return FALSE;
  if (project->profile == NULL
      || !hw_capacity_needs_change (
          project, limit > 0 ? measure (server, gauge, projects, row, cancellable) : -1, limit))
    return TRUE;
  /* The list may be older than an upgrade, so the decision is made afresh. */
  review = hw_capacity_review (&server->host, project, cancellable, error);
  return review != NULL;
}

gboolean
hw_capacity_sample (HwCapacity *capacity, GCancellable *cancellable, GError **error)
{
  HwStore *store = capacity->server->store;
  g_autoptr (HwResult) projects = NULL;
  g_autoptr (GError) first_failure = NULL;
  Gauge gauge = { 0 };

  if (capacity->server->host.read_only || !hw_store_exists (store))
    return TRUE;
  projects = hw_store_query (store, cancellable, hw_capacity_sql ("list-sampled.sql"),
                             HW_NO_PARAMETERS, &first_failure);
  /* One project's trouble must not leave those after it unmeasured. */
  for (guint row = 0; projects != NULL && row < hw_result_count_rows (projects); row++)
    if (hw_host_tends_project (&capacity->server->host, hw_result_get_text (projects, row, "id")))
      sample_project (capacity, &gauge, projects, row, cancellable,
                      first_failure == NULL ? &first_failure : NULL);
  hw_connection_release (gauge.admin);
  /* Calls report a store that is away, and a project may be deleted at any moment. */
  if (first_failure == NULL || hw_error_is (first_failure, HW_CODE_UNAVAILABLE)
      || hw_error_is (first_failure, "PROJECT_NOT_FOUND"))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first_failure));
  return FALSE;
}
