/* advise_indexes. Each candidate is built alone, in a transaction that is rolled back. */
#include "trial.h"

/* After one that warms the cache. A slow query gets fewer. */
#define MAX_RUNS 5
#define ENOUGH_MILLISECONDS 2000
/* What counts as a gain, beyond the noise. */
#define MAX_TIME_SHARE 0.7
#define MIN_SAVED_MILLISECONDS 0.2
#define TIMING_PREFIX "EXPLAIN (FORMAT JSON, ANALYZE, VERBOSE, TIMING OFF) "

static HwJson *
read_parameters (HwCall *call, GError **error)
{
  const HwJson *given = hw_call_get (call, "queries"),
               *candidates = hw_call_get (call, "candidates");
  g_autoptr (HwJson) parameters = hw_json_new_object ();
  HwJson *queries = hw_json_set_array (parameters, "queries"),
         *statements = hw_json_set_array (parameters, "candidates");

  if ((hw_call_get (call, "sql") != NULL) == (hw_json_length (given) > 0)) {
    hw_fail_field (error, HW_CODE_VALIDATION, "sql", "Give the query that is slow.",
                   "give either sql or queries");
    return NULL;
  }
  if (hw_json_length (given) > 1 && hw_json_length (hw_call_get (call, "parameters")) > 0) {
    hw_fail_field (error, HW_CODE_VALIDATION, "parameters", "Write the values into the queries.",
                   "parameters are for a single query");
    return NULL;
  }
  hw_json_carry (parameters, hw_call_get_arguments (call), "parameters");
  for (guint i = 0; i < MAX (hw_json_length (given), 1); i++) {
    const char *written = hw_json_string_at (given, i) ?: hw_call_get_string (call, "sql");
    g_autofree char *query = dup_only_statement (written, "sql", error);

    if (query == NULL)
      return NULL;
    if (!is_query (query)) {
      hw_fail_field (error, CODE_NOT_READ_ONLY, "sql", "Give a SELECT with the same condition.",
                     "only queries can be timed");
      return NULL;
    }
    hw_json_append_string (queries, written);
  }
  for (guint i = 0; i < hw_json_length (candidates); i++) {
    g_autofree char *statement =
        dup_only_statement (hw_json_string_at (candidates, i), "candidates", error);

    if (statement == NULL)
      return NULL;
    if (!patterns_match (get_patterns (hw_call_get_plugin (call)), PATTERN_CREATE_INDEX,
                         statement)) {
      hw_fail_field (error, HW_CODE_VALIDATION, "candidates", "Leave it out to have them guessed.",
                     "each candidate must be a CREATE INDEX statement");
      return NULL;
    }
    hw_json_append_string (statements, statement);
  }
  return g_steal_pointer (&parameters);
}

gboolean
check_advice (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = read_parameters (call, error);
  guint given = hw_json_length (hw_json_get (parameters, "candidates"));
  g_autofree char *indexes = hw_format_count (given, "given index", "given indexes");
  g_autofree char *queries =
      hw_format_count (hw_json_length (hw_json_get (parameters, "queries")), "query", "queries");
  g_autofree char *work =
      g_strdup_printf ("time %s with and without %s", queries,
                       given > 0 ? indexes : "the indexes that the plans suggest");

  if (parameters == NULL)
    return FALSE;
  return trial_check (call, work, error);
}

gboolean
advise_indexes (HwCall *call, GError **error)
{
  g_autoptr (HwJson) parameters = read_parameters (call, error);

  if (parameters == NULL)
    return FALSE;
  return trial_start (call, parameters, error);
}

static int
compare_times (const void *first, const void *second)
{
  return (*(const double *) first > *(const double *) second)
         - (*(const double *) first < *(const double *) second);
}

