/* Runs a caller's statements one by one. Rows come singly, so memory is bounded by what is kept. */
#include "internal.h"
#include "private/json-private.h"

#define MAX_HELD_BYTES ((gsize) 32 * 1024 * 1024)

/* Taking a snapshot is what makes PostgreSQL refuse SET TRANSACTION READ WRITE. */
static const char begin_sql[] = "BEGIN READ ONLY; SELECT";
/* Before 16, a read-only transaction can make large objects, or reset its own setting. */
static const char untouched_sql[] =
    "SELECT WHERE pg_catalog.pg_current_xact_id_if_assigned () IS NULL AND "
    "pg_catalog.current_setting ('transaction_read_only')::boolean";

typedef struct {
  HwConnection *connection;
  const char *text;
  HwScriptLimits limits;
  gint64 cancel_at;
  gsize bytes;
} Script;

typedef struct {
  GPtrArray *rows; /* a PGresult for each */
  gsize bytes;     /* as they will be shown, with long cells cut */
  gsize held_bytes;
  gboolean truncated;
  PGresult *end;
} Outcome;

static void
clear_outcome (Outcome *outcome)
{
  g_ptr_array_unref (outcome->rows);
  PQclear (outcome->end);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outcome, clear_outcome)

/* Takes @row. */
static void
keep_row (const Script *script, Outcome *outcome, PGresult *row)
{
  outcome->truncated |= outcome->rows->len >= script->limits.max_rows
                        || script->bytes + outcome->bytes >= script->limits.max_bytes
                        || outcome->held_bytes >= MAX_HELD_BYTES;
  if (outcome->truncated) {
    PQclear (row);
    return;
  }
  for (int i = 0; i < PQnfields (row); i++)
    outcome->bytes += MIN ((gsize) PQgetlength (row, 0, i), script->limits.max_bytes / 16) + 1;
  outcome->held_bytes += PQresultMemorySize (row);
  g_ptr_array_add (outcome->rows, row);
}

static gboolean
fail_statement (const HwWait *wait, const PGresult *result, GError **error)
{
  const char *hint = PQresultErrorField (result, PG_DIAG_MESSAGE_HINT);

  if (PQresultStatus (result) == PGRES_COPY_IN || PQresultStatus (result) == PGRES_COPY_OUT)
    return hw_fail (error, HW_CODE_DATABASE, "Use INSERT or SELECT.",
                    "COPY with STDIN or STDOUT cannot run here");
  hw_wait_fail (wait, result, error);
  if (hint != NULL && strlen (hint) < 1000 && g_utf8_validate (hint, -1, NULL))
    hw_error_set_hint (error, "%s", hint);
  return FALSE;
}

static gboolean
receive (Script *script, const char *sql, gboolean may_stop, Outcome *outcome, GError **error)
{
  HwConnection *connection = script->connection;
  HwWait wait = hw_wait_begin (connection, connection->cancellable);
  gboolean stopping = FALSE;

  wait.cancel_at = script->cancel_at;
  wait.bounds_rows = TRUE;
  connection->spent = connection->spent
                      || !PQsendQueryParams (connection->link, sql, 0, NULL, NULL, NULL, NULL, 0)
                      || !PQsetSingleRowMode (connection->link);
  while (!connection->spent && hw_wait_for_result (&wait)) {
    PGresult *result = hw_wait_take_result (&wait);

    if (result == NULL)
      break;
    if (PQresultStatus (result) == PGRES_SINGLE_TUPLE) {
      keep_row (script, outcome, result);
      stopping = may_stop && outcome->truncated;
      if (stopping)
        wait.cancel_at = 1;
      /* While rows flow, nothing else would look at the clock. */
      connection->spent = !hw_wait_heed (&wait);
      continue;
    }
    PQclear (outcome->end);
    outcome->end = result;
    if (PQresultStatus (result) == PGRES_COPY_IN || PQresultStatus (result) == PGRES_COPY_OUT)
      connection->spent = TRUE;
  }
  if (stopping
      || (!connection->spent
          && (PQresultStatus (outcome->end) == PGRES_COMMAND_OK
              || PQresultStatus (outcome->end) == PGRES_TUPLES_OK)))
    return TRUE;
  return fail_statement (&wait, outcome->end, error);
}

static gboolean
say (const Script *script, const char *sql, GError **error)
{
  return hw_round_trip_say (script->connection, sql, script->connection->cancellable, error);
}

static gboolean
render_rows (Script *script, const Outcome *outcome, HwJson *shown, GError **error)
{
  g_autoptr (HwPage) page = hw_page_new (1, script->limits.max_bytes);
  HwJson *rows = hw_json_set_array (shown, "rows");
  g_autofree HwType *types = NULL;
  guint count = 0;

  if (outcome->rows->len > 0
      && !hw_types_resolve (script->connection, outcome->rows->pdata[0], &types, error))
    return FALSE;
  for (; count < outcome->rows->len; count++) {
    g_autoptr (HwJson) row = hw_page_read_row (
        page, &(HwResult){ outcome->rows->pdata[count], types, NULL }, 0, script->limits.depth);
    g_autofree char *text = hw_json_to_string (row, HW_JSON_COMPACT);
    g_autoptr (HwJson) parsed = hw_json_parse (text, -1, NULL);
    gsize size = hw_json_measure (row, FALSE);

    if (parsed == NULL)
      return hw_fail (
          error, HW_CODE_DATABASE,
          "Leave DateStyle and client_encoding as they are, or cast the values to text.",
          "the script changed a setting, and its rows cannot be read");
    if (script->bytes > 0 && script->bytes + size > script->limits.max_bytes)
      break;
    script->bytes += size;
    hw_json_append (rows, g_steal_pointer (&row));
  }
  hw_json_set_boolean (shown, "truncated", outcome->truncated || count < outcome->rows->len);
  return TRUE;
}

