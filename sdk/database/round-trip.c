/* One round trip to PostgreSQL.
 *
 * Everything that a statement needs goes out as one pipeline with one Sync, which makes it one
 * implicit transaction. So settings can be local to it, and a pooler keeps it on one server. */
#include "internal.h"
#include "private/error-private.h"

#define MAX_KEPT_BYTES ((gsize) 8 * 1024 * 1024)
#define UNLOCK_SQL "SELECT pg_catalog.pg_advisory_unlock_all ()"

typedef enum {
  STEP_OTHER,
  STEP_PREPARE,
  STEP_SHAPE,
  STEP_STAMP,
  STEP_ROWS,
  STEP_SYNC,
} StepKind;

typedef struct {
  StepKind kind;
  const char *sql;
  char name[24];
} Step;

typedef struct {
  HwConnection *connection;
  HwRoundTrip *trip;
  HwWait wait;
  Step steps[12];
  guint n_steps;
  gboolean discarding;
  gsize kept_bytes;
  GError *failure;
} Pipeline;

static Step *
add_step (Pipeline *pipeline, StepKind kind, int sent)
{
  if (!sent)
    pipeline->connection->spent = TRUE;
  pipeline->steps[pipeline->n_steps] = (Step){ .kind = kind };
  return &pipeline->steps[pipeline->n_steps++];
}

/* Returns the name under which @sql is, or is about to be, prepared. */
static const char *
send_prepare (Pipeline *pipeline, const char *sql, gsize n_parameters, gboolean keep)
{
  HwConnection *connection = pipeline->connection;
  const char *known;
  Step *step;

  if (!connection->direct || !keep) {
    add_step (pipeline, STEP_OTHER,
              PQsendPrepare (connection->link, "", sql, (int) n_parameters, NULL));
    return "";
  }
  known = g_hash_table_lookup (connection->statements, sql);
  if (known != NULL)
    return known;

  step = add_step (pipeline, STEP_PREPARE, TRUE);
  step->sql = sql;
  g_snprintf (step->name, sizeof step->name, "howdah_%u", ++connection->statements_made);
  if (!PQsendPrepare (connection->link, step->name, sql, (int) n_parameters, NULL))
    connection->spent = TRUE;
  return step->name;
}

static void
send_plain (Pipeline *pipeline, const char *sql)
{
  add_step (pipeline, STEP_OTHER,
            PQsendQueryParams (pipeline->connection->link, sql, 0, NULL, NULL, NULL, NULL, 0));
}

/* Of what a query can take, only advisory locks outlast a rollback. */
static void
send_undoing (Pipeline *pipeline)
{
  const char *name = send_prepare (pipeline, UNLOCK_SQL, 0, TRUE);

  add_step (pipeline, STEP_OTHER,
            PQsendQueryPrepared (pipeline->connection->link, name, 0, NULL, NULL, NULL, 0));
  send_plain (pipeline, "ROLLBACK");
}

static gboolean
send_all (Pipeline *pipeline)
{
  HwConnection *connection = pipeline->connection;
  const HwRoundTrip *trip = pipeline->trip;
  PGconn *link = connection->link;
  g_autofree char *settings =
      connection->in_transaction ? NULL : hw_session_dup_local_settings (connection, TRUE);

  if (connection->spent || !PQenterPipelineMode (link))
    return FALSE;
  if (trip->kept != NULL)
    send_plain (pipeline, "BEGIN READ ONLY");
  if (settings != NULL)
    send_plain (pipeline, settings);
  if (trip->shape_sql != NULL) {
    /* A kept statement fails when its columns change, which only a comparison is ready for. */
    const char *name =
        send_prepare (pipeline, trip->shape_sql, 0, trip->prepare && trip->expected_shape != NULL);

    add_step (pipeline, STEP_SHAPE, PQsendDescribePrepared (link, name));
  }
  if (trip->expected_stamp != NULL) {
    const char *name = send_prepare (pipeline, trip->stamp_sql, 0, TRUE);

    add_step (pipeline, STEP_STAMP, PQsendQueryPrepared (link, name, 0, NULL, NULL, NULL, 0));
  }
  if (trip->sql != NULL) {
    const char *name = send_prepare (pipeline, trip->sql, trip->n_parameters, trip->prepare);

    add_step (pipeline, STEP_ROWS,
              PQsendQueryPrepared (link, name, (int) trip->n_parameters, trip->parameters, NULL,
                                   NULL, 0));
  }
  if (trip->kept != NULL)
    send_undoing (pipeline);
  add_step (pipeline, STEP_SYNC, PQpipelineSync (link));
  return !connection->spent;
}

