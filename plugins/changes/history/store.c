#include "store.h"

#define PATIENCE (15 * G_TIME_SPAN_SECOND)
#define POLL_INTERVAL (25 * G_TIME_SPAN_MILLISECOND)

const char *
store_get_project_id (const Session *session)
{
  return hw_project_get_id (hw_call_get_project (session->call));
}

const HwResult *
store_query (Session *session, const char *sql, gsize n_parameters, const char *const *parameters,
             GError **error)
{
  HwCall *call = session->call;

  if (g_str_has_suffix (sql, ".sql"))
    sql = hw_plugin_get_sql (hw_call_get_plugin (call), sql);
  return session_own (session,
                      hw_host_query_store (hw_call_get_host (call), hw_call_get_cancellable (call),
                                           sql, n_parameters, parameters, error),
                      (GDestroyNotify) hw_result_free);
}

const char *
store_hash_request (Session *session)
{
  g_autoptr (GString) request = g_string_new (hw_call_get_tool_name (session->call));

  hw_json_write (hw_call_get_arguments (session->call), HW_JSON_CANONICAL, request);
  return session_own (session, hw_hash_text (request->str), g_free);
}

static gboolean
wait_a_moment (gint64 deadline, GError **error)
{
  if (g_get_monotonic_time () > deadline)
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    "Repeat the call unchanged in a while to get its result.",
                    "the same call is still running");
  g_usleep (POLL_INTERVAL);
  return TRUE;
}

/* It polls, since a twin may well take longer than a wait for a row's lock should. */
gboolean
store_lock (Session *session, const char *kind, const char *name, GError **error)
{
  const char *lock =
      session_format (session, "howdah %s %s %s", kind, store_get_project_id (session), name);
  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  gboolean held = !session->writing;

  while (!held) {
    if (!hw_connection_has_row (session->connection,
                                "SELECT WHERE pg_catalog.pg_try_advisory_xact_lock "
                                "(pg_catalog.hashtextextended ($1, 0))",
                                lock, &held, error))
      return FALSE;
    if (!held && !wait_a_moment (deadline, error))
      return FALSE;
  }
  return TRUE;
}

static void
audit (Session *session, const char *id, const HwResult *item)
{
  const char *undoes = hw_result_get_text (item, 0, "undoes");
  HwAuditRecord record = {
    .action = undoes != NULL ? "change undo" : "change",
    .subject = undoes ?: id,
    .caller = hw_result_get_text (item, 0, "caller_id"),
    .project_id = store_get_project_id (session),
  };

  hw_host_audit (hw_call_get_host (session->call), &record);
}

gboolean
store_note (Session *session, const char *id, HwTransactionOutcome outcome, GError **error)
{
  HwHost *host = hw_call_get_host (session->call);
  g_autoptr (HwResult) noted = NULL;

  if (outcome == HW_TRANSACTION_ABORTED)
    noted = hw_host_write_store (host, NULL,
                                 "DELETE FROM howdah.changes WHERE id = $1 AND state = 'pending'",
                                 HW_PARAMETERS (id), error);
  else
    noted = hw_host_write_store (
        host, NULL, hw_plugin_get_sql (hw_call_get_plugin (session->call), "settle-change.sql"),
        HW_PARAMETERS (id, outcome == HW_TRANSACTION_COMMITTED ? "committed" : "unknown"), error);
  if (noted == NULL)
    return FALSE;
  if (outcome == HW_TRANSACTION_COMMITTED && hw_result_count_rows (noted) > 0)
    audit (session, id, noted);
  return TRUE;
}

static gboolean
settle_item (Session *session, const HwResult *items, guint row, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  HwTransactionOutcome outcome = HW_TRANSACTION_UNKNOWN;

  for (;;) {
    if (!hw_transaction_settle (session->connection,
                                hw_result_get_text (items, row, "transaction_id"),
                                hw_result_get_text (items, row, "incarnation"), &outcome, error))
      return FALSE;
    if (outcome != HW_TRANSACTION_RUNNING)
      break;
    if (!hw_result_get_boolean (items, row, "awaited"))
      return TRUE;
    if (!wait_a_moment (deadline, error))
      return FALSE;
  }
  return store_note (session, hw_result_get_text (items, row, "id"), outcome, error);
}

gboolean
store_settle (Session *session, const char *key, const char *id, GError **error)
{
  const HwResult *items = store_query (
      session,
      "SELECT id, transaction_id, incarnation, key = $2 OR $3 IN (id, undoes) AS awaited"
      " FROM howdah.changes WHERE project_id = $1 AND database = $4 AND state = 'pending'",
      HW_PARAMETERS (store_get_project_id (session), key, id, session->database), error);

  if (items == NULL)
    return FALSE;
  for (guint row = 0; row < hw_result_count_rows (items); row++)
    if (!settle_item (session, items, row, error))
      return FALSE;
  return TRUE;
}
