/* Exactly once.
 *
 * The key and the result commit with the row, in Howdah's schema in the same database, so no crash
 * can part them. Where that schema cannot be had, the store is told the transaction's id just
 * before the commit, and a later attempt asks PostgreSQL what became of it. */
#include "journal.h"
#include "database-resources.h"

#define MIGRATIONS "/org/howdah/plugins/database/migrations/project"

struct Journal {
  HwCall *call;
  HwConnection *connection;
  const char *key;
  char *request_hash;
  gboolean in_project;
};

void
journal_free (Journal *journal)
{
  hw_connection_rollback (journal->connection);
  g_free (journal->request_hash);
  g_free (journal);
}

static const char *
get_sql (const Journal *journal, const char *file)
{
  return hw_plugin_get_sql (hw_call_get_plugin (journal->call), file);
}

static const char *
get_project_id (const Journal *journal)
{
  return hw_project_get_id (hw_call_get_project (journal->call));
}

static HwConnection *
connect_store (const Journal *journal, GCancellable *cancellable, GError **error)
{
  HwConnection *store =
      hw_host_connect_store (hw_call_get_host (journal->call), cancellable, error);

  if (store == NULL && !journal->in_project)
    hw_error_set_hint (error, "Nothing was written. Keys need a schema named howdah that the role "
                              "owns, or else Howdah's store; `howdah doctor` checks that.");
  return store;
}

/* Migrating refuses to add to a publication too, but only after trying, at every write. */
static gboolean
choose_storage (Journal *journal, GError **error)
{
  static const char *const tables[] = { "migrations", "row_writes", NULL };
  g_autoptr (GError) failure = NULL;

  if (hw_publications_check_tables (journal->connection, "howdah", tables, &failure))
    journal->in_project = hw_connection_migrate (journal->connection, "plugin database",
                                                 database_get_resource (), MIGRATIONS, &failure);
  if (journal->in_project || hw_error_is (failure, HW_CODE_PUBLISHED)
      || hw_error_has_sqlstate (failure, "42501"))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
return_earlier_result (const Journal *journal, const HwResult *record, gboolean *replayed,
                       GError **error)
{
  g_autoptr (HwJson) result = NULL;

  if (g_strcmp0 (hw_result_get_text (record, 0, "request_hash"), journal->request_hash) != 0)
    return hw_fail_field (error, "ROW_CONTEXT_IDEMPOTENCY_CONFLICT", "idempotency_key",
                          "Nothing was written. Use a new key for a new change.",
                          "the idempotency key was already used for a different request");
  result = hw_json_parse (hw_result_get_text (record, 0, "result") ?: "", -1, error);
  if (result == NULL)
    return FALSE;
  hw_json_merge (hw_call_get_result (journal->call), result);
  *replayed = TRUE;
  return TRUE;
}

static gboolean
replay_from_project (const Journal *journal, gboolean *replayed, GError **error)
{
  g_autoptr (HwResult) claim =
      hw_connection_query (journal->connection, get_sql (journal, "claim-key.sql"),
                           HW_PARAMETERS (journal->key, journal->request_hash), error);
  g_autoptr (HwResult) record = NULL;

  if (claim == NULL || hw_result_count_rows (claim) > 0)
    return claim != NULL;
  record = hw_connection_query (journal->connection,
                                "SELECT request_hash, result FROM howdah.row_writes WHERE key = $1",
                                HW_PARAMETERS (journal->key), error);
  if (record == NULL)
    return FALSE;
  return return_earlier_result (journal, record, replayed, error);
}

static gboolean
settle_intent (const Journal *journal, const HwResult *intent, gboolean *replayed, GError **error)
{
  const char *earlier = hw_result_get_text (intent, 0, "transaction_id");
  HwTransactionOutcome outcome = HW_TRANSACTION_COMMITTED;

  if (earlier != NULL
      && !hw_transaction_settle (journal->connection, earlier,
                                 hw_result_get_text (intent, 0, "incarnation"), &outcome, error))
    return FALSE;
  if (outcome == HW_TRANSACTION_ABORTED)
    return TRUE;
  if (outcome == HW_TRANSACTION_COMMITTED)
    return return_earlier_result (journal, intent, replayed, error);
  return hw_fail (error, "ROW_WRITE_OUTCOME_AMBIGUOUS",
                  "Read the row. If it still needs the change, write it with a new key.",
                  "an earlier attempt with this key was cut off, and the database can no longer "
                  "say whether it committed");
}

static gboolean
replay_from_store (const Journal *journal, gboolean *replayed, GError **error)
{
  g_autoptr (HwConnection) store = NULL;
  g_autoptr (HwResult) lock = NULL;
  g_autoptr (HwResult) intent = NULL;

  lock = hw_connection_query (journal->connection, get_sql (journal, "lock-key.sql"),
                              HW_PARAMETERS (journal->key), error);
  if (lock == NULL)
    return FALSE;
  store = connect_store (journal, hw_call_get_cancellable (journal->call), error);
  if (store == NULL)
    return FALSE;
  intent = hw_connection_query (
      store,
      "SELECT request_hash, result, transaction_id, incarnation FROM howdah.row_intents WHERE "
      "project_id = $1 AND key = $2 AND expires_at >= now ()",
      HW_PARAMETERS (get_project_id (journal), journal->key), error);
  if (intent == NULL)
    return FALSE;
  if (hw_result_count_rows (intent) == 0)
    return TRUE;
  return settle_intent (journal, intent, replayed, error);
}

static gboolean
replay_if_known (const Journal *journal, gboolean *replayed, GError **error)
{
  /* An attached database's role may have been granted the schema since the key was first used. */
  gboolean may_be_in_store = hw_project_get_profile (hw_call_get_project (journal->call)) == NULL
                             && hw_host_has_store (hw_call_get_host (journal->call));

  if (journal->in_project && !replay_from_project (journal, replayed, error))
    return FALSE;
  if (*replayed || (journal->in_project && !may_be_in_store))
    return TRUE;
  return replay_from_store (journal, replayed, error);
}

static Journal *
new_journal (HwCall *call, HwConnection *connection)
{
  Journal *journal = g_new0 (Journal, 1);
  g_autoptr (GString) request = g_string_new (hw_call_get_tool_name (call));

  hw_json_write (hw_call_get_arguments (call), HW_JSON_CANONICAL, request);
  journal->call = call;
  journal->connection = connection;
  journal->key = hw_call_get_string (call, "idempotency_key");
  journal->request_hash =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, request->str, (gssize) request->len);
  return journal;
}

