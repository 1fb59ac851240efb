/* Statements and transactions, as plugins see them. */
#include "internal.h"
#include "private/resource-private.h"

void
hw_connection_release (HwConnection *connection)
{
  if (connection != NULL)
    hw_pool_return (connection->pool, connection);
}

void
hw_connection_close (HwConnection *connection)
{
  if (connection == NULL)
    return;
  connection->spent = TRUE;
  hw_connection_release (connection);
}

void
hw_connection_set_timeouts (HwConnection *connection, guint statement_milliseconds,
                            guint lock_milliseconds)
{
  connection->statement_milliseconds = statement_milliseconds;
  connection->lock_milliseconds = lock_milliseconds;
}

static HwResult *
fetch (HwConnection *connection, const HwRoundTrip *statement, GError **error)
{
  g_auto (HwRoundTrip) trip = *statement;
  g_autoptr (HwResult) result = g_new0 (HwResult, 1);

  if (!hw_round_trip_run_masked (connection, &trip, error)
      || !hw_types_resolve (connection, trip.rows, &result->types, error))
    return NULL;
  result->rows = g_steal_pointer (&trip.rows);
  result->masked = g_steal_pointer (&trip.masked);
  return g_steal_pointer (&result);
}

static HwResult *
fetch_prepared (HwConnection *connection, const char *sql, gsize n_parameters,
                const char *const *parameters, gboolean vouched, GError **error)
{
  const HwRoundTrip statement = { .sql = sql,
                                  .n_parameters = n_parameters,
                                  .parameters = parameters,
                                  .prepare = TRUE,
                                  .vouched = vouched };
  g_autoptr (GError) failure = NULL;
  HwResult *result;

  g_return_val_if_fail (sql != NULL, NULL);

  result = fetch (connection, &statement, &failure);
  if (result != NULL)
    return result;
  /* It was prepared before a change of schema, and has been forgotten since. */
  if (hw_error_is (failure, HW_CODE_TABLE_CHANGED) && !connection->in_transaction)
    return fetch (connection, &statement, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return NULL;
}

HwResult *
hw_connection_query (HwConnection *connection, const char *sql, gsize n_parameters,
                     const char *const *parameters, GError **error)
{
  return fetch_prepared (connection, sql, n_parameters, parameters, FALSE, error);
}

HwResult *
hw_connection_query_catalog (HwConnection *connection, const char *file, gsize n_parameters,
                             const char *const *parameters, GError **error)
{
  return fetch_prepared (connection, hw_sdk_get_text ("sql", file), n_parameters, parameters, TRUE,
                         error);
}

HwResult *
hw_connection_write (HwConnection *connection, const char *sql, gsize n_parameters,
                     const char *const *parameters, GError **error)
{
  g_autoptr (HwResult) result = NULL;

  if (connection->in_transaction)
    return hw_connection_query (connection, sql, n_parameters, parameters, error);
  if (!hw_connection_begin (connection, HW_ACCESS_WRITE, error))
    return NULL;
  result = hw_connection_query (connection, sql, n_parameters, parameters, error);
  if (result == NULL) {
    hw_connection_rollback (connection);
    return NULL;
  }
  return hw_connection_commit (connection, error) ? g_steal_pointer (&result) : NULL;
}

HwResult *
hw_connection_run (HwConnection *connection, const HwQuery *query, GError **error)
{
  const HwRoundTrip statement = {
    .sql = query->sql->str,
    .n_parameters = query->parameters->len,
    .parameters = (const char *const *) query->parameters->pdata,
    .vouched = query->vouched,
  };

  return fetch (connection, &statement, error);
}

gboolean
hw_connection_stream (HwConnection *connection, const HwQuery *query, HwRowFunc func, gpointer data,
                      GError **error)
{
  /* No type can be looked up once rows are flowing, so the columns are described first. */
  g_auto (HwRoundTrip) description = { .shape_sql = query->sql->str };
  g_auto (HwRoundTrip) trip = {
    .sql = query->sql->str,
    .n_parameters = query->parameters->len,
    .parameters = (const char *const *) query->parameters->pdata,
    .vouched = query->vouched,
    .row_func = func,
    .row_data = data,
  };
  g_autofree HwType *types = NULL;

  if (!hw_round_trip_run (connection, &description, error)
      || !hw_types_resolve (connection, description.shape, &types, error))
    return FALSE;
  trip.shape_sql = types != NULL ? query->sql->str : NULL;
  trip.expected_shape = description.shape;
  trip.row_types = types;
  return hw_round_trip_run_masked (connection, &trip, error);
}

gboolean
hw_connection_execute (HwConnection *connection, GError **error, const char *format, ...)
{
  g_autoptr (HwQuery) query = NULL;
  g_autoptr (HwResult) result = NULL;
  va_list arguments;

  va_start (arguments, format);
  query = hw_query_new_valist (format, arguments);
  va_end (arguments);
  result = hw_connection_run (connection, query, error);
  return result != NULL;
}

gboolean
hw_connection_execute_alone (HwConnection *connection, GError **error, const char *format, ...)
{
  guint statement_milliseconds = connection->statement_milliseconds;
  g_autoptr (HwQuery) query = NULL;
  gboolean succeeded;
  va_list arguments;

  va_start (arguments, format);
  query = hw_query_new_valist (format, arguments);
  va_end (arguments);
  g_return_val_if_fail (query->parameters->len == 0 && !connection->in_transaction, FALSE);

  if (!hw_masks_check_statement (connection, query->sql->str, error))
    return FALSE;
  /* Even where there is nothing to lift, a harmless first word finds out a link that has died. */
  if (!hw_round_trip_say (connection,
                          connection->direct
                              ? "RESET default_transaction_read_only; RESET statement_timeout"
                              : "SELECT",
                          connection->cancellable, error))
    return FALSE;
  /* The session no longer has our settings, so from now on each transaction brings its own. */
  connection->direct = FALSE;
  connection->statement_milliseconds = 0;
  succeeded = hw_round_trip_say (connection, query->sql->str, connection->cancellable, error);
  connection->statement_milliseconds = statement_milliseconds;
  return succeeded;
}

static const char *
get_begin_sql (const HwConnection *connection, HwAccess access)
{
  if (access == HW_ACCESS_SNAPSHOT)
    return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
  /* An owner who made the database or the role read-only is not overruled. */
  if (access == HW_ACCESS_READ || connection->read_only_by_default)
    return "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY";
  return "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE";
}

gboolean
hw_connection_begin (HwConnection *connection, HwAccess access, GError **error)
{
  g_autofree char *settings = hw_session_dup_local_settings (connection, FALSE);
  g_autofree char *script = g_strjoin ("; ", get_begin_sql (connection, access), settings, NULL);

  g_return_val_if_fail (!connection->in_transaction, FALSE);

  if (g_cancellable_set_error_if_cancelled (connection->cancellable, error))
    return FALSE;
  connection->in_transaction = TRUE;
  if (hw_round_trip_say (connection, script, connection->cancellable, error))
    return TRUE;
  hw_connection_rollback (connection);
  return FALSE;
}

gboolean
hw_connection_commit (HwConnection *connection, GError **error)
{
  g_autoptr (GError) failure = NULL;

  g_return_val_if_fail (connection->in_transaction, FALSE);

  /* PostgreSQL answers COMMIT with success even when it can only roll back. */
  if (connection->spent || PQtransactionStatus (connection->link) != PQTRANS_INTRANS) {
    hw_connection_rollback (connection);
    return hw_fail (error, HW_CODE_DATABASE, "Nothing was written; call again.",
                    "the transaction had already failed");
  }
  if (g_cancellable_set_error_if_cancelled (connection->cancellable, error)) {
    hw_connection_rollback (connection);
    return FALSE;
  }

  /* From here on cancelling could only make the outcome unknown. */
  connection->in_transaction = FALSE;
  if (hw_round_trip_say (connection, "COMMIT", NULL, &failure))
    return TRUE;
  if (connection->spent)
    return hw_fail (
        error, HW_CODE_AMBIGUOUS, "Check whether the change is there before making it again.",
        "the connection was lost during the commit, which may or may not have happened");
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

void
hw_connection_rollback (HwConnection *connection)
{
  if (connection->in_transaction && !connection->spent
      && !hw_round_trip_say (connection, "ROLLBACK", NULL, NULL))
    connection->spent = TRUE;
  connection->in_transaction = FALSE;
}

gboolean
hw_connection_has_row (HwConnection *connection, const char *sql, const char *parameter,
                       gboolean *found, GError **error)
{
  g_autoptr (HwResult) result =
      hw_connection_query (connection, sql, HW_PARAMETERS (parameter), error);

  *found = result != NULL && hw_result_count_rows (result) > 0;
  return result != NULL;
}