/* Returns the plan's nodes. @milliseconds gets the median time of execution. */
static HwJson *
time_query (const Trial *trial, const char *written, double *milliseconds, GError **error)
{
  g_autoptr (HwJson) statements = hw_script_split (written);
  g_autofree char *sql = g_strconcat (TIMING_PREFIX, hw_json_string_at (statements, 0), NULL);
  g_autoptr (GPtrArray) values = hw_connection_encode_parameters (
      trial->connection, sql, hw_json_get (trial->parameters, "parameters"), error);
  double times[MAX_RUNS + 1], spent = 0;

  if (values == NULL)
    return NULL;
  for (guint runs = 0;; runs++) {
    g_autoptr (HwResult) row = hw_connection_query (trial->connection, sql, values->len,
                                                    (const char *const *) values->pdata, error);
    g_autoptr (HwJson) explained =
        row != NULL ? hw_json_parse (hw_result_get_text_at (row, 0, 0), -1, error) : NULL;

    if (explained == NULL)
      return NULL;
    times[runs] = hw_json_as_double (hw_json_get (hw_json_at (explained, 0), "Execution Time"), 0);
    spent += times[runs];
    if (runs == MAX_RUNS || (runs > 0 && spent > ENOUGH_MILLISECONDS)) {
      qsort (times + 1, runs, sizeof *times, compare_times);
      *milliseconds = times[1 + runs / 2];
      return flatten_plan (explained);
    }
  }
}

static gboolean
uses_any (const HwJson *nodes, const HwJson *names)
{
  for (guint i = 0; i < hw_json_length (nodes); i++)
    if (hw_json_contains (names, hw_json_get_string (hw_json_at (nodes, i), "Index Name") ?: ""))
      return TRUE;
  return FALSE;
}

static gboolean
time_with_index (const Trial *trial, const HwJson *names, HwJson *outcome, GError **error)
{
  const HwJson *baselines = hw_json_get (trial->result, "queries");
  HwJson *timings = hw_json_set_array (outcome, "queries");
  double saved = 0;
  gboolean helps = FALSE;

  for (guint i = 0; i < hw_json_length (baselines); i++) {
    double before = hw_json_as_double (hw_json_get (hw_json_at (baselines, i), "before_ms"), 0),
           after;
    g_autoptr (HwJson) nodes = time_query (
        trial, hw_json_string_at (hw_json_get (trial->parameters, "queries"), i), &after, error);
    HwJson *timing = hw_json_append (timings, hw_json_new_object ());

    if (nodes == NULL)
      return FALSE;
    hw_json_set (timing, "before_ms", hw_json_new_double (before));
    hw_json_set (timing, "after_ms", hw_json_new_double (after));
    hw_json_set_boolean (timing, "used", uses_any (nodes, names));
    saved += uses_any (nodes, names) ? before - after : 0;
    helps |= uses_any (nodes, names) && after < MAX_TIME_SHARE * before;
  }
  hw_json_set (outcome, "saved_ms", hw_json_new_double (round_milliseconds (saved)));
  hw_json_set_boolean (outcome, "helps", helps && saved > MIN_SAVED_MILLISECONDS);
  return TRUE;
}

static gboolean
try_candidate (const Trial *trial, const char *candidate, HwJson *outcome, GError **error)
{
  const GRegex *opening =
      get_patterns (hw_operation_get_plugin (trial->operation))->compiled[PATTERN_CREATE_INDEX];
  g_autofree char *statement = g_regex_replace (opening, candidate, -1, 0, "\\1", 0, NULL);
  gint64 began = g_get_monotonic_time ();
  g_autoptr (HwResult) made = NULL;
  g_autoptr (HwJson) names = NULL;

  if (!hw_connection_begin (trial->connection, HW_ACCESS_WRITE, error))
    return FALSE;
  if (!hw_connection_execute (trial->connection, error, "%S", statement))
    return FALSE;
  hw_json_set (outcome, "build_ms",
               hw_json_new_double ((double) (g_get_monotonic_time () - began) / 1000));
  made = trial_query (trial, "list-new-indexes.sql", HW_NO_PARAMETERS, error);
  if (made == NULL)
    return FALSE;
  hw_json_set_integer (outcome, "size_bytes", hw_result_get_integer (made, 0, "bytes"));
  names = hw_result_get_json (made, 0, "names");
  return time_with_index (trial, names, outcome, error);
}

