/* A migration runs in steps: as many statements as one transaction may hold, or one that runs
 * alone. A transaction commits its own entry in the ledger. A statement that runs alone is entered
 * as in doubt before it begins, and as done when it has ended. */
#include "steps.h"
#include "concurrent.h"

static guint
skip_transaction_control (const DdlRun *run, guint index)
{
  while (index < run->migration->statements->len
         && ddl_migration_get (run->migration, index)->placement == DDL_SKIPPED)
    index++;
  return index;
}

/* Ends the open transaction. With @indexes, the statement after the @done ones is in doubt. */
static gboolean
commit_entry (DdlRun *run, const DdlTarget *target, guint done, const char *indexes, GError **error)
{
  const DdlMigration *migration = run->migration;
  g_autofree char *done_hash = ddl_migration_hash_start (migration, done);
  g_autofree char *doubt_hash =
      indexes != NULL ? ddl_migration_hash_start (migration, done + 1) : NULL;
  const DdlEntry entry = {
    .name = migration->name,
    .checksum = migration->checksum,
    .applied = skip_transaction_control (run, done) == migration->statements->len,
    .applied_by = (char *) run->request->caller_name,
    .done = done,
    .done_hash = done_hash,
    .doubt_hash = doubt_hash,
    .indexes = (char *) indexes,
  };

  if (!ddl_ledger_write (target, run->ledger, &entry, 1, error))
    return FALSE;
  if (!hw_connection_commit (target->connection, error))
    return FALSE;
  run->done = done;
  return TRUE;
}

