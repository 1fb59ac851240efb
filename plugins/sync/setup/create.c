#include "replica/replica.h"
#include "setup.h"

#include <howdah/lifecycle.h>

#define CODE_BLOCKED "SYNC_CAPACITY_BLOCKED"
/* One applies changes for as long as the sync exists, and one more copies its tables. */
#define WORKERS_NEEDED 2

static const char *const confirmations[] = { "source_authority", "mutation_restrictions",
                                             "fixed_table_selection",
                                             "managed_replication_resources",
                                             "no_database_credentials" };

static gboolean
check_confirmations (HwCall *call, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (confirmations); i++)
    if (!hw_json_get_boolean (hw_call_get (call, "confirmations"), confirmations[i]))
      return hw_fail_field (error, "SYNC_CONFIRMATIONS_INCOMPLETE", "confirmations",
                            "Go through all five with the user, and set each to true.",
                            "%s is not confirmed", confirmations[i]);
  return TRUE;
}

/* A paused sync counts too, so that it can always resume. */
static gboolean
check_workers_left (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  g_autoptr (HwJson) profiles = hw_host_list_profiles (hw_call_get_host (call)), server = NULL,
                     syncs = NULL;
  const char *profile = hw_call_get_string (call, "region") ?: hw_json_string_at (profiles, 0);
  g_autoptr (HwConnection) admin = NULL;
  gint64 taken;

  if (!hw_json_contains (profiles, profile))
    return hw_fail_field (error, "PROFILE_NOT_FOUND", "region",
                          "Name one of get_project_creation_options' regions, or none.",
                          "there is no such region");
  admin = target_begin (plugin, profile, NULL, hw_call_get_cancellable (call), error);
  if (admin == NULL)
    return FALSE;
  server = query_json (admin, hw_plugin_get_sql (plugin, "measure-workers.sql"), HW_NO_PARAMETERS,
                       error);
  if (server == NULL)
    return FALSE;
  syncs = query_store (plugin, "SELECT count (*)::text FROM howdah.syncs WHERE profile = $1",
                       HW_PARAMETERS (profile), error);
  if (syncs == NULL)
    return FALSE;
  if (!hw_json_get_boolean (server, "allowed"))
    return hw_fail (error, CODE_BLOCKED, "Make it a superuser, or choose another region.",
                    "the administrator of the profile %s may not create subscriptions", profile);
  taken = hw_json_as_integer (syncs, 0) + hw_json_get_integer (server, "taken");
  if (taken + WORKERS_NEEDED <= hw_json_get_integer (server, "workers"))
    return TRUE;
  return hw_fail (
      error, CODE_BLOCKED,
      "Delete a synced project, or have an operator raise [postgres] replication_workers "
      "(on another server, max_logical_replication_workers) and restart PostgreSQL.",
      "the profile %s has %s replication workers, %s are taken, and a new sync needs %d", profile,
      hw_json_as_digits (hw_json_get (server, "workers")), HW_DIGITS (taken), WORKERS_NEEDED);
}

/* The preflight may be a day old. */
static gboolean
check_admitted (HwCall *call, const HwJson *attempt, GError **error)
{
  g_autofree char *url =
      hw_host_unseal (hw_call_get_host (call), hw_json_get_string (attempt, "secret"), error);
  Risks risks = hw_json_get_boolean (hw_json_get (attempt, "accepted"), "unlimited_wal")
                    ? RISK_UNLIMITED_WAL
                    : RISK_NONE;
  g_autoptr (HwJson) report = NULL;
  const HwJson *failed;

  if (url == NULL)
    return FALSE;
  report = source_check (hw_call_get_plugin (call), url, risks, hw_call_get_cancellable (call));
  failed = find_failed_check (hw_json_get (report, "checks"));
  if (failed == NULL)
    return TRUE;
  hw_fail (error, "SYNC_PREFLIGHT_NOT_ADMITTED", hw_json_get_string (failed, "fix"),
           "the source no longer passes the preflight: %s", hw_json_get_string (failed, "message"));
  hw_error_set_detail (error, "failure_code", hw_json_copy (hw_json_get (failed, "failure_code")));
  return FALSE;
}