static gboolean
same_shape (const PGresult *first, const PGresult *second)
{
  if (PQnfields (first) != PQnfields (second))
    return FALSE;
  for (int i = 0; i < PQnfields (first); i++)
    if (PQftable (first, i) != PQftable (second, i) || PQftype (first, i) != PQftype (second, i)
        || PQfmod (first, i) != PQfmod (second, i)
        || strcmp (PQfname (first, i), PQfname (second, i)) != 0)
      return FALSE;
  return TRUE;
}

static void
note_changed_table (Pipeline *pipeline)
{
  hw_session_forget (pipeline->connection);
  hw_fail (&pipeline->failure, HW_CODE_TABLE_CHANGED, "Call again.",
           "the table's definition changed during the call");
  hw_error_set_retryable (&pipeline->failure, TRUE);
}

static void
note_error (Pipeline *pipeline, const PGresult *result)
{
  const char *function = PQresultErrorField (result, PG_DIAG_SOURCE_FUNCTION);

  /* "cached plan must not change result type" has no SQLSTATE of its own. */
  if (g_strcmp0 (function, "RevalidateCachedQuery") == 0) {
    note_changed_table (pipeline);
    return;
  }
  hw_wait_fail (&pipeline->wait, result, &pipeline->failure);
  if (pipeline->trip->kept != NULL)
    hw_error_release_details (&pipeline->failure);
  /* A statement's parameter types were fixed when it was prepared, and may be what is wrong. */
  if (hw_error_has_sqlstate (pipeline->failure, "42")
      || hw_error_has_sqlstate (pipeline->failure, "22")
      || hw_error_has_sqlstate (pipeline->failure, "26"))
    hw_session_forget (pipeline->connection);
}

/* Takes @result. */
static void
accept_result (Pipeline *pipeline, const Step *step, PGresult *result)
{
  HwRoundTrip *trip = pipeline->trip;
  g_autoptr (PGresult) owned = result;
  ExecStatusType status = PQresultStatus (result);

  if (pipeline->failure != NULL)
    return;
  if (status == PGRES_SINGLE_TUPLE && trip->kept != NULL) {
    trip->delivered = TRUE;
    if (trip->kept->len < trip->max_rows
        && (trip->kept->len < 2 || pipeline->kept_bytes < MAX_KEPT_BYTES)) {
      pipeline->kept_bytes += PQresultMemorySize (result);
      g_ptr_array_add (trip->kept, g_steal_pointer (&owned));
    } else {
      trip->dropped = TRUE;
    }
  } else if (status == PGRES_SINGLE_TUPLE) {
    HwResult row = { result, trip->row_types, trip->masked };

    trip->delivered = TRUE;
    pipeline->discarding = pipeline->discarding || !trip->row_func (&row, 0, trip->row_data);
  } else if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    note_error (pipeline, result);
  } else if (step->kind == STEP_PREPARE) {
    g_hash_table_insert (pipeline->connection->statements, g_strdup (step->sql),
                         g_strdup (step->name));
  } else if (step->kind == STEP_SHAPE) {
    if (trip->expected_shape != NULL && !same_shape (trip->expected_shape, result))
      note_changed_table (pipeline);
    trip->shape = g_steal_pointer (&owned);
  } else if (step->kind == STEP_STAMP) {
    if (strcmp (PQgetvalue (result, 0, 0), trip->expected_stamp) != 0)
      note_changed_table (pipeline);
  } else if (step->kind == STEP_ROWS) {
    trip->rows = g_steal_pointer (&owned);
  }
}

static gboolean
receive_step (Pipeline *pipeline, const Step *step)
{
  const HwRoundTrip *trip = pipeline->trip;
  PGconn *link = pipeline->connection->link;
  PGresult *result;

  if (step->kind == STEP_SYNC) {
    g_autoptr (PGresult) sync = hw_wait_for_result (&pipeline->wait) ? PQgetResult (link) : NULL;

    return PQresultStatus (sync) == PGRES_PIPELINE_SYNC;
  }
  if (step->kind == STEP_ROWS && (trip->row_func != NULL || trip->kept != NULL)
      && pipeline->failure == NULL && !PQsetSingleRowMode (link))
    return FALSE;
  do {
    /* While rows flow, nothing else would look at the clock. */
    if (pipeline->connection->spent || !hw_wait_for_result (&pipeline->wait)
        || (trip->dropped && !hw_wait_heed (&pipeline->wait)))
      return FALSE;
    result = hw_wait_take_result (&pipeline->wait);
    if (result != NULL)
      accept_result (pipeline, step, result);
  } while (result != NULL);
  return !pipeline->wait.overflowed;
}

