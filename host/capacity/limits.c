/* A project's limits, what it uses of them, and what follows from that. */
#include "capacity/internal.h"
#include "pipeline/audit.h"
#include "store/directory.h"
#include "store/projects.h"

/* Also the mark by which a project is known to be read-only for this cause and no other. */
#define FULL_REASON "its storage is full; free some space, or upgrade its capacity"
#define STORAGE_WARNING_PERCENT 90

static gboolean
is_unrecorded (const HwCapacity *capacity, const HwProject *project)
{
  return hw_directory_is_unrecorded (capacity->server->directory, project->id);
}

gboolean
hw_standing_read (HwStanding *standing, HwCapacity *capacity, const HwProject *project,
                  HwConnection *store, GCancellable *cancellable, GError **error)
{
  const HwPlan *plan = is_unrecorded (capacity, project) ? NULL : capacity->default_plan;
  const char *sql = hw_capacity_sql ("read-standing.sql");
  const HwResult *row = NULL;

  if (!is_unrecorded (capacity, project)) {
    row = standing->row = store != NULL
                              ? hw_connection_query (store, sql, HW_PARAMETERS (project->id), error)
                              : hw_store_query (capacity->server->store, cancellable, sql,
                                                HW_PARAMETERS (project->id), error);
    if (row == NULL)
      return FALSE;
    for (int i = HW_RESOURCE_CONTEXT; i < HW_N_RESOURCES; i++)
      standing->used[i] = hw_result_get_integer (row, 0, hw_resources[i].name);
  }
  standing->plan = "free";
  if (plan == NULL)
    return TRUE;
  standing->subscribed = row != NULL && hw_result_get_text (row, 0, "plan") != NULL
                         && !hw_result_get_boolean (row, 0, "lapsed");
  standing->plan = standing->subscribed ? hw_result_get_text (row, 0, "plan") : plan->name;
  for (int i = 0; i < HW_N_RESOURCES; i++)
    standing->limits[i] = standing->subscribed ? hw_result_get_integer (row, 0, hw_resources[i].key)
                                               : plan->included[i];
  /* An attached database takes up its owner's disk, not the operator's. */
  if (project->profile == NULL)
    standing->limits[HW_RESOURCE_STORAGE] = 0;
  return TRUE;
}

void
hw_standing_clear (HwStanding *standing)
{
  hw_result_free (standing->row);
}

gint64
hw_capacity_measure (const HwProject *project, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwConnection) connection = hw_project_connect (project, cancellable, error);
  g_autoptr (HwResult) size =
      connection != NULL ? hw_connection_query (
          connection,
          "SELECT pg_catalog.pg_database_size (pg_catalog.current_database ()) AS bytes",
          HW_NO_PARAMETERS, error)
                         : NULL;

  return size != NULL ? hw_result_get_integer (size, 0, "bytes") : -1;
}

gint64
hw_capacity_measure_headroom (HwHost *host, const HwProject *project, GCancellable *cancellable,
                              GError **error)
{
  HwCapacity *capacity = HW_SERVER (host)->capacity;
  g_auto (HwStanding) standing = { 0 };
  gint64 bytes;

  if (capacity->default_plan != NULL
      && !hw_standing_read (&standing, capacity, project, NULL, cancellable, error))
    return -1;
  if (standing.limits[HW_RESOURCE_STORAGE] == 0)
    return HW_CAPACITY_UNLIMITED;
  bytes = hw_capacity_measure (project, cancellable, error);
  return bytes >= 0 ? MAX (standing.limits[HW_RESOURCE_STORAGE] * HW_MIB - bytes, 0) : -1;
}