Journal *
journal_begin (HwCall *call, HwConnection *connection, gboolean *replayed, GError **error)
{
  g_autoptr (Journal) journal = new_journal (call, connection);

  *replayed = FALSE;
  if (journal->key != NULL && !choose_storage (journal, error))
    return NULL;
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return NULL;
  if (journal->key != NULL && !replay_if_known (journal, replayed, error))
    return NULL;
  return g_steal_pointer (&journal);
}

gboolean
journal_replay (HwCall *call, HwConnection *connection)
{
  g_autoptr (Journal) journal = new_journal (call, connection);
  g_autoptr (HwResult) place =
      journal->key != NULL ? hw_connection_query (
          connection, get_sql (journal, "inspect-journal.sql"), HW_NO_PARAMETERS, NULL)
                           : NULL;
  gboolean replayed = FALSE;

  journal->in_project = place != NULL && hw_result_get_boolean (place, 0, "usable");
  if (place == NULL || (!journal->in_project && !hw_host_has_store (hw_call_get_host (call))))
    return FALSE;
  return hw_connection_begin (connection, HW_ACCESS_WRITE, NULL)
         && replay_if_known (journal, &replayed, NULL) && replayed;
}

static gboolean
commit_with_intent (const Journal *journal, const char *result, GError **error)
{
  g_autoptr (HwConnection) store = connect_store (journal, NULL, error);
  g_autoptr (HwResult) kept = NULL;
  g_autofree char *transaction_id = NULL;
  g_autofree char *incarnation = NULL;

  if (store == NULL)
    return FALSE;
  if (!hw_transaction_identify (journal->connection, store, &transaction_id, &incarnation, error))
    return FALSE;
  kept = hw_connection_write (store, get_sql (journal, "keep-intent.sql"),
                              HW_PARAMETERS (get_project_id (journal), journal->key,
                                             journal->request_hash, result, transaction_id,
                                             incarnation),
                              error);
  /* A slow commit must not keep one of the store's connections. */
  g_clear_pointer (&store, hw_connection_release);
  if (kept == NULL)
    return FALSE;
  if (!hw_connection_commit (journal->connection, error))
    return FALSE;

  /* If this is lost, the transaction's id still settles it. */
  store = connect_store (journal, NULL, NULL);
  if (store != NULL)
    hw_result_free (hw_connection_write (
        store,
        "UPDATE howdah.row_intents SET transaction_id = NULL WHERE project_id = $1 AND key = $2 "
        "AND transaction_id = $3",
        HW_PARAMETERS (get_project_id (journal), journal->key, transaction_id), NULL));
  return TRUE;
}

gboolean
journal_commit (Journal *journal, GError **error)
{
  g_autofree char *result = hw_json_to_string (hw_call_get_result (journal->call), HW_JSON_COMPACT);
  g_autoptr (HwResult) kept = NULL;

  if (journal->key == NULL)
    return hw_connection_commit (journal->connection, error);
  if (!journal->in_project)
    return commit_with_intent (journal, result, error);
  kept = hw_connection_query (journal->connection, get_sql (journal, "keep-result.sql"),
                              HW_PARAMETERS (journal->key, result), error);
  if (kept == NULL)
    return FALSE;
  return hw_connection_commit (journal->connection, error);
}