static gboolean
refuse_escape (GError **error)
{
  hw_fail (error, HW_CODE_DATABASE, "Leave out what ends the transaction or writes.",
           "the statement tried to leave the read-only transaction, or to write in it");
  hw_error_set_detail (error, "sqlstate", hw_json_new_string ("25006"));
  return FALSE;
}

static gboolean
check_still_read_only (const Script *script, const Outcome *outcome, gboolean last, GError **error)
{
  HwConnection *connection = script->connection;
  g_autoptr (PGresult) untouched = NULL;

  /* AND CHAIN begins another at once, in which no snapshot has been taken. */
  if (PQtransactionStatus (connection->link) == PQTRANS_IDLE
      || g_regex_match_simple ("^(COMMIT|ROLLBACK)$", PQcmdStatus (outcome->end) ?: "", 0, 0))
    return refuse_escape (error);
  if (last)
    return TRUE;
  untouched = hw_round_trip_script (connection, untouched_sql, connection->cancellable, error);
  if (untouched == NULL)
    return FALSE;
  if (PQntuples (untouched) == 0)
    return refuse_escape (error);
  return TRUE;
}

static gboolean
run_statement (Script *script, const char *sql, gboolean last, HwJson *shown, GError **error)
{
  g_auto (Outcome) outcome = { .rows = g_ptr_array_new_with_free_func ((GDestroyNotify) PQclear) };
  gboolean read_only = script->limits.read_only;

  if (!receive (script, sql, read_only && last, &outcome, error)
      || (read_only && !check_still_read_only (script, &outcome, last, error)))
    return FALSE;
  /* Stopping it has failed the transaction, and types may have to be looked up. */
  if (PQtransactionStatus (script->connection->link) == PQTRANS_INERROR
      && !say (script, "ROLLBACK; BEGIN READ ONLY", error))
    return FALSE;
  if (g_strcmp0 (PQparameterStatus (script->connection->link, "client_encoding"), "UTF8") != 0
      && !say (script, "SET client_encoding = 'UTF8'", error))
    return FALSE;
  if (PQresultStatus (outcome.end) != PGRES_COMMAND_OK)
    return render_rows (script, &outcome, shown, error);
  hw_json_set_integer (shown, "affected", g_ascii_strtoll (PQcmdTuples (outcome.end), NULL, 10));
  return TRUE;
}

static gboolean
run_statements (Script *script, const HwJson *statements, HwJson *results, GError **error)
{
  for (guint i = 0; i < hw_json_length (statements); i++)
    if (g_cancellable_set_error_if_cancelled (script->connection->cancellable, error)
        || (g_get_monotonic_time () > script->cancel_at
            && !hw_fail (error, HW_CODE_TIMEOUT, "Send it in parts.", "the script ran out of time"))
        || !run_statement (script, hw_json_string_at (statements, i),
                           i + 1 == hw_json_length (statements),
                           hw_json_append (results, hw_json_new_object ()), error)) {
      hw_error_set_detail (error, "statement", hw_json_new_integer (i + 1));
      return hw_error_locate (error, script->text, i, "");
    }
  return TRUE;
}

HwJson *
hw_connection_run_script (HwConnection *connection, const char *text, HwScriptLimits limits,
                          GError **error)
{
  Script script = { connection, text, limits,
                    .cancel_at =
                        g_get_monotonic_time () + limits.milliseconds * G_TIME_SPAN_MILLISECOND };
  g_autoptr (HwJson) statements = hw_script_split (text), answer = hw_json_new_object ();
  /* The server's own limit is for when this process is no longer there to cancel. */
  g_autofree char *opening = g_strdup_printf (
      "RESET default_transaction_read_only; SET statement_timeout = %u", limits.milliseconds);
  gboolean done;

  g_return_val_if_fail (hw_pool_get_masks (connection->pool) == NULL && !connection->in_transaction,
                        NULL);

  connection->statement_milliseconds = limits.milliseconds;
  /* So that a look at the catalog brings no settings, and prepares nothing that DISCARD would drop.
   */
  connection->in_transaction = TRUE;
  connection->direct = FALSE;
  done = say (&script, opening, error) && (!limits.read_only || say (&script, begin_sql, error))
         && run_statements (&script, statements, hw_json_set_array (answer, "results"), error);
  hw_json_set_boolean (answer, "left_open",
                       !limits.read_only && PQtransactionStatus (connection->link) != PQTRANS_IDLE);
  connection->spent = TRUE;
  return done ? g_steal_pointer (&answer) : NULL;
}