static gboolean
receive_all (Pipeline *pipeline)
{
  for (guint i = 0; i < pipeline->n_steps; i++)
    if (!receive_step (pipeline, &pipeline->steps[i]))
      return FALSE;
  return PQexitPipelineMode (pipeline->connection->link);
}

static gboolean
run_pipeline (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  Pipeline pipeline = { connection, trip,
                        .wait = hw_wait_begin (connection, connection->cancellable) };

  pipeline.wait.bounds_rows = trip->kept != NULL;
  g_clear_pointer (&trip->shape, PQclear);
  g_clear_pointer (&trip->rows, PQclear);
  if (!send_all (&pipeline) || !receive_all (&pipeline)) {
    connection->spent = TRUE;
    if (pipeline.failure == NULL)
      hw_wait_fail (&pipeline.wait, NULL, &pipeline.failure);
  }
  /* An error has skipped the undoing. A cancel request might yet hit it, so then the link goes. */
  if (trip->kept != NULL && pipeline.failure != NULL) {
    connection->spent |= pipeline.wait.cancels_sent > 0;
    if (!connection->spent && !hw_round_trip_say (connection, "ROLLBACK; " UNLOCK_SQL, NULL, NULL))
      connection->spent = TRUE;
    hw_session_forget (connection);
  }
  if (pipeline.failure == NULL)
    return TRUE;
  g_propagate_error (error, pipeline.failure);
  return FALSE;
}

/* A link that lay in the pool may have died there. The first thing said on it is a read or a
 * BEGIN, so saying it again on a new link repeats no write. */
static gboolean
died_in_pool (HwConnection *connection, const GError *failure)
{
  gboolean was_idle = connection->may_be_stale;

  connection->may_be_stale = FALSE;
  return was_idle && connection->spent && hw_error_is (failure, HW_CODE_UNAVAILABLE);
}

gboolean
hw_round_trip_run (HwConnection *connection, HwRoundTrip *trip, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean succeeded;

  if (g_cancellable_set_error_if_cancelled (connection->cancellable, error))
    return FALSE;
  succeeded = run_pipeline (connection, trip, &failure);
  if (died_in_pool (connection, failure) && !trip->delivered)
    return hw_session_open (connection, error) && run_pipeline (connection, trip, error);
  if (!succeeded)
    g_propagate_error (error, g_steal_pointer (&failure));
  return succeeded;
}

void
hw_round_trip_clear (HwRoundTrip *trip)
{
  g_clear_pointer (&trip->shape, PQclear);
  g_clear_pointer (&trip->rows, PQclear);
  g_clear_pointer (&trip->masked, g_free);
}

static PGresult *
run_script (HwConnection *connection, const char *script, GCancellable *cancellable, GError **error)
{
  HwWait wait = hw_wait_begin (connection, cancellable);
  g_autoptr (PGresult) last = NULL;

  if (connection->spent || !PQsendQuery (connection->link, script))
    connection->spent = TRUE;
  while (!connection->spent && hw_wait_for_result (&wait)) {
    PGresult *result = PQgetResult (connection->link);

    if (result == NULL)
      break;
    if (last != NULL && PQresultStatus (last) == PGRES_FATAL_ERROR) {
      PQclear (result);
    } else {
      PQclear (last);
      last = result;
    }
  }

  if (!connection->spent
      && (PQresultStatus (last) == PGRES_COMMAND_OK || PQresultStatus (last) == PGRES_TUPLES_OK))
    return g_steal_pointer (&last);
  hw_wait_fail (&wait, last, error);
  return NULL;
}

PGresult *
hw_round_trip_script (HwConnection *connection, const char *script, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GError) failure = NULL;
  PGresult *result = run_script (connection, script, cancellable, &failure);

  if (died_in_pool (connection, failure))
    return hw_session_open (connection, error) ? run_script (connection, script, cancellable, error)
                                               : NULL;
  if (result == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return result;
}

gboolean
hw_round_trip_say (HwConnection *connection, const char *script, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (PGresult) result = hw_round_trip_script (connection, script, cancellable, error);

  return result != NULL;
}