static gboolean
check_growth (const HwCapacity *capacity, const HwStanding *standing, HwResource resource,
              gint64 growth, GError **error)
{
  gint64 limit = standing->limits[resource], used = standing->used[resource];
  gint64 ceiling = limit + capacity->grace_units - 1;

  if (limit == 0 || growth <= MAX (ceiling - used, 0))
    return TRUE;
  hw_fail (error, used > ceiling ? "CAPACITY_CAPABILITY_PAUSED" : "CAPACITY_GRACE_CEILING_EXCEEDED",
           "Remove what is not needed, or upgrade the project's capacity.",
           "the project uses %" G_GINT64_FORMAT " of a %s capacity of %" G_GINT64_FORMAT
           ", and cannot grow beyond %" G_GINT64_FORMAT,
           used, hw_resources[resource].name, limit, ceiling);
  hw_error_set_detail (error, "resource", hw_json_new_string (hw_resources[resource].name));
  hw_error_set_detail (error, "used", hw_json_new_integer (used));
  hw_error_set_detail (error, "limit", hw_json_new_integer (limit));
  hw_error_set_detail (error, "ceiling", hw_json_new_integer (ceiling));
  return FALSE;
}

gboolean
hw_capacity_hold (HwHost *host, const HwHolding *holding, GCancellable *cancellable, GError **error)
{
  HwCapacity *capacity = HW_SERVER (host)->capacity;
  HwResource resource = holding->units == HW_UNITS_GRAPH ? HW_RESOURCE_GRAPH : HW_RESOURCE_CONTEXT;
  const char *id = holding->project->id, *name = hw_resources[resource].name;
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) before = NULL, held = NULL;
  g_auto (HwStanding) standing = { 0 };

  if (is_unrecorded (capacity, holding->project))
    return TRUE;
  /* Without the lock, two holders could each take the same last room. */
  if ((store = hw_store_connect (capacity->server->store, cancellable, error)) == NULL
      || !hw_connection_begin (store, HW_ACCESS_WRITE, error)
      || !hw_connection_execute (
          store, error, "SELECT pg_advisory_xact_lock (hashtext ('holdings'), hashtext (%V))", id)
      || !hw_standing_read (&standing, capacity, holding->project, store, cancellable, error))
    return FALSE;
  before = hw_connection_query (store,
                                "SELECT sum (units) AS units FROM howdah.holdings "
                                "WHERE (project_id, resource, holder) = ($1, $2, $3)",
                                HW_PARAMETERS (id, name, holding->holder), error);
  if (before == NULL
      || (holding->refusable
          && !check_growth (capacity, &standing, resource,
                            holding->count - hw_result_get_integer (before, 0, "units"), error)))
    return FALSE;
  held = hw_connection_query (store, hw_capacity_sql ("hold.sql"),
                              HW_PARAMETERS (id, name, holding->holder, HW_DIGITS (holding->count)),
                              error);
  return held != NULL && hw_connection_commit (store, error);
}

static gboolean
is_full (gint64 bytes, gint64 limit_mib)
{
  return limit_mib > 0 && bytes >= limit_mib * HW_MIB;
}

gboolean
hw_capacity_needs_change (const HwProject *project, gint64 bytes, gint64 limit_mib)
{
  if (is_full (bytes, limit_mib))
    return project->state == HW_PROJECT_READY;
  return project->state == HW_PROJECT_READ_ONLY
         && g_strcmp0 (project->status_reason, FULL_REASON) == 0 && (bytes >= 0 || limit_mib == 0);
}

