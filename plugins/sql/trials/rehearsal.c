/* rehearse_migration. Each statement runs in a transaction, its own or the script's, in which its
 * locks can still be seen when it has ended. */
#include "trial.h"

#define MAX_STATEMENTS 200
#define MAX_SHOWN_LENGTH 300
#define MAX_LISTED 20

typedef struct {
  Trial trial;
  gboolean in_block;
  HwJson *held; /* the strength of the transaction's lock on each relation */
} Rehearsal;

/* What a statement is measured against, and where that goes. */
typedef struct {
  Rehearsal *rehearsal;
  const HwJson *relations; /* of list-files.sql, from before it */
  HwJson *report;
} Step;

static HwJson *
read_parameters (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = hw_json_new_object ();
  const HwJson *statements =
      hw_json_set (parameters, "statements", hw_script_split (hw_call_get_string (call, "sql")));
  gboolean usable =
      hw_json_length (statements) >= 1 && hw_json_length (statements) <= MAX_STATEMENTS;

  for (guint i = 0; i < hw_json_length (statements); i++)
    usable &= !begins_with (hw_json_string_at (statements, i), "copy");
  hw_json_carry (parameters, hw_call_get_arguments (call), "sql");
  if (usable)
    return g_steal_pointer (&parameters);
  hw_fail_field (error, HW_CODE_VALIDATION, "sql",
                 "Rehearse it in parts, with INSERT in place of COPY.",
                 "sql must have 1 to %d statements, and no COPY", MAX_STATEMENTS);
  return NULL;
}

gboolean
check_rehearsal (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = read_parameters (call, error);
  g_autofree char *statements = hw_format_count (
      hw_json_length (hw_json_get (parameters, "statements")), "SQL statement", "SQL statements");
  g_autofree char *work = g_strconcat ("run ", statements, NULL);

  if (parameters == NULL)
    return FALSE;
  return trial_check (call, work, error);
}

gboolean
rehearse_migration (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = read_parameters (call, error);

  if (parameters == NULL)
    return FALSE;
  return trial_start (call, parameters, error);
}

static HwJson *
list_relations (const Trial *trial, GError **error)
{
  g_autoptr (HwResult) row = trial_query (trial, "list-files.sql", HW_NO_PARAMETERS, error);

  if (row == NULL)
    return NULL;
  return hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, error);
}

/* Only on relations that were there before, since nobody else could wait for the others. */
static gboolean
note_locks (const Step *step, HwConnection *connection, const char *pid, GError **error)
{
  HwPlugin *plugin = hw_operation_get_plugin (step->rehearsal->trial.operation);
  g_autoptr (HwResult) locks = hw_connection_query (
      connection, hw_plugin_get_sql (plugin, "list-locks.sql"), HW_PARAMETERS (pid), error);
  HwJson *listed = hw_json_edit (step->report, "locks");

  for (guint i = 0;
       locks != NULL && i < hw_result_count_rows (locks) && hw_json_length (listed) < MAX_LISTED;
       i++) {
    const char *id = hw_result_get_text (locks, i, "relation");
    gint64 strength = hw_result_get_integer (locks, i, "strength");
    HwJson *lock;

    if (hw_json_get (step->relations, id) == NULL
        || strength <= hw_json_get_integer (step->rehearsal->held, id))
      continue;
    hw_json_set_integer (step->rehearsal->held, id, strength);
    lock = hw_json_append (listed, hw_json_new_object ());
    hw_json_set_copy (lock, "relation", hw_json_get (hw_json_get (step->relations, id), "name"));
    hw_json_set_string (lock, "mode", hw_result_get_text (locks, i, "mode"));
    hw_json_set_string (lock, "blocks", hw_result_get_text (locks, i, "blocks"));
  }
  return locks != NULL;
}

