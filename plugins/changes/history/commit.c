/* Adds to the history, and keeps it within its bounds. */
#include "store.h"

#include <glib/gi18n-lib.h>

#define ID_LENGTH 20

const char *
history_new_id (Session *session)
{
  return session_own (session, hw_random_text ("chg_", ID_LENGTH), g_free);
}

gboolean
history_purge (HwPlugin *plugin, GCancellable *cancellable, GError **error)
{
  HwHost *host = hw_plugin_get_host (plugin);
  const Settings *settings = hw_plugin_get_data (plugin);
  g_autoptr (HwResult) purged = NULL;

  if (!hw_host_has_store (host) || hw_host_is_read_only (host))
    return TRUE;
  purged = hw_host_write_store (host, cancellable, hw_plugin_get_sql (plugin, "purge-changes.sql"),
                                HW_PARAMETERS (HW_DIGITS (settings->undo_days),
                                               HW_DIGITS (settings->total_bytes),
                                               HW_DIGITS (settings->history_days)),
                                error);
  return purged != NULL;
}

/* Leaves NULL as it is. */
static gboolean
seal (Session *session, const char **text, GError **error)
{
  if (*text == NULL)
    return TRUE;
  *text =
      session_own (session, hw_host_seal (hw_call_get_host (session->call), *text, error), g_free);
  return *text != NULL;
}

static gboolean
add_item (Session *session, const HistoryItem *item, GError **error)
{
  HwCall *call = session->call;
  g_autoptr (HwJson) caller = hw_call_describe_caller (call);
  g_autofree char *outline =
      item->outline != NULL ? hw_json_to_string (item->outline, HW_JSON_COMPACT) : NULL;
  const char *result =
      session_own (session, hw_json_to_string (hw_call_get_result (call), HW_JSON_COMPACT), g_free);
  const char *record = item->record, *aliases = item->aliases;
  const char *request_hash = store_hash_request (session);
  g_autofree char *transaction_id = NULL, *incarnation = NULL;
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) added = NULL;

  if (!seal (session, &result, error) || !seal (session, &record, error)
      || !seal (session, &aliases, error))
    return FALSE;
  /* In the clear, it would let whoever reads the store try guesses at the values. */
  if (!seal (session, &request_hash, error))
    return FALSE;
  store = hw_host_connect_store (hw_call_get_host (call), hw_call_get_cancellable (call), error);
  if (store == NULL)
    return FALSE;
  hw_connection_set_timeouts (store, session->settings->statement_seconds * 1000, 0);
  if (!hw_transaction_identify (session->connection, store, &transaction_id, &incarnation, error))
    return FALSE;
  added = hw_connection_write (
      store, hw_plugin_get_sql (hw_call_get_plugin (call), "add-change.sql"),
      HW_PARAMETERS (item->id, store_get_project_id (session), session->database,
                     hw_json_get_string (caller, "name") ?: hw_json_get_string (caller, "id"),
                     hw_call_get_tool_name (call), hw_call_get_string (call, "idempotency_key"),
                     request_hash, result, outline ?: "{}", item->undoes, aliases, item->no_undo,
                     transaction_id, incarnation, record, item->expires_at,
                     hw_json_get_string (caller, "id")),
      error);
  return added != NULL;
}

gboolean
history_commit (Session *session, const HistoryItem *item, GError **error)
{
  g_autoptr (GError) trouble = NULL;
  gboolean committed;

  if (!add_item (session, item, &trouble))
    return hw_fail (error, HW_CODE_UNAVAILABLE,
                    "Nothing was written. Repeat the call shortly; if it persists, the operator "
                    "should run `howdah doctor`.",
                    "the change could not be recorded in Howdah's store: %s", trouble->message);
  committed = hw_connection_commit (session->connection, error);
  if (!committed && hw_error_is (*error, HW_CODE_AMBIGUOUS))
    return FALSE;

  /* If this fails, the transaction's id still settles the item. Purging here keeps the bounds even
   * where no process lives long enough for its tasks. */
  if (!store_note (session, item->id, committed ? HW_TRANSACTION_COMMITTED : HW_TRANSACTION_ABORTED,
                   &trouble)
      || !history_purge (hw_call_get_plugin (session->call), NULL, &trouble))
    g_message (_ ("the history of changes could not be brought up to date: %s"), trouble->message);
  return committed;
}
