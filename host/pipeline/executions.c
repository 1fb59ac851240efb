/* Runs a call once for its idempotency key or its digest.
 *
 * A claim is a row with a lease that its process keeps renewing. If the lease runs out with no
 * result, the process died and nobody knows how far it got, so the call is never run again. */
#include "pipeline/executions.h"
#include "pipeline/handler.h"
#include "pipeline/proposals.h"
#include "pipeline/provenance.h"
#include "private/mask-private.h"
#include "store/store.h"

#include <glib/gi18n-lib.h>

#define LEASE_SECONDS "10"
#define RENEWAL_INTERVAL (3 * G_TIME_SPAN_SECOND)
#define PATIENCE (12 * G_TIME_SPAN_SECOND)
#define POLL_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

struct HwExecutions {
  HwStore *store;
  GMutex mutex;
  GCond closing_changed;
  gboolean closing;
  GHashTable *held;
  /* Not a worker: those may all be busy, and a one-off command has none. */
  GThread *renewer;
};

HwExecutions *
hw_executions_new (HwStore *store)
{
  HwExecutions *executions = g_new0 (HwExecutions, 1);

  executions->store = store;
  executions->held = g_hash_table_new (g_str_hash, g_str_equal);
  g_mutex_init (&executions->mutex);
  g_cond_init (&executions->closing_changed);
  return executions;
}

void
hw_executions_free (HwExecutions *executions)
{
  g_mutex_lock (&executions->mutex);
  executions->closing = TRUE;
  g_cond_signal (&executions->closing_changed);
  g_mutex_unlock (&executions->mutex);
  g_clear_pointer (&executions->renewer, g_thread_join);
  g_hash_table_unref (executions->held);
  g_cond_clear (&executions->closing_changed);
  g_mutex_clear (&executions->mutex);
  g_free (executions);
}

static gpointer
renew_leases (gpointer data)
{
  HwExecutions *executions = data;

  g_mutex_lock (&executions->mutex);
  while (!executions->closing) {
    g_autofree gpointer *held = NULL;
    g_autofree char *ids = NULL;

    g_cond_wait_until (&executions->closing_changed, &executions->mutex,
                       g_get_monotonic_time () + RENEWAL_INTERVAL);
    if (g_hash_table_size (executions->held) == 0)
      continue;
    held = g_hash_table_get_keys_as_array (executions->held, NULL);
    ids = g_strjoinv (",", (GStrv) held);
    g_mutex_unlock (&executions->mutex);
    hw_result_free (
        hw_store_write (executions->store, NULL,
                        "UPDATE howdah.executions SET lease_until = now () + make_interval (secs "
                        "=> $2) WHERE id = ANY (string_to_array ($1, ','))",
                        HW_PARAMETERS (ids, LEASE_SECONDS), NULL));
    g_mutex_lock (&executions->mutex);
  }
  g_mutex_unlock (&executions->mutex);
  return NULL;
}

static void
hold (HwExecutions *executions, char *id, gboolean holding)
{
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&executions->mutex);

  if (holding)
    g_hash_table_add (executions->held, id);
  else
    g_hash_table_remove (executions->held, id);
  if (executions->renewer == NULL)
    executions->renewer = g_thread_new ("leases", renew_leases, executions);
}

/* A key is part of the arguments, so a digest is bound to it, and one record serves for both. A
 * tool that is always confirmed and keeps its own keys knows better what became of a call. */
static char *
dup_execution_id (const HwInvocation *invocation)
{
  const HwTool *tool = invocation->tool;
  const char *key = hw_json_get (tool->manifest, "idempotency") != NULL
                        ? hw_json_get_string (invocation->arguments, "idempotency_key")
                        : NULL;
  const char *digest = hw_proposals_get_digest (invocation);
  g_autofree char *name = NULL;

  if (key != NULL && tool->host_keeps_keys)
    name = g_strjoin ("\n", "key", invocation->view->caller->id,
                      invocation->project != NULL ? invocation->project->id : "", key, NULL);
  else if (digest != NULL
           && (key == NULL || hw_json_has_string (tool->manifest, "confirmation", "none")))
    name = g_strjoin ("\n", "digest", invocation->binding, digest, NULL);
  return name != NULL ? hw_hash_text (name) : NULL;
}

/* A stored result passes the same checks as a fresh one would. */
static gboolean
replay (HwInvocation *invocation, const HwResult *record, GError **error)
{
  const char *text = hw_result_get_text (record, 0, "grounds");
  g_autoptr (HwJson) grounds = text != NULL ? hw_json_parse (text, -1, NULL) : NULL;
  /* Release 1.1 stored no grounds, so any project's values may be in such a result. */
  gboolean untraceable = grounds == NULL && invocation->project == NULL
                         && hw_host_has_masks (invocation->pipeline->registry->host);

  if (!hw_provenance_check_rights (invocation, grounds, error))
    return FALSE;
  invocation->result = hw_json_parse (hw_result_get_text (record, 0, "result"), -1, error);
  if (invocation->result == NULL)
    return FALSE;
  if (untraceable || hw_provenance_lack_masks (invocation->pipeline, grounds, invocation->project))
    return hw_provenance_withhold_result (invocation, error);
  invocation->replayed = hw_handler_check_replay (invocation, error);
  return invocation->replayed;
}

