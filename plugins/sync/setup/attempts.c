/* A preflight's attempt holds the source's URL, so that agents need only its id. */
#include "setup.h"

#define RUN_PREFLIGHT                                                                              \
  "Have the user run `howdah sync preflight --url-env VAR`, which prints an attempt's id."

static gboolean
has_status (const HwJson *attempt, const char *status)
{
  return hw_json_has_string (attempt, "status", status);
}

static HwJson *
load (HwCall *call, const char *id, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  g_autoptr (HwJson) attempt = query_store (plugin, hw_plugin_get_sql (plugin, "read-attempt.sql"),
                                            HW_PARAMETERS (id), error);

  if (attempt != NULL && hw_json_length (attempt) == 0) {
    hw_fail (error, "SYNC_ATTEMPT_NOT_FOUND", RUN_PREFLIGHT, "there is no such preflight attempt");
    return NULL;
  }
  return g_steal_pointer (&attempt);
}

static gboolean
check_ready (HwCall *call, const HwJson *attempt, GError **error)
{
  const HwJson *failed = find_failed_check (hw_json_get (attempt, "checks")),
               *generation = hw_json_get (attempt, "selection_generation");

  if (has_status (attempt, "expired"))
    return hw_fail (error, "SYNC_ATTEMPT_EXPIRED", RUN_PREFLIGHT, "the attempt has expired");
  if (has_status (attempt, "consumed"))
    return hw_fail (error, "SYNC_ATTEMPT_NOT_READY", RUN_PREFLIGHT,
                    "the attempt has been used for the project %s",
                    hw_json_get_string (attempt, "project_id"));
  if (failed != NULL)
    return hw_fail (error, "SYNC_ATTEMPT_NOT_READY",
                    "get_synchronized_project_preflight tells what mends it; then the user runs "
                    "the preflight again.",
                    "the preflight failed: %s", hw_json_get_string (failed, "message"));
  if (hw_call_get (call, "expected_selection_generation") == NULL
      || hw_call_get_integer (call, "expected_selection_generation")
             == hw_json_as_integer (generation, 0))
    return TRUE;
  hw_fail_field (error, CODE_SELECTION_CONFLICT, "expected_selection_generation", SEE_PREFLIGHT,
                 "the attempt's selection_generation is %s", hw_json_as_digits (generation));
  hw_error_set_detail (error, "selection_generation", hw_json_copy (generation));
  return FALSE;
}

HwJson *
attempt_load_ready (HwCall *call, const char *id, GError **error)
{
  g_autoptr (HwJson) attempt = load (call, id, error);

  if (attempt == NULL)
    return NULL;
  if (!check_ready (call, attempt, error))
    return NULL;
  return g_steal_pointer (&attempt);
}

static void
describe (const HwJson *attempt, HwJson *preflight)
{
  const HwJson *failed = find_failed_check (hw_json_get (attempt, "checks")),
               *choices = hw_json_get (attempt, "selection");
  HwJson *selection, *failure, *actions;

  hw_json_set_copy (preflight, "attempt_id", hw_json_get (attempt, "id"));
  hw_json_carry (
      preflight, attempt,
      "status attempt_generation selection_generation source checks expires_at project_id");
  selection = hw_json_set_object (preflight, "selection");
  hw_json_set_integer (selection, "selected_count", hw_json_length (choices));
  hw_json_set_copy (selection, "tables", choices);
  if (failed != NULL) {
    failure = hw_json_set_object (preflight, "failure");
    hw_json_set_copy (failure, "code", hw_json_get (failed, "failure_code"));
    hw_json_carry (failure, failed, "message fix");
  }
  actions = hw_json_set_array (preflight, "valid_actions");
  if (!has_status (attempt, "source_ready"))
    return;
  hw_json_append_string (actions, "list_tables");
  hw_json_append_string (actions, "update_selection");
  if (hw_json_length (choices) > 0)
    hw_json_append_string (actions, "create_project");
}

gboolean
answer_with_attempt (HwCall *call, const char *id, GError **error)
{
  g_autoptr (HwJson) attempt = load (call, id, error);

  if (attempt != NULL)
    describe (attempt, hw_json_set_object (hw_call_get_result (call), "preflight"));
  return attempt != NULL;
}

gboolean
get_synchronized_project_preflight (HwCall *call, GError **error)
{
  return answer_with_attempt (call, hw_call_get_string (call, "attempt_id"), error);
}

static Risks
read_risks (HwCall *call)
{
  return (hw_call_get_boolean (call, "accept_unlimited_wal") ? RISK_UNLIMITED_WAL : RISK_NONE)
         | (hw_call_get_boolean (call, "accept_row_security") ? RISK_ROW_SECURITY : RISK_NONE);
}

gboolean
check_preflight (HwCall *call, GError **error)
{
  g_autofree char *source = dup_given_source_name (call, error);

  if (source == NULL)
    return FALSE;
  hw_call_summarize (
      call, "Check whether %s can be synced, and keep its URL for a day. Nothing is changed there.",
      source);
  if (read_risks (call) & RISK_ROW_SECURITY)
    hw_call_summarize (
        call, "Accept that copies of its tables show the rows that row-level security hides.");
  if (read_risks (call) & RISK_UNLIMITED_WAL)
    hw_call_summarize (call, ACCEPT_UNLIMITED_WAL);
  return TRUE;
}

gboolean
preflight_source (HwCall *call, GError **error)
{
  HwPlugin *plugin = hw_call_get_plugin (call);
  const char *url = hw_call_get_url (call, "url", error);
  g_autoptr (HwJson) report = NULL, saved = NULL;
  g_autofree char *source = NULL, *checks = NULL, *accepted = NULL, *secret = NULL;

  if (url == NULL)
    return FALSE;
  report = source_check (plugin, url, read_risks (call), hw_call_get_cancellable (call));
  source = hw_json_to_string (hw_json_get (report, "source"), HW_JSON_COMPACT);
  checks = hw_json_to_string (hw_json_get (report, "checks"), HW_JSON_COMPACT);
  accepted = hw_json_to_string (hw_json_get (report, "accepted"), HW_JSON_COMPACT);
  if (g_cancellable_set_error_if_cancelled (hw_call_get_cancellable (call), error))
    return FALSE;
  if (find_failed_check (hw_json_get (report, "checks")) == NULL) {
    secret = hw_host_seal (hw_call_get_host (call), url, error);
    if (secret == NULL)
      return FALSE;
  }
  saved = query_store (
      plugin, hw_plugin_get_sql (plugin, "save-attempt.sql"),
      HW_PARAMETERS (hw_call_get_string (call, "attempt_id"), secret, source, checks, accepted),
      error);
  if (saved == NULL)
    return FALSE;
  if (hw_json_length (saved) == 0)
    return hw_fail (error, "SYNC_ATTEMPT_NOT_FOUND", "Name none, to begin a new one.",
                    "there is no such attempt, or it has been used");
  return answer_with_attempt (call, hw_json_get_string (saved, "id"), error);
}
