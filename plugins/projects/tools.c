/* Identity, and the tools and operator actions of a project's life. The host keeps the records. */
#include "projects.h"

#include <howdah/lifecycle.h>

#define CURSOR_SCOPE "projects"

/* Takes @project, which is NULL when making it has set the error. */
static gboolean
answer_with (HwCall *call, HwProject *project)
{
  g_autoptr (HwProject) owned = project;

  if (project == NULL)
    return FALSE;
  hw_json_set (hw_call_get_result (call), "project", hw_project_describe (project));
  return TRUE;
}

static gboolean
whoami (HwCall *call, GError **error)
{
  HwJson *result = hw_call_get_result (call);
  HwJson *profile = hw_json_set_object (result, "profile");
  HwJson *organization = hw_json_set_object (result, "organization");
  HwJson *connection = hw_json_set (result, "connection", hw_call_describe_caller (call));
  gint64 count =
      hw_json_get (connection, "project_id") != NULL ? 1 : hw_call_count_projects (call, error);

  hw_json_set (profile, "id", hw_json_steal (connection, "id"));
  hw_json_set (profile, "name", hw_json_steal (connection, "name"));
  hw_json_set (profile, "email", hw_json_steal (connection, "email") ?: hw_json_new_null ());
  /* A deployment is one organization, and only its active members get this far. */
  hw_json_set_string (organization, "id", "howdah");
  hw_json_set_string (organization, "name", "Howdah");
  hw_json_set (organization, "role", hw_json_steal (connection, "role"));
  hw_json_set_string (hw_json_set_object (result, "membership"), "status", "active");
  hw_json_set_integer (result, "project_count", count);
  return count >= 0;
}

static gboolean
list_projects (HwCall *call, GError **error)
{
  const char *cursor = hw_call_get_string (call, "cursor");
  guint limit = (guint) hw_call_get_integer (call, "limit");
  g_autoptr (HwPage) page = hw_page_new (limit, hw_call_get_page_bytes (call));
  g_autoptr (HwJson) after = NULL;
  g_autoptr (GPtrArray) projects = NULL;
  g_autofree char *next = NULL;

  if (cursor != NULL) {
    after = hw_cursor_decode (CURSOR_SCOPE, cursor, error);
    if (after == NULL)
      return FALSE;
  }
  projects = hw_call_list_projects (call, hw_json_as_string (after), limit + 1, error);
  if (projects == NULL)
    return FALSE;
  for (guint i = 0; i < projects->len; i++)
    hw_page_add (page, hw_project_describe (projects->pdata[i]));
  next = hw_cursor_encode (
      CURSOR_SCOPE,
      hw_json_get (hw_json_at (hw_page_get_items (page), hw_page_count (page) - 1), "id"));
  hw_page_finish (page, hw_call_get_result (call), "projects", next);
  return TRUE;
}

static gboolean
get_project (HwCall *call, G_GNUC_UNUSED GError **error)
{
  return answer_with (call, hw_project_ref (hw_call_get_project (call)));
}

/* A database that is down is the answer here, not a failure. */
static void
observe_database (HwCall *call, HwJson *status)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) facts = hw_call_query (call, "observe.sql", &failure);
  HwJson *storage;

  hw_json_set_string (status, "database", facts != NULL ? "ready" : "unavailable");
  if (facts == NULL) {
    hw_json_set_string (status, "database_error", failure->message);
    return;
  }
  hw_json_set_string (status, "postgres_version",
                      hw_result_get_text (facts, 0, "postgres_version"));
  hw_json_set_string (status, "pgvector_version",
                      hw_result_get_text (facts, 0, "pgvector_version"));
  storage = hw_json_set_object (status, "last_storage_measurement");
  hw_json_set_integer (storage, "used_bytes", hw_result_get_integer (facts, 0, "used_bytes"));
  hw_json_set (storage, "measured_at", hw_result_get_json (facts, 0, "measured_at"));
}

static void
observe_retrieval (HwCall *call, HwJson *status)
{
  const HwContextInterface *context =
      hw_host_get_interface (hw_call_get_host (call), HW_CONTEXT_INTERFACE, 1);
  const HwGraphInterface *graph =
      hw_host_get_interface (hw_call_get_host (call), HW_GRAPH_INTERFACE, 1);
  gboolean answers = hw_json_has_string (status, "database", "ready");
  gboolean by_vector = answers && context != NULL && context->is_searchable (context, call, FALSE);
  gboolean by_words = by_vector && context->is_searchable (context, call, TRUE);

  hw_json_set_boolean (hw_json_set_object (status, "graph"), "ready",
                       answers && graph != NULL && graph->prepare (graph, call, FALSE, NULL));
  hw_json_set_boolean (hw_json_set_object (status, "vector"), "ready", by_vector);
  hw_json_set_boolean (hw_json_set_object (status, "hybrid"), "ready", by_words);
  hw_json_set_boolean (hw_json_set_object (status, "text"), "ready", by_words);
}