static gboolean
record (DdlRun *run, const DdlTarget *target, guint done, const char *indexes, GError **error)
{
  if (!hw_connection_begin (target->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  return commit_entry (run, target, done, indexes, error);
}

static gboolean
observe (DdlRun *run, GError **error)
{
  g_autoptr (HwResult) rows =
      ddl_target_query (run->target, "ddl-observe-tables.sql", HW_PARAMETERS (run->files), error);

  for (guint row = 0; rows != NULL && row < hw_result_count_rows (rows); row++) {
    const char *table = hw_result_get_text (rows, row, "table");

    ddl_locks_raise (run->locks, table, hw_result_get_integer (rows, row, "mode"));
    if (hw_result_get_boolean (rows, row, "rewritten") && !hw_json_contains (run->rewrites, table)
        && hw_json_get (run->forecast->emptied, table) == NULL)
      hw_json_append_string (run->rewrites, table);
  }
  return rows != NULL;
}

static gboolean
finish_transaction (DdlRun *run, guint done, GError **error)
{
  HwConnection *connection = run->target->connection;

  run->current = NULL;
  /* Deferred triggers must run under the migration's own role and settings. */
  if (!hw_connection_execute (connection, error, "SET CONSTRAINTS ALL IMMEDIATE"))
    return hw_error_locate (error, "SELECT", 0, "");
  if (!ddl_session_leave (run->target, TRUE, error) || !observe (run, error))
    return FALSE;
  if (!run->target->direct && !hw_connection_execute (connection, error, "DISCARD TEMP"))
    return FALSE;
  return commit_entry (run, run->target, done, NULL, error);
}

static gboolean
run_transaction (DdlRun *run, GError **error)
{
  const DdlTarget *target = run->target;
  guint next = run->done;

  if (!run->atomic && !hw_connection_begin (target->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!ddl_session_enter (target, run->migration, run->done, TRUE, error))
    return FALSE;
  while (next < run->migration->statements->len) {
    const DdlStatement *statement = ddl_migration_get (run->migration, next);

    if (ddl_statement_is_alone (statement))
      break;
    next++;
    run->current = statement;
    if (statement->placement != DDL_SKIPPED && !ddl_session_execute (target, statement, error))
      return FALSE;
    if ((statement->sets || statement->unforeseeable) && !ddl_session_limit (target, error))
      return FALSE;
    if (statement->placement == DDL_COMMITS_AFTER)
      break;
  }
  return finish_transaction (run, next, error);
}

/* Whether a statement that has failed outside a transaction may have committed some of its work,
 * other than an invalid index. */
static gboolean
leaves_doubt (const DdlStatement *statement, const GError *failure)
{
  gboolean was_stopped = hw_error_has_sqlstate (failure, "57")
                         || hw_error_has_sqlstate (failure, "40")
                         || hw_error_has_sqlstate (failure, "55P03");

  if (hw_error_is (failure, HW_CODE_CANCELLED) || ddl_is_among (statement->type, "DoStmt CallStmt"))
    return TRUE;
  return was_stopped && ddl_is_among (statement->type, "DropStmt AlterTableStmt");
}

/* On a connection of its own, as the first may have been cancelled or lost. */
static gboolean
take_back (DdlRun *run, gboolean in_doubt, const char *indexes, GError **error)
{
  const DdlTarget *first = run->target;
  g_autoptr (DdlTarget) target =
      ddl_target_open (first->plugin, first->project, first->url, NULL, error);

  if (target == NULL)
    return FALSE;
  if (target->direct
      && !hw_connection_execute_alone (target->connection, error, "SET lock_timeout = %d",
                                       (int) target->settings.lock_milliseconds))
    return FALSE;
  if (!ddl_concurrent_clean_up (target, indexes, error))
    return FALSE;
  if (in_doubt)
    return TRUE;
  return record (run, target, run->done, NULL, error);
}

static gboolean
fail_alone (DdlRun *run, const DdlStatement *statement, const char *indexes, GError **error)
{
  g_autoptr (GError) failure = NULL;

  /* The server may still be at work on it, so only the next run can tell. */
  if (hw_error_is (*error, HW_CODE_UNAVAILABLE))
    return FALSE;
  if (!take_back (run, leaves_doubt (statement, *error), indexes, &failure))
    hw_error_set_detail (error, "left_for_next_run", hw_json_new_string (failure->message));
  return FALSE;
}

static gboolean
run_alone (DdlRun *run, const DdlStatement *statement, GError **error)
{
  const DdlTarget *target = run->target;
  g_autofree char *indexes = NULL;

  run->current = statement;
  if (statement->placement == DDL_CONCURRENT
      && !ddl_concurrent_await_tables (target, statement, error))
    return FALSE;
  if (!ddl_session_enter (target, run->migration, run->done, FALSE, error))
    return FALSE;
  indexes = ddl_concurrent_note_indexes (target, statement, error);
  /* IF NOT EXISTS would take an invalid index of the same name for the real one. */
  if (indexes == NULL || !ddl_concurrent_clean_up (target, indexes, error))
    return FALSE;
  if (!ddl_session_leave (target, FALSE, error) || !record (run, target, run->done, indexes, error))
    return FALSE;

  if (!ddl_session_enter (target, run->migration, run->done, FALSE, error)
      || !ddl_session_execute (target, statement, error))
    return fail_alone (run, statement, indexes, error);
  /* Its locks have gone with it, so the forecast must stand in. */
  for (guint i = 0; i < hw_json_length (statement->locks); i++)
    ddl_locks_raise (run->locks, hw_json_key_at (statement->locks, i),
                     hw_json_as_integer (hw_json_at (statement->locks, i), 0));
  if (!ddl_session_leave (target, FALSE, error) || !observe (run, error))
    return FALSE;
  return record (run, target, run->done + 1, NULL, error);
}

/* Deals with the statement that an earlier run left in doubt. If its author has changed it since,
 * it counts as not done. */
static gboolean
settle (DdlRun *run, const DdlEntry *entry, GError **error)
{
  g_autofree char *hash = ddl_migration_hash_start (run->migration, run->done + 1);
  gboolean finished = FALSE;

  if (!ddl_concurrent_clean_up (run->target, entry->indexes, error))
    return FALSE;
  if (strcmp (hash, entry->doubt_hash) != 0 || run->done == run->migration->statements->len)
    return TRUE;
  run->current = ddl_migration_get (run->migration, run->done);
  if (!ddl_session_enter (run->target, run->migration, run->done, FALSE, error))
    return FALSE;
  if (!ddl_concurrent_settle (run->target, run->current, entry->indexes, &finished, error))
    return FALSE;
  if (!ddl_session_leave (run->target, FALSE, error))
    return FALSE;
  return record (run, run->target, run->done + finished, NULL, error);
}

gboolean
ddl_run_steps (DdlRun *run, const DdlEntry *entry, GError **error)
{
  guint count = run->migration->statements->len;
  g_autoptr (HwResult) files =
      ddl_target_query (run->target, "ddl-list-files.sql", HW_NO_PARAMETERS, error);

  if (files == NULL)
    return FALSE;
  run->files = g_strdup (hw_result_get_text_at (files, 0, 0));
  run->done = entry != NULL ? entry->done : 0;
  if (entry != NULL && entry->doubt_hash != NULL && !settle (run, entry, error))
    return FALSE;
  /* At least once, to record a migration whose last statement has been taken out. */
  do {
    const DdlStatement *next =
        run->done < count ? ddl_migration_get (run->migration, run->done) : NULL;
    gboolean alone = next != NULL && ddl_statement_is_alone (next);

    if (alone ? !run_alone (run, next, error) : !run_transaction (run, error))
      return FALSE;
  } while (skip_transaction_control (run, run->done) < count);
  return TRUE;
}
