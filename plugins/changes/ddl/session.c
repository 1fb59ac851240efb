#include "session.h"

/* "howdahmg" in ASCII. */
#define TURN_KEY "7525364775374056807"
#define POLL_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

static gboolean
try_turn (HwConnection *connection, gboolean for_session, gboolean *taken, GError **error)
{
  if (for_session)
    return hw_connection_has_row (connection, "SELECT WHERE pg_try_advisory_lock ($1::bigint)",
                                  TURN_KEY, taken, error);
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_has_row (connection, "SELECT WHERE pg_try_advisory_xact_lock ($1::bigint)",
                              TURN_KEY, taken, error))
    return FALSE;
  if (*taken)
    /* This also ends the query's snapshot, for which a concurrent build would wait. */
    return hw_connection_execute (connection, error,
                                  "SET LOCAL idle_in_transaction_session_timeout = 0");
  hw_connection_rollback (connection);
  return TRUE;
}

/* It polls, since a concurrent build would wait for a transaction that is waiting for the turn. */
gboolean
ddl_session_take_turn (const DdlTarget *target, gboolean atomic, DdlTurn *turn, GError **error)
{
  gint64 deadline =
      g_get_monotonic_time () + target->settings.statement_seconds * G_TIME_SPAN_SECOND;
  gboolean for_session = !atomic && target->direct, taken;

  if (!atomic && !for_session) {
    turn->holder = hw_connection_open (target->url, target->cancellable, error);
    if (turn->holder == NULL)
      return FALSE;
  }
  while (try_turn (turn->holder ?: target->connection, for_session, &taken, error)) {
    if (taken)
      return TRUE;
    if (g_get_monotonic_time () > deadline)
      return hw_fail (error, HW_CODE_UNAVAILABLE, "Try again when it has ended.",
                      "another migration is still running in this database");
    turn->waited = TRUE;
    g_usleep (POLL_INTERVAL);
  }
  return FALSE;
}

gboolean
ddl_session_check_pooler (const DdlTarget *target, const DdlMigration *migration, GError **error)
{
  gboolean has_settings = FALSE;

  if (target->direct)
    return TRUE;
  for (guint i = 0; i < migration->statements->len; i++) {
    const DdlStatement *statement = ddl_migration_get (migration, i);
    gboolean may_block =
        statement->placement == DDL_ALONE
        && (strcmp (statement->type, "VacuumStmt") != 0
            || ddl_tree_has_option (hw_json_get (statement->node, "options"), "full"));

    has_settings |=
        statement->sets && !ddl_matches (statement->sql, "\\b(lock|statement)_timeout\\b");
    if (may_block || (has_settings && ddl_statement_is_alone (statement))) {
      hw_fail (error, DDL_CODE_INVALID, "Connect to PostgreSQL itself for this migration.",
               "it runs outside a transaction, where a pooler would not keep %s",
               may_block ? "its lock_timeout" : "the earlier SET");
      return ddl_statement_blame (statement, error);
    }
  }
  return TRUE;
}

gboolean
ddl_session_limit (const DdlTarget *target, GError **error)
{
  g_autoptr (HwResult) done =
      ddl_target_query (target, "ddl-limit-timeouts.sql",
                        HW_PARAMETERS (HW_DIGITS (target->settings.lock_milliseconds),
                                       HW_DIGITS (target->settings.statement_seconds * 1000)),
                        error);

  return done != NULL;
}

static gboolean
execute_setting (const DdlTarget *target, gboolean in_transaction, const char *sql, GError **error)
{
  if (in_transaction)
    return hw_connection_execute (target->connection, error, "%S", sql);
  return hw_connection_execute_alone (target->connection, error, "%S", sql);
}

static gboolean
repeat_setting (const DdlTarget *target, const DdlStatement *statement, gboolean in_transaction,
                GError **error)
{
  g_autoptr (GRegex) local =
      g_regex_new ("^(SET)\\s+LOCAL\\b|\\btrue(?=\\s*\\)\\s*$)", G_REGEX_CASELESS, 0, NULL);
  g_autofree char *sql = NULL;

  /* The migration's author did not end the transaction, so a local setting must last too. */
  sql = g_regex_replace (local, statement->sql, -1, 0,
                         strcmp (statement->type, "SelectStmt") == 0 ? "false" : "\\1", 0, NULL);
  return execute_setting (target, in_transaction, in_transaction ? statement->sql : sql, error);
}

gboolean
ddl_session_enter (const DdlTarget *target, const DdlMigration *migration, guint count,
                   gboolean in_transaction, GError **error)
{
  g_autofree char *limits = NULL;
  gboolean is_concurrent =
      !in_transaction && ddl_migration_get (migration, count)->placement == DDL_CONCURRENT;

  if (!in_transaction && !target->direct)
    return TRUE;
  /* The parser reads backslashes in this way. */
  if (!execute_setting (target, in_transaction, "SET standard_conforming_strings = on", error))
    return FALSE;
  for (guint i = 0; i < count; i++) {
    const DdlStatement *statement = ddl_migration_get (migration, i);

    if (statement->sets && !repeat_setting (target, statement, in_transaction, error))
      return FALSE;
  }
  if (in_transaction)
    return ddl_session_limit (target, error);
  limits = g_strdup_printf ("SET lock_timeout = %u; SET statement_timeout = '%us'",
                            is_concurrent ? 0 : target->settings.lock_milliseconds,
                            target->settings.statement_seconds);
  return execute_setting (target, FALSE, limits, error);
}

gboolean
ddl_session_leave (const DdlTarget *target, gboolean in_transaction, GError **error)
{
  static const char *const steps[] = { "RESET SESSION AUTHORIZATION", "RESET ROLE", "RESET ALL",
                                       "SET client_encoding = 'UTF8'" };

  if (!in_transaction && !target->direct)
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    if (!execute_setting (target, in_transaction, steps[i], error))
      return FALSE;
  if (!in_transaction)
    return TRUE;
  return ddl_session_limit (target, error);
}

static gboolean
discard_row (G_GNUC_UNUSED const HwResult *result, G_GNUC_UNUSED guint row,
             G_GNUC_UNUSED gpointer data)
{
  return FALSE;
}

gboolean
ddl_session_execute (const DdlTarget *target, const DdlStatement *statement, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ("%S", statement->sql);
  gboolean done;

  if (ddl_statement_is_alone (statement))
    done = hw_connection_execute_alone (target->connection, error, "%S", statement->sql);
  else
    done = hw_connection_stream (target->connection, query, discard_row, NULL, error);
  if (!done)
    return hw_error_locate (error, statement->sql, 0, "");
  return TRUE;
}