static gboolean
note_rewrites (const Step *step, GError **error)
{
  g_autoptr (HwJson) after = list_relations (&step->rehearsal->trial, error);
  HwJson *own = hw_json_set_array (step->report, "rewritten_tables"),
         *all = hw_json_edit (step->rehearsal->trial.result, "rewritten_tables");

  for (guint i = 0; i < hw_json_length (after) && hw_json_length (own) < MAX_LISTED; i++) {
    const HwJson *now = hw_json_at (after, i),
                 *before = hw_json_get (step->relations, hw_json_key_at (after, i));
    const char *name = hw_json_get_string (now, "name");

    if (before == NULL || hw_json_equal (hw_json_get (before, "file"), hw_json_get (now, "file")))
      continue;
    hw_json_append_string (own, name);
    if (!hw_json_contains (all, name))
      hw_json_append_string (all, name);
  }
  return after != NULL;
}

typedef struct {
  const Step *step;
  HwConnection *connection;
  const char *pid;
  int over;
} Watch;

static gpointer
watch_locks (gpointer data)
{
  Watch *watch = data;

  while (!g_atomic_int_get (&watch->over)
         && note_locks (watch->step, watch->connection, watch->pid, NULL))
    g_usleep (G_TIME_SPAN_MILLISECOND);
  return NULL;
}

/* Such a statement lets go of its locks as it ends, so another session looks for them meanwhile. */
static gboolean
run_outside_transaction (const Step *step, const char *sql, GError **error)
{
  const Trial *trial = &step->rehearsal->trial;
  g_autoptr (HwResult) process = hw_connection_query (
      trial->connection, "SELECT pg_catalog.pg_backend_pid ()", HW_NO_PARAMETERS, error);
  g_autoptr (HwConnection) watcher = NULL;
  Watch watch;
  GThread *thread;
  gboolean done;

  if (process == NULL)
    return FALSE;
  watcher = trial->sandbox->connect (trial->clone, error);
  if (watcher == NULL)
    return FALSE;
  watch = (Watch){ step, watcher, .pid = hw_result_get_text_at (process, 0, 0) };
  hw_json_set_boolean (step->report, "locks_sampled", TRUE);
  thread = g_thread_new ("locks", watch_locks, &watch);
  done = hw_connection_execute_alone (trial->connection, error, "%S", sql);
  g_atomic_int_set (&watch.over, TRUE);
  g_thread_join (thread);
  return done;
}

static gboolean
discard_row (G_GNUC_UNUSED const HwResult *result, G_GNUC_UNUSED guint row,
             G_GNUC_UNUSED gpointer data)
{
  return FALSE;
}

static gboolean
end_transaction (Rehearsal *rehearsal, gboolean committing, GError **error)
{
  hw_json_free (rehearsal->held);
  rehearsal->held = hw_json_new_object ();
  rehearsal->in_block = FALSE;
  if (committing)
    return hw_connection_commit (rehearsal->trial.connection, error);
  hw_connection_rollback (rehearsal->trial.connection);
  return TRUE;
}