static gboolean
read_record (HwInvocation *invocation, const HwResult *record, GError **error)
{
  const char *result = hw_result_get_text (record, 0, "result");
  const char *conflict_code =
      hw_json_get_string (hw_json_get (invocation->tool->manifest, "idempotency"), "conflictCode");

  if (!hw_result_get_boolean (record, 0, "same_request"))
    return hw_fail_field (error, conflict_code, "idempotency_key",
                          "Use a new key for a new action.",
                          "the idempotency key was already used for a different request");
  if (result == NULL && hw_result_get_boolean (record, 0, "running"))
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    "Repeat the call unchanged in a while to get its result.",
                    "the same call is still running");
  if (result == NULL)
    return hw_fail (
        error, HW_CODE_AMBIGUOUS,
        "Check whether the change is there; if not, make it with a new key or a new proposal.",
        "the same call was interrupted, and may or may not have taken effect");
  return replay (invocation, record, error);
}

static gboolean
await_record (HwInvocation *invocation, GError **error)
{
  for (gint64 deadline = g_get_monotonic_time () + PATIENCE;; g_usleep (POLL_INTERVAL)) {
    g_autoptr (HwResult) record =
        hw_store_query (invocation->pipeline->store, invocation->cancellable,
                        hw_resources_get_sql ("find-execution.sql"),
                        HW_PARAMETERS (invocation->execution_id, invocation->binding), error);

    if (record == NULL || hw_result_count_rows (record) == 0)
      return record != NULL;
    if (!hw_result_get_boolean (record, 0, "same_request")
        || hw_result_get_text (record, 0, "result") != NULL
        || !hw_result_get_boolean (record, 0, "running") || g_get_monotonic_time () > deadline)
      return read_record (invocation, record, error);
  }
}

gboolean
hw_executions_recall (HwInvocation *invocation, GError **error)
{
  if (invocation->tool->confirmation == NULL && !invocation->tool->host_keeps_keys)
    return TRUE;
  if (!hw_proposals_bind (invocation, error))
    return FALSE;
  invocation->execution_id = dup_execution_id (invocation);
  return invocation->execution_id == NULL || await_record (invocation, error);
}

gboolean
hw_executions_recall_instead (HwInvocation *invocation, GError **error)
{
  if (invocation->execution_id == NULL || !await_record (invocation, NULL)
      || invocation->result == NULL)
    return FALSE;
  g_clear_error (error);
  return TRUE;
}

gboolean
hw_executions_claim (HwInvocation *invocation, GError **error)
{
  /* Each further round means that a rival claimed it, failed, and let it go. */
  while (invocation->execution_id != NULL && invocation->result == NULL) {
    g_autoptr (HwResult) claim = hw_store_write (
        invocation->pipeline->store, invocation->cancellable,
        hw_resources_get_sql ("claim-execution.sql"),
        HW_PARAMETERS (invocation->execution_id, invocation->binding, LEASE_SECONDS), error);

    if (claim != NULL && hw_result_count_rows (claim) > 0) {
      hold (invocation->pipeline->executions, invocation->execution_id, TRUE);
      return TRUE;
    }
    if (claim == NULL || !await_record (invocation, error))
      return FALSE;
  }
  return TRUE;
}

void
hw_executions_settle (HwInvocation *invocation, const GError *failure)
{
  HwStore *store = invocation->pipeline->store;
  g_autofree char *result = NULL, *grounds = NULL;
  g_autoptr (GError) error = NULL;

  if (invocation->execution_id == NULL)
    return;
  hold (invocation->pipeline->executions, invocation->execution_id, FALSE);
  if (invocation->result != NULL)
    result = hw_json_to_string (invocation->result, HW_JSON_COMPACT);
  if (invocation->grounds != NULL)
    grounds = hw_json_to_string (invocation->grounds, HW_JSON_COMPACT);
  if (result != NULL || hw_error_is (failure, HW_CODE_AMBIGUOUS))
    hw_result_free (
        hw_store_write (store, NULL,
                        "UPDATE howdah.executions SET result = $2, grounds = $3, lease_until = now "
                        "() WHERE id = $1",
                        HW_PARAMETERS (invocation->execution_id, result, grounds ?: "{}"), &error));
  else
    hw_result_free (hw_store_write (store, NULL, "DELETE FROM howdah.executions WHERE id = $1",
                                    HW_PARAMETERS (invocation->execution_id), &error));
  if (error != NULL)
    g_warning (_ ("the outcome of request %s could not be stored: %s"), invocation->request_id,
               error->message);
}
