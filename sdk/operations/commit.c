/* An attempt's dealings with the project's database, which is not the store's.
 *
 * No transaction spans the two. So the id of the one that completes an operation goes into the
 * store before its COMMIT, and whoever holds the lease next can ask PostgreSQL how it ended. */
#include "internal.h"

#define SERVER_START "extract (epoch FROM pg_catalog.pg_postmaster_start_time ())"
#define SQLSTATE_ID_IN_FUTURE "22023"

/* The name shows operators what a connection is for, and later holders which ones to end. */
static HwConnection *
connect_named (HwAttempt *attempt, GCancellable *cancellable, GError **error)
{
  g_autofree char *name =
      g_strjoin (" ", "howdah", attempt->operation.id, attempt->claim.token, NULL);
  g_autofree char *plain = hw_project_dup_url (attempt->operation.project, error);
  g_autofree char *url = NULL;

  if (plain == NULL)
    return NULL;
  url = hw_url_change (plain, error, "application_name", name, NULL);
  if (url == NULL)
    return NULL;
  return hw_pool_connect_aside (attempt->operation.project->pool, url, cancellable, error);
}

HwConnection *
hw_operation_connect (HwOperation *operation, GError **error)
{
  HwConnection *connection = connect_named (HW_ATTEMPT (operation), operation->cancellable, error);

  if (connection != NULL)
    hw_connection_set_timeouts (connection, 0, 0);
  return connection;
}

static gboolean
announce_commit (HwAttempt *attempt, HwConnection *connection, GError **error)
{
  HwOperation *operation = &attempt->operation;
  g_autofree char *result = hw_json_to_string (operation->result, HW_JSON_COMPACT);
  g_autoptr (HwResult) transaction =
      hw_connection_query (connection, "SELECT pg_catalog.pg_current_xact_id (), " SERVER_START,
                           HW_NO_PARAMETERS, error);
  gboolean announced;

  if (transaction == NULL || !hw_operation_save_checkpoint (operation, NULL, error))
    return FALSE;
  if (!hw_operations_write (attempt->operations, hw_operations_sql ("begin-commit.sql"),
                            HW_PARAMETERS (operation->id, attempt->claim.token,
                                           hw_result_get_text_at (transaction, 0, 0),
                                           hw_result_get_text_at (transaction, 0, 1), result),
                            &announced, error))
    return FALSE;
  if (announced)
    return TRUE;
  /* If it was a cancellation that came first, the last heartbeat will say so. */
  hw_attempt_stop (attempt, HW_STOP_LEASE_LOST);
  return !g_cancellable_set_error_if_cancelled (operation->cancellable, error);
}

gboolean
hw_operation_commit (HwOperation *operation, HwConnection *connection, GError **error)
{
  HwAttempt *attempt = HW_ATTEMPT (operation);
  g_autoptr (GError) failure = NULL;

  g_return_val_if_fail (attempt->commit == HW_COMMIT_NONE, FALSE);

  if (!announce_commit (attempt, connection, error)) {
    hw_connection_rollback (connection);
    return FALSE;
  }
  if (hw_connection_commit (connection, &failure)) {
    attempt->commit = HW_COMMIT_DONE;
    return TRUE;
  }
  if (hw_error_is (failure, HW_CODE_AMBIGUOUS)) {
    attempt->commit = HW_COMMIT_IN_DOUBT;
    hw_error_set_retryable (&failure, TRUE);
  }
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* A crash can make PostgreSQL forget an id and give it out again, unless a later one is on disk, as
 * that of the announcement is when the store is on the same server. */
static gboolean
is_same_transaction (const HwAttempt *attempt, const char *server_start)
{
  const char *store_profile = attempt->operations->store_profile;

  return g_strcmp0 (server_start, attempt->claim.commit_server_start) == 0
         || g_strcmp0 (attempt->operation.project->profile, store_profile) == 0;
}

static gboolean
resolve_commit (HwAttempt *attempt, HwConnection *connection, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (HwResult) answer =
      hw_connection_query (connection, "SELECT pg_catalog.pg_xact_status ($1::xid8), " SERVER_START,
                           HW_PARAMETERS (attempt->claim.commit_id), &failure);
  const char *status = answer != NULL ? hw_result_get_text_at (answer, 0, 0) : NULL;

  if (g_strcmp0 (status, "aborted") == 0
      || hw_error_has_sqlstate (failure, SQLSTATE_ID_IN_FUTURE)) {
    attempt->commit = HW_COMMIT_NONE;
    return TRUE;
  }
  if (answer == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (g_strcmp0 (status, "committed") == 0
      && is_same_transaction (attempt, hw_result_get_text_at (answer, 0, 1))) {
    attempt->commit = HW_COMMIT_DONE;
    return TRUE;
  }
  hw_fail (error, HW_CODE_AMBIGUOUS, NULL, "the database cannot tell how its transaction ended");
  hw_error_set_retryable (error, g_strcmp0 (status, "in progress") == 0);
  return FALSE;
}

gboolean
hw_attempt_take_over (HwAttempt *attempt, GError **error)
{
  gboolean in_doubt = attempt->commit == HW_COMMIT_IN_DOUBT;
  g_autoptr (HwConnection) connection = NULL;

  if (!in_doubt && !attempt->claim.abandoned)
    return TRUE;
  connection = connect_named (attempt, NULL, in_doubt ? error : NULL);
  if (connection == NULL)
    return !in_doubt;
  /* A dead process's statement runs on, and a frozen one's transaction keeps its locks. If the role
   * may not end them, this attempt merely waits for them. */
  hw_result_free (hw_connection_query (connection, hw_operations_sql ("evict.sql"),
                                       HW_PARAMETERS (attempt->operation.id, attempt->claim.token),
                                       NULL));
  if (!in_doubt)
    return TRUE;
  if (!resolve_commit (attempt, connection, error))
    return FALSE;
  if (attempt->commit == HW_COMMIT_DONE)
    return TRUE;
  /* Once the store has dropped the id, the operation can be cancelled again. */
  return hw_operations_write (
      attempt->operations,
      "UPDATE howdah.operations SET commit_id = NULL WHERE id = $1 AND claim = $2",
      HW_PARAMETERS (attempt->operation.id, attempt->claim.token), NULL, error);
}