/* Returns the project as it is afterwards. If another process changed it first, that stands. */
static HwProject *
enforce (HwServer *server, const HwProject *project, gint64 bytes, gint64 limit_mib,
         GCancellable *cancellable, GError **error)
{
  gboolean full = is_full (bytes, limit_mib);
  g_autoptr (GError) failure = NULL;
  HwProject *changed;

  if (!hw_capacity_needs_change (project, bytes, limit_mib))
    return hw_project_ref (project);
  changed =
      hw_projects_set_state (&server->host, project, full ? HW_PROJECT_READ_ONLY : HW_PROJECT_READY,
                             full ? FULL_REASON : NULL, cancellable, &failure);
  if (hw_error_is (failure, "PROJECT_NOT_READY"))
    return hw_directory_find_project (server->directory, project->id, HW_LOOKUP_CURRENT,
                                      cancellable, error);
  if (changed == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    hw_audit_note (server, "capacity", full ? "make read-only" : "make writable", project->id,
                   "succeeded", NULL);
  return changed;
}

static const char *
judge_units (const HwCapacity *capacity, gint64 used, gint64 limit)
{
  if (limit == 0 || used < limit - capacity->warning_units)
    return "healthy";
  if (used < limit)
    return "approaching";
  return used - limit < capacity->grace_units ? "grace" : "paused";
}

static const char *
judge_storage (gint64 bytes, gint64 limit_mib)
{
  if (limit_mib > 0 && bytes < 0)
    return "unknown";
  if (limit_mib == 0 || bytes < limit_mib * HW_MIB / 100 * STORAGE_WARNING_PERCENT)
    return "healthy";
  return is_full (bytes, limit_mib) ? "read_only" : "approaching";
}

static void
add_usage (HwJson *description, HwResource resource, gint64 used, gint64 limit, const char *state)
{
  HwJson *usage = hw_json_set_object (description, hw_resources[resource].name);

  if (used >= 0)
    hw_json_set_integer (usage, "used", used);
  if (limit > 0)
    hw_json_set_integer (usage, "limit", limit);
  hw_json_set_string (usage, "state", state);
}

static HwJson *
describe (const HwCapacity *capacity, const HwStanding *standing, gint64 bytes)
{
  const gint64 *limits = standing->limits;
  HwJson *description = hw_json_new_object ();

  hw_json_set_string (description, "plan", standing->plan);
  hw_json_set_boolean (description, "unlimited",
                       limits[HW_RESOURCE_STORAGE] == 0 && limits[HW_RESOURCE_CONTEXT] == 0
                           && limits[HW_RESOURCE_GRAPH] == 0);
  hw_json_set_integer (
      description, "monthly_price_cents",
      standing->subscribed ? hw_result_get_integer (standing->row, 0, "monthly_cents") : 0);
  if (standing->subscribed)
    hw_json_set (description, "paid_until", hw_result_get_json (standing->row, 0, "paid_until"));
  else if (standing->row != NULL && capacity->default_plan != NULL)
    hw_json_set_string (description, "lapsed_plan", hw_result_get_text (standing->row, 0, "plan"));
  add_usage (description, HW_RESOURCE_STORAGE, bytes, limits[HW_RESOURCE_STORAGE] * HW_MIB,
             judge_storage (bytes, limits[HW_RESOURCE_STORAGE]));
  for (int i = HW_RESOURCE_CONTEXT; i < HW_N_RESOURCES; i++)
    add_usage (description, i, standing->used[i], limits[i],
               judge_units (capacity, standing->used[i], limits[i]));
  return description;
}

HwJson *
hw_capacity_review (HwHost *host, const HwProject *project, GCancellable *cancellable,
                    GError **error)
{
  HwServer *server = HW_SERVER (host);
  g_auto (HwStanding) standing = { 0 };
  g_autoptr (HwProject) current = hw_directory_find_project (server->directory, project->id,
                                                             HW_LOOKUP_CURRENT, cancellable, error);
  g_autoptr (HwProject) afterwards = NULL;
  gint64 limit, bytes;
  HwJson *description;

  if (current == NULL
      || !hw_standing_read (&standing, server->capacity, current, NULL, cancellable, error))
    return NULL;
  limit = standing.limits[HW_RESOURCE_STORAGE];
  /* A database that is down keeps its status until it can be measured. */
  bytes = limit > 0 ? hw_capacity_measure (current, cancellable, NULL) : -1;
  if ((afterwards = enforce (server, current, bytes, limit, cancellable, error)) == NULL)
    return NULL;
  description = describe (server->capacity, &standing, bytes);
  hw_json_set_string (description, "project_status", hw_project_get_status (afterwards));
  hw_json_set_string (description, "project_status_reason", afterwards->status_reason);
  return description;
}