static gboolean
run_measured (Rehearsal *rehearsal, const char *sql, HwJson *report, GError **error)
{
  HwConnection *connection = rehearsal->trial.connection;
  g_autoptr (HwJson) relations = list_relations (&rehearsal->trial, error);
  g_autoptr (HwQuery) query = hw_query_new ("%S", sql);
  const Step step = { rehearsal, relations, report };
  gint64 began = g_get_monotonic_time ();
  gboolean inside = TRUE, done;

  if (relations == NULL)
    return FALSE;
  if (!rehearsal->in_block && !hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return FALSE;
  hw_json_set_array (report, "locks");
  done = hw_connection_stream (connection, query, discard_row, NULL, error);
  /* The second state is that of a procedure that commits. */
  if (!rehearsal->in_block
      && (hw_error_has_sqlstate (*error, "25001") || hw_error_has_sqlstate (*error, "2D000"))) {
    g_clear_error (error);
    hw_connection_rollback (connection);
    inside = FALSE;
    done = run_outside_transaction (&step, sql, error);
  }
  hw_json_set (report, "duration_ms",
               hw_json_new_double ((double) (g_get_monotonic_time () - began) / 1000));
  if (!done)
    return FALSE;
  if (inside && !note_locks (&step, connection, NULL, error))
    return FALSE;
  if (!note_rewrites (&step, error))
    return FALSE;
  if (rehearsal->in_block)
    return TRUE;
  return end_transaction (rehearsal, inside, error);
}

static gboolean
run_statement (Rehearsal *rehearsal, const char *sql, HwJson *report, GError **error)
{
  const Patterns *patterns = get_patterns (hw_operation_get_plugin (rehearsal->trial.operation));
  g_autofree char *shown =
      g_utf8_substring (sql, 0, MIN (g_utf8_strlen (sql, -1), MAX_SHOWN_LENGTH));

  hw_json_set_string (report, "sql", shown);
  if (begins_with (sql, "begin|start")) {
    if (!rehearsal->in_block)
      rehearsal->in_block =
          hw_connection_begin (rehearsal->trial.connection, HW_ACCESS_WRITE, error);
    return rehearsal->in_block;
  }
  if (begins_with (sql, "commit|end|rollback|abort")
      && !patterns_match (patterns, PATTERN_TO_SAVEPOINT, sql)) {
    if (!rehearsal->in_block)
      return TRUE;
    return end_transaction (rehearsal, begins_with (sql, "commit|end"), error);
  }
  return run_measured (rehearsal, sql, report, error);
}

/* Missing rows can let a statement pass, and NULL in a masked column can make one fail. */
static const char *
choose_verdict (const Trial *trial, gboolean succeeded)
{
  if (trial_is_partial (trial))
    return "inconclusive";
  return succeeded ? "passed" : "failed";
}

static void
report_failure (const Trial *trial, guint index, GError **failure)
{
  const char *script = hw_json_get_string (trial->parameters, "sql");

  if (script != NULL)
    hw_error_locate (failure, script, index, "");
  hw_json_set_integer (hw_json_set (trial->result, "error", hw_error_to_json (*failure)),
                       "statement", index + 1);
}

/* A migration that fails is a finding, and no failure of the operation. */
static void
run_statements (Rehearsal *rehearsal)
{
  const Trial *trial = &rehearsal->trial;
  const HwJson *statements = hw_json_get (trial->parameters, "statements");
  HwJson *reports = hw_json_set_array (trial->result, "statements");
  g_autoptr (GError) failure = NULL;
  double total = 0;

  hw_json_set_array (trial->result, "rewritten_tables");
  for (guint i = 0; failure == NULL && i < hw_json_length (statements); i++) {
    HwJson *report = hw_json_append (reports, hw_json_new_object ());

    if (!run_statement (rehearsal, hw_json_string_at (statements, i), report, &failure))
      report_failure (trial, i, &failure);
    total += hw_json_as_double (hw_json_get (report, "duration_ms"), 0);
    hw_operation_set_progress (trial->operation, i + 1, hw_json_length (statements));
  }
  if (failure == NULL && rehearsal->in_block)
    hw_json_append_string (hw_json_edit (trial->result, "warnings"),
                           "The script left its transaction open, so that was rolled back.");
  end_transaction (rehearsal, FALSE, NULL);
  hw_json_set_boolean (trial->result, "succeeded", failure == NULL);
  hw_json_set_string (trial->result, "verdict", choose_verdict (trial, failure == NULL));
  hw_json_set (trial->result, "duration_ms", hw_json_new_double (round_milliseconds (total)));
}

static gboolean
rehearse (Rehearsal *rehearsal, GError **error)
{
  const Trial *trial = &rehearsal->trial;
  g_autoptr (HwJson) before = trial->sandbox->digest (trial->clone, error);
  g_autoptr (HwJson) after = NULL;

  if (before == NULL)
    return FALSE;
  hw_operation_set_stage (trial->operation, "rehearsing");
  run_statements (rehearsal);
  after = trial->sandbox->digest (trial->clone, error);
  if (after == NULL)
    return FALSE;
  trial->sandbox->compare (before, after, hw_json_set_object (trial->result, "schema_diff"));
  return TRUE;
}

gboolean
run_rehearsal (HwOperation *operation, GError **error)
{
  Rehearsal rehearsal = { .held = hw_json_new_object () };
  gboolean done = FALSE;

  if (trial_open (&rehearsal.trial, operation, error))
    done = rehearse (&rehearsal, error);
  hw_json_free (rehearsal.held);
  trial_clear (&rehearsal.trial);
  return done;
}