static gboolean
time_baselines (const Trial *trial, HwJson *guesses, GError **error)
{
  const HwJson *queries = hw_json_get (trial->parameters, "queries");
  HwJson *baselines = hw_json_set_array (trial->result, "queries");

  for (guint i = 0; i < hw_json_length (queries); i++) {
    double milliseconds;
    g_autoptr (HwJson) nodes =
        time_query (trial, hw_json_string_at (queries, i), &milliseconds, error);

    if (nodes == NULL)
      hw_error_locate (error, hw_json_string_at (queries, i), 0, TIMING_PREFIX);
    if (nodes == NULL || !propose_indexes (trial, nodes, guesses, error)) {
      g_prefix_error (error, "query %u: ", i + 1);
      return FALSE;
    }
    hw_json_set (hw_json_append (baselines, hw_json_new_object ()), "before_ms",
                 hw_json_new_double (milliseconds));
  }
  return TRUE;
}

/* For each query the fastest that helps, so that two indexes are not advised for one need. */
static void
recommend (HwJson *result)
{
  const HwJson *outcomes = hw_json_get (result, "candidates");
  HwJson *recommended = hw_json_set_array (result, "recommended");

  for (guint query = 0; query < hw_json_length (hw_json_get (result, "queries")); query++) {
    double best =
        MAX_TIME_SHARE
        * hw_json_as_double (
            hw_json_get (hw_json_at (hw_json_get (result, "queries"), query), "before_ms"), 0);
    const char *chosen = NULL;

    for (guint i = 0; i < hw_json_length (outcomes); i++) {
      const HwJson *outcome = hw_json_at (outcomes, i),
                   *timing = hw_json_at (hw_json_get (outcome, "queries"), query);
      double after = hw_json_as_double (hw_json_get (timing, "after_ms"), best);

      if (hw_json_get_boolean (outcome, "helps") && hw_json_get_boolean (timing, "used")
          && after < best) {
        best = after;
        chosen = hw_json_get_string (outcome, "sql");
      }
    }
    if (chosen != NULL && !hw_json_contains (recommended, chosen))
      hw_json_append_string (recommended, chosen);
  }
}

gboolean
run_advice (HwOperation *operation, GError **error)
{
  g_auto (Trial) trial = { 0 };
  g_autoptr (HwJson) guesses = hw_json_new_array ();
  const HwJson *candidates;
  HwJson *outcomes;

  if (!trial_open (&trial, operation, error))
    return FALSE;
  if (!time_baselines (&trial, guesses, error))
    return FALSE;
  candidates = hw_json_get (trial.parameters, "candidates");
  candidates = hw_json_length (candidates) > 0 ? candidates : guesses;
  outcomes = hw_json_set_array (trial.result, "candidates");
  hw_operation_set_stage (operation, "measuring");
  for (guint i = 0; i < hw_json_length (candidates); i++) {
    HwJson *outcome = hw_json_append (outcomes, hw_json_new_object ());
    g_autoptr (GError) failure = NULL;

    hw_json_set_copy (outcome, "sql", hw_json_at (candidates, i));
    if (!try_candidate (&trial, hw_json_string_at (candidates, i), outcome, &failure)) {
      hw_error_locate (&failure, hw_json_string_at (candidates, i), 0, "");
      hw_json_set_string (outcome, "error", failure->message);
      hw_json_carry (outcome, hw_error_get_details (failure), "detail hint");
    }
    hw_connection_rollback (trial.connection);
    hw_operation_set_progress (operation, i + 1, hw_json_length (candidates));
  }
  recommend (trial.result);
  return !g_cancellable_set_error_if_cancelled (hw_operation_get_cancellable (operation), error);
}