gboolean
check_creation (HwCall *call, GError **error)
{
  g_autoptr (HwJson) attempt = NULL, mirror = NULL;

  if (!check_confirmations (call, error))
    return FALSE;
  attempt = attempt_load_ready (call, hw_call_get_string (call, "preflight_attempt_id"), error);
  if (attempt == NULL)
    return FALSE;
  if (!check_admitted (call, attempt, error))
    return FALSE;
  mirror = plan_mirror (call, attempt, hw_json_get (attempt, "selection"), error);
  if (mirror == NULL)
    return FALSE;
  if (!check_workers_left (call, error))
    return FALSE;
  hw_call_summarize (call,
                     "Create the project \"%s\" as a live copy. The source gets a publication and "
                     "a replication slot, and keeps WAL for it.",
                     hw_call_get_string (call, "name"));
  summarize_selection (call, attempt, mirror);
  hw_json_carry (hw_call_get_result (call), attempt, "source");
  hw_json_set_copy (hw_call_get_result (call), "tables", hw_json_get (attempt, "selection"));
  return TRUE;
}

/* Uses the attempt up. If another call was first, the project goes again. */
static gboolean
record_sync (HwCall *call, const HwProject *project, const HwJson *attempt, const HwJson *mirror,
             GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  HwPlugin *plugin = hw_call_get_plugin (call);
  g_autofree char *text = hw_json_to_string (mirror, HW_JSON_COMPACT);
  g_autoptr (HwJson) saved = query_store (
      plugin, hw_plugin_get_sql (plugin, "create.sql"),
      HW_PARAMETERS (hw_json_get_string (attempt, "id"),
                     hw_json_as_digits (hw_json_get (attempt, "selection_generation")),
                     hw_project_get_id (project), hw_project_get_profile (project), text,
                     hw_json_as_digits (hw_json_get (attempt, "attempt_generation"))),
      error);

  if (saved == NULL || hw_json_length (saved) > 0)
    return saved != NULL;
  lifecycle->delete_project (host, project, NULL, NULL);
  return hw_fail (error, CODE_SELECTION_CONFLICT, SEE_PREFLIGHT,
                  "the attempt was changed or used meanwhile");
}

gboolean
create_synchronized_project (HwCall *call, GError **error)
{
  HwHost *host = hw_call_get_host (call);
  const HwLifecycleInterface *lifecycle = hw_host_get_interface (host, HW_LIFECYCLE_INTERFACE, 1);
  g_autoptr (HwJson) attempt =
      attempt_load_ready (call, hw_call_get_string (call, "preflight_attempt_id"), error);
  g_autoptr (HwJson) mirror = NULL, operation = NULL;
  g_autoptr (HwProject) project = NULL, syncing = NULL;

  if (attempt == NULL)
    return FALSE;
  if (!hw_call_check_capacity_selection (call, error))
    return FALSE;
  mirror = plan_mirror (call, attempt, hw_json_get (attempt, "selection"), error);
  if (mirror == NULL)
    return FALSE;
  project = lifecycle->create_project (call, hw_call_get_string (call, "name"), HW_PROJECT_SYNCED,
                                       hw_call_get_string (call, "region"), error);
  if (project == NULL)
    return FALSE;
  if (!record_sync (call, project, attempt, mirror, error))
    return FALSE;
  start_daemon (hw_call_get_plugin (call));
  /* What fails from here on, the watch does later. */
  if (hw_project_get_state (project) == HW_PROJECT_READY) {
    syncing = lifecycle->set_state (host, project, HW_PROJECT_SYNCING, SYNCING_REASON, NULL, NULL);
    operation =
        start_reconciling (hw_call_get_plugin (call), syncing ?: project, HW_OPERATION_JOIN, NULL);
  }
  hw_json_set (hw_call_get_result (call), "project", hw_project_describe (syncing ?: project));
  hw_json_set_copy (hw_call_get_result (call), "operation_id", hw_json_get (operation, "id"));
  return TRUE;
}