static void
observe_sync (HwCall *call, HwJson *status)
{
  const HwSyncInterface *sync =
      hw_host_get_interface (hw_call_get_host (call), HW_SYNC_INTERFACE, 1);
  g_autoptr (HwJson) summary = sync != NULL && hw_project_is_synced (hw_call_get_project (call))
                                   ? sync->summarize (sync, call, NULL)
                                   : NULL;

  hw_json_set_copy (status, "sync", summary);
}

static gboolean
get_project_status (HwCall *call, GError **error)
{
  const HwProject *project = hw_call_get_project (call);
  HwJson *status = hw_json_set_object (hw_call_get_result (call), "status");
  g_autoptr (HwJson) review = hw_host_review_capacity (hw_call_get_host (call), project,
                                                       hw_call_get_cancellable (call), error);
  HwProjectState state = hw_project_get_state (project);
  gboolean read_only = hw_json_has_string (review, "project_status", "read_only");

  if (review == NULL)
    return FALSE;
  hw_json_set_string (status, "project", hw_json_get_string (review, "project_status"));
  hw_json_set_string (status, read_only ? "read_only_reason" : "reason",
                      hw_json_get_string (review, "project_status_reason"));
  hw_json_set_string (status, "project_mode",
                      hw_project_is_synced (project) ? "synced" : "standard");
  hw_json_set_string (status, "effective_tier_id", hw_json_get_string (review, "plan"));
  hw_json_set_boolean (status, "can_retry_provisioning",
                       state == HW_PROJECT_FAILED && hw_project_get_profile (project) != NULL);
  if (state == HW_PROJECT_READY || state == HW_PROJECT_READ_ONLY || state == HW_PROJECT_SYNCING)
    observe_database (call, status);
  else
    hw_json_set_string (status, "database", "not_checked");
  observe_retrieval (call, status);
  observe_sync (call, status);
  return TRUE;
}

static gboolean
get_project_creation_options (HwCall *call, G_GNUC_UNUSED GError **error)
{
  HwJson *options = hw_json_set_object (hw_call_get_result (call), "options");
  const HwJson *profiles =
      hw_json_set (options, "regions", hw_host_list_profiles (hw_call_get_host (call)));
  gboolean can_sync = hw_host_get_interface (hw_call_get_host (call), HW_SYNC_INTERFACE, 1) != NULL;

  hw_json_set (options, "region", hw_json_copy (hw_json_at (profiles, 0)));
  hw_json_set_boolean (options, "synced_projects_enabled", can_sync);
  hw_json_set_string (options, "disabled_reason",
                      can_sync ? NULL : "the sync feature is not loaded");
  hw_json_set_array (options, "egress_ips");
  hw_json_set (options, "capacity", hw_host_describe_plans (hw_call_get_host (call)));
  return TRUE;
}

static gboolean
create_standard_project (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  const char *name = hw_call_get_string (call, "name");
  const char *profile = hw_call_get_string (call, "region");

  if (!hw_call_check_capacity_selection (call, error))
    return FALSE;
  return answer_with (call,
                      lifecycle->create_project (call, name, HW_PROJECT_STANDARD, profile, error));
}

static gboolean
retry_project_provisioning (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);

  return answer_with (call, lifecycle->provision_project (host, hw_call_get_project (call),
                                                          hw_call_get_cancellable (call), error));
}

static gboolean
attach_project (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  const char *url = hw_call_get_url (call, "url", error);

  if (url == NULL)
    return FALSE;
  return answer_with (call, lifecycle->attach_project (host, hw_call_get_string (call, "name"), url,
                                                       hw_call_get_cancellable (call), error));
}

static gboolean
get_project_url (HwCall *call, GError **error)
{
  g_autofree char *url = hw_project_dup_url (hw_call_get_project (call), error);

  if (url == NULL)
    return FALSE;
  hw_json_set_string (hw_call_get_result (call), "url", url);
  return TRUE;
}

static HwProject *
change_state (HwCall *call, HwProjectState state, const char *reason, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);

  return lifecycle->set_state (host, hw_call_get_project (call), state, reason,
                               hw_call_get_cancellable (call), error);
}

static gboolean
pause_project (HwCall *call, GError **error)
{
  return answer_with (call, change_state (call, HW_PROJECT_SUSPENDED,
                                          "an operator paused it, and can restore it", error));
}

static gboolean
restore_project (HwCall *call, GError **error)
{
  g_autoptr (HwJson) review = NULL;
  HwJson *description;

  if (!answer_with (call, change_state (call, HW_PROJECT_READY, NULL, error)))
    return FALSE;
  /* A project that was full when it was paused may still be. */
  review = hw_host_review_capacity (hw_call_get_host (call), hw_call_get_project (call),
                                    hw_call_get_cancellable (call), NULL);
  description = hw_json_edit (hw_call_get_result (call), "project");
  hw_json_set_string (description, "status", hw_json_get_string (review, "project_status"));
  hw_json_set_string (description, "status_reason",
                      hw_json_get_string (review, "project_status_reason"));
  return TRUE;
}

/* A synced project's state changes by itself when a copy ends, which may be just now. */
static HwProject *
mark_as_deleting (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  HwProject *deleting = change_state (call, HW_PROJECT_DELETING, NULL, NULL);
  g_autoptr (HwProject) current = NULL;

  if (deleting != NULL)
    return deleting;
  current =
      hw_host_read_project (host, hw_project_get_id (hw_call_get_project (call)), NULL, error);
  if (current == NULL)
    return NULL;
  return lifecycle->set_state (host, current, HW_PROJECT_DELETING, NULL, NULL, error);
}

static gboolean
delete_synced_project (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  const HwSyncInterface *sync = hw_host_get_interface (host, HW_SYNC_INTERFACE, 1);
  g_autoptr (HwProject) deleting = NULL;

  if (sync == NULL)
    return hw_fail (error, "SYNC_FEATURE_REQUIRED", "Delete it with --features projects,sync.",
                    "only the feature sync can remove what a synced project has on its source");
  deleting = mark_as_deleting (call, error);
  if (deleting == NULL)
    return FALSE;
  if (!sync->dismantle (sync, call, error)) {
    hw_error_set_hint (error, "The project is marked as deleting; delete it again to finish.");
    return FALSE;
  }
  return lifecycle->delete_project (host, deleting, hw_call_get_cancellable (call), error);
}

static gboolean
delete_project (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  const HwProject *project = hw_call_get_project (call);
  gboolean drops;

  if (!lifecycle->owns_database (host, project, &drops, hw_call_get_cancellable (call), error))
    return FALSE;
  hw_json_set_string (hw_call_get_result (call), "project_id", hw_project_get_id (project));
  hw_json_set_boolean (hw_call_get_result (call), "database_dropped", drops);
  if (hw_project_is_synced (project))
    return delete_synced_project (call, error);
  return lifecycle->delete_project (host, project, hw_call_get_cancellable (call), error);
}

const HwHandler projects_handlers[] = {
  { "whoami", whoami },
  { "list_projects", list_projects },
  { "get_project", get_project },
  { "get_project_status", get_project_status },
  { "get_project_creation_options", get_project_creation_options },
  { "summarize_creation", summarize_creation },
  { "create_standard_project", create_standard_project },
  { "summarize_provisioning", summarize_provisioning },
  { "retry_project_provisioning", retry_project_provisioning },
  { "summarize_attachment", summarize_attachment },
  { "attach_project", attach_project },
  { "get_project_url", get_project_url },
  { "summarize_pause", summarize_pause },
  { "pause_project", pause_project },
  { "summarize_restoration", summarize_restoration },
  { "restore_project", restore_project },
  { "summarize_deletion", summarize_deletion },
  { "delete_project", delete_project },
  { "list_operations", list_operations },
  { "get_operation", get_operation },
  { "wait_for_operation", wait_for_operation },
  { "check_cancel_operation", check_cancel_operation },
  { "cancel_operation", cancel_operation },
  { "check_retry_operation", check_retry_operation },
  { "retry_operation", retry_operation },
  { "preview_capacity_upgrade", preview_capacity_upgrade },
  { "check_capacity_upgrade_quote", check_capacity_upgrade_quote },
  { "create_capacity_upgrade_quote", create_capacity_upgrade_quote },
  { "check_project_capacity_upgrade", check_project_capacity_upgrade },
  { "upgrade_project_capacity", upgrade_project_capacity },
  { NULL, NULL },
};
